"""Any Stable-Baselines3 model as an agent."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium.spaces import Discrete
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.save_util import load_from_zip_file
from stable_baselines3.common.utils import ConstantSchedule

from contactrec.compiled import Floats, Int32s
from contactrec.env import LAYOUT_VERSION, Observation
from contactrec_agents.deep.policies import CENTRE, GAIN, RowScorer
from contactrec_agents.rows import RowAgent


class ModelAgent(RowAgent):
    """Takes the allowed action that a trained model rates highest.

    A model file contains pickles, which can run code. Load only files that you trust.

    Args:
        model: An SB3 model trained on ContactRec-v0, or the path of a saved one.
    """

    def __init__(self, model: BaseAlgorithm | str | PathLike[str]) -> None:
        if isinstance(model, BaseAlgorithm):
            self.policy = _rebuild(vars(model), model.policy.state_dict())
        else:
            self.policy = _load(Path(model))
        self.layout = dict(getattr(self.policy.observation_space, "layout", {}))
        if not self.layout:
            raise ValueError(
                "the model does not record its columns, so it was not trained on ContactRec-v0's "
                "own observations; wrap it in an agent of your own"
            )
        if not isinstance(self.policy.action_space, Discrete):
            raise ValueError("the model was trained on slates; train it with slate=None instead")
        if self.layout.pop("version") > LAYOUT_VERSION:
            raise ValueError("the model comes from a newer contactrec; upgrade to use it")
        self.env_options = {name: value for name, value in self.layout.items() if value != "custom"}

    def prepare(self) -> None:
        offered = vars(self.env.observation_space)["layout"]
        if wrong := [
            name for name in self.layout if repr(self.layout[name]) != repr(offered[name])
        ]:
            raise ValueError(
                f"the model was trained with other {' and '.join(wrong)} than this env has; "
                "make the env with gym.make('ContactRec-v0', **agent.env_options)"
                + ", and its own shortlist function"
                * (self.layout["shortlist"] == "custom")
            )
        if self.env.candidates is None and self.policy.action_space.n != self.env.graph.n_users:
            raise ValueError("the model has an action for each user of another network; retrain it")
        scorer = next((part for part in self.policy.modules() if isinstance(part, RowScorer)), None)
        weights = [tensor.numpy(force=True) for tensor in scorer.parameters()] if scorer else []
        self._layers = list(zip(weights[::2], weights[1::2], strict=True))

    def act(self, observation: Observation) -> Any:
        if self.layout["candidates"]:
            return super().act(observation)
        contacts = self.listed()
        return contacts[self.choose(self._action_values(observation)[contacts])]

    def score_rows(self, rows: Observation) -> Floats:
        if not self._layers:
            padded = np.pad(rows, [(0, self.layout["candidates"] - len(rows)), (0, 0)])
            return self._action_values(padded)[: len(rows)]
        # For one observation, torch's overhead is ten times the arithmetic of a row scorer.
        scores = values = (rows - CENTRE) * GAIN
        for weight, bias in self._layers:
            scores = values @ weight.T + bias
            values = np.maximum(scores, 0)
        return scores[:, 0].astype(np.float64)

    def options_for(self, user: int) -> tuple[Int32s, Floats]:
        if self.layout["candidates"]:
            return super().options_for(user)
        contacts, observation = self.env.preview(user)
        return contacts, self._action_values(observation)[contacts]

    def _action_values(self, observation: Observation) -> Floats:
        policy, (tensor, _) = self.policy, self.policy.obs_to_tensor(observation)
        with torch.no_grad():
            if hasattr(policy, "get_distribution"):
                values = policy.get_distribution(tensor).distribution.logits
            elif hasattr(policy, "quantile_net"):
                values = policy.quantile_net(tensor).mean(1)
            else:
                values = policy.q_net(tensor)
        return np.asarray(values[0].numpy(force=True), np.float64)


def _load(path: Path) -> Any:
    if not path.is_file():
        raise FileNotFoundError(f"there is no model at {path}; train one with contactrec train")
    data, parameters, _ = load_from_zip_file(path, device="cpu")
    if not data or "policy" not in parameters:
        raise ValueError(f"{path} is not a Stable-Baselines3 model")
    return _rebuild(data, parameters["policy"])


def _rebuild(data: dict[str, Any], weights: Any) -> Any:
    """A copy of the policy alone, which works whichever algorithm trained it."""
    spaces = data["observation_space"], data["action_space"]
    with torch.random.fork_rng([]):  # so as not to disturb a seeded training
        policy = data["policy_class"](*spaces, ConstantSchedule(0), **data["policy_kwargs"])
    policy.load_state_dict(weights)
    policy.set_training_mode(False)
    return policy
