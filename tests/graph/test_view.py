"""The graph as agents and rewards see it."""

import networkx as nx
import pytest

from helpers import random_network, started


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize(("n_users", "n_past"), [(30, 90), (1500, 2000)], ids=["dense", "sparse"])
def test_users_at_distance_two(directed, n_users, n_past):
    graph = started(random_network(0, directed, n_users, n_past), candidates=None).graph
    plain = graph.to_networkx()
    for user in plain:
        expected = sorted(nx.descendants_at_distance(plain, user, 2))
        assert graph.at_distance_two(user).tolist() == expected
    with pytest.raises(IndexError, match="outside"):
        graph.at_distance_two(graph.n_users)


def test_has_edge_agrees_with_the_list_of_edges(small):
    graph = started(small, candidates=None).graph
    pairs = [(user, contact) for user in range(60) for contact in (*range(-1, 61), 2**32 + 1)]
    assert [[*pair] for pair in pairs if graph.has_edge(*pair)] == graph.edges().tolist()
    with pytest.raises(IndexError, match="outside"):
        graph.has_edge(60, 0)
