"""Zhang et al.'s table from examples/papers/zhang.py, against a plain NetworkX version.

python benchmarks/zhang.py [--seeds 5] [--every 10] [--rows 0 1 2 3 4]
"""

import argparse
import importlib
import random
import sys
import time
from pathlib import Path

import networkx as nx
import numpy as np

import contactrec
from common import print_table
from contactrec_agents import make

sys.path.insert(0, str(Path(__file__).parents[1] / "examples/papers"))
example = importlib.import_module("zhang")
STEPS, SHARE, METRICS = 400, example.SHARE, example.METRICS
# The recommender, its window, and the paper's homophily, clustering and Gini at the end.
TABLE = [
    ("none", (0, 0), (0.14, 0.17, 0.37)),
    ("latent", (50, 400), (0.34, 0.22, 0.45)),
    ("latent", (50, 200), (0.24, 0.18, 0.45)),
    ("fof", (50, 400), (-0.04, 0.11, 0.38)),
    ("fof", (50, 200), (0.04, 0.15, 0.43)),
]


def with_contactrec(recommender, window, seed, every):
    own = {"latent": example.Latent, "fof": example.FriendOfFriend}
    agent = own[recommender]() if recommender in own else make(recommender)
    env = contactrec.ContactRecEnv(**example.settings(STEPS))
    options = {"window": window, "share": SHARE, "redraw": True, "metrics": METRICS}
    return contactrec.evaluate(agent, env, seed, every=every, **options).history[METRICS].to_numpy()


def with_networkx(recommender, window, seed, every):
    """The same model. The graph is NetworkX's, and the arithmetic on vectors is NumPy's."""
    rng, chooser = np.random.default_rng(seed), random.Random(seed)
    group = np.append(np.arange(100) % 2, rng.integers(2, size=5 * STEPS))
    vectors = rng.normal(np.eye(2)[group], np.sqrt(0.05))
    affinity = np.exp(10 * vectors @ vectors.T) if recommender == "latent" else None
    graph = nx.empty_graph(100)

    def meet(user, strangers):
        chances = 1 / (1 + np.exp(5 - 2 * vectors[strangers] @ vectors[user]))
        liked = strangers[rng.random(len(strangers)) < chances]
        graph.add_edges_from((user, other) for other in liked.tolist())

    def nearby(user):
        found = set().union(*map(graph.neighbors, graph.neighbors(user)))
        return list(found.difference(graph.neighbors(user), [user]))

    def close_triangles(user):
        found = nearby(user)
        seen = chooser.sample(found, min(10, len(found)))
        graph.add_edges_from([(user, other) for other in seen if chooser.random() < 0.5])

    def friend_of_friend(user):
        return chooser.choice(found) if (found := nearby(user)) else None

    def latent(user):
        weights = affinity[user, : len(graph)].copy()
        weights[[user, *graph.neighbors(user)]] = 0
        likely = (weights > 0.1 / len(graph) * weights.sum()).nonzero()[0]
        totals = weights[likely].cumsum()
        return int(likely[totals.searchsorted(chooser.random() * totals[-1])])

    def measure():
        is_member = group[: len(graph), None] == [0, 1]
        ends = is_member[np.array(graph.edges)]
        homophily = ends.all(axis=1).sum(axis=0) / ends.any(axis=1).sum(axis=0) - is_member.mean(0)
        degrees = np.sort([degree for _, degree in graph.degree])
        gini = 1 + (1 - 2 * degrees.cumsum().sum() / degrees.sum()) / len(degrees)
        return homophily.mean(), nx.average_clustering(graph), gini

    for user in graph:
        meet(user, np.arange(user))
    for user in graph:
        close_triangles(user)
    recommend, history = {"latent": latent, "fof": friend_of_friend}.get(recommender), [measure()]
    for step in range(STEPS):
        newcomers = range(len(graph), len(graph) + 5)
        graph.add_nodes_from(newcomers)
        for user in newcomers:
            meet(user, rng.choice(newcomers[0], 100, replace=False))
        for user in newcomers:
            close_triangles(user)
        if recommend and window[0] <= step < window[1]:
            for user in chooser.sample(range(len(graph)), round(SHARE * len(graph))):
                if (contact := recommend(user)) is not None:
                    graph.add_edge(user, contact)
        if (step + 1) % every == 0:
            history.append(measure())
    return np.array(history)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--every", type=int, default=10, help="steps between measurements")
    parser.add_argument("--rows", type=int, nargs="+", default=range(len(TABLE)))
    arguments = parser.parse_args()
    versions, rows, totals = (with_contactrec, with_networkx), [], np.zeros(2)
    for recommender in ("latent", "fof"):  # loads the compiled code
        with_contactrec(recommender, (0, 1), 0, STEPS)
    for recommender, window, paper in map(TABLE.__getitem__, arguments.rows):
        finals, seconds = np.zeros((2, 3)), np.zeros(2)
        for seed in range(arguments.seeds):
            for place, version in enumerate(versions):
                started = time.process_time()
                finals[place] += version(recommender, window, seed, arguments.every)[-1]
                seconds[place] += time.process_time() - started
        totals += seconds
        cells = [np.round(values, 3).tolist() for values in (paper, *finals / arguments.seeds)]
        ratio = f"{seconds[1] / seconds[0]:.1f}"
        rows.append([recommender, window, *cells, *(seconds / arguments.seeds).round(2), ratio])
    header = ["Recommender", "Window", "Paper", "contactrec", "NetworkX"]
    header += ["contactrec, CPU s", "NetworkX, CPU s", "Ratio"]
    print_table("Homophily, clustering and Gini at the end", header, rows)
    print(f"\nIn all, contactrec is {totals[1] / totals[0]:.1f} times as fast.")


if __name__ == "__main__":
    main()
