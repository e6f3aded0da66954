import numpy as np
import pytest

import contactrec
from helpers import INCREMENTAL, make, play, random_network, started

NETWORK = random_network(4)


def rewards(reward):
    return np.array([result[1] for result in play(started(NETWORK, reward=reward))])


@pytest.mark.parametrize("name", [*INCREMENTAL, "rd", "rae", "aew", "ltn", "pgc"])
def test_a_metric_pays_one_when_an_accepted_edge_raises_it(name):
    env = started(NETWORK, reward=name if name in INCREMENTAL else contactrec.metric_reward(name))
    before, paid = env.metrics(name)[name], set()
    for _, reward, *_, info in play(env):
        after = env.metrics(name)[name]
        assert reward == (info["accepted"] and after > before + 1e-13)
        before, paid = after, paid | {reward}
    assert paid == {0, 1}


@pytest.mark.parametrize("name", INCREMENTAL)
def test_scaled_changes_add_up_to_the_whole_change(name):
    env = started(NETWORK, reward=f"{name}-delta")
    before, n_edges = env.metrics(name)[name], env.graph.n_edges
    total = sum(result[1] for result in play(env))
    assert total == pytest.approx(n_edges * (env.metrics(name)[name] - before))


def test_a_mix_is_the_weighted_sum_of_built_in_and_registered_rewards():
    contactrec.register_reward("odd", lambda step: step.contact % 2)
    weights = {"acceptance": 0.5, "ccc": 2, "dgc-delta": -1, "odd": 3}
    expected = sum(weight * rewards(name) for name, weight in weights.items())
    assert rewards(weights) == pytest.approx(expected)


def test_a_function_sees_the_graph_after_the_step():
    found = rewards(lambda step: step.graph.has_edge(step.user, step.contact))
    assert np.array_equal(found, rewards("acceptance"))


@pytest.mark.parametrize("directed", [True, False])
def test_a_function_of_the_graph_can_be_the_metric(directed):
    calls = []

    def top_degree(graph):
        calls.append(graph.n_edges)
        return graph.in_degree.max()

    env = started(random_network(4, directed), reward=contactrec.metric_reward(top_degree, scale=2))
    for _ in range(2):
        env.reset()
        before, calls[:] = env.graph.in_degree.max(), []
        assert (
            sum(result[1] for result in play(env)) == 2 * (env.graph.in_degree.max() - before) > 0
        )
        assert len(calls) == len(set(calls))


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(ValueError, match=r"unknown reward 'gini'.*acceptance, .*dgc"):
        make(reward="gini")
    with pytest.raises(ValueError, match="built-in"):
        contactrec.register_reward("dgc", lambda step: 0)
    with pytest.raises(ValueError, match="weight"):
        make(reward={"dgc": float("nan")})


@pytest.mark.parametrize("value", [float("nan"), float("inf"), None, "1", [1]])
def test_a_reward_that_is_no_number_names_its_function(value):
    def faulty(step):
        return value

    with pytest.raises((ValueError, TypeError), match="faulty returned"):
        rewards(faulty)
