"""The base of agents that reach only some contacts from a user, and score all others 0."""

from abc import abstractmethod

import numpy as np

from contactrec.toolkit import Floats, Int32s
from contactrec.toolkit.kernels import (
    Adjacency,
    Random,
    State,
    Tally,
    add,
    inline,
    kernel,
    neighbours,
    random_allowed,
    tallied,
)
from contactrec_agents.base.choosing import challenge
from contactrec_agents.base.scoring import ScoringAgent
from contactrec_agents.base.top_lists import Scored, tallied_scores


class SparseAgent(ScoringAgent):
    """Subclasses define `tally_for`. If it holds no allowed contact, a random one is taken."""

    @abstractmethod
    def tally_for(self, user: int) -> Tally:
        """The positive scores for `user`. The next call may overwrite them."""

    def scores(self, user: int, contacts: Int32s) -> Floats:
        return self.tally_for(user).values.take(contacts).astype(np.float64)

    def nonzero_scores(self, user: int) -> Scored:
        return tallied_scores(self.tally_for(user))

    def best_of_all(self, user: int) -> int:
        return _best_tallied(self.tally_for(user), self.env_state, self.kernel_rng)


@inline
def add_to_neighbours(tally: Tally, graph: Adjacency, user: int, side: int, amount: float) -> None:
    values, items, size = tally.values, tally.items, tally.size
    for other in neighbours(graph, user, side):
        size = add(values, items, size, other, np.float32(amount))
    tally.size = size


@inline
def add_tally(total: Tally, more: Tally) -> None:
    values, items, size = total.values, total.items, total.size
    for item in tallied(more):
        size = add(values, items, size, item, more.values[item])
    total.size = size


@kernel
def _best_tallied(tally: Tally, state: State, random: Random) -> int:
    values, allowed, best = tally.values, state.turn.allowed, (0.0, -1, 0)
    for contact in tallied(tally):
        if values[contact] >= best[0] and allowed[contact]:
            best = challenge(best, np.float64(values[contact]), contact, random)
    return best[1] if best[1] >= 0 else random_allowed(state.turn, state.graph, random)
