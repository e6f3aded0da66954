"""The obvious rule for a metric reward, which any learner should have to beat."""

import numpy as np

from contactrec.toolkit import Floats, Observation, Preferences
from contactrec_agents.base.layouts import metric_weights, rich_layout
from contactrec_agents.base.rows import RowAgent


class RaisesFirst(RowAgent):
    """An edge that moves the rewarded metrics the right way first, and then by Adamic-Adar.

    It reads the columns `raises-dgc`, `raises-ccc` and `raises-cegc`. If the reward names none
    of those metrics, it is Adamic-Adar on the shortlist.

    Examples:
        Only the edge from 0 to 2 closes a triangle.

        >>> import networkx as nx
        >>> RaisesFirst().fit(nx.path_graph(5), reward="ccc").recommend(0, k=1)
        [2]
    """

    def __init__(self) -> None:
        self.env_options = Preferences(rich_layout)

    def prepare(self) -> None:
        super().prepare()
        # Adamic-Adar's column is below 1, so it only breaks ties.
        weights = {
            f"raises-{name}": np.sign(way) for name, way in metric_weights(self.env.reward).items()
        }
        weights["adamic-adar"] = 1
        self._weights = np.zeros(len(self.env.features))
        self._weights[self.places_of(*weights)] = list(weights.values())

    def score_rows(self, rows: Observation) -> Floats:
        return rows @ self._weights
