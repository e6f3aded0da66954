"""Neighbourhood scores of every contact for one user, from one pass over two hops."""

import math

import numpy as np

from contactrec.compiled import Bytes, Indices, IntTable, Struct, inline
from contactrec.compiled.instructions import LANES, Row, add_to_row
from contactrec.graph.adjacency import (
    IN,
    OUT,
    UND,
    Adjacency,
    degree,
    neighbours,
    opposite,
    prefetch_neighbours,
)

MCN, JACCARD, ADAMIC_ADAR, RESOURCE_ALLOCATION, BM25 = range(5)

# Weights are summed in fixed point, so equal scores tie whatever the order of their terms.
# This unit also makes 1/1 to 1/30 exact.
_UNIT = math.lcm(*range(1, 31))
_COMMON, _LOG_WEIGHT, _INVERSE_WEIGHT, _BY_SIDE = range(LANES)


class TwoHop(Struct):
    """Sums over the neighbours w that a user u shares with each contact v.

    The three sides say which neighbourhood of u, v and w the scores use, and `smoothing` is
    added to the size of w's. The first `n_reached` of `reached` are the v with any such w.
    With `weighs_by_idf`, BM25 and its `b` and `k` take the place of Adamic-Adar.
    """

    sums: IntTable
    reached: Indices
    n_reached: int = 0
    user: int = 0
    user_side: int = UND
    contact_side: int = IN
    common_side: int = UND
    smoothing: float = 0.0
    weighs_by_idf: bool = False
    b: float = 0.0
    k: float = 0.0

    @classmethod
    def for_users(cls, n_users: int) -> "TwoHop":
        """Empty sums for a graph of `n_users`, for `explore` to fill."""
        return cls(
            sums=np.zeros((n_users, LANES), np.int64), reached=np.zeros(n_users + 1, np.uint32)
        )


@inline
def explore(two_hop: TwoHop, graph: Adjacency, user: int) -> None:
    """Replace the sums with those for `user`, so that `score` can rate any contact for them."""
    sums, reached = two_hop.sums, two_hop.reached
    _clear(two_hop)
    n_reached = 0
    commons = neighbours(graph, user, two_hop.user_side)
    prefetch_neighbours(graph, commons)
    n_out = 0 if two_hop.user_side == IN else graph.out_degree[user]
    first_in = len(commons) - (0 if two_hop.user_side == OUT else graph.in_degree[user])
    for place, common in enumerate(commons):
        terms = _terms(two_hop, graph, common, OUT * (place < n_out) + IN * (place >= first_in))
        for contact in neighbours(graph, common, opposite(two_hop.contact_side)):
            reached[np.uint32(n_reached)] = contact  # kept only if new; a branch would be slower
            n_reached += sums[contact, _COMMON] == 0
            add_to_row(sums, contact, terms)
    two_hop.user, two_hop.n_reached = user, n_reached


@inline
def explore_pair(
    two_hop: TwoHop, graph: Adjacency, relation: Bytes, user: int, contact: int
) -> None:
    """Replace the sums with those for one pair. `relation` must be marked for `user`."""
    _clear(two_hop)
    for common in neighbours(graph, contact, two_hop.contact_side):
        sides = relation[common] & two_hop.user_side
        if sides:
            add_to_row(two_hop.sums, contact, _terms(two_hop, graph, common, sides))
    two_hop.user, two_hop.n_reached, two_hop.reached[0] = user, 1, contact


@inline
def _terms(two_hop: TwoHop, graph: Adjacency, common: int, sides: int) -> Row:
    """What a shared neighbour on these `sides` of the user adds to the sums."""
    n_links, by_side = (
        degree(graph, common, two_hop.common_side),
        (sides & OUT) + ((sides & IN) << 31),
    )
    if n_links < len(_WEIGHTS) and two_hop.smoothing == 0 and not two_hop.weighs_by_idf:
        return 1, _WEIGHTS[n_links, 0], _WEIGHTS[n_links, 1], by_side
    size = n_links + two_hop.smoothing
    if two_hop.weighs_by_idf:
        log_weight = math.log((len(graph.present) - size + 0.5) / (size + 0.5))
    else:
        log_weight = _adamic_adar_weight(size)
    first, second = _in_units(log_weight, size)
    return 1, first, second, by_side


@inline
def _adamic_adar_weight(size: float) -> float:
    return 1 / math.log(max(size, 2.0))


@inline
def _in_units(log_weight: float, size: float) -> tuple[int, int]:
    return int(_UNIT * log_weight), int(_UNIT / max(size, 1.0))


# For the usual degrees, a look-up spares a logarithm and two divisions.
_WEIGHTS = np.array([_in_units(_adamic_adar_weight(size), size) for size in range(256)])


@inline
def _clear(two_hop: TwoHop) -> None:
    sums = two_hop.sums
    for contact in reached_contacts(two_hop):
        for lane in range(LANES):
            sums[contact, lane] = 0


@inline
def reached_contacts(two_hop: TwoHop) -> Indices:
    """The contacts who share a neighbour with the user last explored, allowed or not."""
    return two_hop.reached[: two_hop.n_reached]


@inline
def score(two_hop: TwoHop, graph: Adjacency, kind: int, contact: int) -> float:
    """The score of this `kind`, such as `JACCARD`, of `contact` for the user last explored."""
    if kind == ADAMIC_ADAR:
        return float(two_hop.sums[contact, _LOG_WEIGHT]) * (1 / _UNIT)
    if kind == BM25:
        mean_length = max(graph.n_edges, 1) * (1 if graph.directed else 2) / len(graph.present)
        length = 1 - two_hop.b + two_hop.b * graph.out_degree[contact] / mean_length
        idf = two_hop.sums[contact, _LOG_WEIGHT] / _UNIT
        return float(idf * (two_hop.k + 1) / (two_hop.k * length + 1))
    own_size = degree(graph, two_hop.user, two_hop.user_side)
    if kind == RESOURCE_ALLOCATION:
        return float(two_hop.sums[contact, _INVERSE_WEIGHT]) * (1 / _UNIT / max(own_size, 1))
    common = int(two_hop.sums[contact, _COMMON])
    if kind == MCN:
        return float(common)
    return common / max(own_size + degree(graph, contact, two_hop.contact_side) - common, 1)


@inline
def common_by_side(two_hop: TwoHop, contact: int) -> tuple[int, int]:
    """How many of the shared neighbours are in out(u), and how many in in(u)."""
    packed = int(two_hop.sums[contact, _BY_SIDE])
    return packed & 0xFFFFFFFF, packed >> 32
