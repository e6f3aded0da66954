"""A ceiling to compare with. It is not a recommender: it reads the future."""

import numpy as np

from contactrec.toolkit import Floats, Int32s
from contactrec_agents.base.choosing import any_allowed
from contactrec_agents.base.scoring import ScoringAgent


class Oracle(ScoringAgent):
    """Recommends a future edge whenever one is on offer.

    Under replay that bounds the accepted edges, on the whole network or within a shortlist. It
    does not aim at any other reward.

    Examples:
        >>> import networkx as nx
        >>> from contactrec import Network
        >>> network = Network.from_networkx(nx.path_graph(4), future=nx.Graph([(0, 3)]))
        >>> Oracle().fit(network, split="test").scores(0, [2, 3]).tolist()
        [0.0, 1.0]
    """

    is_ceiling = True

    def prepare(self) -> None:
        if self.env.task and self.env.acceptance != "replay":
            raise ValueError(
                f"the users of {self.env.task} do not replay the future edges, so oracle is no "
                "ceiling there; use myopic-oracle"
            )

    def scores(self, user: int, contacts: Int32s) -> Floats:
        return np.isin(contacts, self.env.future_contacts(user), kind="table").astype(np.float64)

    def best_of_all(self, user: int) -> int:
        state, future = self.env_state, self.env.future_contacts(user)
        if len(options := future[state.turn.allowed[future]]):
            return int(options[self.rng.integers(len(options))])
        return any_allowed(state, self.kernel_rng)
