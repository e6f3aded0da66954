"""The tables and figures of the pages on recommender families and user models.

python benchmarks/recommenders.py FOLDER [embeddings user_side ...]
"""

import sys
from itertools import chain, product
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from matplotlib.figure import Figure
from scipy import stats
from scipy.special import expit

import contactrec
import contactrec_agents
from common import DATA, available, print_table, setting
from contactrec._utils.regression import auc, fit_logistic
from contactrec.dynamics.acceptance import LogisticUsers
from contactrec.dynamics.acceptance.logistic import learn, with_guessed_times
from contactrec.dynamics.acceptance.sampling import examples
from contactrec.dynamics.acceptance.terms import describe
from contactrec.experiments.agents import CLASSIC_AGENTS
from contactrec.metrics.gini import gini_complement
from contactrec.network import split_network
from contactrec.network.events import Events
from contactrec_agents.embeddings import random_walks

SEEDS = range(3)
BANDS = ("below 0.1%", "0.1 to 1%", "1 to 10%", "above 10%")
ENOUGH = 100  # edges, predicted or observed; chance alone moves such a count by about a tenth
PICKERS = ("adamic-adar", "jaccard", "popularity", "follows-back-first")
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


def rates(pairs, predicted, observed):
    """Predicted and observed edges, and their ratio if there are enough to tell."""
    ratio = (
        f"{predicted / max(observed, 1):.2f}" if max(predicted, observed) >= ENOUGH else "too few"
    )
    return f"{pairs:,.0f}", f"{predicted:,.0f}", f"{observed:,.0f}", ratio


def calibration(name, network, reciprocal):
    """Rows for the bands of predicted chance, rows for agents' best picks, and the AUC."""
    split = split_network(network, "test", reciprocal=reciprocal)
    found = examples(network, split, split.future, reciprocal, draws=400_000)
    model = LogisticUsers.fit(network, split, reciprocal)
    chances = expit(model.log_odds(found.contexts, found.terms))
    band = np.digitize(chances, [0.001, 0.01, 0.1])
    sums = [np.bincount(band, found.weights * each, 4) for each in (1, chances, found.formed)]
    bands = [(name, label, *rates(*row)) for label, *row in zip(BANDS, *sums, strict=True)]
    picks = []
    for agent_name in PICKERS:
        agent = contactrec_agents.make(agent_name).fit(network, split="test", reciprocal=reciprocal)
        graph = agent.env.graph
        users = np.flatnonzero(graph.in_degree + graph.out_degree)
        lists = [agent.top(user, 10) for user in users.tolist()]
        pairs = Events(users.repeat([*map(len, lists)]), np.concatenate(lists))
        predicted = expit(model.log_odds(*describe(graph.adjacency, pairs))).sum()
        picks.append(
            (name, agent_name, *rates(len(pairs), predicted, pairs.among(split.future).sum()))
        )
    return bands, picks, auc(chances, found.formed, found.weights)


def show_calibration(title, results):
    counts = ["Pairs", "Predicted edges", "Observed edges", "Ratio"]
    bands, picks, _ = zip(*results, strict=True)
    print_table(title, ["Network", "Predicted chance", *counts], chain(*bands))
    print_table(f"{title}, among top-10 lists", ["Network", "Agent", *counts], chain(*picks))


def user_model_networks(names=("synthetic", "twitter", "collegemsg", "email-eu")):
    for name in available(names):
        yield name, setting(name)["network"], setting(name).get("reciprocal", True)


def user_models_in_the_past(folder):
    """Where the model was designed: a quarter's growth that ends where the test split starts."""
    show_calibration(
        "The logistic model before the test split",
        [
            calibration(name, network.only(split_network(network, "test").past), reciprocal)
            for name, network, reciprocal in user_model_networks()
        ],
    )


def untimed_pasts(folder):
    """`UNTIMED_SLOPE` is the mean of these slopes, none of which sees a test split."""
    rows = []
    cases = product(
        user_model_networks(["collegemsg", "email-eu"]), ("train", "validation"), (True, False)
    )
    for (name, network, _), split_name, reciprocal in cases:
        split = split_network(network, split_name, reciprocal=reciprocal)
        untimed = network.only(Events(split.past.source, split.past.target))
        model = LogisticUsers(learn(with_guessed_times(untimed, reciprocal), reciprocal)[0])
        found = examples(network, split, split.future, reciprocal)
        log_odds = model.log_odds(found.contexts, found.terms)[:, None]
        slope, _ = fit_logistic(log_odds, found.formed, found.weights, by_newton=True)
        rows.append((name, split_name, reciprocal, round(slope, 2)))
    rows.append(("mean", "", "", f"{np.mean([row[-1] for row in rows]):.2f}"))
    header = ["Network", "Split", "Reciprocal", "Slope"]
    print_table("Real log-odds against those learnt with the times hidden", header, rows)


def user_models(folder):
    results = {case[0]: calibration(*case) for case in user_model_networks()}
    show_calibration("The logistic model on the test split", results.values())
    rows = []
    for name, (*_, area) in results.items():
        tables = [
            contactrec.compare(
                CLASSIC_AGENTS, acceptance=users, metrics=[], workers=1, **setting(name)
            ).table
            for users in ("replay", "logistic")
        ]
        tau = stats.kendalltau(*(table["accepted"] for table in tables)).statistic
        winners = " / ".join(table["agent"][table["accepted"].idxmax()] for table in tables)
        rows.append((name, f"{area:.3f}", f"{tau:.2f}", winners))
    header = ["Network", "AUC", "Kendall's tau", "Best agent, replay / model"]
    print_table("The logistic model beside replay", header, rows)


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
        for function in (
            networks,
            user_models_in_the_past,
            untimed_pasts,
            user_models,
            embeddings,
            user_side,
            experts,
        )
    }
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    for name in sys.argv[2:] or tables:
        if name.startswith(("networks", "user_models")) or available(["twitter"]):
            tables[name](Path(sys.argv[1]))
