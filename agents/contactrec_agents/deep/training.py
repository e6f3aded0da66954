"""Train on the train split, and keep what does best on the validation split."""

import copy
import inspect
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.callbacks import BaseCallback
from tqdm import tqdm

from contactrec import ContactRecEnv, evaluate, load_network
from contactrec.toolkit import NetworkLike, RewardLike, check_count
from contactrec_agents.base.layouts import rich_layout
from contactrec_agents.deep.adapter import SB3VecEnv
from contactrec_agents.deep.agent import ModelAgent, read_model
from contactrec_agents.deep.checkpoints import Checkpoints, Curve, best_of
from contactrec_agents.deep.recipes import N_ENVS, build_model

_PATIENCE = 50_000  # steps to wait for two rewards that differ


@dataclass(frozen=True)
class Training:
    """What `train` returns.

    Attributes:
        model: The model, with the weights of its best checkpoint.
        curve: A row for each checkpoint, with the steps so far and the reward per step on the
            train and validation splits.
        path: Where the model was saved, if it was.
    """

    model: BaseAlgorithm
    curve: pd.DataFrame
    path: Path | None


def train(
    network: NetworkLike = "synthetic",
    *,
    reward: RewardLike = "acceptance",
    algorithm: str = "ppo",
    steps: int = 400_000,
    checkpoints: int = 5,
    seed: int = 0,
    out: str | PathLike[str] | None = None,
    progress: bool = False,
    settings: dict[str, Any] | None = None,
    **env_options: Any,
) -> Training:
    """Train a policy that scores candidate rows. The test split is never touched.

    Args:
        network: As for the env.
        reward: As for the env.
        algorithm: "ppo", "maskable-ppo" or "dqn".
        steps: How many env steps to train for.
        checkpoints: How many times to measure the model on the validation split.
        seed: For the model and the envs.
        out: Where to save the model, such as "model.zip". The checkpoints and the learning curve
            go in a folder beside it, "model-training". The model is written only once training
            has finished; until then, the same call resumes from the last checkpoint.
        progress: Whether to show a progress bar.
        settings: Arguments for the SB3 algorithm that override the recipe's.
        env_options: The env's other arguments, which override `rich_layout`.

    Raises:
        ValueError: If each of the first 50,000 steps, or of all if there are fewer, earns the
            same reward. There is then nothing to learn from, and nothing is saved.
        FileExistsError: If the model exists, or its folder holds a training with other settings.

    Examples:
        >>> from contactrec import synthetic_network
        >>> training = train(synthetic_network(60, 600, seed=1), steps=4096, checkpoints=2)
        >>> training.curve["steps"].tolist()
        [2048, 4096]
    """
    steps, checkpoints = check_count("steps", steps), check_count("checkpoints", checkpoints)
    network = load_network(network)
    options: dict[str, Any] = rich_layout(reward) | env_options | {"reward": reward}
    store = None
    if out is not None:
        plan = {"algorithm": algorithm, "steps": steps, "checkpoints": checkpoints, "seed": seed}
        plan |= {"settings": _with_class_names(settings or {}), "network": network.digest()}
        store = Checkpoints(Path(out), plan | _without_defaults(options))
    envs = SB3VecEnv(N_ENVS, network=network, stagger=True, split="train", **options)
    model = build_model(envs, algorithm, seed=seed, **settings or {})
    if store and store.curve:
        model = type(model).load(store.path(store.curve[-1]), envs, model.device)
        model.set_random_seed(seed + model.num_timesteps)  # so as not to repeat the first episodes
    done = min(model.num_timesteps, steps)
    with tqdm(total=steps, initial=done, unit="step", unit_scale=True, disable=not progress) as bar:
        if done and progress:
            bar.write(f"Resuming from the checkpoint at {model.num_timesteps:,} steps.")
        due = [steps * number // checkpoints for number in range(1, checkpoints)]
        monitor = _Monitor(ContactRecEnv(network, split="validation", **options), due, store, bar)
        if not (store and store.is_finished):
            model.learn(max(steps - done, 1), monitor, reset_num_timesteps=not done)
    model.policy.load_state_dict(monitor.best_weights)
    if store:
        store.publish(monitor.curve)
    return Training(model, pd.DataFrame(monitor.curve), store.out if store else None)


class _Monitor(BaseCallback):
    """Validates and saves the model at each of the steps in `due`, and at the end."""

    def __init__(
        self, env: ContactRecEnv, due: list[int], store: Checkpoints | None, bar: "tqdm[Any]"
    ) -> None:
        super().__init__()
        self.env, self.store, self.bar = env, store, bar
        self.curve: Curve = list(store.curve) if store else []
        self.due = due[len(self.curve) :]
        self.best_weights: dict[str, Any] = {}
        if store and self.curve:
            _, self.best_weights = read_model(store.path(best_of(self.curve)))
        self.earned, self.n_steps = 0.0, 0
        self.rewards_differ = bool(self.curve)  # or no checkpoint would have been saved
        self.first_rewards: set[float] = set()
        self.any_accepted = False

    def _on_step(self) -> bool:
        self.earned += float(self.locals["rewards"].sum())
        self.n_steps += self.training_env.num_envs
        self.bar.update(min(self.num_timesteps, self.bar.total or 0) - self.bar.n)
        if not self.rewards_differ:
            self.first_rewards.update(self.locals["rewards"].tolist())
            self.rewards_differ = len(self.first_rewards) > 1
            self.any_accepted |= any(info["accepted"] for info in self.locals["infos"])
        if self.num_timesteps >= _PATIENCE:
            self._check_rewards_differ()
        if self.due and self.num_timesteps >= self.due[0]:
            self.due.pop(0)
            self._checkpoint(is_last=False)
        return True

    def _on_training_end(self) -> None:
        self._check_rewards_differ()
        self._checkpoint(is_last=True)

    def _check_rewards_differ(self) -> None:
        if self.rewards_differ:
            return
        (reward,) = self.first_rewards
        cause = (
            "The reward pays the same whichever contact is recommended; choose another reward"
            if self.any_accepted
            else "No recommendation was accepted, as happens when no future edge of the train "
            "split is on a shortlist. See the splits with `contactrec inspect`, and try a network "
            "with more edges, another shortlist, or a user model such as acceptance='homophily'"
        )
        raise ValueError(
            f"there is nothing to learn from, so no model was saved: each of the first "
            f"{self.num_timesteps:,} steps earned {reward:g}. {cause}"
        )

    def _checkpoint(self, is_last: bool) -> None:
        result = evaluate(ModelAgent(self.model, check_observations=False), self.env, metrics=())
        score = result.total_reward / result.steps
        training = self.earned / max(self.n_steps, 1)
        # The last checkpoint can fall on the same step as the one before, and so on its file.
        is_new = all(row["steps"] != self.num_timesteps for row in self.curve)
        self.curve.append({"steps": self.num_timesteps, "train": training, "validation": score})
        self.earned, self.n_steps = 0.0, 0
        self.bar.set_postfix(train=training, validation=score)
        if is_best := best_of(self.curve) is self.curve[-1]:
            self.best_weights = copy.deepcopy(self.model.policy.state_dict())
        if self.store and (is_new or is_best):
            self.store.add(self.model)
        if self.store and self.rewards_differ:
            self.store.save(self.curve, is_finished=is_last)


def _without_defaults(options: dict[str, Any]) -> dict[str, Any]:
    """So that spelling out one of the env's defaults does not make another training."""
    parameters = inspect.signature(ContactRecEnv).parameters.values()
    defaults = {parameter.name: repr(parameter.default) for parameter in parameters}
    return {name: value for name, value in options.items() if repr(value) != defaults.get(name)}


def _with_class_names(setting: Any) -> Any:
    """Unlike most Python objects, a class of torch's such as `nn.Tanh` is settled by its name."""
    if isinstance(setting, dict):
        return {name: _with_class_names(value) for name, value in setting.items()}
    is_named = isinstance(setting, type) and setting.__module__.startswith("torch.")
    return f"torch.{setting.__name__}" if is_named else setting
