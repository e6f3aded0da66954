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


class Turn(Struct):
    """The walk through the target users, round after round.

    Attributes:
        order: The target users, in this round's order.
        clock: The simulation's time, in rounds.
        tried: Whom each user has been recommended.
        allowed: The mask over all users for the current `user`.
        relation: The sides of the current user that each user is on.
    """

    random: Random
    order: Indices
    rounds: int
    reciprocal: bool
    tried: Lists
    is_present: Bools
    allowed: Bools
    relation: Bytes
    n_allowed: int = 0
    user: int = -1
    round: int = 0
    place: int = -1
    clock: float = 0.0

    @classmethod
    def first(cls, graph: Adjacency, rounds: int, reciprocal: bool) -> "Turn":
        n_users = len(graph.in_degree)
        allowed = np.zeros(n_users, bool)
        allowed[graph.present] = True
        return cls(
            random=Random(),
            order=np.flatnonzero(graph.links.size).astype(np.uint32),
            rounds=rounds,
            reciprocal=reciprocal,
            tried=Lists.with_sizes(np.zeros(n_users, np.int32)),
            is_present=frozen(allowed.copy()),
            allowed=allowed,
            relation=np.zeros(n_users, np.uint8),
        )


@inline
def next_turn(turn: Turn, graph: Adjacency) -> bool:
    """Move to the next user who has someone left. False if the episode is over instead."""
    n_targets = len(turn.order)
    for _ in range(2 * n_targets):  # that visits everyone, however the rounds are shuffled
        turn.place = (turn.place + 1) % n_targets
        if turn.place == 0:
            turn.round += turn.user >= 0
            if turn.round == turn.rounds:
                break
            shuffle(turn.random, turn.order)
        turn.clock = turn.round + turn.place / n_targets
        focus(turn, graph, turn.order[turn.place])
        if turn.n_allowed:
            return True
    _release(turn, graph)  # so that even the last mask is not all false
    return False


@kernel
def focus(turn: Turn, graph: Adjacency, user: int) -> None:
    """Make `user` the current user."""
    if turn.user >= 0:
        _release(turn, graph)
    turn.user = user
    mark_relations(graph, user, turn.relation)
    turn.n_allowed = len(graph.present) - _set_barred(turn, graph, False)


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
def _release(turn: Turn, graph: Adjacency) -> None:
    allowed, is_present = turn.allowed, turn.is_present
    if len(graph.present) - turn.n_allowed > len(allowed) // 64:
        for user in range(len(allowed)):  # a vectorised copy beats so many single writes
            allowed[user] = is_present[user]
    else:
        _set_barred(turn, graph, True)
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
