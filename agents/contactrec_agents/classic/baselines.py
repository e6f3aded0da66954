"""Agents that ignore who the user is."""

import numpy as np

from contactrec.compiled import Bound, Floats, Int32s
from contactrec.state.turns import random_allowed
from contactrec_agents.base.choosing import top_allowed
from contactrec_agents.base.scoring import ScoringAgent


class RandomAgent(ScoringAgent):
    """Recommends any allowed contact, uniformly."""

    def prepare(self) -> None:
        self._choose = Bound(random_allowed, (self._state.turn, self._state.graph, self._random))

    def scores(self, user: int, contacts: Int32s) -> Floats:
        return self.rng.random(len(contacts))

    def best_of_all(self, user: int) -> int:
        return int(self._choose())


class Popularity(ScoringAgent):
    """Recommends the allowed contact with the most followers now."""

    def prepare(self) -> None:
        state = self._state
        self._choose = Bound(top_allowed, (state.signals.popular, state.turn, self._random))

    def scores(self, user: int, contacts: Int32s) -> Floats:
        return self._state.graph.in_degree.take(contacts).astype(np.float64)

    def best_of_all(self, user: int) -> int:
        return int(self._choose())
