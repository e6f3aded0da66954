"""Columns and sources from the users' degrees."""

from contactrec.compiled import inline
from contactrec.graph.adjacency import IN, OUT, UND, degree
from contactrec.observations.columns import MEAN_DEGREE, column, user_column
from contactrec.observations.shortlist import Shortlist, offer_in_order
from contactrec.observations.sources import source
from contactrec.state.state import State


@user_column("user-in-degree", MEAN_DEGREE)
def user_in_degree(state: State, user: int) -> float:
    return state.graph.in_degree[user]


@user_column("user-out-degree", MEAN_DEGREE)
def user_out_degree(state: State, user: int) -> float:
    return state.graph.out_degree[user]


@column("contact-in-degree", MEAN_DEGREE)
def contact_in_degree(state: State, user: int, contact: int) -> float:
    return state.graph.in_degree[contact]


@column("contact-out-degree", MEAN_DEGREE)
def contact_out_degree(state: State, user: int, contact: int) -> float:
    return state.graph.out_degree[contact]


@user_column("user-reciprocity")
def user_reciprocity(state: State, user: int) -> float:
    return _reciprocity(state, user)


@column("contact-reciprocity")
def contact_reciprocity(state: State, user: int, contact: int) -> float:
    return _reciprocity(state, contact)


@source("popular")
def popular(shortlist: Shortlist, state: State, end: int) -> None:
    offer_in_order(shortlist, state, state.signals.popular.order, end)


@inline
def _reciprocity(state: State, user: int) -> float:
    """The share of their followers whom `user` follows, drawn towards a half."""
    followers = degree(state.graph, user, IN)
    mutual = followers + degree(state.graph, user, OUT) - degree(state.graph, user, UND)
    return (mutual + 1) / (followers + 2)
