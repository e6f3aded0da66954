"""Contextual bandits: one linear model of the reward, on a candidate's row."""

import numpy as np

from contactrec.toolkit import Float32s, Floats, FloatTable, Observation, Preferences, check_range
from contactrec.toolkit.kernels import Struct, kernel
from contactrec_agents.bandits.contact_bandit import finite_reward
from contactrec_agents.base.layouts import rich_layout
from contactrec_agents.base.rows import RowAgent

_REFACTOR_EVERY = 64


class _LinearBandit(RowAgent):
    """Online ridge regression, which takes rewards of any size and sign as they are.

    Args:
        alpha: How much to explore, in standard deviations.
        ridge: The penalty on the weights.
    """

    def __init__(self, alpha: float = 0.02, ridge: float = 1.0) -> None:
        self.alpha, self.ridge = check_range("alpha", alpha), check_range("ridge", ridge, low=1e-6)
        self.env_options = Preferences(rich_layout)

    def forget(self) -> None:
        self.pass_score = -np.inf
        width = len(self.env.features)
        self._model = _Ridge(
            covariance=np.eye(width) / self.ridge, weights=np.zeros(width), gain=np.zeros(width)
        )
        self._n_updates, self._contacts = 0, np.zeros(0, np.int32)

    def learn_from_past(self) -> None:
        self.rehearse()

    def update(self, user: int, contact: int, reward: float) -> None:
        _learn(self._model, self.row_of(contact), float(finite_reward(reward)))
        self._n_updates += 1
        if (
            reward < 0
        ):  # only then can a pass, which pays 0 and teaches nothing, be the better choice
            self.pass_score = 0.0


class LinUCB(_LinearBandit):
    """Recommends the row with the highest predicted reward plus a bonus for uncertainty.

    A row x scores w·x + alpha sqrt(x·Cx). Over the rows X recommended so far and their rewards r,
    C is the inverse of X'X + ridge I, and w = CX'r.

    Examples:
        Before any reward, w is 0 and only the bonus is left.

        >>> from contactrec import ContactRecEnv
        >>> agent = LinUCB(alpha=0.5)
        >>> agent.reset(ContactRecEnv(features=["adamic-adar"]), seed=0)
        >>> agent.score_rows(np.array([[1.0], [0.5]])).tolist()
        [0.5, 0.25]

    References:
        Li et al. (2010).
    """

    def score_rows(self, rows: Observation) -> Floats:
        values = rows.astype(np.float64)
        variances = np.vecdot(values @ self._model.covariance, values)
        return values @ self._model.weights + self.alpha * np.sqrt(variances)


class LinearThompson(_LinearBandit):
    """Recommends the row with the highest reward under weights drawn from the posterior.

    The weights are drawn from Normal(w, alpha^2 C), with w and C as in `LinUCB`. The mean is
    always current; the spread is refreshed every 64 updates.

    Examples:
        One reward of 1 for the row [x] gives w = x / (x^2 + 1).

        >>> from contactrec import ContactRecEnv
        >>> env, agent = ContactRecEnv(features=["adamic-adar"]), LinearThompson(alpha=0)
        >>> rows, _ = env.reset(seed=0)
        >>> agent.reset(env, seed=0)
        >>> action = agent.act(rows)
        >>> agent.update(env.user, env.candidates[action], reward=1.0)
        >>> x = rows[action]
        >>> np.allclose(agent.score_rows(np.ones((1, 1))), x / (x**2 + 1))
        True

    References:
        Agrawal and Goyal (2013).
    """

    def forget(self) -> None:
        super().forget()
        self._refactor_at = 0

    def score_rows(self, rows: Observation) -> Floats:
        if self._n_updates >= self._refactor_at:
            self._spread = self.alpha * np.linalg.cholesky(self._model.covariance)
            self._refactor_at = self._n_updates + _REFACTOR_EVERY
        noise = self._spread @ self.rng.standard_normal(len(self._spread))
        return rows @ (self._model.weights + noise)


class _Ridge(Struct):
    covariance: FloatTable
    weights: Floats
    gain: Floats


@kernel
def _learn(model: _Ridge, row: Float32s, reward: float) -> None:
    """The Sherman-Morrison update."""
    covariance, weights, gain = model.covariance, model.weights, model.gain
    error, scale = reward, 1.0
    gain[:] = 0
    for i in range(len(row)):
        error -= weights[i] * row[i]
        for j in range(len(row)):
            gain[j] += covariance[i, j] * row[i]
    for i in range(len(row)):
        scale += gain[i] * row[i]
    for i in range(len(row)):
        weights[i] += gain[i] * error / scale
        for j in range(len(row)):
            covariance[i, j] -= gain[i] * gain[j] * (1 / scale)
