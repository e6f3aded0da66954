"""The contacts that an action chooses from, drawn from several sources."""

from collections.abc import Callable, Iterable, Mapping

import numpy as np

from contactrec._utils.arguments import check_names, check_range
from contactrec.compiled import Bools, Float32s, Indices, Int32s, Ints, Struct, inline, kernel
from contactrec.compiled.random import Random
from contactrec.compiled.tally import Tally, keep_best, tallied
from contactrec.graph import Graph
from contactrec.graph.adjacency import IN, neighbours
from contactrec.graph.scores import ADAMIC_ADAR, JACCARD, common_by_side, reached_contacts, score
from contactrec.metrics.clustering import ccc_change, new_paths
from contactrec.metrics.degrees import dgc_change
from contactrec.metrics.mixing import cegc_change
from contactrec.state.state import State
from contactrec.state.turns import random_allowed

Retriever = Callable[[Graph, int], Iterable[int]]
ShortlistLike = str | Mapping[str, float] | Retriever

EXTENDED_SOURCES = (
    "taste",
    "strong-ties",
    "peer-hits",
    "like-hits",
    "raises-dgc",
    "raises-ccc",
    "raises-cegc",
)
SOURCES = (
    *("adamic-adar", "jaccard", "low-degree", "followers", "popular", "trending", "random"),
    *EXTENDED_SOURCES,
)
(
    _ADAMIC_ADAR, _JACCARD, _LOW_DEGREE, _FOLLOWERS, _POPULAR, _TRENDING, _RANDOM,
    _TASTE, _STRONG_TIES, _PEER_HITS, _LIKE_HITS, _RAISES_DGC, _RAISES_CCC, _RAISES_CEGC, _GIVEN,
) = range(len(SOURCES) + 1)  # fmt: skip
DEFAULT_SOURCES = {
    "adamic-adar": 12,
    "followers": 6,
    "low-degree": 4,
    "trending": 4,
    "popular": 3,
    "random": 3,
}
PADDING = -1
MAX_CANDIDATES = 100_000


def parse_shortlist(shortlist: ShortlistLike | None) -> dict[str, float] | Retriever:
    if callable(shortlist):
        return shortlist
    shares = {shortlist: 1} if isinstance(shortlist, str) else shortlist
    shares = DEFAULT_SOURCES if shares is None else shares
    check_names("shortlist source", shares, SOURCES)
    checked = {name: check_range(f"the share of {name!r}", share) for name, share in shares.items()}
    if not any(checked.values()):
        raise ValueError("shortlist= gives no source a share; give at least one a positive share")
    return checked


class Shortlist(Struct):
    """Each source in turn fills `contacts` up to its entry in `ends`, best first.

    So a source's unused places pass to the next, and any left at the end are filled at random.
    If fewer are allowed than there are places, the rest hold PADDING.
    """

    sources: Ints
    ends: Ints
    random: Random
    contacts: Int32s
    is_listed: Bools
    given: Indices
    keys: Float32s
    best: Indices
    best_keys: Float32s
    size: int = 0

    @classmethod
    def of(cls, length: int, shares: Mapping[str, float] | None, n_users: int) -> "Shortlist":
        """Divide `length` places by `shares`, or leave them all to `given` if that is None."""
        sources, ends = [_GIVEN], np.array([length])
        if shares is not None:
            sources, totals = (
                [SOURCES.index(name) for name in shares],
                np.cumsum([*shares.values()]),
            )
            ends = np.ceil(length * totals / totals[-1] - 1e-9)
        return cls(
            sources=np.array([*sources, _RANDOM]),
            ends=np.append(ends, length),
            random=Random(),
            contacts=np.full(length, PADDING, np.int32),
            is_listed=np.zeros(n_users, bool),
            given=np.zeros(0, np.uint32),
            keys=np.zeros(n_users if length else 0, np.float32),
            best=np.zeros(length, np.uint32),
            best_keys=np.zeros(length, np.float32),
        )


