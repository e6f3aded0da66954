"""Columns and sources from what an edge would do to a metric."""

from contactrec.compiled import inline
from contactrec.graph.adjacency import IN
from contactrec.graph.scores import common_by_side
from contactrec.metrics import clustering, degrees, mixing
from contactrec.observations.columns import column
from contactrec.observations.neighbourhood import out_overlaps, two_hops
from contactrec.observations.similarity import peers_choices, taste, with_taste
from contactrec.observations.sources import source
from contactrec.state.state import State


@column("dgc-change", 0.5)
def dgc_change(state: State, user: int, contact: int) -> float:
    change = degrees.dgc_change(state.tracked.degrees, state.graph, user, contact)
    return state.n_start_edges * change


@column("ccc-change", 0.1, needs=[two_hops, out_overlaps])
def ccc_change(state: State, user: int, contact: int) -> float:
    table = state.signals.scores.out_overlaps
    outs = int(table[contact, 0]), int(table[contact, 1])
    return state.n_start_edges * _ccc_change(state, user, contact, outs)


@column("cegc-change", 0.1)
def cegc_change(state: State, user: int, contact: int) -> float:
    return state.n_start_edges * mixing.cegc_change(state.tracked.mixing, user, contact)


@column("raises-dgc")
def raises_dgc(state: State, user: int, contact: int) -> float:
    return dgc_change(state, user, contact) > 0


@column("raises-ccc", needs=[two_hops, out_overlaps])
def raises_ccc(state: State, user: int, contact: int) -> float:
    return ccc_change(state, user, contact) > 0


@column("raises-cegc")
def raises_cegc(state: State, user: int, contact: int) -> float:
    return cegc_change(state, user, contact) > 0


@source("raises-dgc", pool=with_taste, needs=[peers_choices])
def taste_if_raises_dgc(state: State, user: int, contact: int) -> float:
    return taste(state, user, contact) * raises_dgc(state, user, contact)


@source("raises-ccc", pool=with_taste, needs=[peers_choices, two_hops])
def taste_if_may_raise_ccc(state: State, user: int, contact: int) -> float:
    """The overlap with out(v) is too dear to count for so many; it can only lower the change."""
    return taste(state, user, contact) * (_ccc_change(state, user, contact, (0, 0)) > 0)


@source("raises-cegc", pool=with_taste, needs=[peers_choices])
def taste_if_raises_cegc(state: State, user: int, contact: int) -> float:
    return taste(state, user, contact) * raises_cegc(state, user, contact)


@inline
def _ccc_change(state: State, user: int, contact: int, outs: clustering.Overlaps) -> float:
    ins = common_by_side(state.signals.scores.two_hop, contact)
    follows_back = state.turn.relation[contact] == IN
    new = clustering.new_paths(state.graph, user, contact, follows_back, ins, outs)
    return clustering.ccc_change(state.tracked.paths, new)
