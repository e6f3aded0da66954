"""The expert model as an agent."""

import inspect
from typing import Any

import numpy as np

from contactrec.toolkit import Floats, Int32s, check_names
from contactrec_agents.base.scoring import ScoringAgent
from contactrec_agents.experts.model import expert_model


class ExpertAuthority(ScoringAgent):
    """Recommends trusted users and experts by trust plus shared interests, and then at random.

    It takes the keyword arguments of `expert_model`, which it fits once, to the starting graph.

    Examples:
        >>> import networkx as nx
        >>> ExpertAuthority(n_experts=1).fit(nx.star_graph(3)).model.experts.tolist()
        [0]

    References:
        Ma, Wang, Zheng and Wang, "A microblog recommendation algorithm based on the authority of
        community expert users".
    """

    def __init__(self, **options: Any) -> None:
        check_names("option", options, list(inspect.signature(expert_model).parameters)[1:])
        self.options = options

    def prepare(self) -> None:
        self.model = expert_model(self.env, **self.options)
        self._scored: dict[int, tuple[Int32s, Floats]] = {}

    def scores(self, user: int, contacts: Int32s) -> Floats:
        known, scores = self._options(user)
        places = known.searchsorted(contacts).clip(max=len(known) - 1)
        return np.where(known[places] == contacts, scores[places], -1.0)

    def best_of_all(self, user: int) -> int:
        contacts, scores = self._options(user)
        is_allowed = self.env_state.turn.allowed[contacts]
        if not is_allowed.any():
            return super().best_of_all(user)
        return int(contacts[is_allowed][self.choose(scores[is_allowed])])

    def _options(self, user: int) -> tuple[Int32s, Floats]:
        if user not in self._scored:
            self._scored[user] = self.model.scores(user)
        return self._scored[user]