@kernel
def refill(shortlist: Shortlist, state: State) -> None:
    """List contacts for the current user, whose signals must have been gathered."""
    for contact in listed(shortlist):
        shortlist.is_listed[contact] = False
    shortlist.contacts[:] = PADDING
    shortlist.size = 0
    for place, source in enumerate(shortlist.sources):
        end = min(shortlist.ends[place], state.turn.n_allowed)
        if shortlist.size >= end:
            continue
        if source == _RANDOM:
            while shortlist.size < end:
                _offer(shortlist, state, random_allowed(state.turn, state.graph, shortlist.random))
        else:
            for contact in _ranked(shortlist, state, source, end - shortlist.size):
                _offer(shortlist, state, contact)
                if shortlist.size == end:
                    break


@inline
def listed(shortlist: Shortlist) -> Int32s:
    return shortlist.contacts[: shortlist.size]


@inline
def _offer(shortlist: Shortlist, state: State, contact: int) -> None:
    if state.turn.allowed[contact] and not shortlist.is_listed[contact]:
        shortlist.is_listed[contact] = True
        shortlist.contacts[shortlist.size] = contact
        shortlist.size += 1


@inline
def _ranked(shortlist: Shortlist, state: State, source: int, n_wanted: int) -> Indices:
    """A source's contacts, best first."""
    if source == _GIVEN:
        return shortlist.given
    if source == _POPULAR:
        return state.signals.popular.order
    if source == _TRENDING:
        return state.signals.trending.order
    contacts, keys = _keyed(state, source, shortlist.keys), shortlist.keys
    best, best_keys = shortlist.best[:n_wanted], shortlist.best_keys[:n_wanted]
    allowed, is_listed = state.turn.allowed, shortlist.is_listed
    n_best, bar = 0, np.float32(0)
    for place, contact in enumerate(contacts):
        if keys[place] > bar and allowed[contact] and not is_listed[contact]:
            n_best = keep_best(best, best_keys, n_best, contact, keys[place])
            bar = best_keys[-1] if n_best == n_wanted else bar
    return best[:n_best]


@inline
def _keyed(state: State, source: int, keys: Float32s) -> Indices:
    """A source's contacts in any order. Writes a key for each; 0 leaves one out."""
    graph, scores, two_hop = state.graph, state.signals.scores, state.signals.scores.two_hop
    contacts = reached_contacts(two_hop)
    if source == _ADAMIC_ADAR:
        for place, contact in enumerate(contacts):
            keys[place] = score(two_hop, graph, ADAMIC_ADAR, contact)
    elif source == _JACCARD:
        for place, contact in enumerate(contacts):
            keys[place] = score(two_hop, graph, JACCARD, contact)
    elif source == _LOW_DEGREE:
        in_degree, mean = (
            graph.in_degree,
            state.tracked.degrees.incoming.total // len(graph.present),
        )
        for place, contact in enumerate(contacts):
            keys[place] = score(two_hop, graph, ADAMIC_ADAR, contact) * (in_degree[contact] <= mean)
    elif source == _FOLLOWERS:
        contacts = neighbours(graph, state.turn.user, IN)
        for place, contact in enumerate(contacts):
            # No past attention means that they followed in this episode, the freshest of all.
            keys[place] = scores.attention.values[contact] or np.inf
    else:
        tally: Tally = scores.taste
        if source == _STRONG_TIES:
            tally = scores.strong_ties
        elif source == _PEER_HITS:
            tally = scores.peer_hits
        elif source == _LIKE_HITS:
            tally = scores.like_hits
        contacts = tallied(tally)
        for place, contact in enumerate(contacts):
            keys[place] = tally.values[contact]
        if source >= _RAISES_DGC:
            for place, contact in enumerate(contacts):
                keys[place] *= _may_raise(state, source, contact)
    return contacts


@inline
def _may_raise(state: State, source: int, contact: int) -> bool:
    tracked, graph, user = state.tracked, state.graph, state.turn.user
    if source == _RAISES_DGC:
        return dgc_change(tracked.degrees, graph, user, contact) > 0
    if source == _RAISES_CEGC:
        return cegc_change(tracked.mixing, user, contact) > 0
    # The overlap with out(v) is too dear to count for so many; it can only lower the change.
    ins, follows_back = (
        common_by_side(state.signals.scores.two_hop, contact),
        state.turn.relation[contact] == IN,
    )
    return ccc_change(tracked.paths, new_paths(graph, user, contact, follows_back, ins, (0, 0))) > 0
