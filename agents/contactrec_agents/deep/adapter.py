"""The native vector env behind Stable-Baselines3's own interface."""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from contactrec.env import Observation
from contactrec.vector import ContactRecVectorEnv

_INFO_KEYS = ("user", "contact", "accepted")


class SB3VecEnv(VecEnv):
    """`num_envs` copies of ContactRec-v0 for SB3.

    `options` are the vector env's arguments. With `stagger`, a reset spreads the copies over an
    episode.
    """

    def __init__(self, num_envs: int, *, stagger: bool = False, **options: Any) -> None:
        self.vector = ContactRecVectorEnv(
            num_envs, autoreset_mode=AutoresetMode.SAME_STEP, **options
        )
        self._stagger = stagger
        spaces = self.vector.single_observation_space, self.vector.single_action_space
        super().__init__(num_envs, *spaces)

    def reset(self) -> Observation:
        observations, infos = self.vector.reset(seed=self._seeds)
        self.reset_infos = _per_env(infos)
        self._reset_seeds()
        return self.vector.stagger() if self._stagger else observations

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, terminated, _, infos = self.vector.step(self._actions)
        records = _per_env(infos)
        if terminated.any():
            finals = _per_env(infos["final_info"])
            for number in np.flatnonzero(terminated):
                self.reset_infos[number] = records[number]
                records[number] = finals[number] | {
                    "terminal_observation": infos["final_obs"][number]
                }
        return observations, rewards.astype(np.float32), terminated, records

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(env, attr_name) for env in self._envs(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        for env in self._envs(indices):
            setattr(env, attr_name, value)

    def env_method(
        self, method_name: str, *arguments: Any, indices: VecEnvIndices = None, **keywords: Any
    ) -> list[Any]:
        if method_name == "action_masks":  # MaskablePPO asks every step
            return list(self.vector.action_masks()[list(self._get_indices(indices))])
        return [method(*arguments, **keywords) for method in self.get_attr(method_name, indices)]

    def env_is_wrapped(
        self, wrapper_class: type[gym.Wrapper[Any, Any, Any, Any]], indices: VecEnvIndices = None
    ) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def get_images(self) -> list[Any]:
        return list(self.vector.render())

    def close(self) -> None:
        self.vector.close()

    def _envs(self, indices: VecEnvIndices) -> list[Any]:
        envs = self.vector.call("unwrapped")
        return [envs[number] for number in self._get_indices(indices)]


def _per_env(infos: dict[str, Any]) -> list[dict[str, Any]]:
    columns = (infos[key].tolist() for key in _INFO_KEYS)
    return [
        {"user": user, "contact": contact, "accepted": accepted}
        for user, contact, accepted in zip(*columns, strict=True)
    ]
