"""The baselines' scores for docs/results.md, and their costs for docs/agents.md.

    python benchmarks/baselines.py scores FOLDER [SEEDS]
    python benchmarks/baselines.py learners FOLDER [NETWORK ...]
    python benchmarks/baselines.py speed [USERS [AGENT ...]]

Results are kept in FOLDER, so a stopped run resumes.
"""

import sys
import time
import tracemalloc
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import contactrec
import contactrec_agents
from common import FILES, SETTINGS, available, cached, print_table, seconds, setting, shown
from contactrec_agents import rich_layout

NETWORKS = available(FILES)
WALKS_AND_MODELS = ["salsa", "money", "katz", "user-knn", "item-knn", "imf"]
FIXED = [
    *("random", "popularity", "mcn", "jaccard", "adamic-adar", "resource-allocation", "bm25"),
    *("follows-back-first", "pagerank", *WALKS_AND_MODELS),
]
TUNED = SETTINGS | {"logistic-ucb": ["alpha=0.15", "alpha=0.5", "alpha=1.5"]}
RIVALS = [
    *("logistic-ucb", "linucb", "epsilon-greedy", "thompson"),
    *("greedy:column=imf-ties", "imf", "user-knn", "adamic-adar"),
]
LAYOUTS = {"whole": {"candidates": None}, "rich": rich_layout(), "imf": rich_layout(imf=True)}
SIZES = (1_000, 10_000, 100_000)
network_of = cache(contactrec.synthetic_network)


def kept(folder, compute, *keys):
    return cached(folder / f"{'_'.join(map(str, keys)).replace(':', '-')}.json", compute)


def accepted(folder, network, agent, layout, seed, split="test"):
    def play():
        player, options = contactrec_agents.make(agent), setting(network) | LAYOUTS[layout]
        if not isinstance(player, contactrec_agents.RowAgent):
            options["features"] = ["progress"]  # it reads no column, so this only saves time
        env = contactrec.ContactRecEnv(split=split, **options)
        return contactrec.evaluate(player, env, seed, every=10, metrics=[]).accepted

    return kept(folder, play, network, agent, layout, split, seed)


def ndcg(folder, network, agent, seed):
    def judge():
        return contactrec.evaluate_static(agent, seed=seed, **setting(network))["ndcg"]

    return kept(folder, judge, network, agent, "static", seed)


def scores(folder, n_seeds=1):
    """Each agent with its defaults, choosing from the whole network."""
    seeds, rows = range(int(n_seeds)), []
    for agent in FIXED:
        static = [np.mean([ndcg(folder, one, agent, seed) for seed in seeds]) for one in NETWORKS]
        played = [
            np.mean([accepted(folder, one, agent, "whole", seed) for seed in seeds])
            for one in NETWORKS
        ]
        rows.append([f"`{agent}`", *map("{:.4f}".format, static), *map("{:,.0f}".format, played)])
    header = [f"{measure}, {one}" for measure in ("nDCG@10", "Accepted") for one in NETWORKS]
    print_table("The baselines", ["Agent", *header], rows)


def learners(folder, *networks):
    """All on one shortlist and one set of columns, and the best also without the factors."""

    def result(network, agent, layout):
        if agent in TUNED:
            agent = max(
                (f"{agent}:{option}" for option in TUNED[agent]),
                key=lambda name: accepted(folder, network, name, "imf", 0, "validation"),
            )
        return shown(pd.Series(accepted(folder, network, agent, layout, one) for one in range(5)))

    networks = networks or NETWORKS
    for layout, agents in (("imf", RIVALS), ("rich", RIVALS[:1])):
        rows = [[f"`{one}`", *(result(name, one, layout) for name in networks)] for one in agents]
        print_table(f"Accepted edges with the {layout} layout", ["Agent", *networks], rows)


def cost(name, n_users):
    """Seconds to the first action, the peak of the agent's arrays in MB, and µs for a step."""
    agent = contactrec_agents.make(name)
    options = {"candidates": None} | getattr(agent, "env_options", {})
    env = contactrec.ContactRecEnv(network_of(n_users), split="test", **options)
    observation, _ = env.reset(seed=0)
    tracemalloc.start()
    set_up = seconds(lambda: (agent.reset(env, 0), agent.act(observation)))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    started, n_steps = time.perf_counter(), min(n_users // 2, 1000)  # too few to reach a refit
    for _ in range(n_steps):
        observation, reward, _, _, info = env.step(agent.act(observation))
        agent.update(info["user"], info["contact"], reward)
    return set_up, peak / 1e6, (time.perf_counter() - started) / n_steps * 1e6


def speed(n_users=None, *names):
    for size in [int(n_users)] if n_users else SIZES:
        rows = []
        for name in names or [*WALKS_AND_MODELS, "rerank", "logistic-ucb", "adamic-adar"]:
            cost(name, 200)  # compiles
            rows.append([f"`{name}`", *(f"{float(f'{one:.2g}'):,g}" for one in cost(name, size))])
        print_table(f"{size:,} users", ["Agent", "Set-up, s", "Peak, MB", "Step, µs"], rows)


if __name__ == "__main__":
    part, *arguments = sys.argv[1:]
    if part != "speed":
        arguments[0] = Path(arguments[0])
        arguments[0].mkdir(parents=True, exist_ok=True)
    {"scores": scores, "learners": learners, "speed": speed}[part](*arguments)
