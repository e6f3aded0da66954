"""Contextual bandits: one linear model of the reward, on a candidate's row."""

import math
from functools import partial

import numpy as np

from contactrec.toolkit import Float32s, Floats, FloatTable, Observation, Preferences, check_range
from contactrec.toolkit.kernels import Struct, inline, kernel
from contactrec_agents.bandits.contact_bandit import finite_reward
from contactrec_agents.base.layouts import rich_layout
from contactrec_agents.base.rows import RowAgent

_REFACTOR_EVERY = 64


class _LinearBandit(RowAgent):
    """Online ridge regression, which takes rewards of any size and sign as they are.

    Args:
        alpha: How much to explore, in standard deviations.
        ridge: The penalty on the weights.
        imf: Prefer the layout that includes matrix factorisation; see `rich_layout`.
    """

    def __init__(self, alpha: float = 0.02, ridge: float = 1.0, imf: bool = False) -> None:
        self.alpha, self.ridge = check_range("alpha", alpha), check_range("ridge", ridge, low=1e-6)
        self.env_options = Preferences(partial(rich_layout, imf=True) if imf else rich_layout)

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
        if reward < 0:  # only then can a pass, which pays 0 and teaches nothing, be better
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


class LogisticUCB(LinUCB):
    """LinUCB for rewards of 0 or 1, with a linear model of their log-odds.

    Where hits are rare, the columns act on their chance by multiplying it rather than by adding to
    it, which this model captures. A row x scores w·x + alpha sqrt(v), where v = x·Cx. After a
    reward r, clipped to [0, 1], the weights take one Newton step:

        p = sigmoid(w·x / sqrt(1 + pi v / 8)) and h = p (1 - p)
        w += (r - p) Cx / (1 + h v)
        C -= h (Cx)(Cx)' / (1 + h v)

    At first w is 0 and C is I / ridge. The agent passes only if nobody is on offer.

    Examples:
        A first reward of 1 for the row [1] gives w = 0.5 / (1 + 0.25).

        >>> from contactrec import ContactRecEnv
        >>> env, agent = ContactRecEnv(features=["allowed"]), LogisticUCB(alpha=0, ridge=1)
        >>> rows, _ = env.reset(seed=0)
        >>> agent.reset(env, seed=0)
        >>> agent.update(env.user, env.candidates[agent.act(rows)], reward=1.0)
        >>> agent.score_rows(np.ones((1, 1))).tolist()
        [0.4]
    """

    def __init__(self, alpha: float = 0.5, ridge: float = 0.25, imf: bool = False) -> None:
        super().__init__(alpha, ridge, imf)

    def update(self, user: int, contact: int, reward: float) -> None:
        share = min(max(float(finite_reward(reward)), 0.0), 1.0)
        _learn_log_odds(self._model, self.row_of(contact), share)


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
    _find_gain(model, row)
    error, scale = reward, 1.0
    for i in range(len(row)):
        error -= model.weights[i] * row[i]
        scale += model.gain[i] * row[i]
    _move(model, error, 1.0, scale)


@kernel
def _learn_log_odds(model: _Ridge, row: Float32s, reward: float) -> None:
    _find_gain(model, row)
    mean = variance = 0.0
    for i in range(len(row)):
        mean += model.weights[i] * row[i]
        variance += model.gain[i] * row[i]
    chance = 1 / (1 + math.exp(-mean / math.sqrt(1 + math.pi * variance / 8)))
    curvature = chance * (1 - chance)
    _move(model, reward - chance, curvature, 1 + curvature * variance)


@inline
def _find_gain(model: _Ridge, row: Float32s) -> None:
    covariance, gain = model.covariance, model.gain
    gain[:] = 0
    for i in range(len(row)):
        for j in range(len(row)):
            gain[j] += covariance[i, j] * row[i]


@inline
def _move(model: _Ridge, error: float, curvature: float, scale: float) -> None:
    """The Sherman-Morrison update."""
    covariance, weights, gain = model.covariance, model.weights, model.gain
    for i in range(len(gain)):
        weights[i] += gain[i] * error / scale
        for j in range(len(gain)):
            covariance[i, j] -= gain[i] * gain[j] * (curvature / scale)
