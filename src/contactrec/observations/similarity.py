"""Columns and sources from similar users and close contacts."""

import math

import numpy as np

from contactrec.compiled import Indices, Int32s, inline
from contactrec.compiled.lists import items
from contactrec.compiled.tally import Tally, add, clear, tallied
from contactrec.graph.adjacency import OUT, UND, degree
from contactrec.graph.affinity import add_row, row
from contactrec.observations.columns import column
from contactrec.observations.needs import need
from contactrec.observations.sources import source
from contactrec.state.state import State

_MEMORY = 16  # how many of a user's recommendations count as "lately"


@need("sent", "received", "similar", "taste", "strong_ties", "peer_hits", "similarity")
def peers_choices(state: State, user: int, contacts: Int32s) -> None:
    """Whom the user's similar users and close contacts have contacted or accepted."""
    signals, scores = state.signals, state.signals.scores
    for tally in (scores.taste, scores.strong_ties, scores.peer_hits, scores.similarity):
        clear(tally)
    add_row(scores.similarity, signals.similar, user, 1.0)
    peers, weights = row(signals.similar, user)
    total = weights.sum()
    for place, peer in enumerate(peers):
        add_row(scores.taste, signals.sent, peer, weights[place] / total)
        _add_hits(scores.peer_hits, state, peer, weights[place])
    for ties in (signals.sent, signals.received):
        peers, weights = row(ties, user)
        for place, peer in enumerate(peers):
            weight = weights[place] / math.sqrt(max(degree(state.graph, peer, UND), 1))
            add_row(scores.strong_ties, signals.sent, peer, weight)
            _add_hits(scores.peer_hits, state, peer, weight / 4)


@inline
def _add_hits(tally: Tally, state: State, peer: int, weight: float) -> None:
    for contact in items(state.feedback.accepted, peer):
        tally.size = add(tally.values, tally.items, tally.size, contact, np.float32(weight))


@need("similar", "like_hits", "like_tries")
def like_recent(state: State, user: int, contacts: Int32s) -> None:
    """Who is similar to the contacts that the user has lately accepted, or been recommended."""
    scores, accepted = state.signals.scores, state.feedback.accepted
    for tally, history in ((scores.like_hits, accepted), (scores.like_tries, state.turn.tried)):
        clear(tally)
        for contact in items(history, user)[-_MEMORY:]:
            add_row(tally, state.signals.similar, contact, 1.0)


@need("similar", "likeness", after_shortlist=True)
def likeness(state: State, user: int, contacts: Int32s) -> None:
    """The weighted shares of those like each contact whom the user follows, and who follow them."""
    relation, shares = state.turn.relation, state.signals.scores.likeness
    for contact in contacts:
        others, weights = row(state.signals.similar, contact)
        followed = following = total = 0.0
        for place, other in enumerate(others):
            followed += weights[place] * (relation[other] & OUT)
            following += weights[place] * (relation[other] >> 1)
            total += weights[place]
        total = total or 1.0
        shares[contact, 0], shares[contact, 1] = followed / total, following / total


@inline
def with_taste(state: State, user: int) -> Indices:
    return tallied(state.signals.scores.taste)


@source("taste", pool=with_taste, needs=[peers_choices])
@column("taste", 0.2, needs=[peers_choices])
def taste(state: State, user: int, contact: int) -> float:
    return state.signals.scores.taste.values[contact]


@inline
def with_strong_ties(state: State, user: int) -> Indices:
    return tallied(state.signals.scores.strong_ties)


@source("strong-ties", pool=with_strong_ties, needs=[peers_choices])
@column("strong-ties", 2, needs=[peers_choices])
def strong_ties(state: State, user: int, contact: int) -> float:
    return state.signals.scores.strong_ties.values[contact]


@inline
def with_peer_hits(state: State, user: int) -> Indices:
    return tallied(state.signals.scores.peer_hits)


@source("peer-hits", pool=with_peer_hits, needs=[peers_choices])
@column("peer-hits", 0.2, needs=[peers_choices])
def peer_hits(state: State, user: int, contact: int) -> float:
    return state.signals.scores.peer_hits.values[contact]


@inline
def with_like_hits(state: State, user: int) -> Indices:
    return tallied(state.signals.scores.like_hits)


@source("like-hits", pool=with_like_hits, needs=[like_recent])
@column("like-hits", 0.05, needs=[like_recent])
def like_hits(state: State, user: int, contact: int) -> float:
    return state.signals.scores.like_hits.values[contact]


@column("similarity", 0.05, needs=[peers_choices])
def similarity(state: State, user: int, contact: int) -> float:
    return state.signals.scores.similarity.values[contact]


@column("like-tries", 0.1, needs=[like_recent])
def like_tries(state: State, user: int, contact: int) -> float:
    return state.signals.scores.like_tries.values[contact]


@column("like-contacts", 0.1, needs=[likeness])
def like_contacts(state: State, user: int, contact: int) -> float:
    return state.signals.scores.likeness[contact, 0]


@column("like-followers", 0.1, needs=[likeness])
def like_followers(state: State, user: int, contact: int) -> float:
    return state.signals.scores.likeness[contact, 1]
