"""The base of agents that score the observation's rows rather than the graph."""

from abc import abstractmethod
from typing import Any

import numpy as np

from contactrec.toolkit import Floats, Int32s, Observation, checked_scores
from contactrec_agents.base.scoring import ScoringAgent


class RowAgent(ScoringAgent):
    """An agent that scores the rows of a shortlist. Subclasses define `score_rows`.

    Attributes:
        env_options: The arguments of the env that suits the agent; `compare` builds that one.

    Examples:
        >>> import networkx as nx
        >>> class FirstColumn(RowAgent):
        ...     env_options = {"candidates": 2, "features": ["adamic-adar"]}
        ...     def score_rows(self, rows):
        ...         return rows[:, 0]
        >>> FirstColumn().fit(nx.path_graph(4)).recommend(0, k=1)
        [2]
    """

    env_options: dict[str, Any]

    @abstractmethod
    def score_rows(self, rows: Observation) -> Floats:
        """A score for each row; higher is better."""

    def prepare(self) -> None:
        if self.env.candidates is None:
            raise ValueError(
                f"{type(self).__name__} learns from candidate rows; make the env with "
                "gym.make('ContactRec-v0', **agent.env_options)"
            )

    def act(self, observation: Observation) -> Any:
        self.follow_env()
        if observation.shape != (shape := self.env.observation_space.shape):
            raise ValueError(
                f"{type(self).__name__} reads the env's own observations, of shape {shape}, "
                f"but was given one of shape {observation.shape}; remove the observation wrapper"
            )
        self._contacts, self._rows = self.listed(), observation
        if not len(self._contacts):
            return self.passing()
        return self.action_for(self._contacts, self.score_rows(observation[: len(self._contacts)]))

    def places_of(self, *names: str) -> list[int]:
        """Where these columns are in a row, or an error that names those that the env lacks."""
        if missing := [name for name in names if name not in self.env.features]:
            raise ValueError(
                f"{type(self).__name__} reads {', '.join(missing)}; add that to features="
            )
        return [self.env.features.index(name) for name in names]

    def row_of(self, contact: int) -> Observation:
        """The row that `contact` had at the latest `act`."""
        if contact not in (contacts := self._contacts.tolist()):
            raise ValueError(f"cannot learn about {contact!r}, which was not on offer")
        return self._rows[contacts.index(contact)]

    def options_for(self, user: int) -> tuple[Int32s, Floats]:
        contacts, rows = self.env.preview(user)
        return contacts, checked_scores(self, self.score_rows(rows), len(rows))

    def scores(self, user: int, contacts: Int32s) -> Floats:
        """Contacts outside the user's shortlist score minus infinity."""
        everyone = np.full(self.env.graph.n_users, -np.inf)
        np.put(everyone, *self.options_for(user))
        return everyone[contacts]
