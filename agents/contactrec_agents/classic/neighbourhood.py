"""Agents that score a contact v by the neighbours w that it shares with the user u."""

from typing import ClassVar

import numpy as np

from contactrec.toolkit import Bools, Floats, Int32s, check_names, check_range
from contactrec.toolkit import kernels as kinds
from contactrec.toolkit.kernels import (
    IN,
    SIDES,
    Adjacency,
    Bound,
    Random,
    State,
    TwoHop,
    explore,
    kernel,
    neighbours,
    random_allowed,
    reached_contacts,
    score,
)
from contactrec_agents.base.choosing import challenge
from contactrec_agents.base.scoring import ScoringAgent, ask_kernel
from contactrec_agents.base.top_lists import Scored
from contactrec_agents.classic.lookahead import Lookahead, next_best

_LONG_EPISODE = 30  # rounds; in shorter ones the graph changes too fast for lists to pay


class NeighbourhoodAgent(ScoringAgent):
    """Scores a contact v by the neighbours w that it shares with the user u.

    G(x) is the set of x's neighbours: its followers ("in"), those it follows ("out") or both
    ("und"). If no allowed contact shares a neighbour with the user, a random one is taken.

    Args:
        user_side: Which neighbours make up G(u).
        contact_side: Which make up G(v).
        common_side: Which make up G(w).
        smoothing: Added to the size of G(w). RELISON uses 2.
    """

    kind: ClassVar[int]

    def __init__(
        self,
        user_side: str = "und",
        contact_side: str = "in",
        common_side: str = "und",
        smoothing: float = 0.0,
    ) -> None:
        check_names("neighbourhood", (user_side, contact_side, common_side), SIDES)
        self.sides = (SIDES[user_side], SIDES[contact_side], SIDES[common_side])
        self.smoothing = check_range("smoothing", smoothing)

    def prepare(self) -> None:
        two_hop = self._two_hop = TwoHop.for_users(self.env.graph.n_users)
        two_hop.user_side, two_hop.contact_side, two_hop.common_side = self.sides
        two_hop.smoothing = self.smoothing
        self._values = np.empty(self.env.graph.n_users)
        self._choose = Bound(_best_reached, (two_hop, self.env_state, self.kind, self.kernel_rng))
        # BM25's scores all move with the mean degree, so none can be kept.
        if self.env.rounds >= _LONG_EPISODE and self.picks_one_of_all and self.kind != kinds.BM25:
            ahead = Lookahead.of(two_hop, self.kind, self.kernel_rng, int(self.rng.integers(2**63)))
            self._choose = Bound(next_best, (ahead, self.env_state))

    def scores(self, user: int, contacts: Int32s) -> Floats:
        values = np.empty(len(contacts))
        _score_each(self._two_hop, self.env_state.graph, self.kind, user, contacts, values)
        return values

    def nonzero_scores(self, user: int) -> Scored:
        size = _score_reached(self._two_hop, self.env_state.graph, self.kind, user, self._values)
        return self._two_hop.reached[:size].view(np.int32), self._values[:size]

    best_of_all = ask_kernel


class MostCommonNeighbours(NeighbourhoodAgent):
    """Recommends the contact v who shares the most neighbours with the user u.

    The score is |G(u) ∩ G(v)|. `NeighbourhoodAgent` defines G and the arguments.

    Examples:
        >>> import networkx as nx
        >>> graph = nx.Graph([(0, 1), (0, 2), (1, 3), (2, 3), (2, 4)])
        >>> MostCommonNeighbours().fit(graph).scores(0, [3, 4]).tolist()
        [2.0, 1.0]
    """

    kind = kinds.MCN


class Jaccard(NeighbourhoodAgent):
    """Recommends the contact v whose neighbours overlap most with those of the user u.

    The score is the size of G(u) ∩ G(v) over the size of their union. `NeighbourhoodAgent`
    defines G and the arguments.

    Examples:
        >>> import networkx as nx
        >>> graph = nx.Graph([(0, 1), (0, 2), (1, 3), (2, 3), (2, 4)])
        >>> Jaccard().fit(graph).scores(0, [3, 4]).tolist()
        [1.0, 0.5]

    References:
        D. Liben-Nowell and J. Kleinberg, "The Link Prediction Problem for Social Networks" (2004).
    """

    kind = kinds.JACCARD


class AdamicAdar(NeighbourhoodAgent):
    """Counts shared neighbours, giving less weight to those who have many neighbours.

    The score is the sum of 1 / ln |G(w)| over w in G(u) ∩ G(v), where a size below 2 counts as 2.
    `NeighbourhoodAgent` defines G and the arguments.

    Examples:
        >>> import networkx as nx
        >>> graph = nx.Graph([(0, 1), (0, 2), (1, 3), (2, 3), (2, 4)])
        >>> AdamicAdar().fit(graph).scores(0, [3, 4]).round(2).tolist()  # 1/ln 2 + 1/ln 3, 1/ln 3
        [2.35, 0.91]

    References:
        D. Liben-Nowell and J. Kleinberg, "The Link Prediction Problem for Social Networks" (2004).
    """

    kind = kinds.ADAMIC_ADAR


