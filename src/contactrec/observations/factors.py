"""Columns and sources from matrix factorisations of the starting graph."""

import math

from contactrec.compiled import Int32s
from contactrec.compiled.vectors import dot
from contactrec.graph.affinity import row
from contactrec.graph.factors import factor_score
from contactrec.observations.columns import column
from contactrec.observations.needs import need
from contactrec.observations.shortlist import Shortlist, offer_in_order
from contactrec.observations.sources import source
from contactrec.state.state import State

_LEAST_LENGTH = 1e-3  # the direction of a vector that has all but vanished is noise


@need("imf")
def edge_factors(state: State, user: int, contacts: Int32s) -> None:
    """Like the next three needs, it asks only for a table, and has no work in a turn."""


@need("best_by_imf")
def best_by_edges(state: State, user: int, contacts: Int32s) -> None: ...


@need("imf_ties")
def tie_factors(state: State, user: int, contacts: Int32s) -> None: ...


@need("best_by_imf_ties")
def best_by_ties(state: State, user: int, contacts: Int32s) -> None: ...


@column("imf", 0.3, needs=[edge_factors])
def imf(state: State, user: int, contact: int) -> float:
    return factor_score(state.signals.imf.factors, user, contact)


@column("imf-ties", 0.3, needs=[tie_factors])
def imf_ties(state: State, user: int, contact: int) -> float:
    return factor_score(state.signals.imf_ties.factors, user, contact)


@column("imf-ties-linear", needs=[tie_factors])
def imf_ties_linear(state: State, user: int, contact: int) -> float:
    """The usual scaling flattens the high scores, which are those that a learner must compare."""
    return min(max(imf_ties(state, user, contact), -1.0), 1.0)


@column("imf-ties-cosine", needs=[tie_factors])
def imf_ties_cosine(state: State, user: int, contact: int) -> float:
    factors = state.signals.imf_ties.factors
    own, theirs = factors.users[user], factors.contacts[contact]
    lengths = math.sqrt(dot(own, own) * dot(theirs, theirs))
    return imf_ties(state, user, contact) / (lengths + _LEAST_LENGTH)


@source("imf", needs=[best_by_edges])
def highest_imf(shortlist: Shortlist, state: State, end: int) -> None:
    offer_in_order(shortlist, state, row(state.signals.imf.best, state.turn.user)[0], end)


@source("imf-ties", needs=[best_by_ties])
def highest_imf_ties(shortlist: Shortlist, state: State, end: int) -> None:
    offer_in_order(shortlist, state, row(state.signals.imf_ties.best, state.turn.user)[0], end)
