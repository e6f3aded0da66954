"""The tables and figures of the pages on recommender families and user models.

python benchmarks/recommenders.py FOLDER [embeddings user_side ...]
"""

import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from matplotlib.figure import Figure
from scipy import stats

import contactrec
import contactrec_agents
from common import DATA, available, print_table, setting
from contactrec._utils.regression import auc
from contactrec.dynamics.acceptance import LogisticUsers
from contactrec.dynamics.acceptance.logistic import examples
from contactrec.experiments.agents import CLASSIC_AGENTS
from contactrec.metrics.gini import gini_complement
from contactrec.network import split_network
from contactrec_agents.embeddings import random_walks

SEEDS = range(3)
WALKS = {
    "deepwalk": {},
    "node2vec": {"q": 0.5},
    "rooted-div2vec": {"bias": 0.5},
    "div2vec": {"bias": 1},
}


def over_seeds(function, cases):
    """The mean over seeds of the dict that `function(case, seed)` returns, as a row per case."""
    rows = Parallel(-1)(delayed(function)(case, seed) for case in cases for seed in SEEDS)
    return pd.DataFrame(rows).groupby(np.arange(len(rows)) // len(SEEDS)).mean()


def show(title, labels, table):
    rows = [
        (label, *(f"{value:,.0f}" if value >= 100 else f"{value:.3g}" for value in row))
        for label, row in zip(labels, table.to_numpy(), strict=True)
    ]
    print_table(title, ["", *table.columns], rows)


def twitter_lists(name, seed):
    agent = contactrec_agents.make(name)
    found = contactrec.evaluate_static(agent, seed=seed, **setting("twitter"))
    users = np.unique(agent.env.network.future.source).tolist()
    return found | {"coverage@1": len({agent.top(user, 1).item() for user in users})}


def embeddings(folder):
    show("Top-10 lists on Twitter", WALKS, over_seeds(twitter_lists, WALKS))
    graph = contactrec.ContactRecEnv(split="test", **setting("twitter")).graph
    degrees = graph.to_scipy(undirected=True).sum(axis=1)
    figure = Figure((6, 4), layout="constrained")
    axes = figure.add_subplot(
        xscale="log", yscale="log", xlabel="Degree", ylabel="Mean visits per user"
    )
    bins = np.log2(degrees).astype(int)
    for name, options in WALKS.items():
        visits = np.bincount(random_walks(graph, **options).ravel())
        means = pd.DataFrame({"degree": degrees, "visits": visits}).groupby(bins).mean()
        axes.plot(
            *means.to_numpy().T, "o-", label=f"{name} (Gini {1 - gini_complement(visits):.2f})"
        )
    axes.legend(frameon=False)
    figure.savefig(folder / "walk-visits.png", dpi=100)


def experts(folder):
    names = ["expert-authority", "popularity", "adamic-adar"]
    show("Top-10 lists on Twitter", names, over_seeds(twitter_lists, names))


def lastfm_lists(case, seed):
    name, k, quota = case
    network = contactrec.read_network(
        DATA / "lastfm_asia_edges.csv", users=DATA / "lastfm_asia_target.csv"
    )
    agent = contactrec_agents.make(name, k=k, quota=quota)
    found = contactrec.evaluate_static(
        agent, network, k=k, seed=seed, groups="target", max_users=500
    )
    return {name: found[name] for name in ("precision", "recall", "ndcg")} | {
        "accesses": np.mean(agent.accesses)
    }


def user_side(folder):
    names = ["fair-oracle", "private-rank", "private-walk", "consul"]
    cases = [("consul", 36, 0), *((name, 36, quota) for quota in (1, 2) for name in names)]
    labels = [f"{name}, quota {quota}" for name, _, quota in cases]
    show("Lists of 36 on LastFM, with 18 countries", labels, over_seeds(lastfm_lists, cases))


def user_models(folder):
    rows = []
    for name in available(["synthetic", "twitter", "collegemsg", "email-eu"]):
        options = setting(name)
        network, reciprocal = options["network"], options.get("reciprocal", True)
        split = split_network(network, "test", reciprocal=reciprocal)
        model, held_out = (
            LogisticUsers.fit(network, split, reciprocal),
            examples(network, split, reciprocal),
        )
        chances = model.chances(held_out.terms)
        bands = np.digitize(chances, [0.001, 0.01, 0.1])
        pairs, predicted, observed = (
            np.bincount(bands, held_out.weights * w, 4) for w in (1, chances, held_out.formed)
        )
        calibration = [
            f"{p / n:.2%} / {o / n:.2%}" if n else "none"
            for n, p, o in zip(pairs, predicted, observed, strict=True)
        ]
        tables = [
            contactrec.compare(CLASSIC_AGENTS, acceptance=users, metrics=[], **options).table
            for users in ("replay", model)
        ]
        tau = stats.kendalltau(*(table["accepted"] for table in tables)).statistic
        winners = " / ".join(table["agent"][table["accepted"].idxmax()] for table in tables)
        rows.append(
            (
                name,
                f"{auc(chances, held_out.formed, held_out.weights):.3f}",
                *calibration,
                f"{tau:.2f}",
                winners,
            )
        )
    print_table(
        "The logistic model on the test split",
        [
            "Network",
            "AUC",
            "Below 0.1%",
            "0.1 to 1%",
            "1 to 10%",
            "Above 10%",
            "Kendall's tau",
            "Best agent, replay / model",
        ],
        rows,
    )


def networks(folder):
    sources = {
        "synthetic": contactrec.load_network("synthetic"),
        "synthetic-thesis": contactrec.load_network("synthetic-thesis"),
        "synthetic at Twitter's size": contactrec.synthetic_network(9528, 224_780, n_future=54_355),
        **{name: setting(name)["network"] for name in available(["twitter"])},
    }
    rows = []
    for network in sources.values():
        env = contactrec.ContactRecEnv(network, split="test", candidates=None)
        graph = env.graph.to_networkx()
        communities = nx.utils.groups(dict(graph.nodes(data="community"))).values()
        rows.append(
            {
                "users": len(graph),
                "edges": graph.size(),
                "top in-degree": env.graph.in_degree.max(),
                **env.metrics("dgc", "dgc-out", "ccc", "rae"),
                "reciprocity": nx.reciprocity(graph),
                "modularity": nx.community.modularity(graph, communities),
            }
        )
    show("Starting graphs of the test split", sources, pd.DataFrame(rows))


if __name__ == "__main__":
    tables = {
        function.__name__: function
        for function in (networks, user_models, embeddings, user_side, experts)
    }
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    for name in sys.argv[2:] or tables:
        if name in ("networks", "user_models") or available(["twitter"]):
            tables[name](Path(sys.argv[1]))
