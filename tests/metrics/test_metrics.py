from collections import Counter
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest

import contactrec
import reference
from contactrec.compiled import kernel
from contactrec.metrics.ratio import complement_change
from helpers import INCREMENTAL, TINY, allowed_action, play, random_network, started

NAMES = (*INCREMENTAL, "rd", "rae")


def test_reference_values_on_the_tiny_graph():
    network = contactrec.Network.from_edges(TINY, [], users=range(9))
    values = started(network, communities=np.arange(9) // 3).metrics(*NAMES).values()
    expected = [0.545455, 0.613636, 0.613636, 0.769231, 0.307692, 0.090909, 0.2, 0.375]
    assert [round(value, 6) for value in values] == expected


def test_reference_values_on_twitter(twitter):
    env = started(twitter, communities=twitter.labels % 7, candidates=None)
    expected = [0.160914, 0.377650, 0.330231, 0.943794, 0.982882, 0.819967, 0.076923, 0.149849]
    assert [round(value, 6) for value in env.metrics(*NAMES).values()] == expected


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("seed", range(8))
def test_every_step_matches_a_computation_from_scratch(seed, directed):
    deltas = []

    def note_deltas(step):
        deltas.append({name: step.delta(name) for name in INCREMENTAL})
        return 0

    network = random_network(seed, directed, n_past=2 + 5 * seed)
    communities = network.labels % (1 + seed % 4)
    env = started(network, reward=note_deltas, communities=communities, candidates=None)
    before = reference.incremental_metrics(env.graph.to_networkx())
    for _ in play(env, seed):
        graph = env.graph.to_networkx()
        after = reference.incremental_metrics(graph)
        assert env.metrics(*NAMES) == pytest.approx(after | reference.distance_metrics(graph))
        for name, delta in deltas[-1].items():
            assert delta == pytest.approx(after[name] - before[name], abs=1e-15)
            assert np.sign(delta) == np.sign(after[name] - before[name])
        before = after
    assert env.recommendations().accepted > 0


@pytest.mark.parametrize("directed", [True, False])
def test_recommendation_metrics_cumulatively_and_by_interval(directed):
    env = started(random_network(0, directed), candidates=None, groups="degree")
    rng, steps, totals = np.random.default_rng(0), [], []
    for _ in range(60):
        totals.append(env.recommendations())
        graph, user, contact = env.graph.to_networkx(), env.user, allowed_action(env, rng)
        novelty = 1 - len(reference.side(graph, contact, "in")) / len(graph)
        accepted = env.step(contact)[-1]["accepted"]
        steps.append((contact, accepted, reference.weakness(graph, user, contact), novelty))
    for first in (0, 30):
        contacts, accepted, weakness, novelty = map(np.array, zip(*steps[first:], strict=True))
        expected = {
            "aew": weakness[accepted].mean(),
            "ltn": novelty[accepted].mean(),
            "pgc": reference.gini_complement(Counter(contacts)[user] for user in graph),
            "precision": accepted.mean(),
            "exposure-share": env.graph.group[contacts].mean(),
        }
        assert (env.recommendations() - totals[first]).metrics() == pytest.approx(expected)
        if first == 0:
            assert env.metrics(*expected) == pytest.approx(expected)


def test_undirected_ccc_is_one_minus_transitivity():
    graph = nx.karate_club_graph()
    env = started(contactrec.Network.from_networkx(graph, []))
    assert [*env.metrics("ccc", "ccc-cyclic").values()] == pytest.approx(
        [1 - nx.transitivity(graph)] * 2
    )


@pytest.mark.parametrize("graph", [nx.path_graph(300), nx.gnm_random_graph(600, 900, 0, True)])
def test_distances_with_more_users_than_one_batch(graph):
    env = started(contactrec.Network.from_networkx(graph, []))
    assert env.metrics("rd", "rae") == pytest.approx(reference.distance_metrics(graph))


def test_degenerate_cases_are_finite():
    env = started(contactrec.Network.from_edges([(0, 1)], []), communities=[0, 0])
    expected = {"dgc": 0, "ccc": 1, "cegc": 1, "rd": 1, "rae": 2, "aew": 0, "ltn": 0, "pgc": 1}
    assert env.metrics() == expected


@pytest.mark.parametrize("more", [2**30 - 1, 2**30, 2**30 + 1, 0])
def test_the_sign_of_a_change_survives_overflow(more):
    numerator, denominator, more_below = 2**59 + 1, 2**60, 2**31
    exact = Fraction(numerator, denominator) - Fraction(numerator + more, denominator + more_below)
    change = kernel(complement_change)(numerator, denominator, more, more_below)
    assert change == pytest.approx(float(exact), rel=1e-9, abs=0)


def test_unknown_metric_lists_the_known_ones():
    with pytest.raises(ValueError, match=r"unknown metric 'dcg'.*dgc"):
        started().metrics("dcg")


def test_detected_communities_are_as_modular_as_networkx_finds():
    graph = started().graph.to_networkx().to_undirected()
    found = nx.utils.groups(dict(graph.nodes(data="community"))).values()
    theirs = nx.community.louvain_communities(graph, seed=0)
    assert nx.community.modularity(graph, found) > 0.98 * nx.community.modularity(graph, theirs)
