"""iMF, the kNNs, SALSA, Money and Katz, against their definitions on dense matrices."""

import copy
import tracemalloc

import networkx as nx
import numpy as np
import pytest
from scipy.sparse import csr_array, random_array
from threadpoolctl import threadpool_limits

import contactrec
import contactrec_agents
from churn import Churn
from contactrec.graph import factors as factors_module
from contactrec.toolkit.kernels import OUT, UND, factorise
from helpers import random_network, started

NAMES = ["imf", "user-knn", "item-knn", "salsa", "money", "katz"]


def nearest(sets, k):
    """The similarities of the rows of `sets`, keeping each row's k highest."""
    sizes = sets.sum(axis=1)
    similarity = (sets @ sets.T / (np.sqrt(np.outer(sizes, sizes)) + 1)).astype(np.float32)
    np.fill_diagonal(similarity, 0)
    np.put_along_axis(similarity, np.argsort(-similarity, kind="stable")[:, k:], 0, axis=1)
    return similarity


def salsa(edges, user, restart):
    forward = edges / np.maximum(edges.sum(axis=1, keepdims=True), 1)
    back = (edges / np.maximum(edges.sum(axis=0), 1)).T
    identity = np.eye(len(edges))
    return restart * np.linalg.inv(identity - (1 - restart) * forward @ back)[user] @ forward


def money(agent, edges, user):
    """Rounding decides between equal PageRanks, so the agent's circle is checked and then used."""
    walk = {user: 1}
    ranks = nx.pagerank(nx.DiGraph(edges), 0.7, walk, 1000, 1e-13, walk)
    ranks, circle = np.array([*ranks.values()]), agent.circle_of(user)
    expected = np.sort(np.delete(ranks, user))[::-1][: agent.circle]
    assert circle[0] == user
    assert ranks[circle[1:]] == pytest.approx(expected[expected > 0], rel=1e-4)
    return salsa(edges * np.isin(range(len(edges)), circle)[:, None], user, agent.restart)


def katz(agent, edges, user):
    edges = {"out": edges, "in": edges.T, "und": np.maximum(edges, edges.T)}[agent.side]
    return sum(np.linalg.matrix_power(agent.b * edges, n + 1) for n in range(agent.length))[user]


DEFINITIONS = {
    "salsa:tolerance=1e-12": lambda agent, edges, user: salsa(edges, user, 0.99),
    "salsa:restart=0.2,tolerance=1e-12": lambda agent, edges, user: salsa(edges, user, 0.2),
    "money:circle=4,tolerance=1e-10,circle_tolerance=1e-10": money,
    "katz": katz,
    "katz:b=0.3,length=4,side=und": katz,
    "katz:length=1,side=in": katz,
}


def dense(env):
    return env.graph.to_scipy().toarray()


def changing(directed, **options):
    """An env in which edges and users come and go."""
    network = random_network(3, directed, n_users=24, n_past=70, n_future=300)
    return started(network, rounds=4, dynamics=[Churn()], can_pass=True, **options)


def turns(env, agent):
    """Play two episodes, and yield each action before it is taken."""
    agent.reset(env, 0)
    for seed in range(2):
        (observation, _), is_over = env.reset(seed=seed), False
        while not is_over:
            action = agent.act(observation)
            if env.state.turn.n_allowed:
                yield action
            observation, _, is_over, _, _ = env.step(action)


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("name", DEFINITIONS)
def test_walks_match_their_definitions_as_the_world_changes(name, directed):
    env, agent = changing(directed, candidates=None), contactrec_agents.make(name)
    for _ in turns(env, agent):
        expected = DEFINITIONS[name](agent, dense(env), env.user)
        actual = agent.scores(env.user, range(len(expected)))
        assert actual == pytest.approx(expected, rel=1e-4, abs=1e-9)


