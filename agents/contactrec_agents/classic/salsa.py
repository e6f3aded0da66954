"""Personalised SALSA, on the whole graph and on a user's circle of trust."""

import numpy as np

from contactrec.toolkit import Floats, Indices, check_count, check_range, top_k
from contactrec.toolkit.kernels import (
    IN,
    OUT,
    Adjacency,
    Struct,
    Tally,
    clear,
    kernel,
    neighbours,
    tallied,
)
from contactrec_agents.base.sparse import SparseAgent, add_tally, add_to_neighbours
from contactrec_agents.classic.pagerank import PersonalisedPageRank, push

_MOST_ITERATIONS = 10_000


class PersonalisedSALSA(SparseAgent):
    """Recommends where a walk arrives that goes forward along one edge and back along another.

    The score of v is its authority a_v, the sum of h_w / outdeg(w) over its followers w. The hub
    score h_w is (1 - restart) times the sum of a_v / indeg(v) over those whom w follows, plus
    `restart` if w is the user. The mass is passed on in waves from the user, and the smallest
    amounts are dropped, so `tolerance` bounds the cost of a step on any network.

    Args:
        restart: The chance of returning to the user after each step back. RELISON calls it alpha.
        tolerance: Mass is dropped once each neighbour would get less than this share of all that
            the first step back carries.

    Examples:
        User 0 follows only 1, as does 2, who also follows 3.

        >>> import networkx as nx
        >>> agent = PersonalisedSALSA(restart=0.5).fit(nx.DiGraph([(0, 1), (2, 1), (2, 3)]))
        >>> agent.scores(0, [1, 3]).round(3).tolist()  # 6/7, 1/7
        [0.857, 0.143]

    References:
        B. Bahmani, A. Chowdhury and A. Goel, "Fast Incremental and Personalized PageRank",
        VLDB 4 (2010).
    """

    def __init__(self, restart: float = 0.99, tolerance: float = 1e-6) -> None:
        self.restart = check_range("restart", restart, 0.01, 0.999)
        self.tolerance = check_range("tolerance", tolerance, 1e-12, 1)

    def prepare(self) -> None:
        total, authorities, hubs = (Tally.for_items(self.env.graph.n_users) for _ in range(3))
        least = self.tolerance * self.restart * (1 - self.restart)
        self._waves = _Waves(
            restart=self.restart, least=least, total=total, authorities=authorities, hubs=hubs
        )

    def tally_for(self, user: int) -> Tally:
        _send_waves(self._waves, self.env_state.graph, user)
        return self._waves.total


class Money(SparseAgent):
    """Twitter's Who to Follow: personalised SALSA among the user's circle of trust.

    The circle is the user and the `circle` others with the highest positive personalised
    PageRank, or among equals the lower index. Only the circle's edges count, also for in-degrees.
    From h = 1 at the user, the equations of `PersonalisedSALSA` are repeated until they settle.

    Args:
        circle: The size of the circle, without the user.
        restart: SALSA's chance of returning to the user.
        tolerance: The repetition ends once a and h each change by no more than this in all.
        circle_restart: The `restart` of `PersonalisedPageRank`, which finds the circle.
        circle_tolerance: Its `tolerance`.

    Examples:
        The circle is users 0, 1 and 2, so the edges from 4 do not count.

        >>> import networkx as nx
        >>> graph = nx.DiGraph([(0, 1), (0, 2), (1, 2), (1, 3), (4, 2), (4, 5)])
        >>> (Money(circle=2).fit(graph).scores(0, [3, 5]) > 0).tolist()
        [True, False]

    References:
        P. Gupta et al., "WTF: The Who to Follow Service at Twitter", WWW 2013.
    """

    def __init__(
        self,
        circle: int = 500,
        restart: float = 0.99,
        tolerance: float = 0.01,
        circle_restart: float = 0.3,
        circle_tolerance: float = 1e-4,
    ) -> None:
        self.circle = check_count("circle", circle)
        self.restart = check_range("restart", restart, 0.01, 0.999)
        self.tolerance = check_range("tolerance", tolerance, 1e-12, 0.5)
        self._pagerank = PersonalisedPageRank(
            check_range("circle_restart", circle_restart, 0.01, 1),
            check_range("circle_tolerance", circle_tolerance, 1e-12, 1),
        )

    def prepare(self) -> None:
        n_users = self.env.graph.n_users
        self._pagerank.reset(self.env, 0)
        self._salsa = _CircleWalk(
            restart=self.restart,
            tolerance=self.tolerance,
            scores=Tally.for_items(n_users),
            authority=np.zeros(n_users),
            next_authority=np.zeros(n_users),
        )

    def circle_of(self, user: int) -> Indices:
        """The user, and then the others in their circle by falling PageRank."""
        walk = self._pagerank._walk
        push(walk, self.env_state.graph, user)
        others = np.sort(tallied(walk.arrived)[1:])[::-1]  # the user is reached first
        best = top_k(walk.arrived.values[others].astype(np.float64), self.circle, None)
        return np.append(np.uint32(user), others[best])

    def tally_for(self, user: int) -> Tally:
        _settle(self._salsa, self.env_state.graph, self.circle_of(user))
        return self._salsa.scores


