"""Print a hash of the seeded trajectory for each of many settings, through the public interface.

A change that should keep behaviour must leave the output as it is:

    python benchmarks/trajectories.py > before.txt    # then make the change
    python benchmarks/trajectories.py | diff before.txt -
"""

import hashlib
import logging

import gymnasium as gym
import numpy as np

import contactrec
import contactrec_agents

RICH = contactrec_agents.make("linucb").env_options
SOURCES = [
    *RICH["shortlist"],
    *("jaccard", "low-degree", "popular", "random", "raises-dgc", "raises-ccc", "raises-cegc"),
]
TRACKED = ["dgc", "dgc-out", "dgc-total", "ccc", "ccc-cyclic", "cegc", "homophily", "degree-gap"]
METRICS = [*TRACKED, "rd", "rae", "aew", "ltn", "pgc", "precision", "recall", "shortlist-recall"]
REWARDS = [
    *("acceptance", "exposure-share", *TRACKED, *(f"{name}-delta" for name in TRACKED)),
    {"ccc-delta": -1, "acceptance": 0.3, "dgc": 2, "cegc-delta": 0.7},
    lambda step: step.delta("dgc") + step.delta("pgc") + step.delta("rae") + step.contact,
    contactrec.metric_reward(lambda graph: graph.in_degree.max(), scale=2),
]
CHOICES = {
    "reward": REWARDS,
    "acceptance": ["replay", "replay", "homophily", "logistic", lambda graph, user, contact: 0.5],
    "split": ["train", "validation", "test"],
    "reciprocal": [True, False],
    "fatigue": [0, 0, 0.2],
    "growth": [0, 0, 0.3],
    "slate": [None, None, None, 3],
    "groups": ["degree"],
}
LAYOUTS = [
    {},
    {"candidates": None},
    dict(RICH),
    {"candidates": 5, "shortlist": lambda graph, user: graph.predecessors(user)},
    {**RICH, "shortlist": dict.fromkeys(SOURCES, 1)},
    *({"candidates": 6, "shortlist": source} for source in SOURCES),
    *({"candidates": 8, "features": RICH["features"][first::7]} for first in range(7)),
]


def networks():
    pairs = np.random.default_rng(0).integers(30, size=(500, 2))
    yield contactrec.synthetic_network(120, 1500, seed=1)
    yield contactrec.Network.from_edges(pairs, times=np.arange(500) // 3)
    yield contactrec.Network.from_edges(pairs[:120], pairs[120:], directed=False)


def digest(env, agent=None):
    """Of an episode with the agent's actions, or else with random ones."""
    observation, info = env.reset(seed=1)
    env.action_space.seed(0)
    if agent:
        agent.reset(env, 0)
    total, is_over = hashlib.sha256(repr(info).encode()), False
    while not is_over:
        total.update(observation.tobytes() + env.unwrapped.action_masks().tobytes())
        action = agent.act(observation) if agent else env.action_space.sample()
        observation, reward, is_over, _, info = env.step(action)
        total.update(repr((reward + 0.0, info)).encode())
        if agent and info["contact"] >= 0:
            agent.update(info["user"], info["contact"], reward)
    total.update(repr(env.unwrapped.metrics(*METRICS)).encode())
    return total.hexdigest()[:16]


if __name__ == "__main__":
    logging.disable()
    rng = np.random.default_rng(0)
    for number, network in enumerate(networks()):
        for place, layout in enumerate(LAYOUTS * 4):
            options = {name: values[rng.integers(len(values))] for name, values in CHOICES.items()}
            env = gym.make("ContactRec-v0", network=network, rounds=4, **options, **layout)
            print(number, place, digest(env))
        for name in sorted(contactrec_agents.AGENTS.keys() - {"model"}):
            for layout in ({"candidates": None}, {"candidates": 8}):
                agent = contactrec_agents.make(name)
                if hasattr(agent, "task"):
                    continue
                layout |= getattr(agent, "env_options", {})
                env = gym.make(
                    "ContactRec-v0", network=network, rounds=30, groups="degree", **layout
                )
                print(number, name, digest(env, agent))
    print("default", digest(gym.make("ContactRec-v0", groups="degree")))
