"""Whose turn it is, and whom they may be recommended."""

import numpy as np

from contactrec.compiled import Bools, Bytes, Indices, Struct, frozen, inline, kernel
from contactrec.compiled.lists import Lists, items
from contactrec.compiled.random import Random, below, shuffle
from contactrec.graph.adjacency import (
    OUT,
    UND,
    Adjacency,
    clear_relations,
    mark_relations,
    neighbours,
)

# What `next_turn` finds.
NEXT_USER, ROUND_OVER, EPISODE_OVER = range(3)


class Turn(Struct):
    """The walk through the target users, round after round.

    Attributes:
        order: The target users, in this round's order.
        pauses: Whether the walk stops at the end of each round, for the dynamics.
        retry_dropped: Whether an edge that was removed may be recommended again.
        clock: The simulation's time, in rounds.
        visit_turn: How many turns the current user has had in this visit.
        slate_place: The place in its slate, from 0, of the contact who is being answered.
        tried: Whom each user has been recommended, or has dropped.
        is_present: Who exists.
        is_active: Who still answers.
        allowed: The mask over all users for the current `user`, if `n_allowed` is not 0.
        relation: The sides of the current user that each user is on.
        is_focused: Whether `allowed` and `relation` are filled in.
    """

    random: Random
    order: Indices
    rounds: int
    turns_per_visit: int
    reciprocal: bool
    can_pass: bool
    pauses: bool
    retry_dropped: bool
    tried: Lists
    is_present: Bools
    is_active: Bools
    allowed: Bools
    relation: Bytes
    n_allowed: int = 0
    n_barred: int = 0
    user: int = -1
    round: int = 0
    place: int = -1
    visit_turn: int = 0
    slate_place: int = 0
    clock: float = 0.0
    is_focused: bool = False
    is_paused: bool = False
    has_deletions: bool = False

    @classmethod
    def first(cls, graph: Adjacency, **rules: int) -> "Turn":
        """`rules` are the fields from `rounds` to `retry_dropped`."""
        n_users = len(graph.in_degree)
        allowed = np.zeros(n_users, bool)
        allowed[graph.present] = True
        return cls(
            random=Random(),
            order=np.flatnonzero(graph.links.size).astype(np.uint32),
            tried=Lists.with_sizes(np.zeros(n_users, np.int32)),
            is_present=frozen(allowed.copy()),
            is_active=frozen(allowed.copy()),
            allowed=allowed,
            relation=np.zeros(n_users, np.uint8),
            **rules,  # type: ignore[arg-type]
        )


@inline
def next_turn(turn: Turn, graph: Adjacency) -> int:
    """Move to the next turn. Unless they can pass, a user who has nobody left is skipped."""
    if turn.user >= 0 and turn.visit_turn + 1 < turn.turns_per_visit and not turn.is_paused:
        turn.visit_turn += 1
        focus(turn, graph, turn.user)
        if turn.n_allowed or turn.can_pass:
            return NEXT_USER
    turn.visit_turn, n_targets = 0, len(turn.order)
    for _ in range(2 * n_targets):  # that visits everyone, however the rounds are shuffled
        if turn.place + 1 == n_targets and turn.pauses:
            turn.is_paused = not turn.is_paused
            if turn.is_paused:
                return ROUND_OVER
        turn.place = (turn.place + 1) % n_targets
        if turn.place == 0:
            turn.round += turn.user >= 0
            if turn.round == turn.rounds:
                break
            shuffle(turn.random, turn.order)
        turn.clock = turn.round + turn.place / n_targets
        focus(turn, graph, turn.order[turn.place])
        if turn.n_allowed or turn.can_pass:
            return NEXT_USER
    release(turn, graph)  # so that even the last mask is not all false
    return EPISODE_OVER


@inline
def turns_left(turn: Turn) -> int:
    """The current user's turns in the episode, this one included."""
    return (turn.rounds - turn.round) * turn.turns_per_visit - turn.visit_turn


@kernel
def focus(turn: Turn, graph: Adjacency, user: int) -> None:
    """Make `user` the current user."""
    release(turn, graph)
    turn.user, turn.is_focused = user, True
    mark_relations(graph, user, turn.relation)
    turn.n_barred = _set_barred(turn, graph, False)
    turn.n_allowed = (len(graph.present) - turn.n_barred) * turn.is_active[user]


@inline
def random_allowed(turn: Turn, graph: Adjacency, random: Random) -> int:
    """A uniform choice among the allowed contacts, of whom there must be one."""
    return random_among(turn, graph.present, random)


@inline
def random_among(turn: Turn, contacts: Indices, random: Random) -> int:
    """A uniform choice among the allowed of `contacts`, of whom there must be one."""
    allowed = turn.allowed
    for _ in range(len(contacts) // 4 + 1):
        contact = contacts[below(random, len(contacts))]
        if allowed[contact]:
            return int(contact)
    choice, n_seen = -1, 0
    for contact in contacts:
        if allowed[contact]:
            n_seen += 1
            choice = contact if below(random, n_seen) == 0 else choice
    return choice


@inline
def release(turn: Turn, graph: Adjacency) -> None:
    """Clear the mask and the relations, as must be done before any other edge or user changes."""
    if not turn.is_focused:
        return
    allowed, is_present, turn.is_focused = turn.allowed, turn.is_present, False
    if turn.n_barred > len(allowed) // 64 or turn.has_deletions:
        for user in range(len(allowed)):  # a vectorised copy beats so many single writes
            allowed[user] = is_present[user]
    else:
        _set_barred(turn, graph, True)
        allowed[turn.user] = is_present[turn.user]  # a stream's user may not have joined yet
    clear_relations(graph, turn.user, turn.relation)


@inline
def _set_barred(turn: Turn, graph: Adjacency, value: bool) -> int:
    """Write `value` into the mask for all whom the user cannot get, and count the changes."""
    allowed, user = turn.allowed, turn.user
    allowed[user] = value
    n_changed = 1
    for contacts in (
        neighbours(graph, user, OUT if turn.reciprocal else UND),
        items(turn.tried, user),
    ):
        for contact in contacts:
            n_changed += allowed[contact] != value
            allowed[contact] = value
    return n_changed
