"""What shortlists and features know of the current user, worked out once a step."""

import math
from enum import Enum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from contactrec.compiled import Float32Table, Floats, Struct, frozen, inline, kernel
from contactrec.compiled.lists import items
from contactrec.compiled.ranking import Ranking, rerank
from contactrec.compiled.tally import Tally, add, clear
from contactrec.graph.adjacency import UND, Adjacency, degree
from contactrec.graph.affinity import LASTING, RECENT, Weighted, add_row, faded, row
from contactrec.graph.scores import TwoHop, explore
from contactrec.network import Split
from contactrec.network.events import Events
from contactrec.state.feedback import Feedback
from contactrec.state.turns import Turn

# The columns of `Signals.profile`, each scaled so that the mean user has 1.
SENT, RECEIVED, NEW_CONTACTS, NEW_FOLLOWERS = range(4)
TREND_HALF_LIFE = 4.0  # rounds
_MEMORY = 16  # how many of a user's recommendations count as "lately"


class Detail(Enum):
    """Which signals an env reads: none without a shortlist, and the extended ones on demand."""

    NONE, BASIC, EXTENDED = range(3)


class Scores(Struct):
    """The current user's scores for contacts. Scratch space: envs on one thread may share it.

    Attributes:
        attention: How much each follower has contacted the user.
        taste: How much users similar to the user have contacted each, on average.
        strong_ties: Whom the user's close contacts have contacted.
        peer_hits: Whom similar users and close contacts have accepted in this episode.
        similarity: Who is similar to the user.
        like_hits: Who is similar to the contacts that the user has lately accepted.
        like_tries: Who is similar to all that the user has lately been recommended.
    """

    two_hop: TwoHop
    attention: Tally
    taste: Tally
    strong_ties: Tally
    peer_hits: Tally
    similarity: Tally
    like_hits: Tally
    like_tries: Tally

    @classmethod
    def of(cls, n_users: int, detail: Detail) -> "Scores":
        n_basic, n_extended = (
            n_users * (detail != Detail.NONE),
            n_users * (detail == Detail.EXTENDED),
        )
        names = ("taste", "strong_ties", "peer_hits", "similarity", "like_hits", "like_tries")
        extended = {name: Tally.for_items(n_extended) for name in names}
        return cls(
            two_hop=TwoHop.for_users(n_basic), attention=Tally.for_items(n_basic), **extended
        )


class Signals(Struct):
    """Everything here derives from the past and from this episode's acceptances.

    Attributes:
        profile: Each user's recent activity before the episode.
        heat: The base 2 logarithm of each user's recent new followers, as of clock 0.
        extended: Whether to work out the scores from `taste` on, which double a step's cost.
    """

    scores: Scores
    profile: Float32Table
    heat: Floats
    popular: Ranking
    trending: Ranking
    received: Weighted
    extended: bool
    sent: Weighted
    similar: Weighted

    @classmethod
    def of(cls, split: Split, graph: Adjacency, detail: Detail) -> "Signals":
        """Prepare the signals, leaving out the costly tables that nothing will read."""
        n_users, past = len(graph.in_degree), split.past
        basic, extended = detail != Detail.NONE, detail == Detail.EXTENDED
        profile = _profile(split, n_users, graph.directed)
        heat = np.log2(profile[:, NEW_FOLLOWERS].astype(np.float64) + 1e-3)
        received = sent = similar = Weighted.empty(n_users)
        if basic:
            amounts, source, target = faded(past, LASTING), past.source, past.target
            if not graph.directed:
                amounts = np.tile(amounts, 2)
                source, target = np.append(source, target), np.append(target, source)
            received = Weighted.of_ties(Events(target, source), amounts, n_users)
            if extended:
                sent = Weighted.of_ties(Events(source, target), amounts, n_users)
                similar = Weighted.of_similar_users(graph)
        return cls(
            scores=Scores.of(n_users, detail),
            profile=frozen(profile),
            heat=heat,
            popular=Ranking.of(graph.present, graph.in_degree),
            trending=Ranking.of(graph.present, np.floor(4 * heat)),
            received=received,
            extended=extended,
            sent=sent,
            similar=similar,
        )


@kernel
def gather(signals: Signals, graph: Adjacency, feedback: Feedback, turn: Turn) -> None:
    """Work out the scores for the current user."""
    scores, user = signals.scores, turn.user
    explore(scores.two_hop, graph, user)
    clear(scores.attention)
    add_row(scores.attention, signals.received, user, 1.0)
    if not signals.extended:
        return
    for tally in (scores.taste, scores.strong_ties, scores.peer_hits, scores.similarity):
        clear(tally)
    add_row(scores.similarity, signals.similar, user, 1.0)
    peers, weights = row(signals.similar, user)
    total = weights.sum()
    for place, peer in enumerate(peers):
        add_row(scores.taste, signals.sent, peer, weights[place] / total)
        _add_hits(scores.peer_hits, feedback, peer, weights[place])
    for ties in (signals.sent, signals.received):
        peers, weights = row(ties, user)
        for place, peer in enumerate(peers):
            weight = weights[place] / math.sqrt(degree(graph, peer, UND))
            add_row(scores.strong_ties, signals.sent, peer, weight)
            _add_hits(scores.peer_hits, feedback, peer, weight / 4)
    for tally, history in ((scores.like_hits, feedback.accepted), (scores.like_tries, turn.tried)):
        clear(tally)
        for contact in items(history, user)[-_MEMORY:]:
            add_row(tally, signals.similar, contact, 1.0)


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


@inline
def _add_hits(tally: Tally, feedback: Feedback, peer: int, weight: float) -> None:
    for contact in items(feedback.accepted, peer):
        tally.size = add(tally.values, tally.items, tally.size, contact, np.float32(weight))


def _profile(split: Split, n_users: int, directed: bool) -> Float32Table:
    past = split.past
    firsts = Events(past.source, past.target, past.time)[past.first_contacts()]
    columns: list[NDArray[Any]] = []
    for events in (past, firsts):
        amounts = faded(events, RECENT)
        sent, received = (
            np.bincount(end, amounts, n_users) for end in (events.source, events.target)
        )
        columns += [sent, received] if directed else [sent + received] * 2
    profile = np.column_stack(columns)
    return (profile / np.maximum(profile[split.present].mean(axis=0), 1e-30)).astype(np.float32)
