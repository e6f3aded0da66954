"""Train on the train split, and keep what does best on the validation split."""

import copy
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.vec_env import VecEnv
from tqdm import tqdm

from contactrec import ContactRecEnv, Network, evaluate, load_network, make_env
from contactrec.toolkit import NetworkLike, RewardLike, check_count, check_names, reward_of, task_id
from contactrec_agents.base.layouts import rich_layout
from contactrec_agents.deep.adapter import SB3Streams, SB3VecEnv
from contactrec_agents.deep.agent import ModelAgent, read_model
from contactrec_agents.deep.checkpoints import Checkpoints, Curve, best_of
from contactrec_agents.deep.recipes import N_ENVS, build_model
from contactrec_agents.deep.task_recipes import TASK_RECIPES, reward_per_step, streams_of

Validator = Callable[[BaseAlgorithm], float]
SetUp = tuple[VecEnv, dict[str, Any], Validator]  # the envs, the recipe's own settings, and a score
_STEPS = 400_000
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
    env: str | None = None,
    reward: RewardLike | None = None,
    algorithm: str = "ppo",
    steps: int | None = None,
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
        env: The id of a task. It is then trained with its own settings and recipe, on user streams.
        reward: As for the env. By default, the task's own, or else acceptance.
        algorithm: "ppo", "maskable-ppo" or "dqn".
        steps: How many env steps to train for. By default, as the task's recipe says, or 400,000.
        checkpoints: How many times to measure the model on the validation split.
        seed: For the model and the envs.
        out: Where to save the model, such as "model.zip". The checkpoints and the learning curve
            go in a folder beside it, "model-training". The model is written only once training
            has finished; until then, the same call resumes from the last checkpoint.
        progress: Whether to show a progress bar.
        settings: Arguments for the SB3 algorithm that override the recipe's.
        env_options: The env's other arguments, which override the task's, or `rich_layout`.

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
    network, task = load_network(network), task_id(env)
    reward = reward_of(task) if reward is None else reward
    usual_steps = TASK_RECIPES[task].steps if task else _STEPS
    steps = check_count("steps", usual_steps if steps is None else steps)
    checkpoints = check_count("checkpoints", checkpoints)
    options: dict[str, Any] = {"task": task} if task else rich_layout(reward)
    options |= env_options | {"reward": reward}
    store = None
    if out is not None:
        digest = network.digest(with_future_times=bool(task or options.get("dynamics")))
        plan = {"algorithm": algorithm, "steps": steps, "checkpoints": checkpoints, "seed": seed}
        plan |= {"settings": _with_class_names(settings or {}), "network": digest}
        store = Checkpoints(Path(out), plan | (options if task else _without_defaults(options)))
    envs, recipe, validate = (_on_streams if task else _on_copies)(network, algorithm, options)
    model = build_model(envs, algorithm, seed=seed, **recipe | (settings or {}))
    if store and store.curve:
        model = type(model).load(store.path(store.curve[-1]), envs, model.device)
        model.set_random_seed(seed + model.num_timesteps)  # so as not to repeat the first episodes
    done = min(model.num_timesteps, steps)
    with tqdm(total=steps, initial=done, unit="step", unit_scale=True, disable=not progress) as bar:
        if done and progress:
            bar.write(f"Resuming from the checkpoint at {model.num_timesteps:,} steps.")
        due = [steps * number // checkpoints for number in range(1, checkpoints)]
        monitor = _Monitor(validate, due, store, bar)
        if not (store and store.is_finished):
            model.learn(max(steps - done, 1), monitor, reset_num_timesteps=not done)
    model.policy.load_state_dict(monitor.best_weights)
    if store:
        store.publish(monitor.curve)
    return Training(model, pd.DataFrame(monitor.curve), store.out if store else None)


def _on_copies(network: Network, algorithm: str, options: dict[str, Any]) -> SetUp:
    held_out = ContactRecEnv(network, split="validation", **options)

    def validate(model: BaseAlgorithm) -> float:
        result = evaluate(ModelAgent(model, check_observations=False), held_out, metrics=())
        return result.total_reward / result.steps

    return SB3VecEnv(N_ENVS, network=network, stagger=True, split="train", **options), {}, validate


def _on_streams(network: Network, algorithm: str, options: dict[str, Any]) -> SetUp:
    check_names("algorithm for a task:", [algorithm], ("ppo", "maskable-ppo"))
    streams, held_out = (
        streams_of(make_env(network, split=split, **options)) for split in ("train", "validation")
    )
    settings = TASK_RECIPES[options["task"]].settings(streams)
    return SB3Streams(streams), settings, partial(reward_per_step, streams=held_out)


class _Monitor(BaseCallback):
    """Validates and saves the model at each of the steps in `due`, and at the end."""

    def __init__(
        self, validate: Validator, due: list[int], store: Checkpoints | None, bar: "tqdm[Any]"
    ) -> None:
        super().__init__()
        self.validate, self.store, self.bar = validate, store, bar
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
        score = self.validate(self.model)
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
