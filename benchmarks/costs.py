"""What a list costs, and what the built-in user models add to a step."""

import gymnasium as gym
import numba
import numpy as np

import contactrec_agents
from common import print_table, race, seconds, stepping
from scaling import SIZES, make, network_of

LISTERS = (
    *("mcn", "jaccard", "adamic-adar", "resource-allocation"),
    *("bm25", "follows-back-first", "pagerank"),
)


def _print_by_size(title, costs):
    rows = [
        (
            name,
            *(f"{cost:,.0f}" for cost in row),
            *(f"{x:.1f}" for x in np.divide(row[1:], row[:-1])),
        )
        for name, row in costs.items()
    ]
    sizes = [f"{size:,} users" for size in SIZES]
    print_table(title, ["", *sizes, *(f"x at {size:,}" for size in SIZES[1:])], rows)


def lists():
    """`recommend` for 500 random users. The last columns are the cost of ten times the users."""

    def listing(name, n_users):
        agent = contactrec_agents.make(name).fit(network_of(n_users))
        graph = agent.env.graph
        users = graph.labels[np.random.default_rng(0).choice(graph.present, 500)].tolist()
        return lambda: [agent.recommend(user, 10) for user in users]

    costs = {}
    for name in LISTERS:
        times = race({size: listing(name, size) for size in SIZES}, repeats=3)
        costs[name] = [times[size] / 500 * 1e6 for size in SIZES]
    _print_by_size("A top-10 list, µs", costs)


def fair_lists():
    """The first lists of an episode, when few of the provider's pages have been read before."""

    def cost(name, n_users, n_lists, after=0):
        env, agent = make(n_users), contactrec_agents.make(name)
        env.reset(seed=0)
        agent.reset(env, 0)
        users = np.random.default_rng(0).choice(agent.env.graph.present, after + n_lists).tolist()
        for user in users[:after]:
            agent.top(user, 10)
        return seconds(lambda: [agent.top(user, 10) for user in users[after:]]) / n_lists * 1e6

    cases = {
        **{name: (name, 30, 0) for name in ("fair-oracle", "consul", "private-walk")},
        "private-rank, first": ("private-rank", 1, 0),
        "private-rank, later": ("private-rank", 10, 1),
    }
    costs = {}
    for label, (name, *counts) in cases.items():
        cost(name, 200, *counts)  # compiles
        costs[label] = [cost(name, size, *counts) for size in SIZES]
    _print_by_size("A fair list of ten, µs", costs)


@numba.njit
def _follows_back(graph, user, contact):
    return 0.3 if graph.has_edge(contact, user) else 0.01


def user_models():
    """Random actions through `gym.make`, on the default network."""
    models = {name: name for name in ("replay", "logistic", "homophily")}
    models |= {"numba": _follows_back, "Python": _follows_back.py_func}
    runs = {"CartPole": stepping(gym.make("CartPole-v1"), 20_000)}
    for name, model in models.items():
        for candidates in (32, None):
            env = gym.make("ContactRec-v0", acceptance=model, candidates=candidates)
            runs[name, candidates] = stepping(env, 20_000)
    times = race(runs)
    rows = [
        (name, *(f"{times['CartPole'] / times[name, length]:.2f}" for length in (32, None)))
        for name in models
    ]
    print_table("User models, x CartPole", ["acceptance", "shortlist", "candidates=None"], rows)


BENCHMARKS = [lists, fair_lists, user_models]
