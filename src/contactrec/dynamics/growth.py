"""Organic growth: edges that form between rounds, with no recommendation."""

from contactrec.compiled import kernel
from contactrec.compiled.random import Random, below, uniform
from contactrec.graph.adjacency import OUT, UND, neighbours
from contactrec.state.changes import connect
from contactrec.state.state import State, needs_room
from contactrec.state.turns import focus


def grow(state: State, chance: float, random: Random) -> None:
    """With `chance`, each target user follows a random contact of a random neighbour."""
    user, n_done = state.turn.user, 0
    while n_done < len(state.turn.order):
        n_done = _grow_while_room(state, chance, random, n_done)
        state.make_room()
    focus(state.turn, state.graph, user)


@kernel
def _grow_while_room(state: State, chance: float, random: Random, first: int) -> int:
    graph, turn = state.graph, state.turn
    for place in range(first, len(turn.order)):
        if needs_room(state):
            return place
        if uniform(random) < chance:
            friends = neighbours(graph, turn.order[place], UND)
            if not len(friends) or not turn.is_active[turn.order[place]]:
                continue
            theirs = neighbours(graph, friends[below(random, len(friends))], OUT)
            if len(theirs):
                contact = theirs[below(random, len(theirs))]
                focus(turn, graph, turn.order[place])
                if turn.allowed[contact]:
                    connect(state, turn.user, contact)
    return len(turn.order)
