"""How each task is trained: on user streams, with settings chosen on validation splits."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.utils import LinearSchedule

from contactrec import ContactRecEnv, UserStreams

MOST_STREAMS = 2048  # a larger network trains on a sample of its users in each episode


@dataclass(frozen=True)
class TaskRecipe:
    """The steps to train for, and what differs from task to task in PPO's settings."""

    steps: int
    gamma: float
    gae_lambda: float
    ent_coef: float = 0.01

    def settings(self, streams: UserStreams) -> dict[str, Any]:
        """Each rollout is one whole episode, or 30 turns of a longer one."""
        n_steps = min(streams.env.rounds * streams.env.turns_per_visit, 30)
        return {
            "gamma": self.gamma,
            "gae_lambda": self.gae_lambda,
            "ent_coef": self.ent_coef,
            "n_steps": n_steps,
            "batch_size": max(streams.num_envs, 2),
            "n_epochs": 2,
            "learning_rate": LinearSchedule(3e-3, 1e-4, 1),
        }


TASK_RECIPES = {
    "ContactRec-Retention-v0": TaskRecipe(1_000_000, gamma=0.97, gae_lambda=0.8),
    "ContactRec-Introductions-v0": TaskRecipe(3_000_000, gamma=1.0, gae_lambda=0.95),
    "ContactRec-EchoChamber-v0": TaskRecipe(1_500_000, gamma=0.97, gae_lambda=0.8),
    "ContactRec-Equality-v0": TaskRecipe(1_500_000, gamma=0.97, gae_lambda=0.8),
    "ContactRec-Timeline-v0": TaskRecipe(600_000, gamma=0.9, gae_lambda=0.5, ent_coef=0.02),
}


def streams_of(env: ContactRecEnv) -> UserStreams:
    return UserStreams(env, min(UserStreams.most_streams(env), MOST_STREAMS))


def reward_per_step(model: BaseAlgorithm, streams: UserStreams) -> float:
    """Over one episode of the model's best actions, which takes a batch at a time."""
    (observations, _), rewards, is_over = streams.reset(seed=0), [], False
    while not is_over:
        actions, _ = model.predict(observations, deterministic=True)
        observations, paid, terminated, _, _ = streams.step(actions)
        rewards.append(paid.mean())
        is_over = bool(terminated.all())
    return float(np.mean(rewards))
