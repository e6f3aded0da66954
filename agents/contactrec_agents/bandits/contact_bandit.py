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

    Attributes:
        members: The contacts who have a record.
    """

    _learn: Callable[[int, float], None]

    @abstractmethod
    def start_from(self, hits: Floats, tries: Floats) -> None:
        """Set up the records as if each contact had been accepted `hits` times in `tries`."""

    def forget(self) -> None:
        self._n_users, env = self.env.graph.n_users, self.env
        # Whoever may join has a record from the start, and is chosen only once allowed.
        self._has_record = self.env_state.turn.is_present | env.adds_users
        self.members = np.flatnonzero(self._has_record).astype(np.uint32)
        self.start_from(*np.zeros((2, self._n_users)))

    def learn_from_past(self) -> None:
        """Every other user has either followed a contact or not, which is a hit or a miss.

        The past does not say what any other reward would have paid, so that takes a rehearsal.
        """
        if self.env.reward != "acceptance":
            return self.rehearse()
        graph = self.env.graph
        tries = self.env_state.turn.is_present * (len(graph.present) - 1.0)
        self.start_from(graph.in_degree.astype(np.float64), tries.astype(np.float64))
        return self.prepare()

    def update(self, user: int, contact: int, reward: float) -> None:
        if not 0 <= contact < self._n_users or not self._has_record.item(contact):
            raise ValueError(f"cannot learn about {contact!r}, which is no present user's index")
        self._learn(contact, finite_reward(reward))


def finite_reward(reward: float) -> float:
    if not math.isfinite(reward):
        raise ValueError(f"cannot learn from the reward {reward!r}; it must be a finite number")
    return reward