def test_long_walks_give_the_katz_index_or_an_error(small):
    agent = contactrec_agents.make("katz:b=0.03,length=60").fit(small)
    expected = np.linalg.inv(np.eye(60) - 0.03 * dense(agent.env)) - np.eye(60)
    assert agent.scores(5, range(60)) == pytest.approx(expected[5], rel=1e-4, abs=1e-12)
    with pytest.raises(ValueError, match="overflows"):
        contactrec_agents.make("katz:b=1,length=60").fit(small).recommend(5)


def test_salsas_default_tolerance_loses_little(small):
    agent = contactrec_agents.make("salsa").fit(small)
    for user in range(60):
        expected = salsa(dense(agent.env), user, agent.restart)
        assert np.abs(agent.scores(user, range(60)) - expected).sum() < 1e-4


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize(("k", "refit_every"), [(3, 1), (3, None), (1, 2), (100, 1)])
@pytest.mark.parametrize("name", ["user-knn", "item-knn"])
def test_knn_uses_the_latest_fit_and_the_edges_of_now(name, k, refit_every, directed):
    env = changing(directed, candidates=None)
    agent, fits = contactrec_agents.make(name, k=k, refit_every=refit_every), {}
    for _ in turns(env, agent):
        edges, period = dense(env), env.round // (refit_every or 100)
        fitted = fits.setdefault((env.n_episodes, period), edges)
        table = nearest(fitted, k) @ edges if name == "user-knn" else edges @ nearest(fitted.T, k)
        assert agent.scores(env.user, range(len(edges))) == pytest.approx(table[env.user], rel=1e-5)


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize(
    "options",
    [
        {"candidates": None},
        {"candidates": None, "reciprocal": False, "retry_dropped": True},
        {"candidates": 5},
    ],
)
@pytest.mark.parametrize("name", [*NAMES, "imf:refit_every=1"])
def test_the_action_has_the_highest_score(name, options, directed):
    env, agent = changing(directed, **options), contactrec_agents.make(name)
    for action in turns(env, agent):
        contact = action if env.candidates is None else env.candidates[action]
        assert contact in agent.listed()
        best = agent.scores(env.user, agent.listed()).max()
        assert agent.scores(env.user, [contact])[0] == pytest.approx(best, rel=1e-5, abs=1e-7)


def least_squares(fixed, weights, ridge):
    """For each row of `weights`, the vector that is exactly best against `fixed`."""
    penalty = ridge * np.eye(fixed.shape[1])
    return np.array(
        [
            np.linalg.solve(fixed.T * (1 + row) @ fixed + penalty, (1 + row) * (row > 0) @ fixed)
            for row in weights
        ]
    )


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("n_factors", [3, 50])
def test_imf_reaches_a_fixed_point_of_exact_alternating_least_squares(directed, n_factors):
    agent = contactrec_agents.make("imf", factors=n_factors, alpha=5, ridge=4, sweeps=600)
    agent.fit(random_network(0, directed, n_users=30, n_past=90), split="test")
    users, contacts, weights = agent.model.users, agent.model.contacts, 5 * dense(agent.env)
    assert np.abs(users).max() > 0.3  # vectors of 0 are a fixed point too
    assert users == pytest.approx(least_squares(contacts, weights, 4), abs=2e-3)
    assert contacts == pytest.approx(least_squares(users, weights.T, 4), abs=2e-3)
    assert agent.scores(3, range(30)) == pytest.approx(contacts @ users[3], abs=1e-6)


def test_without_weights_imf_finds_the_known_optimum(small):
    """With alpha = 0, that is the adjacency matrix with each singular value lowered by ridge."""
    agent = contactrec_agents.make("imf:alpha=0,ridge=3,sweeps=300").fit(small)
    left, values, right = np.linalg.svd(dense(agent.env))
    expected = left * np.maximum(values - 3, 0) @ right
    assert agent.model.users @ agent.model.contacts.T == pytest.approx(expected, abs=2e-3)


