"""Columns and sources from who contacted whom lately."""

import numpy as np

from contactrec.compiled import Indices, Int32s, inline
from contactrec.compiled.tally import clear
from contactrec.graph.adjacency import IN, neighbours
from contactrec.graph.affinity import add_row, row
from contactrec.observations.columns import column, user_column
from contactrec.observations.needs import need
from contactrec.observations.shortlist import Shortlist, offer_in_order
from contactrec.observations.sources import source
from contactrec.state.signals import NEW_CONTACTS, NEW_FOLLOWERS, RECEIVED, SENT, trend
from contactrec.state.state import State


@need("received", "attention")
def attention_paid(state: State, user: int, contacts: Int32s) -> None:
    clear(state.signals.scores.attention)
    add_row(state.signals.scores.attention, state.signals.received, user, 1.0)


@inline
def followers_of(state: State, user: int) -> Indices:
    """A pool for a source: those who follow the user."""
    return neighbours(state.graph, user, IN)


@user_column("user-activity", 1)
def user_activity(state: State, user: int) -> float:
    return state.signals.profile[user, SENT]


@user_column("user-new-contacts", 1)
def user_new_contacts(state: State, user: int) -> float:
    return state.signals.profile[user, NEW_CONTACTS]


@column("contact-activity", 1)
def contact_activity(state: State, user: int, contact: int) -> float:
    return state.signals.profile[contact, SENT]


@column("contact-received", 1)
def contact_received(state: State, user: int, contact: int) -> float:
    return state.signals.profile[contact, RECEIVED]


@column("contact-new-contacts", 1)
def contact_new_contacts(state: State, user: int, contact: int) -> float:
    return state.signals.profile[contact, NEW_CONTACTS]


@column("contact-new-followers", 1)
def contact_new_followers(state: State, user: int, contact: int) -> float:
    return state.signals.profile[contact, NEW_FOLLOWERS]


@column("contact-trend", 1)
def contact_trend(state: State, user: int, contact: int) -> float:
    return trend(state.signals, contact, state.turn.clock)


@column("attention", 1, needs=[attention_paid])
def attention(state: State, user: int, contact: int) -> float:
    return state.signals.scores.attention.values[contact]


@column("new-follower", needs=[attention_paid])
def new_follower(state: State, user: int, contact: int) -> float:
    return state.turn.relation[contact] == IN and attention(state, user, contact) == 0


@source("followers", pool=followers_of, needs=[attention_paid])
def followers(state: State, user: int, contact: int) -> float:
    """No past attention means that they followed in this episode, the freshest of all."""
    return attention(state, user, contact) or np.inf


@inline
def in_touch_lately(state: State, user: int) -> Indices:
    return row(state.signals.received_live, user)[0]


@source("live-attention", pool=in_touch_lately, requires=["live-activity"])
@column("live-attention", 1, requires=["live-activity"])
def live_attention(state: State, user: int, contact: int) -> float:
    """`attention`, for the events that `Timeline` has revealed in this episode."""
    others, weights = row(state.signals.received_live, user)
    place = np.searchsorted(others, contact)
    return weights[place] if place < len(others) and others[place] == contact else 0.0


@source("trending")
def trending(shortlist: Shortlist, state: State, end: int) -> None:
    offer_in_order(shortlist, state, state.signals.trending.order, end)
