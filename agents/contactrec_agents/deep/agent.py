"""Any Stable-Baselines3 model as an agent."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium.spaces import Discrete
from sb3_contrib.ars.policies import ARSPolicy
from sb3_contrib.common.recurrent.policies import RecurrentActorCriticPolicy
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.save_util import load_from_zip_file
from stable_baselines3.common.utils import ConstantSchedule

from contactrec.toolkit import LAYOUT_VERSION, Floats, Int32s, Observation
from contactrec_agents.base.rows import RowAgent
from contactrec_agents.deep.policies import numpy_scorer
from contactrec_agents.deep.preprocessing import Statistics, normaliser_for

_SOURCES_OF_VALUES = ("get_distribution", "quantile_net", "q_net", "action_net")


class ModelAgent(RowAgent):
    """Takes the allowed action that a trained model rates highest.

    A recurrent model's memory starts empty in each episode, and only `act` adds to it.

    Model and statistics files contain pickles, which can run code. Load only files that you trust.

    Args:
        model: An SB3 or sb3-contrib model trained on ContactRec-v0, or the path of a saved one.
        vec_normalize: The `VecNormalize` that the model was trained under, or the path of a saved
            one. It is found by itself if the model still has its env.
        check_observations: Whether to refuse a model that seems to have been trained behind a
            wrapper which the agent cannot repeat.

    Attributes:
        env_options: The arguments of the env that the model reads; `compare` builds that one.
        task: The id of the task that the model was trained on, or None.

    Examples:
        >>> from contactrec_agents.deep import SB3VecEnv, build_model
        >>> agent = ModelAgent(build_model(SB3VecEnv(8, candidates=5), seed=0))
        >>> agent.env_options["candidates"]
        5
        >>> len(agent.fit("synthetic").recommend(7, k=3))
        3
    """

    def __init__(
        self,
        model: BaseAlgorithm | str | PathLike[str],
        vec_normalize: Statistics | None = None,
        *,
        check_observations: bool = True,
    ) -> None:
        if isinstance(model, BaseAlgorithm):
            data, weights = vars(model), model.policy.state_dict()
        else:
            data, weights = read_model(Path(model))
        self.layout = _layout(data)
        self.task = self.layout.pop("task", None)
        self.env_options = {name: value for name, value in self.layout.items() if value != "custom"}
        self.policy = _rebuild(data, weights)
        self._normalise = normaliser_for(data, vec_normalize, check_observations)
        # The statistics differ from row to row, so with them the model needs the padding too.
        self._score = None if self._normalise else numpy_scorer(self.policy)
        self._memory = self._next_memory = None

    def prepare(self) -> None:
        offered = vars(self.env.observation_space)["layout"]
        if self.task and self.task != self.env.task:
            raise ValueError(f"the model was trained on {self.task}; make that env instead")
        names = ("candidates", "features", "shortlist", "can_pass")
        if wrong := [
            name for name in names if repr(self.layout.get(name)) != repr(offered.get(name))
        ]:
            raise ValueError(
                f"the model was trained with other {' and '.join(wrong)} than this env has; "
                f"make the env with gym.make({self.task or 'ContactRec-v0'!r}, **agent.env_options)"
                + ", and its own shortlist function"
                * (self.layout["shortlist"] == "custom")
            )
        if (
            self.env.candidates is None
            and self.policy.action_space.n != self.env.graph.n_users + self.env.can_pass
        ):
            raise ValueError("the model has an action for each user of another network; retrain it")
        self._memory = self._next_memory = None

    def act(self, observation: Observation) -> Any:
        if self.layout["candidates"] and not self.layout.get("can_pass"):
            action = super().act(observation)
        else:
            self.follow_env()
            contacts = self.listed()
            values = self._score(observation) if self._score else self._action_values(observation)
            self.pass_score = values[-1]  # the pass is the last action, if there is one
            places = slice(len(contacts)) if self.layout["candidates"] else contacts
            action = self.action_for(contacts, values[places])
        self._memory = self._next_memory
        return action

    def score_rows(self, rows: Observation) -> Floats:
        if self._score:
            return self._score(rows).astype(np.float64)
        padded = np.pad(rows, [(0, self.policy.action_space.n - len(rows)), (0, 0)])
        if self.layout.get("can_pass") and len(rows):  # that row has the user's columns and a mark
            padded[-1] = rows[0] * [column.is_about_user for column in self.env.layout.columns]
            padded[-1, self.places_of("pass")] = 1
        return self._action_values(padded)[: len(rows)]

    def options_for(self, user: int) -> tuple[Int32s, Floats]:
        if self.layout["candidates"]:
            return super().options_for(user)
        contacts, observation = self.env.preview(user)
        return contacts, self._action_values(observation)[contacts]

    def _action_values(self, observation: Observation) -> Floats:
        if self._normalise:
            observation = self._normalise(observation)
        policy, (tensor, _) = self.policy, self.policy.obs_to_tensor(observation)
        with torch.no_grad():
            if isinstance(policy, RecurrentActorCriticPolicy):
                values = self._recurrent_logits(tensor)
            elif hasattr(policy, "get_distribution"):
                values = policy.get_distribution(tensor).distribution.logits
            elif hasattr(policy, "quantile_net"):
                values = policy.quantile_net(tensor).mean(1)
            elif hasattr(policy, "q_net"):
                values = policy.q_net(tensor)
            else:
                values = policy.action_net(
                    policy.extract_features(tensor, policy.features_extractor)
                )
        return np.asarray(values[0].numpy(force=True), np.float64)

    def _recurrent_logits(self, observation: Any) -> Any:
        memory = self._memory or (torch.zeros(self.policy.lstm_hidden_state_shape),) * 2
        choice, self._next_memory = self.policy.get_distribution(
            observation, memory, episode_starts=torch.zeros(1)
        )
        return choice.distribution.logits


def read_model(path: Path) -> tuple[dict[str, Any], Any]:
    """A saved model's attributes, and its policy's weights."""
    if not path.is_file():
        raise FileNotFoundError(f"there is no model at {path}; train one with contactrec train")
    data, parameters, _ = load_from_zip_file(path, device="cpu")
    if not data or "policy" not in parameters:
        raise ValueError(f"{path} is not a Stable-Baselines3 model")
    return data, parameters["policy"]


def _layout(data: dict[str, Any]) -> dict[str, Any]:
    layout = dict(getattr(data["observation_space"], "layout", {}))
    if not layout:
        raise ValueError(
            "the model does not record its columns, so it was not trained on ContactRec-v0's "
            "own observations but behind a wrapper such as VecFrameStack or FlattenObservation, "
            "or on another env; wrap it in an agent of your own"
        )
    if not isinstance(data["action_space"], Discrete):
        raise ValueError(
            "the model was trained on slates or on continuous actions; "
            "train it with slate=None and no action wrapper instead"
        )
    if layout.pop("version") > LAYOUT_VERSION:
        raise ValueError("the model comes from a newer contactrec; upgrade to use it")
    return layout


def _rebuild(data: dict[str, Any], weights: Any) -> Any:
    """A copy of the policy alone, which works whichever algorithm trained it."""
    kind, spaces = data["policy_class"], (data["observation_space"], data["action_space"])
    schedule = [] if issubclass(kind, ARSPolicy) else [ConstantSchedule(0)]
    with torch.random.fork_rng([]):  # so as not to disturb a seeded training
        policy = kind(*spaces, *schedule, **data["policy_kwargs"])
    if not any(hasattr(policy, name) for name in _SOURCES_OF_VALUES):
        raise ValueError(
            f"cannot tell how a {kind.__name__} rates actions; wrap it in an agent of your own"
        )
    policy.load_state_dict(weights)
    policy.set_training_mode(False)
    return policy
