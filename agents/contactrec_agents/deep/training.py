"""Train on the train split, and keep what does best on the validation split."""

import copy
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.callbacks import BaseCallback
from tqdm import tqdm

from contactrec import ContactRecEnv, evaluate, load_network
from contactrec.arguments import check_count
from contactrec.experiments import plots
from contactrec.experiments.store import atomically, write_csv
from contactrec.network import NetworkLike
from contactrec.rewards import RewardLike
from contactrec_agents.deep.adapter import SB3VecEnv
from contactrec_agents.deep.agent import ModelAgent
from contactrec_agents.deep.recipes import N_ENVS, build_model
from contactrec_agents.layouts import rich_layout


@dataclass(frozen=True)
class Training:
    """The model at its best checkpoint, and a row of rewards per step for each checkpoint."""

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
            go in a folder beside it, "model-training".
        progress: Whether to show a progress bar.
        settings: Arguments for the SB3 algorithm that override the recipe's.
        env_options: The env's other arguments, which override `rich_layout`.
    """
    steps, checkpoints = check_count("steps", steps), check_count("checkpoints", checkpoints)
    path = None if out is None else _free_path(Path(out))
    options: dict[str, Any] = (
        rich_layout(reward) | env_options | {"network": load_network(network), "reward": reward}
    )
    model = build_model(
        SB3VecEnv(N_ENVS, stagger=True, split="train", **options),
        algorithm,
        seed=seed,
        **settings or {},
    )
    with tqdm(total=steps, unit="step", unit_scale=True, disable=not progress) as bar:
        monitor = _Monitor(
            ContactRecEnv(split="validation", **options), steps, checkpoints, path, bar
        )
        model.learn(steps, monitor)
    model.policy.load_state_dict(monitor.best_weights)
    return Training(model, pd.DataFrame(monitor.curve), path)


class _Monitor(BaseCallback):
    def __init__(
        self, env: ContactRecEnv, steps: int, checkpoints: int, path: Path | None, bar: "tqdm[Any]"
    ) -> None:
        super().__init__()
        self.env, self.path, self.bar = env, path, bar
        self.due = [steps * number // checkpoints for number in range(1, checkpoints)]
        self.curve: list[dict[str, float]] = []
        self.best_weights: dict[str, Any] = {}
        self.earned, self.n_steps = 0.0, 0

    def _on_step(self) -> bool:
        self.earned += float(self.locals["rewards"].sum())
        self.n_steps += self.training_env.num_envs
        self.bar.update(min(self.num_timesteps, self.bar.total or 0) - self.bar.n)
        if self.due and self.num_timesteps >= self.due[0]:
            self.due.pop(0)
            self._checkpoint()
        return True

    def _on_training_end(self) -> None:
        self._checkpoint()

    def _checkpoint(self) -> None:
        result = evaluate(ModelAgent(self.model), self.env, metrics=())
        score = result.total_reward / result.steps
        is_best = all(score >= row["validation"] for row in self.curve)
        training = self.earned / max(self.n_steps, 1)
        self.curve.append({"steps": self.num_timesteps, "train": training, "validation": score})
        self.earned, self.n_steps = 0.0, 0
        self.bar.set_postfix(train=training, validation=score)
        if is_best:
            self.best_weights = copy.deepcopy(self.model.policy.state_dict())
        if self.path:
            folder, curve = _folder(self.path), pd.DataFrame(self.curve)
            for path in [folder / f"{self.num_timesteps}.zip"] + [self.path] * is_best:
                with atomically(path) as draft, draft.open("wb") as file:
                    self.model.save(file, exclude=["_last_obs", "_last_original_obs"])
            write_csv(curve, folder / "curve.csv")
            plots.save(plots.learning_curve(curve), folder / "curve.png")


def _folder(path: Path) -> Path:
    return path.with_name(f"{path.stem}-training")


def _free_path(path: Path) -> Path:
    path = path if path.suffix == ".zip" else path.with_name(f"{path.name}.zip")
    for taken in filter(Path.exists, (path, _folder(path))):
        raise FileExistsError(f"{taken} already exists; choose another name or delete it")
    return path
