"""What shortlists and columns know beyond the graph: the past's ties, trends, and scratch space."""

import math
from collections.abc import Collection
from functools import cached_property
from typing import Any

import numpy as np

from contactrec.compiled import Float32Table, Floats, FloatTable, Indices, Struct, frozen, inline
from contactrec.compiled.ranking import Ranking, rerank
from contactrec.compiled.tally import Tally
from contactrec.graph.adjacency import OUT, UND, Adjacency
from contactrec.graph.affinity import LASTING, RECENT, Weighted, faded
from contactrec.graph.scores import TwoHop
from contactrec.network import Split
from contactrec.network.events import Events
from contactrec.state.factorisations import (
    Factorisation,
    StartingFactorisation,
    edge_matrix,
    tie_matrix,
)

# The columns of `Signals.profile`, each scaled so that the mean user has 1.
SENT, RECEIVED, NEW_CONTACTS, NEW_FOLLOWERS = range(4)
TREND_HALF_LIFE = 4.0  # rounds
LEAST_HEAT = 1e-3


class Scores(Struct):
    """The current user's scores for contacts. Scratch space: envs on one thread may share it.

    Attributes:
        two_hop: The sums behind the neighbourhood scores.
        attention: How much each follower has contacted the user.
        taste: How much users similar to the user have contacted each, on average.
        strong_ties: Whom the user's close contacts have contacted.
        peer_hits: Whom similar users and close contacts have accepted in this episode.
        similarity: Who is similar to the user.
        like_hits: Who is similar to the contacts that the user has lately accepted.
        like_tries: Who is similar to all that the user has lately been recommended.
        out_overlaps: For each listed contact, of those they follow, how many the user follows
            and how many follow the user.
        likeness: The same for the users similar to each listed contact, as weighted shares.
    """

    two_hop: TwoHop
    attention: Tally
    taste: Tally
    strong_ties: Tally
    peer_hits: Tally
    similarity: Tally
    like_hits: Tally
    like_tries: Tally
    out_overlaps: Float32Table
    likeness: Float32Table

    @classmethod
    def of(cls, n_users: int, used: Collection[str]) -> "Scores":
        """Only the `used` fields get any room."""
        makers: dict[Any, Any] = {TwoHop: TwoHop.for_users, Tally: Tally.for_items}
        return cls(
            **{
                name: makers.get(hint, _pair_for_each)(n_users * (name in used))
                for name, hint in cls.__annotations__.items()
            }
        )


class Signals(Struct):
    """Everything here derives from the past and from this episode's acceptances.

    Attributes:
        profile: Each user's recent activity before the episode.
        heat: The base 2 logarithm of each user's recent new followers, as of clock 0.
        popular: The users by in-degree.
        trending: The users by heat.
        received: Who contacted each user before the episode, and how much.
        sent: Whom each user contacted.
        similar: The users whose neighbourhoods were most like each user's at the start.
        received_live: Who has contacted each user in the slices that `Timeline` has revealed.
        imf: A matrix factorisation of the starting edges.
        imf_ties: One of the ties in `sent`.
    """

    scores: Scores
    profile: Float32Table
    heat: Floats
    popular: Ranking
    trending: Ranking
    received: Weighted
    sent: Weighted
    similar: Weighted
    received_live: Weighted
    imf: Factorisation
    imf_ties: Factorisation


class StartingSignals:
    """Works out each costly table once, and only if some env reads it."""

    def __init__(self, split: Split, graph: Adjacency, reciprocal: bool) -> None:
        self._past, self._graph, self._n_users = split.past, graph, len(graph.in_degree)
        activity = activity_of(split.past, self._n_users, graph.directed)
        self._profile = frozen(per_mean_user(activity, split.present).astype(np.float32))
        self._heat = np.log2(self._profile[:, NEW_FOLLOWERS].astype(np.float64) + LEAST_HEAT)
        self._popular = Ranking.of(graph.present, graph.in_degree)
        self._trending = Ranking.of(graph.present, np.floor(4 * self._heat))
        barred = OUT if reciprocal else UND
        self._imf = StartingFactorisation(lambda: edge_matrix(self._sent), graph, barred)
        self._imf_ties = StartingFactorisation(
            lambda: tie_matrix(self._sent, graph.directed), graph, barred
        )

    def including(self, used: Collection[str]) -> Signals:
        """The signals, with the tables and the scores that `used` names."""
        empty = Weighted.empty(self._n_users)
        return Signals(
            scores=Scores.of(self._n_users, used),
            profile=self._profile,
            heat=self._heat,
            popular=self._popular,
            trending=self._trending,
            received=self._received if "received" in used else empty,
            sent=self._sent if "sent" in used else empty,
            similar=self._similar if "similar" in used else empty,
            received_live=Weighted.empty(self._n_users),
            imf=self._imf.including("imf", used),
            imf_ties=self._imf_ties.including("imf_ties", used),
        )

    @cached_property
    def _received(self) -> Weighted:
        amounts = faded(self._past, LASTING)
        return Weighted.of_received(self._past, amounts, self._n_users, self._graph.directed)

    @cached_property
    def _sent(self) -> Weighted:
        if not self._graph.directed:
            return self._received
        return Weighted.of_ties(self._past, faded(self._past, LASTING), self._n_users)

    @cached_property
    def _similar(self) -> Weighted:
        return Weighted.of_similar_users(self._graph)


@inline
def note_new_follower(signals: Signals, graph: Adjacency, contact: int, clock: float) -> None:
    rerank(signals.popular, contact, float(graph.in_degree[contact]))
    now = clock / TREND_HALF_LIFE
    signals.heat[contact] = now + math.log2(trend(signals, contact, clock) + 1)
    # Whole keys make long ties, which a ranking passes in one swap.
    rerank(signals.trending, contact, np.floor(4 * signals.heat[contact]))


@inline
def trend(signals: Signals, contact: int, clock: float) -> float:
    """The contact's new followers, each fading from its moment on the simulation's clock."""
    return float(np.exp2(signals.heat[contact] - clock / TREND_HALF_LIFE))


def _pair_for_each(n_users: int) -> Float32Table:
    return np.zeros((n_users, 2), np.float32)


def activity_of(past: Events, n_users: int, directed: bool) -> FloatTable:
    """The columns of `Signals.profile`, before scaling."""
    firsts = Events(past.source, past.target, past.time)[past.first_contacts()]
    return np.hstack(
        [sent_and_received(rows, faded(rows, RECENT), n_users, directed) for rows in (past, firsts)]
    )


def sent_and_received(events: Events, amounts: Floats, n_users: int, directed: bool) -> FloatTable:
    sent, received = (np.bincount(end, amounts, n_users) for end in (events.source, events.target))
    return np.column_stack([sent, received] if directed else [sent + received] * 2)


def per_mean_user(table: FloatTable, present: Indices) -> FloatTable:
    return table / np.maximum(table[present].mean(axis=0), 1e-30)
