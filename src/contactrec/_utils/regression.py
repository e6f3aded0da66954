"""Logistic regression, and how well a score separates two classes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def fit_logistic(
    features: NDArray[Any],
    outcomes: NDArray[np.bool_],
    weights: NDArray[np.float64] | None = None,
    *,
    by_newton: bool = False,
) -> NDArray[np.float64]:
    """Fit a logistic regression, and return a coefficient for each column and then the intercept.

    It minimises the weighted sum of the rows' log losses, plus half the sum of the squared
    coefficients. The intercept has no penalty. `by_newton` uses second derivatives, which suits a
    few dozen columns that are much alike, where the default of L-BFGS would stop short.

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

    start = np.zeros(features.shape[1] + 1)
    if not by_newton:
        return minimize(loss, start, jac=True, method="L-BFGS-B").x
    design = np.column_stack([features, np.ones(len(features))])

    def curvature(parameters: NDArray[np.float64]) -> NDArray[np.float64]:
        chances = expit(design @ parameters)
        scaled = design * np.sqrt(weights * chances * (1 - chances))[:, None]
        return np.asarray(scaled.T @ scaled + np.diag(np.arange(len(start)) < len(start) - 1))

    start[-1] = shift_to_total(np.zeros(len(weights)), weights, float(weights @ outcomes))
    return minimize(loss, start, jac=True, hess=curvature, method="trust-exact").x


def shift_to_total(
    logits: NDArray[np.float64], weights: NDArray[np.float64], total: float
) -> float:
    """What to add to all logits so that the weighted sum of their chances is `total`.

    A total that is out of reach counts as 99% of the weights' sum.

    Examples:
        >>> round(shift_to_total(np.zeros(2), np.array([1.0, 3.0]), total=3), 2)  # ln 3
        1.1
    """
    from scipy.optimize import brentq
    from scipy.special import expit

    total, reach = min(total, 0.99 * weights.sum()), np.abs(logits).max(initial=0) + 50
    return float(brentq(lambda shift: weights @ expit(logits + shift) - total, -reach, reach))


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