class ResourceAllocation(NeighbourhoodAgent):
    """Recommends whoever gets the most of a unit that is split evenly at each of two hops.

    The score is the sum of 1 / |G(w)| over w in G(u) ∩ G(v), divided by |G(u)|. NetworkX omits
    that divisor, which changes no ranking. `NeighbourhoodAgent` defines G and the arguments.

    Examples:
        >>> import networkx as nx
        >>> graph = nx.Graph([(0, 1), (0, 2), (1, 3), (2, 3), (2, 4)])
        >>> ResourceAllocation().fit(graph).scores(0, [3, 4]).round(3).tolist()  # 5/12, 1/6
        [0.417, 0.167]

    References:
        T. Zhou, L. Lu and Y.-C. Zhang, "Predicting missing links via local information",
        Eur. Phys. J. B 71 (2009) 623.
    """

    kind = kinds.RESOURCE_ALLOCATION


class BM25(NeighbourhoodAgent):
    """The sum of idf(w) over G(u) ∩ G(v), discounted for contacts who follow many.

    Each w scores idf(w)(k + 1) / (k(1 - b + b |out(v)| / mean out-degree) + 1), where
    idf(w) = ln((n - |out(w)| + 0.5) / (|out(w)| + 0.5)) and n is the number of users.

    Args:
        b: How much a contact's out-degree counts against it, from 0 to 1.
        k: The strength of that discount; at 0 there is none.

    Examples:
        >>> import networkx as nx
        >>> BM25(b=0).fit(nx.path_graph(5)).scores(0, [2, 3]).round(3).tolist()  # ln(3.5 / 2.5)
        [0.336, 0.0]
    """

    kind = kinds.BM25

    def __init__(self, b: float = 0.1, k: float = 0.1) -> None:
        super().__init__(common_side="out")
        self.b, self.k = check_range("b", b, high=1), check_range("k", k)

    def prepare(self) -> None:
        super().prepare()
        self._two_hop.weighs_by_idf, self._two_hop.b, self._two_hop.k = True, self.b, self.k


class FollowsBackFirst(AdamicAdar):
    """Recommends the user's own followers before anyone else, and ranks each lot by Adamic-Adar.

    Examples:
        >>> import networkx as nx
        >>> graph = nx.DiGraph([(0, 1), (1, 2), (3, 0)])
        >>> FollowsBackFirst().fit(graph).recommend(0)
        [3, 2]
    """

    def prepare(self) -> None:
        super().prepare()
        self._follow_back = Bound(_best_follower, (self._two_hop, self.env_state, self.kernel_rng))
        self._is_follower = np.zeros(self.env.graph.n_users, bool)

    def scores(self, user: int, contacts: Int32s) -> Floats:
        graph, values = self.env_state.graph, np.empty(len(contacts))
        _score_each(self._two_hop, graph, self.kind, user, contacts, values)
        _raise_followers(graph, user, contacts, values, self._is_follower)
        return values

    def nonzero_scores(self, user: int) -> Scored:
        reached, _ = super().nonzero_scores(user)
        followers = neighbours(self.env_state.graph, user, IN).view(np.int32)
        self._is_follower[followers] = True
        contacts = np.concatenate([followers, reached[~self._is_follower[reached]]])
        self._is_follower[followers] = False
        return contacts, self._unguarded_scores(user, contacts)

    def best_of_all(self, user: int) -> int:
        follower: int = self._follow_back()
        return follower if follower >= 0 else self._choose()


@kernel
def _raise_followers(
    graph: Adjacency, user: int, contacts: Int32s, values: Floats, is_follower: Bools
) -> None:
    """Lift the user's followers above all others. `is_follower` is all False, and is left so."""
    highest = 0.0
    for value in values:
        highest = max(highest, value)
    for follower in neighbours(graph, user, IN):
        is_follower[follower] = True
    for place, contact in enumerate(contacts):
        values[place] += is_follower[contact] * (highest + 1)
    for follower in neighbours(graph, user, IN):
        is_follower[follower] = False


@kernel
def _score_each(
    two_hop: TwoHop, graph: Adjacency, kind: int, user: int, contacts: Int32s, values: Floats
) -> None:
    explore(two_hop, graph, user)
    for place, contact in enumerate(contacts):
        values[place] = score(two_hop, graph, kind, contact)


@kernel
def _score_reached(two_hop: TwoHop, graph: Adjacency, kind: int, user: int, values: Floats) -> int:
    explore(two_hop, graph, user)
    for place, contact in enumerate(reached_contacts(two_hop)):
        values[place] = score(two_hop, graph, kind, contact)
    return two_hop.n_reached


@kernel
def _best_follower(two_hop: TwoHop, state: State, random: Random) -> int:
    """The allowed follower with the highest Adamic-Adar score, or -1 if there is none."""
    graph, turn, best = state.graph, state.turn, (-np.inf, -1, 0)
    for follower in neighbours(graph, turn.user, IN):
        if turn.allowed[follower]:
            if best[1] < 0:
                explore(two_hop, graph, turn.user)
            value = score(two_hop, graph, kinds.ADAMIC_ADAR, follower)
            if value >= best[0]:
                best = challenge(best, value, follower, random)
    return best[1]


@kernel
def _best_reached(two_hop: TwoHop, state: State, kind: int, random: Random) -> int:
    graph, allowed = state.graph, state.turn.allowed
    explore(two_hop, graph, state.turn.user)
    contacts, best, place = reached_contacts(two_hop), (0.0, -1, 0), 0
    while True:
        # This inner loop writes nothing, so the compiler can lift the structs' loads out of it.
        while place < len(contacts) and not (
            score(two_hop, graph, kind, contacts[np.uint32(place)]) >= best[0]
            and allowed[contacts[np.uint32(place)]]
        ):
            place += 1
        if place == len(contacts):
            break
        best = challenge(
            best, score(two_hop, graph, kind, contacts[place]), contacts[place], random
        )
        place += 1
    return best[1] if best[0] > 0 else random_allowed(state.turn, graph, random)
