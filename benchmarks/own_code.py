"""Speed with users' own code and graphs, as ratios in one run."""

from functools import partial

import gymnasium as gym
import numba
import numpy as np

import contactrec
from common import print_table, race, stepping

STEPS = 10_000
N_COPIES = 64
make = partial(gym.make, "ContactRec-v0")


def trivial(step):
    return 1.0


def own_code():
    """On the whole network, where nothing else hides the cost of the user's function."""
    options = {
        "a built-in reward": {},
        "a Python reward": {"reward": trivial},
        "a reward compiled with numba": {"reward": numba.njit(trivial)},
        "a Python user model": {"acceptance": lambda graph, user, contact: 0.01},
        "slate=10": {"slate": 10},
    }
    runs = {name: stepping(make(candidates=None, **own), STEPS) for name, own in options.items()}
    times = race(runs)
    base = times["a built-in reward"]
    rows = [
        (name, f"{1e6 * time / STEPS:.1f}", f"{time / base:.2f}") for name, time in times.items()
    ]
    print_table("Your own code", ["Env", "µs a step", "x a built-in reward"], rows)


def batches():
    """64 copies of the default env, beside Gymnasium's own vector CartPole."""
    rewards = {
        "a built-in reward": "acceptance",
        "a Python reward": trivial,
        "a batched reward": contactrec.batched(lambda steps: np.ones(len(steps.user))),
        "a reward compiled with numba": numba.njit(trivial),
    }
    envs = {"vector CartPole": gym.make_vec("CartPole-v1", N_COPIES)}
    for name, reward in rewards.items():
        envs[name] = gym.make_vec("ContactRec-v0", N_COPIES, reward=reward)
    envs["candidates=None"] = gym.make_vec("ContactRec-v0", N_COPIES, candidates=None)
    n_rows = 2 * STEPS // N_COPIES
    times = race({name: _stepping_all(batch, n_rows) for name, batch in envs.items()}, repeats=9)
    cartpole, ours = list(times.values())[:2]
    rows = [
        (name, f"{n_rows * N_COPIES / time:,.0f}", f"{cartpole / time:.2f}", f"{ours / time:.2f}")
        for name, time in times.items()
    ]
    print_table("64 copies", ["Env", "Steps/s", "x vector CartPole", "x a built-in reward"], rows)


def _stepping_all(envs, n_rows):
    envs.reset(seed=0)
    envs.action_space.seed(0)
    actions = [envs.action_space.sample() for _ in range(n_rows)]
    return lambda: [envs.step(row)[1] for row in actions]


BENCHMARKS = [own_code, batches]
