"""What graph observations cost, and what a graph network earns, for docs/graph-learning.md.

    python benchmarks/graph_learning.py speed
    python benchmarks/graph_learning.py scores FOLDER

Scores are kept in FOLDER, so a stopped run resumes.
"""

import runpy
import sys
import time
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pandas as pd

import contactrec
import contactrec_agents
from common import SETTINGS, available, cached, print_table, race, setting, shown, stepping
from contactrec import GraphObservation, LocalGraphObservation

STEPS, ROUNDS, SEEDS = 100_000, 3, range(3)
AGENTS = {
    "graph": "Graph network",
    "no-messages": "The same, without messages",
    "ppo": "Row policy, PPO",
    "linucb": "LinUCB",
    "adamic-adar": "adamic-adar",
    "random": "random",
}


def with_hubs(network, n_hubs=8):
    """Every user also follows each of a few hubs, with a chance of one half."""
    pairs = np.argwhere(np.random.default_rng(0).random((network.n_users, n_hubs)) < 0.5)
    edges = np.column_stack([network.events.source, network.events.target])
    cut = len(edges) - len(network.future)
    return contactrec.Network.from_edges(np.concatenate([edges[:cut], pairs]), edges[cut:])


def speed_row(name, network, **options):
    """A wrapper is timed apart from the env's own step, which varies with the network."""
    make = partial(gym.make, "ContactRec-v0", network=network, split="test", **options)
    envs = [
        LocalGraphObservation(make()),
        LocalGraphObservation(make(), neighbours=(8, 4)),
        GraphObservation(make()),
    ]
    bare = race({"env": stepping(make(), 1000)}, repeats=3)["env"] / 1000
    times = [bare, *map(observing, envs, (1000, 1000, 5_000_000 // network.n_users))]
    most = envs[0].unwrapped.graph.in_degree.max()
    return name, f"{network.n_users:,}", f"{most:,}", *(f"{1e6 * one:,.0f}" for one in times)


def observing(env, n_steps):
    """The mean seconds that a wrapper adds to a step."""
    env.reset(seed=0)
    total = 0
    for _ in range(n_steps):
        rows, *_ = env.env.step(0)
        started = time.perf_counter()
        env.observation(rows)
        total += time.perf_counter() - started
    return total / n_steps


def speed():
    networks = [contactrec.synthetic_network(size) for size in (1000, 10_000, 100_000)]
    rows = [speed_row("synthetic", network) for network in networks]
    rows += [speed_row("with 8 hubs", with_hubs(networks[-1]))]
    rows += [speed_row(name, **setting(name)) for name in available(["twitter"])]
    header = ["Network", "Users", "Most followers", "The env's step", "(8,)", "(8, 4)", "Whole"]
    print_table("Microseconds a step", header, rows)


@cache
def example():
    return SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[1] / "examples/gnn.py")))


def without_messages(policy):
    """Keep only the layer's weights on a node's own features, as if the sample had no edges."""
    policy.conv.forward = lambda x, edge_index: policy.conv.lin(x)
    return policy


def play(agent, seed, split):
    import torch

    from contactrec_agents.deep import ModelAgent, train

    torch.manual_seed(seed)
    torch.set_num_threads(1)
    options = setting("twitter") | example().LAYOUT | {"rounds": ROUNDS}
    env, practice = (gym.make("ContactRec-v0", split=one, **options) for one in (split, "train"))
    if agent in ("graph", "no-messages"):
        policy = example().Policy() if agent == "graph" else without_messages(example().Policy())
        wrap = partial(LocalGraphObservation, neighbours=(8,) if agent == "graph" else ())
        example().train(policy, wrap(practice), STEPS, seed)
        return {"reward": example().score(policy, wrap(env), seed)}
    if agent == "ppo":  # like the others, it is tested as it stands at the end
        player = ModelAgent(train(steps=STEPS, seed=seed, checkpoints=1, **options).model)
    else:
        player = contactrec_agents.make(agent)
    result = contactrec.evaluate(player, env, seed, every=10, metrics=[])
    return {"reward": result.total_reward}


def scores(folder):
    Path(folder).mkdir(parents=True, exist_ok=True)

    def episode(agent, seed, split):
        path = Path(folder, f"{agent.replace(':', '-')}_{split}_{seed}.json")
        return cached(path, partial(play, agent, seed, split))

    def tuned(agent):
        if agent not in SETTINGS:
            return agent
        names = [f"{agent}:{option}" for option in SETTINGS[agent]]
        return max(names, key=lambda name: episode(name, 0, "validation")["reward"])

    rewards = pd.DataFrame(
        {agent: episode(tuned(agent), seed, "test")["reward"] for agent in AGENTS} for seed in SEEDS
    )
    rows = [(label, shown(rewards[agent])) for agent, label in AGENTS.items()]
    print_table("Twitter", ["Agent", "Accepted"], rows)
    gain = rewards["graph"] - rewards["no-messages"]
    print(f"\nWhat messages add, paired by seed: {shown(gain)}")


if __name__ == "__main__":
    {"speed": speed, "scores": scores}[sys.argv[1]](*sys.argv[2:])
