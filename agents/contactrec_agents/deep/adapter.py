"""Our vector envs behind Stable-Baselines3's own interface."""

import time
from abc import abstractmethod
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from contactrec import UserStreams
from contactrec.toolkit import ContactRecVectorEnv, Observation

_INFO_KEYS = ("user", "contact", "accepted")


class _Adapter(VecEnv):
    """Behaves as `DummyVecEnv` does with a `Monitor` around each env."""

    def __init__(self, vector: Any) -> None:
        self.vector, num_envs = vector, vector.num_envs
        self._started = time.time()
        self._returns, self._lengths = np.zeros(num_envs), np.zeros(num_envs, np.int64)
        self._is_whole = np.ones(num_envs, bool)
        super().__init__(num_envs, vector.single_observation_space, vector.single_action_space)

    def reset(self) -> Observation:
        observations, infos = self._begin()
        self._reset_seeds()
        self._reset_options()
        self.reset_infos = _per_env(infos)
        self._returns[:], self._lengths[:] = 0, 0
        return observations

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, terminated, truncated, infos = self.vector.step(self._actions)
        self._returns += rewards
        self._lengths += 1
        records, dones = _per_env(infos), terminated | truncated
        if dones.any():
            finals = _per_env(infos["final_info"])
            for number in np.flatnonzero(dones).tolist():
                self.reset_infos[number] = records[number]
                records[number] = finals[number] | self._close_episode(number)
                records[number]["terminal_observation"] = infos["final_obs"][number]
        for record, is_cut_short in zip(records, (truncated & ~terminated).tolist(), strict=True):
            record["TimeLimit.truncated"] = is_cut_short
        return observations, rewards.astype(np.float32), dones, records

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
        # `evaluate_policy` asks this before it trusts the "episode" records.
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]

    def get_images(self) -> list[Any]:
        return self.env_method("render")

    def close(self) -> None:
        self.vector.close()

    def _close_episode(self, number: int) -> dict[str, Any]:
        """What `Monitor` adds to the last info of an episode, if this copy played all of it."""
        episode = {
            "r": round(float(self._returns[number]), 6),
            "l": int(self._lengths[number]),
            "t": round(time.time() - self._started, 6),
        }
        was_whole = self._is_whole[number]
        self._returns[number], self._lengths[number], self._is_whole[number] = 0, 0, True
        return {"episode": episode} if was_whole else {}

    @abstractmethod
    def _begin(self) -> tuple[Observation, dict[str, Any]]:
        """Reset the vector env with SB3's seeds."""

    @abstractmethod
    def _envs(self, indices: VecEnvIndices) -> list[Any]:
        """The unwrapped env behind each of these sub-envs."""


class SB3VecEnv(_Adapter):
    """`num_envs` copies of ContactRec-v0 for SB3.

    It behaves as `DummyVecEnv` does with a `Monitor` around each env, so SB3 logs episode returns.

    Args:
        num_envs: The number of copies.
        stagger: Whether a reset spreads the copies over an episode. An episode that a copy joins
            part of the way through is left out of the log.
        options: The vector env's other arguments, such as `max_episode_steps` or `reward`.

    Examples:
        >>> envs = SB3VecEnv(2, max_episode_steps=1)
        >>> observations = envs.reset()
        >>> observations, rewards, dones, infos = envs.step(np.array([0, 0]))
        >>> infos[0]["episode"]["l"], infos[0]["TimeLimit.truncated"]
        (1, True)
    """

    def __init__(self, num_envs: int, *, stagger: bool = False, **options: Any) -> None:
        self._stagger = stagger
        super().__init__(
            ContactRecVectorEnv(num_envs, autoreset_mode=AutoresetMode.SAME_STEP, **options)
        )

    def _begin(self) -> tuple[Observation, dict[str, Any]]:
        observations, infos = self.vector.reset(seed=self._seeds)
        if self._stagger:
            observations = self.vector.stagger()
            infos["user"] = np.array(self.vector.get_attr("user"))
        self._is_whole = self.vector.episode_steps == 0
        return observations, infos

    def _envs(self, indices: VecEnvIndices) -> list[Any]:
        envs = self.vector.call("unwrapped")
        return [envs[number] for number in self._get_indices(indices)]


class SB3Streams(_Adapter):
    """`contactrec.UserStreams` for SB3, which then logs the mean return of a user.

    Args:
        env: An env, or its `UserStreams`.
        num_envs: As for `UserStreams`.

    Examples:
        >>> from stable_baselines3 import PPO
        >>> from contactrec_agents.deep import RowPolicy
        >>> streams = SB3Streams(gym.make("ContactRec-Retention-v0"), num_envs=64)
        >>> PPO(RowPolicy, streams, n_steps=30, n_epochs=1).learn(1).num_timesteps
        1920
    """

    def __init__(self, env: gym.Env[Any, Any] | UserStreams, num_envs: int | None = None) -> None:
        if isinstance(env, UserStreams):
            num_envs, env = num_envs or env.num_envs, env.env
        super().__init__(UserStreams(env, num_envs, autoreset_mode=AutoresetMode.SAME_STEP))

    def _begin(self) -> tuple[Observation, dict[str, Any]]:
        return self.vector.reset(seed=self._seeds[0])

    def _envs(self, indices: VecEnvIndices) -> list[Any]:
        return [self.vector.env for _ in self._get_indices(indices)]


def _per_env(infos: dict[str, Any]) -> list[dict[str, Any]]:
    columns = (infos[key].tolist() for key in _INFO_KEYS)
    return [
        {"user": user, "contact": contact, "accepted": accepted}
        for user, contact, accepted in zip(*columns, strict=True)
    ]
