"""What stood between the env and a model while it trained, which its agent must repeat."""

import pickle
from collections.abc import Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
from sb3_contrib.common.wrappers import ActionMasker
from stable_baselines3.common import vec_env
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import VecNormalize

from contactrec_agents.base.layouts import rich_layout

Statistics = VecNormalize | str | PathLike[str]

# These wrappers are known to pass observations and actions through unchanged.
_HARMLESS = (
    *(vec_env.VecMonitor, vec_env.VecCheckNan, vec_env.VecVideoRecorder, Monitor, ActionMasker),
    *(gym.wrappers.PassiveEnvChecker, gym.wrappers.OrderEnforcing, gym.wrappers.TimeLimit),
    *(gym.wrappers.RecordEpisodeStatistics, gym.wrappers.RecordVideo, gym.wrappers.HumanRendering),
    *(gym.wrappers.RenderCollection, gym.wrappers.NormalizeReward, gym.RewardWrapper),
)
# A normalised value lies in [0, 1] about a third of the time, so this many rule it out.
_ENOUGH_VALUES = 32
_OR_UNCHECKED = "if it does read the env's observations unchanged, pass check_observations=False"


class Normaliser:
    """A frozen copy of what a `VecNormalize` does to an observation."""

    def __init__(self, wrapper: Any) -> None:
        self.mean = wrapper.obs_rms.mean.copy()
        self.spread = np.sqrt(wrapper.obs_rms.var + wrapper.epsilon)
        self.limit = wrapper.clip_obs

    def __call__(self, observation: Any) -> Any:
        normalised = (observation - self.mean) / self.spread
        return normalised.clip(-self.limit, self.limit).astype(np.float32)


def normaliser_for(
    model: Mapping[str, Any], statistics: Statistics | None, check: bool
) -> Normaliser | None:
    """How to prepare observations for a model, given as its attributes; None leaves them raw."""
    own = model.get("_vec_normalize_env")
    wrapper = own if statistics is None else _read(statistics)
    if check:
        _check_wrappers(model.get("env"), own)
        if wrapper is None or not wrapper.norm_obs:
            _check_last_observations(model, is_explained=wrapper is not None)
    if wrapper is None or not wrapper.norm_obs:
        return None
    layout = getattr(wrapper.observation_space, "layout", None)
    if layout != model["observation_space"].layout:
        raise ValueError(
            "the statistics are for other observations than the model reads; "
            "pass those of the VecNormalize that it was trained under"
        )
    return Normaliser(wrapper)


def _read(statistics: Statistics) -> VecNormalize:
    if isinstance(statistics, VecNormalize):
        return statistics
    problem = f"{statistics} holds no statistics; write them with VecNormalize.save(path)"
    try:
        wrapper = pickle.loads(Path(statistics).read_bytes())
    except (pickle.UnpicklingError, EOFError) as error:
        raise ValueError(problem) from error
    if not isinstance(wrapper, VecNormalize):
        raise ValueError(problem)
    return wrapper


def _check_wrappers(env: Any, normaliser: VecNormalize | None) -> None:
    for name in _doubtful_wrappers(env, normaliser):
        raise ValueError(
            f"the model was trained behind {name}, which may change observations or actions; "
            f"wrap the model in an agent of your own or, {_OR_UNCHECKED}"
        )


def _doubtful_wrappers(env: Any, normaliser: VecNormalize | None) -> Iterator[str]:
    while isinstance(env, vec_env.VecEnvWrapper | gym.Wrapper):
        if env is not normaliser and not isinstance(env, _HARMLESS):
            yield type(env).__name__
        env = env.env if isinstance(env, gym.Wrapper) else env.venv
    if isinstance(env, vec_env.DummyVecEnv):
        for copy in env.envs:
            yield from _doubtful_wrappers(copy, None)
    elif isinstance(env, vec_env.SubprocVecEnv) and not env.closed:
        kinds: Any = (gym.ObservationWrapper, gym.ActionWrapper)
        yield from (f"an {kind.__name__}" for kind in kinds if any(env.env_is_wrapped(kind)))


def _check_last_observations(model: Mapping[str, Any], is_explained: bool) -> None:
    """A file names no wrappers, but it keeps the last observations that the model was given."""
    last = model.get("_last_obs")
    last = np.empty(0) if last is None else last
    is_raw = not last.size or could_be_raw(last, model["observation_space"].layout["features"])
    # Algorithms with a replay buffer always set this attribute; the rest only under VecNormalize.
    was_wrapped = model.get("_last_original_obs") is not None and "buffer_size" not in model
    is_doubtful = was_wrapped and not is_explained and len(np.unique(last)) < _ENOUGH_VALUES
    if is_doubtful or not is_raw:
        raise ValueError(
            "the model seems to have been trained on changed observations, as under VecNormalize. "
            "Save that wrapper with env.save('stats.pkl'), and use ModelAgent(model, "
            "vec_normalize='stats.pkl') or --agent model:path=MODEL.zip,vec_normalize=stats.pkl. "
            f"For another wrapper, write an agent of your own; or, {_OR_UNCHECKED}"
        )


def could_be_raw(observations: Any, columns: list[str]) -> bool:
    """Whether every value is in its column's range. Of the usual ones, only a change is signed."""
    usual = rich_layout()["features"]
    lowest = [-1 if name.endswith("-change") or name not in usual else 0 for name in columns]
    return bool(((observations >= lowest) & (observations <= 1)).all())
