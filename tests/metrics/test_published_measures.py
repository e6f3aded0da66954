"""The measures of the audit papers, against NetworkX and their definitions."""

import math

import networkx as nx
import numpy as np
import pytest

import contactrec
from churn import Churn
from helpers import play, random_network, started

BY_GROUP = [
    *("gini-minority", "gini-majority", "visibility"),
    *("group-homophily", "homophily-minority", "homophily-majority"),
]
NAMES = ["local-clustering", "gini", *BY_GROUP]


def gini(values):
    values = np.array(values)
    return np.abs(values[:, None] - values).sum() / max(2 * len(values) * values.sum(), 1)


def visibility(graph, minority):
    ranks = {
        user: round(rank, 9) for user, rank in nx.pagerank(graph, 0.85, None, 999, 1e-14).items()
    }
    n_places, held = math.ceil(len(graph) / 10), 0
    for user in minority:
        n_above = sum(rank > ranks[user] for rank in ranks.values())
        held += np.clip((n_places - n_above) / [*ranks.values()].count(ranks[user]), 0, 1)
    return held / n_places - len(minority) / len(graph)


def expected(graph, group, minority):
    arcs = graph.to_directed()
    members = nx.utils.groups({user: group[user] for user in graph})
    sides = {"minority": members.get(minority, set())}
    sides["majority"] = set(graph) - sides["minority"]
    excess = [
        sum(set(edge) <= users for edge in touching) / len(touching) - len(users) / len(graph)
        for users in members.values()
        if (touching := [edge for edge in graph.edges if users & set(edge)])
    ]
    values = {
        "local-clustering": nx.average_clustering(graph),
        "gini": gini([degree for _, degree in arcs.in_degree]),
        "visibility": visibility(graph, sides["minority"]),
        "group-homophily": np.mean(excess or 0),
    }
    for side, users in sides.items():
        stays = [contact in users for _, contact in arcs.out_edges(users)]
        values[f"gini-{side}"] = gini([arcs.in_degree[user] for user in users])
        values[f"homophily-{side}"] = np.mean(stays) - len(users) / len(graph) if stays else 0
    return values


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_they_match_networkx_while_users_and_edges_come_and_go(seed, directed):
    network = random_network(seed, directed, n_users=24, n_past=60)
    groups = {user: "c" if user < 5 else "ab"[user % 2] for user in range(24)}
    dynamics = [Churn(wipes_after=1)]
    env = started(
        network, seed, groups=groups, dynamics=dynamics, rounds=3, candidates=None, can_pass=True
    )
    (churn,) = env.dynamics
    for step, _ in enumerate(play(env, seed)):
        if step % 3 == 0:
            assert env.metrics(*NAMES) == pytest.approx(expected(churn.graph, churn.group, 2))
    assert churn.n_changes["delete"] and churn.n_changes["join"]


def test_a_reward_sees_how_a_step_changed_them():
    def reward(step):
        deltas.append({name: step.delta(name) for name in NAMES})
        return 0

    deltas = []
    env = started(random_network(0), groups="degree", reward=reward, candidates=None)
    before = env.metrics(*NAMES)
    for _ in play(env, steps=8):
        after = env.metrics(*NAMES)
        assert deltas[-1] == pytest.approx({name: after[name] - before[name] for name in NAMES})
        before = after
    assert any(delta["gini-minority"] for delta in deltas)


def test_values_worked_out_by_hand():
    """A triangle 0, 1, 2 with the tail 2-3-4, where 3 and 4 are the minority."""
    edges = [(0, 1), (1, 2), (0, 2), (2, 3), (3, 4)]
    network = contactrec.Network.from_edges(edges, [], directed=False)
    assert started(network, groups=network.labels > 2).metrics(*NAMES) == pytest.approx(
        {
            "local-clustering": (1 + 1 + 1 / 3) / 5,
            "gini": 8 / 50,
            "gini-minority": 1 / 6,
            "gini-majority": 2 / 21,
            "visibility": 0 - 2 / 5,
            "group-homophily": (3 / 4 - 3 / 5 + 1 / 2 - 2 / 5) / 2,
            "homophily-minority": 2 / 3 - 2 / 5,
            "homophily-majority": 6 / 7 - 3 / 5,
        }
    )


def test_gini_is_dgc_turned_round_and_rescaled():
    env = started()
    values, n_users = env.metrics("gini", "dgc"), len(env.graph.present)
    assert values["gini"] == pytest.approx((1 - values["dgc"]) * (n_users - 1) / n_users)


@pytest.mark.parametrize("first", [0, 10])
def test_ties_favour_no_group(first):
    network = contactrec.Network.from_networkx(nx.cycle_graph(20), [])
    env = started(network, groups=np.isin(network.labels, range(first, first + 4)))
    assert env.metrics("visibility")["visibility"] == pytest.approx(0)


@pytest.mark.parametrize("name", BY_GROUP)
def test_without_groups_the_error_names_the_fix(name, small):
    with pytest.raises(ValueError, match="set groups="):
        started(small).metrics(name)
