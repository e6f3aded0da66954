"""New users, who meet strangers and then close triangles."""

from dataclasses import dataclass

import numpy as np

from contactrec._utils.arguments import check_count, check_range
from contactrec.compiled import Int32s, kernel
from contactrec.compiled.random import Random, shuffle, uniform
from contactrec.dynamics.base import BuiltIn
from contactrec.dynamics.world import World
from contactrec.graph.adjacency import OUT, Adjacency, neighbours
from contactrec.state.changes import change_edges


@dataclass
class Arrivals(BuiltIn):
    """After each round, `n` new users join and find their first contacts.

    Each meets some strangers, drawn with replacement, and follows each with a small chance. Each
    then looks at some of the users whom those contacts follow, and follows each with a larger one.

    Args:
        n: How many join after each round.
        strangers: How many strangers each meets.
        chance: Of following a stranger.
        closure: The most contacts' contacts that each looks at.
        closure_chance: Of following one of those.
        by_popularity: Whether strangers are met in proportion to in-degree + 1, not uniformly.

    Examples:
        >>> import contactrec
        >>> env = contactrec.ContactRecEnv(dynamics=[Arrivals(5)], can_pass=True, rounds=2)
        >>> n_users, _ = len(env.graph.present), env.reset(seed=0)
        >>> while not env.step(env.pass_action)[2]:
        ...     pass
        >>> len(env.graph.present) - n_users
        10

    References:
        Zhang et al., 2023, whose chance of following a stranger depends on hidden vectors.
    """

    n: int = 5
    strangers: int = 100
    chance: float = 0.05
    closure: int = 10
    closure_chance: float = 0.5
    by_popularity: bool = False
    adds_users = True

    def __post_init__(self) -> None:
        self.n, self.strangers = check_count("n", self.n), check_count("strangers", self.strangers)
        self.closure = check_count("closure", self.closure)
        self.chance = check_range("chance", self.chance, high=1)
        self.closure_chance = check_range("closure_chance", self.closure_chance, high=1)

    def n_newcomers(self, rounds: int) -> int:
        return self.n * rounds

    def after_round(self, world: World) -> None:
        new, old = world.newcomers[world.round * self.n :][: self.n], world.graph.present
        weights = 1.0 + self.by_popularity * world.graph.in_degree[old]
        # The draws are the same in number whatever the graph, so agents meet the same world.
        users = np.repeat(new, world.rng.binomial(self.strangers, self.chance, self.n))
        contacts = world.rng.choice(old, len(users), p=weights / weights.sum())
        world.join(new)
        change_edges(world.state, users, contacts, np.zeros(len(users), bool))
        users = np.repeat(new, self.closure)
        contacts, random = users.copy(), Random().seed(world.rng)  # a loop is skipped
        _close_triangles(
            world.state.graph, users, contacts, self.closure, self.closure_chance, random
        )
        change_edges(world.state, users, contacts, np.zeros(len(users), bool))


@kernel
def _close_triangles(
    graph: Adjacency, users: Int32s, contacts: Int32s, most: int, chance: float, random: Random
) -> None:
    """Each user has `most` rows. Fill some of them with users at distance 2."""
    for first in range(0, len(users), most):
        friends = neighbours(graph, users[first], OUT)
        found = set(friends)
        for friend in friends:
            found.update(neighbours(graph, friend, OUT))
        for friend in friends:
            found.discard(friend)
        found.discard(np.uint32(users[first]))
        options = np.array(sorted(found), np.uint32)
        shuffle(random, options)
        for place, other in enumerate(options[:most]):
            if uniform(random) < chance:
                contacts[first + place] = other
