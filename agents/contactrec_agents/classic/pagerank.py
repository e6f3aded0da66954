"""Personalised PageRank."""

import numpy as np

from contactrec.toolkit import Floats, Int32s, check_names, check_range
from contactrec.toolkit.kernels import (
    SIDES,
    Adjacency,
    Bound,
    Random,
    State,
    Struct,
    Tally,
    add,
    clear,
    degree,
    kernel,
    neighbours,
    random_allowed,
    tallied,
)
from contactrec_agents.base.choosing import challenge
from contactrec_agents.base.scoring import ScoringAgent, ask_kernel
from contactrec_agents.base.top_lists import Scored, tallied_scores


class PersonalisedPageRank(ScoringAgent):
    """Recommends where a random walk that keeps restarting from the user spends its time.

    The scores solve p = restart e + (1 - restart) p W, where e is 1 at the user and W holds the
    chances of each step. They are approximated by local pushes, so the cost of a step does not
    grow with the network.

    Args:
        restart: The chance of returning to the user at each step. Dead ends always return.
        tolerance: Mass is no longer passed on once each neighbour would get less than this.
        side: Which neighbours the walk moves to: "out", "in" or "und".

    Examples:
        >>> import networkx as nx
        >>> agent = PersonalisedPageRank(restart=0.5).fit(nx.cycle_graph(3, nx.DiGraph))
        >>> agent.scores(0, [0, 1, 2]).round(2).tolist()  # 4/7, 2/7, 1/7
        [0.57, 0.29, 0.14]

    References:
        Andersen, Chung and Lang (2006), for the local pushes.
    """

    def __init__(self, restart: float = 0.3, tolerance: float = 1e-4, side: str = "out") -> None:
        check_names("neighbourhood", [side], SIDES)
        self.restart = check_range("restart", restart, 0.01, 1)
        self.tolerance = check_range("tolerance", tolerance, 1e-12, 1)
        self.side = side

    def prepare(self) -> None:
        n_users = self.env.graph.n_users
        self._walk = Walk(
            restart=self.restart,
            tolerance=self.tolerance,
            side=SIDES[self.side],
            arrived=Tally.for_items(n_users),
            waiting=np.zeros(n_users),
        )
        self._choose = Bound(_most_visited, (self._walk, self.env_state, self.kernel_rng))

    def scores(self, user: int, contacts: Int32s) -> Floats:
        push(self._walk, self.env_state.graph, user)
        return self.restart * self._walk.arrived.values.take(contacts).astype(np.float64)

    def nonzero_scores(self, user: int) -> Scored:
        push(self._walk, self.env_state.graph, user)
        contacts, arrived = tallied_scores(self._walk.arrived)
        return contacts, self.restart * arrived

    best_of_all = ask_kernel


class Walk(Struct):
    """`arrived` is all the mass that has reached each user; `waiting` has yet to move on."""

    restart: float
    tolerance: float
    side: int
    arrived: Tally
    waiting: Floats


@kernel
def push(walk: Walk, graph: Adjacency, source: int) -> None:
    waiting, values, items = walk.waiting, walk.arrived.values, walk.arrived.items
    for user in tallied(walk.arrived):
        waiting[user] = 0
    clear(walk.arrived)
    size = add(values, items, 0, source, np.float32(1))
    waiting[source] = 1
    has_moved = True
    while has_moved:
        has_moved = False
        for user in items[:size]:
            n_links = degree(graph, user, walk.side)
            if (
                waiting[user] < walk.tolerance * max(n_links, 1)
                and values[source] > waiting[source]
            ):
                continue
            share = (1 - walk.restart) * waiting[user] / max(n_links, 1)
            waiting[user], has_moved = 0, True
            for other in neighbours(graph, user, walk.side) if n_links else items[:1]:
                waiting[other] += share
                size = add(values, items, size, other, np.float32(share))
    walk.arrived.size = size


@kernel
def _most_visited(walk: Walk, state: State, random: Random) -> int:
    push(walk, state.graph, state.turn.user)
    values, allowed, best = walk.arrived.values, state.turn.allowed, (0.0, -1, 0)
    for contact in tallied(walk.arrived):
        if values[contact] >= best[0] and allowed[contact]:
            best = challenge(best, np.float64(values[contact]), contact, random)
    return best[1] if best[1] >= 0 else random_allowed(state.turn, state.graph, random)
