"""Columns and sources from the neighbours that the user and a contact share."""

from contactrec.compiled import Indices, Int32s, inline
from contactrec.graph.adjacency import IN, OUT, neighbours, overlaps
from contactrec.graph.scores import (
    ADAMIC_ADAR,
    JACCARD,
    MCN,
    RESOURCE_ALLOCATION,
    common_by_side,
    explore,
    reached_contacts,
    score,
)
from contactrec.observations.columns import column
from contactrec.observations.needs import need
from contactrec.observations.sources import source
from contactrec.state.state import State


@need("two_hop")
def two_hops(state: State, user: int, contacts: Int32s) -> None:
    """One pass over two hops from the user, into `state.signals.scores.two_hop`."""
    explore(state.signals.scores.two_hop, state.graph, user)


@need("out_overlaps", after_shortlist=True)
def out_overlaps(state: State, user: int, contacts: Int32s) -> None:
    graph, relation, table = state.graph, state.turn.relation, state.signals.scores.out_overlaps
    for contact in contacts:
        table[contact, 0], table[contact, 1] = overlaps(relation, neighbours(graph, contact, OUT))


@inline
def within_two_hops(state: State, user: int) -> Indices:
    """A pool for a source: those whom a neighbour of the user follows. It needs `two_hops`."""
    return reached_contacts(state.signals.scores.two_hop)


@column("mcn", 4, needs=[two_hops])
def mcn(state: State, user: int, contact: int) -> float:
    return score(state.signals.scores.two_hop, state.graph, MCN, contact)


@source("jaccard", pool=within_two_hops, needs=[two_hops])
@column("jaccard", 0.1, needs=[two_hops])
def jaccard(state: State, user: int, contact: int) -> float:
    return score(state.signals.scores.two_hop, state.graph, JACCARD, contact)


@source("adamic-adar", pool=within_two_hops, needs=[two_hops])
@column("adamic-adar", 1, needs=[two_hops])
def adamic_adar(state: State, user: int, contact: int) -> float:
    return score(state.signals.scores.two_hop, state.graph, ADAMIC_ADAR, contact)


@column("resource-allocation", 0.01, needs=[two_hops])
def resource_allocation(state: State, user: int, contact: int) -> float:
    return score(state.signals.scores.two_hop, state.graph, RESOURCE_ALLOCATION, contact)


@source("low-degree", pool=within_two_hops, needs=[two_hops])
def low_degree(state: State, user: int, contact: int) -> float:
    """Adamic-Adar, for contacts with at most the mean in-degree."""
    n_arcs, graph = state.tracked.degrees.incoming.ratio.denominator, state.graph
    headroom = n_arcs + 1 - graph.in_degree[contact] * len(graph.present)
    # A test of its sign would be a branch, which the processor guesses wrongly half of the time.
    return min(adamic_adar(state, user, contact), 1e20 * headroom)


@column("common-out-in", 2, needs=[two_hops])
def common_out_in(state: State, user: int, contact: int) -> float:
    return common_by_side(state.signals.scores.two_hop, contact)[0]


@column("common-in-in", 2, needs=[two_hops])
def common_in_in(state: State, user: int, contact: int) -> float:
    return common_by_side(state.signals.scores.two_hop, contact)[1]


@column("common-out-out", 2, needs=[out_overlaps])
def common_out_out(state: State, user: int, contact: int) -> float:
    return state.signals.scores.out_overlaps[contact, 0]


@column("common-in-out", 2, needs=[out_overlaps])
def common_in_out(state: State, user: int, contact: int) -> float:
    return state.signals.scores.out_overlaps[contact, 1]


@column("follows-back")
def follows_back(state: State, user: int, contact: int) -> float:
    return state.turn.relation[contact] == IN


@column("same-community")
def same_community(state: State, user: int, contact: int) -> float:
    community = state.tracked.mixing.community
    return community[user] == community[contact]
