"""Users whose attention is limited, so that a new contact pushes out an earlier one."""

from dataclasses import dataclass

import numpy as np

from contactrec._utils.arguments import check_count, check_names
from contactrec.compiled import Struct, inline, kernel
from contactrec.compiled.hooks import Hook
from contactrec.compiled.lists import items
from contactrec.compiled.random import uniform_at
from contactrec.dynamics.base import BuiltIn
from contactrec.dynamics.world import World
from contactrec.graph.adjacency import OUT, neighbours
from contactrec.graph.values import values_of
from contactrec.metrics.opinions import OPINION
from contactrec.state.changes import disconnect
from contactrec.state.state import State, needs_room

_RANDOM, _OLDEST, _FURTHEST, _UNPOPULAR = range(4)
_RULES = {"random": _RANDOM, "oldest": _OLDEST, "furthest": _FURTHEST, "unpopular": _UNPOPULAR}
_STREAM = 0x5EED_0001  # sets these draws apart from other dynamics'


@dataclass
class Unfollow(BuiltIn):
    """Whoever accepts a contact, or exceeds a limit on contacts, drops an earlier one.

    Args:
        drop: Whom: "random", the "oldest", the "furthest" in opinion, which needs `Opinions`, or
            "unpopular", which draws a contact in proportion to 1 / in-degree.
        limit: With None, every acceptance costs a contact. With a number, only one that takes
            the user past it does, and between rounds everyone past it drops contacts to get back.

    Examples:
        >>> import contactrec
        >>> always = lambda graph, user, contact: 1
        >>> network = contactrec.Network.from_edges([(0, 1), (1, 2), (2, 0)], future=[])
        >>> env = contactrec.ContactRecEnv(
        ...     network, split="test", dynamics=[Unfollow("oldest")], acceptance=always
        ... )
        >>> _ = env.reset(seed=0)
        >>> env.step(0)[-1]["accepted"], env.graph.n_edges
        (True, 3)
    """

    drop: str = "random"
    limit: int | None = None

    def __post_init__(self) -> None:
        check_names("rule for drop=:", [self.drop], _RULES)
        self.limit = None if self.limit is None else check_count("limit", self.limit)

    @property
    def requires(self) -> tuple[str, ...]:
        return {"oldest": ("follow-order",), "furthest": ("opinion",)}.get(self.drop, ())

    def step_hook(self) -> Hook:
        return Hook(_make_way, self._settings())

    def after_round(self, world: World) -> None:
        if self.limit is not None:
            settings, seed, place = self._settings(), int(world.rng.integers(2**63)), 0
            while (place := _trim_while_room(settings, world.state, seed, place)) >= 0:
                world.state.make_room()

    def _settings(self) -> "_Settings":
        return _Settings(rule=_RULES[self.drop], limit=self.limit or 1)


class _Settings(Struct):
    rule: int
    limit: int


def _make_way(
    settings: _Settings, state: State, seed: int, user: int, contact: int, accepted: bool
) -> float:
    if accepted and state.graph.out_degree[user] > settings.limit:
        seed = int(uniform_at(seed ^ _STREAM, user << 32 | contact) * 2**52)
        disconnect(state, user, _choose(settings, state, seed, user, contact))
    return 0.0


@kernel
def _trim_while_room(settings: _Settings, state: State, seed: int, first: int) -> int:
    """Returns the place to go on from once there is room, or -1 when all are done."""
    graph = state.graph
    for place in range(first, len(graph.present)):
        user = int(np.int64(graph.present[place]))
        while graph.out_degree[user] > settings.limit and state.turn.is_active[user]:
            if needs_room(state):
                return place
            disconnect(state, user, _choose(settings, state, seed, user, -1))
    return len(graph.present) if needs_room(state) else -1


@inline
def _choose(settings: _Settings, state: State, seed: int, user: int, spared: int) -> int:
    """A draw for each pair makes the choice independent of the order of the contacts."""
    if settings.rule == _OLDEST:
        return int(np.int64(items(state.follow_order, user)[0]))
    best, chosen = -np.inf, -1
    for contact in neighbours(state.graph, user, OUT):
        key = np.log(uniform_at(seed, user << 32 | contact))
        if settings.rule == _FURTHEST:
            opinions = values_of(state.values, OPINION)
            key = abs(opinions[user] - opinions[contact]) + 1e-15 * key
        elif settings.rule == _UNPOPULAR:
            key *= state.graph.in_degree[contact]  # the first of exponential clocks to ring
        if (key > best or chosen < 0) and contact != spared:
            best, chosen = key, int(np.int64(contact))
    return chosen
