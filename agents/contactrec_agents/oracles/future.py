"""A ceiling to compare with. It is not a recommender: it reads the future."""

import numpy as np

from contactrec.compiled import Floats, Int32s
from contactrec.dynamics.acceptance.replay import future_contacts
from contactrec.state.turns import random_allowed
from contactrec_agents.base.scoring import ScoringAgent


class Oracle(ScoringAgent):
    """Recommends a future edge whenever one is on offer.

    Under replay that bounds the accepted edges, on the whole network or within a shortlist. It
    does not aim at any other reward.
    """

    is_ceiling = True

    def scores(self, user: int, contacts: Int32s) -> Floats:
        return np.isin(contacts, self._future(user), kind="table").astype(np.float64)

    def best_of_all(self, user: int) -> int:
        state, future = self._state, self._future(user)
        if len(options := future[state.turn.allowed[future]]):
            return int(options[self.rng.integers(len(options))])
        return random_allowed(state.turn, state.graph, self._random)

    def _future(self, user: int) -> Int32s:
        return future_contacts(self.env.episode.live.replay, user).view(np.int32)
