"""CEGC: how evenly the edges are spread over pairs of communities."""

import numpy as np

from contactrec.compiled import Int32s, Struct, inline, kernel
from contactrec.graph.adjacency import OUT, Adjacency, neighbours
from contactrec.metrics.declaring import Reads, Tracked, metric
from contactrec.metrics.gini import NOBODY, Gini, change_if_raised, shift_count
from contactrec.metrics.ratio import Ratio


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
        mixing.gini = Gini.of(counts)
        mixing.make_room()
        return mixing

    def make_room(self) -> None:
        if is_full(self):
            gini = self.gini
            gini.above = np.pad(
                gini.above, (0, gini.ratio.denominator * 5 // 4 + 8 - len(gini.above))
            )


@inline
def is_full(mixing: Mixing) -> bool:
    return mixing.gini.ratio.denominator + 1 >= len(mixing.gini.above)


@inline
def cegc_change(mixing: Mixing, user: int, contact: int) -> float:
    return change_if_raised(mixing.gini, mixing.counts[_cell(mixing, user, contact)], NOBODY)


@inline
def count_mixing(mixing: Mixing, user: int, contact: int, sign: int) -> None:
    cell = _cell(mixing, user, contact)
    shift_count(mixing.gini, mixing.counts[cell] - (sign < 0), sign)
    mixing.counts[cell] += sign


@metric(
    "cegc",
    "How evenly edges are spread over pairs of communities. Higher is more mixed.",
    reads=Reads.TRACKED,
)
def cegc(tracked: Tracked) -> Ratio:
    return tracked.mixing.gini.ratio


@inline
def _cell(mixing: Mixing, user: int, contact: int) -> int:
    own, theirs = int(mixing.community[user]), int(mixing.community[contact])
    low, high = min(own, theirs), max(own, theirs)
    pair = high * (high - 1) // 2 + low
    is_across = (own != theirs) & (low >= 0)  # a newcomer will take on the other's community
    return is_across * (1 + (2 * pair + (own > theirs) if mixing.directed else pair))


@kernel
def _count_all(mixing: Mixing, graph: Adjacency) -> None:
    for user in graph.present:
        for contact in neighbours(graph, user, OUT):
            mixing.counts[_cell(mixing, user, contact)] += graph.directed or user < contact