def test_an_edges_weight_raises_its_confidence():
    weights = random_array((20, 20), density=0.3, rng=0).toarray() * 3
    model = factorise(csr_array(weights), 4, 600, alpha=2, ridge=1)
    assert model.users == pytest.approx(least_squares(model.contacts, 2 * weights, 1), abs=2e-3)
    assert model.contacts == pytest.approx(least_squares(model.users, 2 * weights.T, 1), abs=2e-3)


def test_a_graph_without_edges_has_factors_of_zero():
    model = factorise(csr_array((5, 5)), 4, 2)
    assert (model.users @ model.contacts.T).tolist() == np.zeros((5, 5)).tolist()


def test_the_factors_do_not_depend_on_the_number_of_threads():
    matrix, fits = started().graph.to_scipy(), []
    for n_threads in (1, 4):
        with threadpool_limits(n_threads):
            fits.append(factorise(matrix, 64, n_sweeps=2).contacts)
    assert np.array_equal(*fits)


@pytest.mark.parametrize("side", [OUT, UND])
def test_the_lists_of_best_contacts_are_exact(side, monkeypatch):
    monkeypatch.setattr(factors_module, "_BLOCK", 50)  # so that most users finish early
    env = started()
    model, edges = factorise(env.graph.to_scipy(), 8, n_sweeps=3), dense(env)
    barred = edges + np.eye(len(edges)) + (side == UND) * edges.T
    table = np.where(barred, 0, model.users @ model.contacts.T)
    best = model.best_contacts(env.state.graph, side, 5)
    for user, scores in enumerate(table):
        expected = np.sort(scores)[:-6:-1]
        listed = best.others[best.starts[user] : best.starts[user + 1]]
        assert scores[listed] == pytest.approx(expected[expected > 0], abs=1e-6)


@pytest.mark.parametrize(("refit_every", "rounds"), [(None, [0]), (2, [0, 2])])
def test_imf_is_refitted_when_asked_and_for_each_episode(refit_every, rounds):
    env, fits = changing(True), {}
    agent = contactrec_agents.make("imf", refit_every=refit_every)
    for _ in turns(env, agent):
        fits.setdefault(agent.model, (env.n_episodes, env.round))
    assert [*fits.values()] == [(episode, one) for episode in (2, 3) for one in rounds]


@pytest.mark.parametrize("name", NAMES)
def test_a_copy_plays_on_alike(small, name):
    env, agent = started(small, candidates=None), contactrec_agents.make(name)
    agent.reset(env, 0)
    env.step(agent.act(None))
    first, second = (
        [one.env.step(one.act(None))[4] for _ in range(100)]
        for one in (copy.deepcopy(agent), agent)
    )
    assert first == second


@pytest.mark.parametrize("name", ["imf:factors=8,sweeps=1", *NAMES[1:]])
def test_no_array_has_a_cell_for_each_pair(name):
    env = started(contactrec.synthetic_network(8000, 30_000), candidates=None)
    agent = contactrec_agents.make(name).fit(nx.path_graph(9))
    agent.act(None)  # compiling takes memory too
    tracemalloc.start()
    agent.reset(env, 0)
    agent.act(None)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 8000**2 / 2


@pytest.mark.parametrize(
    "name",
    [
        *("imf:factors=0", "imf:ridge=0", "imf:alpha=-1", "imf:refit_every=0", "user-knn:k=0"),
        *("salsa:restart=1", "money:circle=0", "money:circle_restart=2", "katz:b=0"),
    ],
)
def test_a_bad_option_is_named(name):
    with pytest.raises(ValueError, match=name.partition(":")[2].partition("=")[0] + " is "):
        contactrec_agents.make(name)


def test_imfs_defaults_are_as_good_as_relisons_tuned_settings_on_twitter(twitter):
    assert contactrec.evaluate_static("imf", twitter, k=10, reciprocal=False)["ndcg"] >= 0.135
