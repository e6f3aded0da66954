"""Keep each user's next best contacts between rounds, and still always choose exactly.

A stored key stays an upper bound on its contact's score: as degrees grow, scores only fall. They
rise only through a new edge that touches the user, which discards the list, or that joins one of
the user's neighbours to the contact, who is then scored afresh. So once the first entry's key
proves current, it is the best of all, and most steps score one pair instead of two whole hops.
A removal can raise any score nearby, so it discards every list.
"""

import numpy as np

from contactrec.toolkit import Floats, FloatTable, Ints, IntTable
from contactrec.toolkit.kernels import (
    IN,
    OUT,
    Adjacency,
    Random,
    State,
    Struct,
    TwoHop,
    explore,
    explore_pair,
    inline,
    keep_best,
    kernel,
    latest_edge,
    random_allowed,
    reached_contacts,
    score,
    uniform_at,
)

_DEPTH = 48
_JITTER = 1e-10  # a fixed random share of this is added to each pair's score, to break ties


class Lookahead(Struct):
    """Each user's first `sizes` entries of `contacts`, sorted by falling `keys`.

    No other contact has a key above the user's `floor`, as of the version in `versions_seen`.
    """

    two_hop: TwoHop
    kind: int
    random: Random
    tie_seed: int
    contacts: IntTable
    keys: FloatTable
    sizes: Ints
    floors: Floats
    versions_seen: Ints

    @classmethod
    def of(cls, two_hop: TwoHop, kind: int, random: Random, tie_seed: int) -> "Lookahead":
        n_users = len(two_hop.sums)
        return cls(
            two_hop=two_hop,
            kind=kind,
            random=random,
            tie_seed=tie_seed,
            contacts=np.zeros((n_users, _DEPTH), np.int64),
            keys=np.zeros((n_users, _DEPTH)),
            sizes=np.zeros(n_users, np.int64),
            floors=np.zeros(n_users),
            versions_seen=np.full(n_users, -(2**62)),
        )


@kernel
def next_best(ahead: Lookahead, state: State) -> int:
    """The current user's best allowed contact, or a random one if none scores."""
    user, contacts, keys = (
        state.turn.user,
        ahead.contacts[state.turn.user],
        ahead.keys[state.turn.user],
    )
    if not _catch_up(ahead, state):
        _rebuild(ahead, state)
    ahead.versions_seen[user] = state.graph.version
    while ahead.sizes[user] or ahead.floors[user]:
        if not ahead.sizes[user]:
            _rebuild(ahead, state)
            continue
        contact, bound = contacts[0], keys[0]
        if _rescore(ahead, state, contact) == bound:
            return int(contact)
    return random_allowed(state.turn, state.graph, ahead.random)


@inline
def _catch_up(ahead: Lookahead, state: State) -> bool:
    """Score again all whom new edges have raised. False if the list must be rebuilt instead."""
    graph, user, relation, two_hop = (
        state.graph,
        state.turn.user,
        state.turn.relation,
        ahead.two_hop,
    )
    if ahead.versions_seen[user] < max(graph.version - len(graph.latest), graph.last_removal):
        return False
    sides = two_hop.contact_side if graph.directed else IN | OUT
    for number in range(ahead.versions_seen[user], graph.version):
        source, target = latest_edge(graph, number)
        if source == user or target == user:
            return False
        if sides & IN and relation[source] & two_hop.user_side:
            _rescore(ahead, state, target)
        if sides & OUT and relation[target] & two_hop.user_side:
            _rescore(ahead, state, source)
    return True


@kernel
def _rescore(ahead: Lookahead, state: State, contact: int) -> float:
    """Move `contact` to where its key now belongs, and return that key: 0 if it is barred."""
    user = state.turn.user
    contacts, keys, size = ahead.contacts[user], ahead.keys[user], 0
    for place in range(ahead.sizes[user]):
        contacts[size], keys[size] = contacts[place], keys[place]
        size += contacts[place] != contact
    ahead.sizes[user] = size
    if not state.turn.allowed[contact]:
        return 0.0
    explore_pair(ahead.two_hop, state.graph, state.turn.relation, user, contact)
    return _offer(ahead, state.graph, user, contact)


@kernel
def _rebuild(ahead: Lookahead, state: State) -> None:
    user, allowed = state.turn.user, state.turn.allowed
    ahead.sizes[user], ahead.floors[user] = 0, 0
    explore(ahead.two_hop, state.graph, user)
    for contact in reached_contacts(ahead.two_hop):
        if allowed[contact]:
            _offer(ahead, state.graph, user, contact)


@inline
def _offer(ahead: Lookahead, graph: Adjacency, user: int, contact: int) -> float:
    jitter = _JITTER * uniform_at(ahead.tie_seed, user << 32 | contact)
    key, keys = score(ahead.two_hop, graph, ahead.kind, contact) * (1 + jitter), ahead.keys[user]
    if key > ahead.floors[user] and ahead.sizes[user] == _DEPTH:
        ahead.floors[user] = min(key, keys[-1])  # one of the two has to go
    if key > ahead.floors[user]:
        ahead.sizes[user] = keep_best(ahead.contacts[user], keys, ahead.sizes[user], contact, key)
    return key
