"""CEGC: how evenly the edges are spread over pairs of communities."""

import numpy as np

from contactrec.compiled import Int32s, Struct, inline, kernel
from contactrec.graph.adjacency import OUT, Adjacency, neighbours
from contactrec.metrics.gini import NOBODY, Gini, change_if_raised, raise_counts


class Mixing(Struct):
    """Edge counts: first all edges inside communities, then one for each pair of communities."""

    community: Int32s
    n_communities: int
    directed: bool
    counts: Int32s
    gini: Gini

    @classmethod
    def of(cls, graph: Adjacency, community: Int32s) -> "Mixing":
        n_communities = int(community.max()) + 1
        n_pairs = n_communities * (n_communities - 1) // (1 if graph.directed else 2)
        counts = np.zeros(1 + n_pairs, np.int32)
        mixing = cls(
            community=community,
            n_communities=n_communities,
            directed=graph.directed,
            counts=counts,
            gini=Gini.of(counts[:1]),
        )
        _count_all(mixing, graph)
        mixing.make_room()
        return mixing

    def make_room(self) -> None:
        if is_full(self):
            self.gini = Gini.of(self.counts, ceiling=int(self.counts.sum()) * 5 // 4 + 2)


@inline
def is_full(mixing: Mixing) -> bool:
    return mixing.gini.total + 1 >= len(mixing.gini.above)


@inline
def cegc_change(mixing: Mixing, user: int, contact: int) -> float:
    return change_if_raised(mixing.gini, mixing.counts[_cell(mixing, user, contact)], NOBODY)


@inline
def count_mixing(mixing: Mixing, user: int, contact: int) -> float:
    """Count a new edge. Returns the change of cegc."""
    cell = _cell(mixing, user, contact)
    mixing.counts[cell] += 1
    return raise_counts(mixing.gini, mixing.counts[cell] - 1, NOBODY)


@inline
def _cell(mixing: Mixing, user: int, contact: int) -> int:
    own, theirs = int(mixing.community[user]), int(mixing.community[contact])
    low, high = min(own, theirs), max(own, theirs)
    pair = high * (high - 1) // 2 + low
    return (own != theirs) * (1 + (2 * pair + (own > theirs) if mixing.directed else pair))


@kernel
def _count_all(mixing: Mixing, graph: Adjacency) -> None:
    for user in graph.present:
        for contact in neighbours(graph, user, OUT):
            mixing.counts[_cell(mixing, user, contact)] += graph.directed or user < contact
