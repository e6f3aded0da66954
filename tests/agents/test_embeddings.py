from collections import Counter

import networkx as nx
import numpy as np
import pytest
from scipy import stats

import contactrec
import contactrec_agents
from contactrec.metrics.gini import gini_complement
from contactrec_agents.embeddings import OPERATORS, LinkClassifier, embed, random_walks
from helpers import make


def assert_drawn_by(draws, weights):
    counts, total = Counter(draws), sum(weights.values())
    assert counts.keys() == weights.keys()
    expected = [len(draws) * weights[key] / total for key in counts]
    assert stats.chisquare([*counts.values()], expected).pvalue > 1e-3


@pytest.mark.parametrize(("bias", "chance"), [(0, 0.5), (0.5, 0.75), (1, 0.9)])
def test_neighbours_of_degree_10_and_90(bias, chance):
    graph = nx.Graph(
        [(0, 1), (0, 2), *((1, 10 + n) for n in range(9)), *((2, 20 + n) for n in range(89))]
    )
    paths = random_walks(graph, walks=5000, length=2, bias=bias)
    assert_drawn_by(paths[paths[:, 0] == 0, 1].tolist(), {1: chance, 2: 1 - chance})


@pytest.mark.parametrize(
    ("bias", "p", "q"), [(0, 1, 1), (1, 1, 1), (0, 4, 0.25), (0, 0.5, 2), (0.5, 2, 3)]
)
def test_steps_follow_their_weights(bias, p, q):
    graph = nx.karate_club_graph()
    paths = random_walks(graph, walks=500, length=40, bias=bias, p=p, q=q)
    triples = np.lib.stride_tricks.sliding_window_view(paths, 3, axis=1).reshape(-1, 3)
    assert all(graph.has_edge(*pair) for pair in np.unique(triples[:, :2], axis=0))
    weights = {
        x: graph.degree[x] ** -bias * (1 / p if x == 3 else 1 if x in graph[3] else 1 / q)
        for x in graph[0]
    }
    assert_drawn_by(triples[(triples[:, 0] == 3) & (triples[:, 1] == 0), 2].tolist(), weights)


def test_div2vec_flattens_visits():
    evenness = [
        gini_complement(np.bincount(random_walks("synthetic", bias=b).ravel())) for b in (0, 0.5)
    ]
    assert evenness[1] > evenness[0] + 0.1


@pytest.mark.parametrize("operator", ["hadamard", "l1", "l2"])
def test_embeddings_separate_communities(operator):
    graph = nx.planted_partition_graph(4, 25, 0.4, 0.01, seed=0)
    vectors = embed(graph, dimensions=16)
    logits = LinkClassifier.fit(graph, vectors, operator).logits(0)
    assert np.median(logits[1:25]) > logits[25:].max()


def test_a_seed_repeats_the_vectors(small):
    assert np.array_equal(embed(small, seed=1), embed(small, seed=1))
    assert not np.array_equal(embed(small, seed=1), embed(small, seed=2))


def test_the_four_operators():
    found = {
        name: operator(np.array([1.0, -2]), np.array([4.0, 2])).tolist()
        for name, operator in OPERATORS.items()
    }
    assert found == {"average": [2.5, 0], "hadamard": [4, -4], "l1": [3, 4], "l2": [9, 16]}


@pytest.mark.parametrize(("refit_every", "n_fits"), [(None, 1), (2, 3)])
def test_refits_follow_the_rounds(small, monkeypatch, refit_every, n_fits):
    sizes, fit = [], LinkClassifier.fit
    monkeypatch.setattr(
        LinkClassifier, "fit", lambda graph, *rest: sizes.append(graph.n_edges) or fit(graph, *rest)
    )
    agent = contactrec_agents.make("deepwalk", refit_every=refit_every, dimensions=8)
    contactrec.evaluate(agent, make(small, rounds=6))
    assert len(set(sizes)) == len(sizes) == n_fits
