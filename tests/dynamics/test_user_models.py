import numpy as np
import pytest
from scipy import stats

import contactrec
import contactrec_agents
from contactrec._utils.regression import auc, fit_logistic
from contactrec.dynamics.acceptance import LogisticUsers
from contactrec.dynamics.acceptance.logistic import examples
from contactrec.network import split_network
from helpers import make, play, random_network, started, trajectory


def answers(env, seed=0):
    return {(info["user"], info["contact"]): info["accepted"] for *_, info in play(env, seed)}


def assert_rate(outcomes, chance):
    assert stats.binomtest(sum(outcomes), len(outcomes), chance).pvalue > 1e-3


def test_a_function_gives_the_chance_and_every_agent_meets_the_same_users(small):
    first, second = (
        answers(started(small, acceptance=lambda graph, user, contact: 0.3, rounds=20), seed)
        for seed in (0, 1)
    )
    assert_rate([*first.values()], 0.3)
    shared = first.keys() & second.keys()
    assert len(shared) > 100
    assert all(first[pair] == second[pair] for pair in shared)


@pytest.mark.parametrize("chance", [1.5, -0.1, float("nan"), "yes"])
def test_a_bad_chance_names_its_function(small, chance):
    def moody(graph, user, contact):
        return chance

    with pytest.raises((ValueError, TypeError), match=r"moody returned.*from 0 to 1"):
        started(small, acceptance=moody).step(0)


def test_homophily_prefers_the_users_own_group():
    env = started(acceptance=contactrec.Homophily(0.5, 0.1), groups="minority", rounds=3)
    outcomes, group = answers(env), env.graph.group
    for is_same, chance in ((True, 0.5), (False, 0.1)):
        assert_rate(
            [a for (u, v), a in outcomes.items() if (group[u] == group[v]) == is_same], chance
        )


def test_fatigue_shrinks_the_chance_with_each_refusal_in_a_row():
    env = started(acceptance=lambda graph, user, contact: 0.8, fatigue=0.5)
    streaks, outcomes = np.zeros(env.graph.n_users, int), [[] for _ in range(10)]
    for *_, info in play(env):
        outcomes[streaks[info["user"]]].append(info["accepted"])
        streaks[info["user"]] = 0 if info["accepted"] else streaks[info["user"]] + 1
    for streak in range(3):
        assert_rate(outcomes[streak], 0.8 * 0.5**streak)


@pytest.mark.parametrize("directed", [True, False])
def test_growth_closes_triangles_between_rounds_only(directed):
    network = random_network(0, directed, n_users=30, n_past=60, n_future=0)
    env = started(network, growth=0.9, candidates=None, rounds=10**4)
    n_start, n_edges, last_round = env.graph.n_edges, env.graph.n_edges, 0
    for _, reward, *_ in play(env):
        assert reward == 0
        assert env.graph.n_edges == n_edges or env.round > last_round
        assert env.action_masks().any()
        n_edges, last_round = env.graph.n_edges, env.round
    assert n_edges > 2 * n_start
    rebuilt = contactrec.Network.from_edges(env.graph.edges(), [], directed=directed)
    assert env.metrics("dgc", "ccc") == started(rebuilt).metrics("dgc", "ccc")


def test_the_logistic_model_is_fitted_to_the_past_alone():
    pairs = np.array([*started().graph.edges()])
    networks = [
        contactrec.Network.from_edges(pairs, future) for future in ([], [(0, 5000), (7, 3)])
    ]
    first, second = (LogisticUsers.fit(n, split_network(n, "test")) for n in networks)
    assert np.array_equal(first.coefficients, second.coefficients)


def test_the_logistic_model_predicts_held_out_edges():
    network = contactrec.load_network("synthetic")
    split = split_network(network, "test")
    found = examples(network, split)
    chances = LogisticUsers.fit(network, split).chances(found.terms)
    assert auc(chances, found.formed, found.weights) > 0.8
    assert chances @ found.weights == pytest.approx(found.formed @ found.weights, rel=0.3)
    env = make(acceptance="logistic", candidates=None, rounds=2)
    clever, blind = (contactrec.evaluate(contactrec_agents.make(n), env) for n in ("mcn", "random"))
    assert clever.accepted > 5 * blind.accepted
    assert trajectory(started(acceptance="logistic"), steps=9) == trajectory(
        started(acceptance="logistic"), steps=9
    )


def test_regression_and_auc():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(20_000, 2))
    outcomes = rng.logistic(size=len(features)) < features @ [1, -2] + 0.5
    assert fit_logistic(features, outcomes) == pytest.approx([1, -2, 0.5], abs=0.1)
    assert auc(np.array([1, 2, 2, 3]), np.array([False, False, True, True])) == 3.5 / 4
