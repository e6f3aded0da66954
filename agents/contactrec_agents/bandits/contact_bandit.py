"""The base of bandits that keep a record for each contact."""

import math
from abc import abstractmethod
from collections.abc import Callable

import numpy as np

from contactrec.toolkit import Floats
from contactrec_agents.base.scoring import ScoringAgent


class ContactBandit(ScoringAgent):
    """A bandit that keeps one record of rewards for each contact, shared by all users.

    Subclasses define `start_from`, which must set `_learn` to a function (contact, reward).
    """

    _learn: Callable[[int, float], None]

    @abstractmethod
    def start_from(self, hits: Floats, tries: Floats) -> None:
        """Set up the records as if each contact had been accepted `hits` times in `tries`."""

    def forget(self) -> None:
        self._n_users = self.env.graph.n_users
        self.start_from(*np.zeros((2, self._n_users)))

    def learn_from_past(self) -> None:
        """Every other user has either followed a contact or not, which is a hit or a miss.

        The past does not say what any other reward would have paid, so that takes a rehearsal.
        """
        if self.env.reward != "acceptance":
            return self.rehearse()
        graph = self.env.graph
        tries = (graph.community >= 0) * (len(graph.present) - 1.0)
        self.start_from(graph.in_degree.astype(np.float64), tries)
        return self.prepare()

    def update(self, user: int, contact: int, reward: float) -> None:
        if not 0 <= contact < self._n_users or not self.env_state.turn.is_present.item(contact):
            raise ValueError(f"cannot learn about {contact!r}, which is no present user's index")
        self._learn(contact, finite_reward(reward))


def finite_reward(reward: float) -> float:
    if not math.isfinite(reward):
        raise ValueError(f"cannot learn from the reward {reward!r}; it must be a finite number")
    return reward
