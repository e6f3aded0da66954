"""Random networks, and ways to play through them."""

from pathlib import Path

import gymnasium as gym
import numpy as np

import contactrec

STORED = Path(__file__).parent / "stored"
INCREMENTAL = ("dgc", "dgc-out", "dgc-total", "ccc", "ccc-cyclic", "cegc")
TINY = [(0, 1), (0, 2), (1, 2), (2, 0), (2, 3), (3, 4), (4, 2), (4, 5), (5, 3), (1, 0), (6, 7)]


def make(network="synthetic", **options):
    return gym.make("ContactRec-v0", network=network, **{"split": "test", **options})


def started(network="synthetic", seed=0, **options):
    env = make(network, **options).unwrapped
    env.reset(seed=seed)
    return env


def random_network(seed, directed=True, n_users=14, n_past=30, n_future=120):
    """So dense in future edges that most recommendations are accepted."""
    pairs = np.random.default_rng(seed).integers(n_users, size=(n_past + n_future, 2))
    return contactrec.Network.from_edges(pairs[:n_past], pairs[n_past:], directed=directed)


def allowed_action(env, rng):
    return rng.choice(np.flatnonzero(env.unwrapped.action_masks()))


def play(env, seed=0, steps=10**9):
    """Yield what each step returns, for random allowed actions."""
    rng = np.random.default_rng(seed)
    for _ in range(steps):
        result = env.step(allowed_action(env, rng))
        yield result
        if result[2]:
            return


def trajectory(env, seed=0, steps=10**9):
    return [(observation.tobytes(), *rest) for observation, *rest in play(env, seed, steps)]


def started_task(id_, network, seed=0, **options):
    env = gym.make(id_, network=network, **{"split": "test", **options}).unwrapped
    env.reset(seed=seed)
    return env


def stream_actions(streams, rng):
    """A random allowed action for each stream."""
    masks = streams.unwrapped.action_masks()
    return (rng.random(masks.shape) * masks).argmax(axis=1)


def play_streams(streams, seed=0):
    """Yield what each step returns, until the episode ends."""
    rng, is_over = np.random.default_rng(seed), False
    while not is_over:
        result = streams.step(stream_actions(streams, rng))
        is_over = result[2].all()
        yield result