class _Waves(Struct):
    """`total` sums the `authorities` of all waves. No amount below `least` is passed on."""

    restart: float
    least: float
    total: Tally
    authorities: Tally
    hubs: Tally


@kernel
def _send_waves(waves: _Waves, graph: Adjacency, user: int) -> None:
    authorities, hubs = waves.authorities, waves.hubs
    clear(waves.total)
    add_to_neighbours(authorities, graph, user, OUT, waves.restart / max(graph.out_degree[user], 1))
    while authorities.size:
        add_tally(waves.total, authorities)
        for contact in tallied(authorities):
            share = (1 - waves.restart) * authorities.values[contact] / graph.in_degree[contact]
            if share >= waves.least:
                add_to_neighbours(hubs, graph, contact, IN, share)
        clear(authorities)
        for hub in tallied(hubs):
            share = hubs.values[hub] / graph.out_degree[hub]
            if share >= waves.least:
                add_to_neighbours(authorities, graph, hub, OUT, share)
        clear(hubs)


class _CircleWalk(Struct):
    """Until the walk has settled, `scores` holds the in-degrees from the circle."""

    restart: float
    tolerance: float
    scores: Tally
    authority: Floats
    next_authority: Floats


@kernel
def _settle(walk: _CircleWalk, graph: Adjacency, circle: Indices) -> None:
    scores, authority, next_authority = walk.scores, walk.authority, walk.next_authority
    clear(scores)
    for member in circle:
        add_to_neighbours(scores, graph, member, OUT, 1.0)
    hubs = np.zeros(len(circle))
    hubs[0] = 1
    for _ in range(_MOST_ITERATIONS):
        for place, member in enumerate(circle):
            share = hubs[place] / max(graph.out_degree[member], 1)
            for contact in neighbours(graph, member, OUT):
                next_authority[contact] += share
        authority_change = hub_change = 0.0
        for contact in tallied(scores):
            authority_change += abs(next_authority[contact] - authority[contact])
            authority[contact], next_authority[contact] = next_authority[contact], 0
        for place, member in enumerate(circle):
            returned = 0.0
            for contact in neighbours(graph, member, OUT):
                returned += authority[contact] / scores.values[contact]
            hub = walk.restart * (place == 0) + (1 - walk.restart) * returned
            hub_change += abs(hub - hubs[place])
            hubs[place] = hub
        if max(authority_change, hub_change) <= walk.tolerance:
            break
    n_scored = 0
    for contact in tallied(scores):  # a tally must list only positive sums
        scores.values[contact], authority[contact] = authority[contact], 0
        scores.items[n_scored] = contact
        n_scored += scores.values[contact] > 0
    scores.size = n_scored
