"""Edges and users that come and go, with all that depends on them kept exact."""

import numpy as np

from contactrec.compiled import Bools, Indices, Int32s, frozen, inline, kernel
from contactrec.compiled.lists import append, contains, discard, items
from contactrec.compiled.ranking import rerank
from contactrec.graph.adjacency import (
    IN,
    OUT,
    add_edge,
    clear_relations,
    mark_relations,
    neighbours,
    remove_edge,
)
from contactrec.metrics.tracked import count_edge, count_users, place_newcomer
from contactrec.state.signals import LEAST_HEAT, note_new_follower
from contactrec.state.state import State, needs_room
from contactrec.state.turns import release


@inline
def connect(state: State, user: int, contact: int) -> None:
    """Add an edge that the graph lacks. `turn.relation` must be marked for `user`."""
    graph, turn = state.graph, state.turn
    place_newcomer(state.tracked, graph, user, contact)
    place_newcomer(state.tracked, graph, contact, user)
    count_edge(state.tracked, graph, turn.relation, user, contact, 1)
    add_edge(graph, user, contact, turn.relation[contact] == IN)
    for _ in range(1 if graph.directed else 2):
        note_new_follower(state.signals, graph, contact, turn.clock)
        if len(state.follow_order.size):
            append(state.follow_order, user, contact)
        user, contact = contact, user


@inline
def disconnect(state: State, user: int, contact: int) -> None:
    """Remove an edge that the graph holds. The pair then counts as tried, unless it may not."""
    graph, turn = state.graph, state.turn
    release(turn, graph)
    remove_edge(
        graph, user, contact, graph.directed and contains(neighbours(graph, user, IN), contact)
    )
    mark_relations(graph, user, turn.relation)
    count_edge(state.tracked, graph, turn.relation, user, contact, -1)
    clear_relations(graph, user, turn.relation)
    for _ in range(1 if graph.directed else 2):
        rerank(state.signals.popular, contact, float(graph.in_degree[contact]))
        if len(state.follow_order.size):
            discard(state.follow_order, user, contact)
        if turn.retry_dropped:
            discard(turn.tried, user, contact)
        elif not contains(items(turn.tried, user), contact):
            append(turn.tried, user, contact)
        user, contact = contact, user


def change_edges(state: State, users: Int32s, contacts: Int32s, is_removal: Bools) -> int:
    """Add or remove edges in order, skipping any change that cannot be made. Counts those made."""
    version, n_done = state.graph.version, 0
    while (n_done := _change_while_room(state, users, contacts, is_removal, n_done)) >= 0:
        state.make_room()
    return state.graph.version - version


@kernel
def _change_while_room(
    state: State, users: Int32s, contacts: Int32s, is_removal: Bools, first: int
) -> int:
    """Returns the row to go on from once there is room, or -1 when all are done."""
    graph, turn = state.graph, state.turn
    release(turn, graph)
    for row in range(first, len(users)):
        if needs_room(state):
            return row
        user, contact = users[row], contacts[row]
        exists = contains(neighbours(graph, user, OUT), contact)
        is_new = not (exists or is_removal[row] or user == contact)
        if exists and is_removal[row]:
            disconnect(state, user, contact)
        elif turn.is_present[user] and turn.is_present[contact] and is_new:
            mark_relations(graph, user, turn.relation)
            connect(state, user, contact)
            clear_relations(graph, user, turn.relation)
    return len(users) if needs_room(state) else -1


def add_users(state: State, users: Indices) -> None:
    """Make absent users present, without edges. `users` must be in order."""
    _set_presence(state, users, True)
    signals = state.signals
    signals.popular.admit(users, 0)
    signals.trending.admit(users, np.floor(4 * np.log2(LEAST_HEAT)))


def remove_users(state: State, users: Indices) -> None:
    """Make present users, who must have no edge, absent."""
    _set_presence(state, users, False)
    state.turn.has_deletions = True


def _set_presence(state: State, users: Indices, is_present: bool) -> None:
    turn = state.turn
    _release(state)
    turn.is_present[users] = turn.is_active[users] = turn.allowed[users] = is_present
    state.graph.present = frozen(np.flatnonzero(turn.is_present).astype(np.uint32))
    count_users(state.tracked, state.graph, users, 1 if is_present else -1)


@kernel
def _release(state: State) -> None:
    release(state.turn, state.graph)
