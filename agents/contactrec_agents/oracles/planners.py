"""Scripted plans for two tasks. They know the true chances, as the myopic oracle does."""

from abc import abstractmethod

import numpy as np

from contactrec.toolkit import Floats, Int32s
from contactrec.toolkit.kernels import State, kernel, opens_minority, turns_left
from contactrec_agents.oracles.myopic import MyopicOracle

_ENDGAME = 3  # the last turns, in which nothing is worth preparing any more


class _Planner(MyopicOracle):
    task: str

    def prepare(self) -> None:
        if self.env.task != self.task:
            raise ValueError(f"{type(self).__name__} is for the task {self.task}; make that env")

    def scores(self, user: int, contacts: Int32s) -> Floats:
        chances, rewards = self.env.foresee(user, contacts)
        if user == self.env.user and turns_left(self.env_state.turn) > _ENDGAME:
            return self.plan(user, contacts, chances, rewards)
        return chances * rewards

    @abstractmethod
    def plan(self, user: int, contacts: Int32s, chances: Floats, rewards: Floats) -> Floats:
        """The scores for the current user, before the last turns."""


class RetentionPlanner(_Planner):
    """Takes the likeliest contact, paying or not, while the user's patience is 2 or less.

    Otherwise, and in a user's last three turns, it plays as the myopic oracle does.

    Examples:
        >>> import contactrec
        >>> agents, task = ["myopic-oracle", "retention-planner"], "ContactRec-Retention-v0"
        >>> table = contactrec.compare(agents, env=task, seeds=1, metrics=[], workers=1).table
        >>> table["reward"].is_monotonic_increasing
        True
    """

    task = "ContactRec-Retention-v0"

    def plan(self, user: int, contacts: Int32s, chances: Floats, rewards: Floats) -> Floats:
        return chances if self.env.graph.values["patience"][user] <= 2 else chances * rewards


class IntroductionsPlanner(_Planner):
    """Lays paths to the minority while no paying contact has a chance of 0.5.

    It then takes the highest chance times `opens-minority`. Otherwise, and in a user's last three
    turns, it plays as the myopic oracle does.

    Examples:
        >>> import contactrec
        >>> agents, task = ["myopic-oracle", "introductions-planner"], "ContactRec-Introductions-v0"
        >>> table = contactrec.compare(agents, env=task, seeds=1, metrics=[], workers=1).table
        >>> table["reward"].is_monotonic_increasing
        True
    """

    task = "ContactRec-Introductions-v0"

    def plan(self, user: int, contacts: Int32s, chances: Floats, rewards: Floats) -> Floats:
        if (expected := chances * rewards).max(initial=0) >= 0.5:
            return expected
        return chances * _opens(self.env_state, contacts)


@kernel
def _opens(state: State, contacts: Int32s) -> Floats:
    return np.array([1.0 * opens_minority(state, state.turn.user, other) for other in contacts])
