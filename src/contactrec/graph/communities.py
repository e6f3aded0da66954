"""Communities: found by the Louvain method, or taken from the user's labels."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from contactrec.compiled import Int32s, Ints, frozen, kernel
from contactrec.graph.labelling import Labelling, classify
from contactrec.network import Network, Split
from contactrec.network.events import Events

MAX_COMMUNITIES = 4096  # CEGC keeps a count for every pair of them
_SEED = 0
_MAX_SWEEPS = 10


def assign_communities(network: Network, split: Split, given: Labelling | None) -> Int32s:
    """A community from 0 up for each present user, and -1 for the absent."""
    if given is not None:
        names, community = classify(network, split.present, given, "communities")
        if len(names) > MAX_COMMUNITIES:
            raise ValueError(
                f"communities= has {len(names):,} different labels; "
                f"merge some to get at most {MAX_COMMUNITIES:,}"
            )
        return community
    community = np.full(network.n_users, -1, np.int32)
    community[split.present] = np.arange(len(split.present))  # so that the absent play no part
    edges = Events(community[split.start.source], community[split.start.target])
    community[split.present] = _largest_first(louvain(edges, len(split.present)))
    return frozen(community)


def louvain(edges: Events, n_nodes: int) -> Ints:
    """Communities of high modularity (Blondel et al., 2008), ignoring direction.

    Nodes without an edge share one community.
    """
    rng = np.random.default_rng(_SEED)
    source = np.concatenate([edges.source, edges.target])
    target = np.concatenate([edges.target, edges.source])
    pairs = np.sort(Events(source, target).pairs())
    weight = np.ones(len(pairs), np.int32)
    isolated = np.bincount(source, minlength=n_nodes) == 0
    community = np.arange(n_nodes)
    while True:
        starts = np.searchsorted(pairs, np.arange(n_nodes + 1) << 32)
        source, target = (pairs >> 32).astype(np.int32), pairs.astype(np.int32)
        strength = np.bincount(source, weight, n_nodes)
        joined = np.arange(n_nodes)
        scratch = np.zeros((2, n_nodes + 1), np.int64)
        order = rng.permutation(n_nodes)
        _move_nodes(starts, target, weight, strength, strength.copy(), order, joined, scratch)
        survivors, joined = np.unique(joined, return_inverse=True)
        if len(survivors) == n_nodes:
            return np.where(isolated, -1, community)
        community, n_nodes, joined = joined[community], len(survivors), joined.astype(np.int32)
        pairs = Events(joined[source], joined[target]).pairs()
        order = np.argsort(pairs)
        pairs = pairs[order]
        firsts = np.flatnonzero(np.diff(pairs, prepend=-1))
        pairs, weight = pairs[firsts], np.add.reduceat(weight[order], firsts, dtype=np.int32)


@kernel
def _move_nodes(
    starts: Ints,
    target: Int32s,
    weight: Int32s,
    strength: NDArray[Any],
    volume: NDArray[Any],
    order: Ints,
    community: Ints,
    scratch: Ints,
) -> None:
    """Move each node to the neighbouring community that gains most modularity."""
    pull, nearby, total = scratch[0], scratch[1], strength.sum()
    for _ in range(_MAX_SWEEPS):
        n_moved = 0
        for node in order:
            n_nearby = 0
            for link in range(starts[node], starts[node + 1]):
                if target[link] != node:
                    nearby[n_nearby] = other = community[target[link]]
                    n_nearby += pull[other] == 0
                    pull[other] += weight[link]
            best = community[node]
            volume[best] -= strength[node]
            best_gain = pull[best] - volume[best] * strength[node] / total
            for other in nearby[:n_nearby]:
                gain = pull[other] - volume[other] * strength[node] / total
                if gain > best_gain:
                    best, best_gain = other, gain
                pull[other] = 0
            volume[best] += strength[node]
            n_moved += best != community[node]
            community[node] = best
        if n_moved <= len(order) // 1000:
            return


def _largest_first(community: Ints) -> Ints:
    """Renumber by size, and merge the smallest if there are too many."""
    _, community, sizes = np.unique(community, return_inverse=True, return_counts=True)
    rank = np.argsort(np.argsort(-sizes, kind="stable"))
    return np.minimum(rank[community], MAX_COMMUNITIES - 1)
