"""Agents that ignore who the user is."""

import numpy as np

from contactrec.toolkit import Floats, Int32s
from contactrec.toolkit.kernels import Bound
from contactrec_agents.base.choosing import any_allowed, top_allowed
from contactrec_agents.base.scoring import ScoringAgent, ask_kernel


class RandomAgent(ScoringAgent):
    """Recommends any allowed contact, uniformly.

    Examples:
        >>> import networkx as nx
        >>> sorted(RandomAgent().fit(nx.path_graph(4)).recommend(0))
        [2, 3]
    """

    def prepare(self) -> None:
        self._choose = Bound(any_allowed, (self.env_state, self.kernel_rng))

    def scores(self, user: int, contacts: Int32s) -> Floats:
        return self.rng.random(len(contacts))

    best_of_all = ask_kernel


class Popularity(ScoringAgent):
    """Recommends the allowed contact with the most followers now.

    Examples:
        >>> import networkx as nx
        >>> graph = nx.DiGraph([(0, 1), (1, 2), (1, 3), (2, 3)])
        >>> Popularity().fit(graph).scores(0, [2, 3]).tolist()
        [1.0, 2.0]
    """

    def prepare(self) -> None:
        state = self.env_state
        self._choose = Bound(top_allowed, (state.signals.popular, state.turn, self.kernel_rng))

    def scores(self, user: int, contacts: Int32s) -> Floats:
        return self.env_state.graph.in_degree.take(contacts).astype(np.float64)

    best_of_all = ask_kernel
