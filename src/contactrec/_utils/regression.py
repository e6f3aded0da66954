"""Logistic regression, and how well a score separates two classes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def fit_logistic(
    features: NDArray[Any], outcomes: NDArray[np.bool_], weights: NDArray[np.float64] | None = None
) -> NDArray[np.float64]:
    """Fit a logistic regression, and return a coefficient for each column and then the intercept.

    It minimises the weighted sum of the rows' log losses, plus half the sum of the squared
    coefficients. The intercept has no penalty.

    Examples:
        With a column that says nothing, the intercept is the log-odds, ln 3.

        >>> outcomes = np.array([True, True, True, False])
        >>> fit_logistic(np.zeros((4, 1)), outcomes).round(2).tolist()
        [0.0, 1.1]
    """
    from scipy.optimize import minimize
    from scipy.special import expit

    weights = np.ones(len(outcomes)) if weights is None else weights

    def loss(parameters: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        slopes = parameters[:-1]
        logits = features @ slopes + parameters[-1]
        errors = weights * (expit(logits) - outcomes)
        value = weights @ (np.logaddexp(0, logits) - outcomes * logits) + slopes @ slopes / 2
        return value, np.append(errors @ features + slopes, errors.sum())

    return minimize(loss, np.zeros(features.shape[1] + 1), jac=True, method="L-BFGS-B").x


def auc(
    scores: NDArray[np.float64],
    outcomes: NDArray[np.bool_],
    weights: NDArray[np.float64] | None = None,
) -> float:
    """The chance that a positive outscores a negative, ties counting half."""
    weights = np.ones(len(outcomes)) if weights is None else weights
    _, rank = np.unique(scores, return_inverse=True)
    positive, negative = (np.bincount(rank, weights * side) for side in (outcomes, ~outcomes))
    return float(
        positive @ (np.cumsum(negative) - negative / 2) / (positive.sum() * negative.sum())
    )
