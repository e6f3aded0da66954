"""The nearest-neighbour bandit of Sanz-Cruzado, Castells and López (2019)."""

import math

import numpy as np

from contactrec.toolkit import Floats, Int32s, check_range
from contactrec.toolkit.kernels import (
    IN,
    MCN,
    OUT,
    Adjacency,
    Bound,
    Random,
    State,
    Struct,
    TwoHop,
    beta,
    explore,
    inline,
    kernel,
    neighbours,
    random_allowed,
    random_among,
    reached_contacts,
    score,
    uniform,
)
from contactrec_agents.base.scoring import ScoringAgent, ask_kernel


class KNNBandit(ScoringAgent):
    """Draws the user most similar to the current one, and recommends one of their hits.

    The similarity of u and x is drawn from Beta(1 + c, b0 + n - c), where x has n hits and shares
    c with u. A user's hits are all whom they follow, so it starts warm and learns from
    acceptances, whatever the reward. Users with no hit on offer are passed over.

    Examples:
        >>> import networkx as nx
        >>> KNNBandit().fit(nx.DiGraph([(0, 1), (2, 1), (2, 3)])).recommend(0, k=1)
        [3]

    References:
        Sanz-Cruzado, Castells and López (2019).
    """

    def __init__(self, b0: float = 100.0) -> None:
        self.b0 = check_range("b0", b0, low=1)

    def prepare(self) -> None:
        n_users = self.env.graph.n_users
        shared = TwoHop.for_users(n_users)
        shared.user_side = shared.contact_side = OUT
        self._peers = _Peers(
            shared=shared, b0=self.b0, draws=np.zeros(n_users), random=self.kernel_rng
        )
        self._choose = Bound(_hit_of_best_peer, (self._peers, self.env_state))

    def scores(self, user: int, contacts: Int32s) -> Floats:
        values = np.zeros(len(contacts))
        _best_follower_draws(self._peers, self.env_state.graph, user, contacts, values)
        return values

    best_of_all = ask_kernel


class _Peers(Struct):
    shared: TwoHop
    b0: float
    draws: Floats
    random: Random


@kernel
def _best_follower_draws(
    peers: _Peers, graph: Adjacency, user: int, contacts: Int32s, values: Floats
) -> None:
    explore(peers.shared, graph, user)
    draws = peers.draws
    for place, contact in enumerate(contacts):
        for peer in neighbours(graph, contact, IN):
            draws[peer] = draws[peer] or _draw(peers, graph, peer)
            values[place] = max(values[place], draws[peer])
    for contact in contacts:
        for peer in neighbours(graph, contact, IN):
            draws[peer] = 0


@kernel
def _hit_of_best_peer(peers: _Peers, state: State) -> int:
    graph, turn, random = state.graph, state.turn, peers.random
    explore(peers.shared, graph, turn.user)
    best, winner = 0.0, -1
    for peer in reached_contacts(peers.shared):
        draw = _draw(peers, graph, peer)
        if draw > best and _has_allowed_hit(state, peer):
            best, winner = draw, peer
    # The rest draw from Beta(1, b0 + n), which beats `best` with chance (1 - best)^(b0 + n).
    # So jump between users with the larger chance (1 - best)^b0, and thin out by the remainder.
    place = -1.0
    while True:
        place += 1 + np.floor(math.log(uniform(random)) / math.log1p(-((1 - best) ** peers.b0)))
        if place >= len(graph.present):
            break
        other = int(graph.present[int(place)])
        n_hits = graph.out_degree[other]
        if score(peers.shared, graph, MCN, other) == 0 and uniform(random) < (1 - best) ** n_hits:
            draw = 1 - (1 - best) * uniform(random) ** (1 / (peers.b0 + n_hits))
            if _has_allowed_hit(state, other):
                best, winner = draw, other
    if winner < 0:
        return random_allowed(turn, graph, random)
    return random_among(turn, neighbours(graph, winner, OUT), random)


@inline
def _draw(peers: _Peers, graph: Adjacency, peer: int) -> float:
    shared = score(peers.shared, graph, MCN, peer)
    return beta(peers.random, 1 + shared, peers.b0 + graph.out_degree[peer] - shared)


@inline
def _has_allowed_hit(state: State, peer: int) -> bool:
    for contact in neighbours(state.graph, peer, OUT):  # noqa: SIM110 (numba has no generators)
        if state.turn.allowed[contact]:
            return True
    return False
