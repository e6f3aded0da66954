"""Implicit matrix factorisation as an agent."""

import numpy as np

from contactrec.toolkit import Floats, Int32s, check_count, check_range
from contactrec.toolkit.kernels import (
    OUT,
    UND,
    Factors,
    Turn,
    Weighted,
    factor_score,
    factorise,
    kernel,
    row,
)
from contactrec_agents.base.choosing import any_allowed
from contactrec_agents.base.refitting import RefittingAgent

_LIST_LENGTH = 64


class ImplicitMF(RefittingAgent):
    """Recommends the contact v whose vector q_v has the highest product with the user's p_u.

    With A the adjacency matrix, the vectors minimise the sum over all pairs of
    (1 + alpha A_uv)(A_uv - p_u·q_v)², plus `ridge` times the sum of all their squared entries.
    A user who had no edge when they were fitted has vectors of 0.

    Args:
        factors: The length of the vectors.
        alpha: How much more an edge counts than a pair without one. By default it is
            2 sqrt(n / d) for n users of mean degree d, so that sparser edges count for more.
        ridge: The penalty, which the literature calls lambda. By default it is alpha sqrt(d).
        sweeps: How often alternating least squares improves all the vectors.
        refit_every: Fit the changed graph after this many rounds. By default, never.

    Examples:
        Users 0 and 1 follow the same people, except that only 1 follows 4.

        >>> import networkx as nx
        >>> graph = nx.DiGraph([(0, 2), (0, 3), (1, 2), (1, 3), (1, 4), (5, 6), (7, 6)])
        >>> ImplicitMF().fit(graph).recommend(0, k=1)
        [4]

    References:
        Y. Hu, Y. Koren and C. Volinsky, "Collaborative Filtering for Implicit Feedback
        Datasets", ICDM 2008.
    """

    def __init__(
        self,
        factors: int = 256,
        alpha: float | None = None,
        ridge: float | None = None,
        sweeps: int = 8,
        refit_every: int | None = None,
    ) -> None:
        super().__init__(refit_every)
        self.factors = check_count("factors", factors, 4096)
        self.alpha = None if alpha is None else check_range("alpha", alpha, high=1e4)
        self.ridge = None if ridge is None else check_range("ridge", ridge, low=1e-3)
        self.sweeps = check_count("sweeps", sweeps, 1000)

    def refit(self) -> None:
        matrix = self.env.graph.to_scipy()
        self.model = factorise(matrix, self.factors, self.sweeps, self.alpha, self.ridge, self.rng)
        self._best: Weighted | None = None

    def scores(self, user: int, contacts: Int32s) -> Floats:
        self.refit_if_due()
        values = np.empty(len(contacts))
        _score_each(self.model, user, contacts, values)
        return values

    def best_of_all(self, user: int) -> int:
        """The first allowed contact in a list of the user's best, which is drawn up once."""
        self.refit_if_due()
        env, graph = self.env, self.env_state.graph
        if env.retry_dropped and graph.last_removal:  # the lists may lack whom the user has dropped
            return super().best_of_all(user)
        if self._best is None:
            barred = OUT if env.reciprocal or env.dynamics else UND  # a follower may leave
            self._best = self.model.best_contacts(graph, barred, _LIST_LENGTH)
        if (contact := _first_allowed(self._best, self.env_state.turn, user)) >= 0:
            return contact
        if not self.model.users[user].any():  # every contact scores 0
            return any_allowed(self.env_state, self.kernel_rng)
        return super().best_of_all(user)


@kernel
def _score_each(model: Factors, user: int, contacts: Int32s, values: Floats) -> None:
    for place, contact in enumerate(contacts):
        values[place] = factor_score(model, user, contact)


@kernel
def _first_allowed(best: Weighted, turn: Turn, user: int) -> int:
    for contact in row(best, user)[0]:
        if turn.allowed[contact]:
            return int(contact)
    return -1
