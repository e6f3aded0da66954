"""Settings for PPO, MaskablePPO and DQN, chosen on validation splits."""

from typing import Any

from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.utils import LinearSchedule
from stable_baselines3.common.vec_env import VecEnv

from contactrec.toolkit import check_names
from contactrec_agents.deep.policies import MaskableRowPolicy, RowPolicy, RowQPolicy

N_ENVS = 64
# Consecutive steps are for different users, so a later reward says little about this action.
_SHARED = {"gamma": 0.0, "policy_kwargs": {"net_arch": [32, 16]}, "device": "cpu"}
_PPO = _SHARED | {
    "n_steps": 64,
    "batch_size": 512,
    "n_epochs": 2,
    "learning_rate": LinearSchedule(2e-3, 1e-4, 1),
    "ent_coef": 0.05,
}
_DQN = _SHARED | {
    "buffer_size": 50_000,
    "learning_starts": 5_000,
    "batch_size": 256,
    "train_freq": 2,
    "learning_rate": LinearSchedule(3e-3, 1e-4, 1),
    "exploration_fraction": 0.3,
    "exploration_final_eps": 0.2,
}
RECIPES: dict[str, tuple[Any, Any, dict[str, Any]]] = {
    "ppo": (PPO, RowPolicy, _PPO),
    "maskable-ppo": (MaskablePPO, MaskableRowPolicy, _PPO),
    "dqn": (DQN, RowQPolicy, _DQN),
}


def build_model(env: VecEnv, algorithm: str = "ppo", **overrides: Any) -> BaseAlgorithm:
    """An untrained model with a row policy and the recipe's settings.

    Args:
        env: The envs to learn from. The settings suit 64 copies.
        algorithm: "ppo", "maskable-ppo" or "dqn".
        overrides: Arguments for the SB3 algorithm, each of which replaces the recipe's.

    Examples:
        >>> from contactrec_agents.deep import SB3VecEnv
        >>> model = build_model(SB3VecEnv(8), "ppo", gamma=0.9)
        >>> type(model).__name__, model.gamma, model.n_steps
        ('PPO', 0.9, 64)
    """
    check_names("algorithm", [algorithm], RECIPES)
    model_class, policy, settings = RECIPES[algorithm]
    model: BaseAlgorithm = model_class(policy, env, **settings | overrides)
    return model
