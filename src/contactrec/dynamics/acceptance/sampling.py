"""A weighted sample of the pairs that could be recommended, at a cost that does not grow with them.

A uniform sample would hold almost none of the likely pairs, whose chances matter most. Pairs are
therefore drawn in three ways, and each is weighted by how seldom the three together draw it.
"""

from dataclasses import dataclass

import numpy as np

from contactrec.compiled import Bools, Floats, FloatTable, Ints
from contactrec.dynamics.acceptance.terms import FOLLOWS_BACK, HAS_COMMON, LOG_ALLOCATION, describe
from contactrec.graph.adjacency import Adjacency
from contactrec.network import Network, Split
from contactrec.network.events import Events

DRAWS = 50_000  # of each kind


@dataclass(frozen=True)
class Examples:
    """Unconnected pairs, whether each formed an edge, and how many pairs each stands for."""

    contexts: FloatTable
    terms: FloatTable
    formed: Bools
    weights: Floats


def examples(
    network: Network, split: Split, future: Events, reciprocal: bool, draws: int = DRAWS
) -> Examples:
    """The edges of `future`, or `draws` of them, and a sample of the split's other open pairs."""
    graph = Adjacency.of(split.start, split.present, network.n_users, network.directed)
    rng, sizes = np.random.default_rng(0), graph.links.size
    arcs, future = (one if graph.directed else one.both_ways() for one in (split.start, future))
    barred = arcs if reciprocal else arcs.both_ways()
    is_present = np.zeros(network.n_users, bool)
    is_present[split.present] = True

    def open_among(pairs: Events) -> Events:
        can_meet = (sizes[pairs.source] > 0) & is_present[pairs.target]
        return pairs[can_meet & (pairs.source != pairs.target)].without(barred)

    by_degree = sizes / sizes.sum()
    popular = (by_degree + is_present / len(split.present)) / 2
    strangers = Events(*rng.choice(network.n_users, (2, draws), p=popular))
    near = _two_hops_apart(graph, rng.choice(network.n_users, 2 * draws, p=by_degree), rng)
    reversed_arcs = Events(arcs.target, arcs.source)[rng.integers(len(arcs), size=draws // 4)]
    drawn = np.concatenate([pairs.pairs() for pairs in (strangers, near, reversed_arcs)])
    codes, counts = np.unique(drawn, return_counts=True)
    others = open_among(Events(codes >> 32, codes & 0xFFFFFFFF)).without(future)
    contexts, terms = describe(graph, others)
    # Two random neighbours of a user who is drawn by degree: that is resource allocation.
    allocation = contexts[:, HAS_COMMON] * np.exp(terms[:, LOG_ALLOCATION])
    expected_counts = (
        draws * popular[others.source] * popular[others.target]
        + 2 * draws * allocation / sizes.sum()
        + len(reversed_arcs) * contexts[:, FOLLOWS_BACK] / len(arcs)
    )
    weights = counts[codes.searchsorted(others.pairs())] / expected_counts

    future = open_among(future)
    kept = future[np.sort(rng.permutation(len(future))[:draws])]
    kept_contexts, kept_terms = describe(graph, kept)
    return Examples(
        np.vstack([kept_contexts, contexts]),
        np.vstack([kept_terms, terms]),
        np.arange(len(kept) + len(others)) < len(kept),
        np.append(np.full(len(kept), len(future) / max(len(kept), 1)), weights),
    )


def _two_hops_apart(graph: Adjacency, commons: Ints, rng: np.random.Generator) -> Events:
    """Two random neighbours of each of `commons`, if that user follows the second."""
    links = graph.links
    places = rng.integers(links.size[commons], size=(2, len(commons)))
    ends = links.pool[links.start[commons] + places].astype(np.int64)
    return Events(*ends)[places[1] < graph.out_degree[commons]]
