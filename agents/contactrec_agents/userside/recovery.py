"""Recover a provider's hidden embedding from its pages alone."""

import math

import numpy as np
from numpy.typing import ArrayLike

from contactrec.toolkit import Floats, FloatTable, IntTable, check_count
from contactrec.toolkit.kernels import contains, inline, kernel

_MARGIN = 0.1


def recover_embedding(
    pages: ArrayLike,
    dimensions: int = 2,
    *,
    sampled: int = 500,
    iterations: int = 500,
    seed: int = 0,
) -> FloatTable:
    """Place the users so that those on each page are nearer its owner than all others.

    This is Local Ordinal Embedding (Terada and von Luxburg, 2014), by L-BFGS from Laplacian
    eigenmaps. The result is defined up to shift, rotation, reflection and scale. To recommend
    with it, pass the negated distances from the source to `fair_top`.

    Args:
        pages: A row of user indices for each user, padded with -1.
        dimensions: Of the embedding.
        sampled: Compare each page with at most this many other users, as all would cost n^2 k.
        iterations: The most that the optimiser may take.
        seed: For that sample, and the eigensolver.

    Examples:
        Twelve users stand in a circle, and each page shows the two next to its owner.

        >>> angles = np.arange(12) * np.pi / 6
        >>> hidden = np.column_stack([np.cos(angles), np.sin(angles)])
        >>> pages = [[(user - 1) % 12, (user + 1) % 12] for user in range(12)]
        >>> alignment_error(recover_embedding(pages), hidden) < 0.01
        True
    """
    from scipy.optimize import minimize

    table, rng = np.asarray(pages, np.int64), np.random.default_rng(seed)
    n_users = len(table)
    if table.ndim != 2 or table.min() < -1 or table.max() >= n_users:
        raise ValueError("pages must have a row for each user, holding user indices or -1")
    start = _eigenmap(table, check_count("dimensions", dimensions, max(n_users - 3, 1)), rng)
    size = min(check_count("sampled", sampled), n_users)
    rivals = np.array([rng.choice(n_users, size, replace=False) for _ in range(n_users)])

    def loss(flat: Floats) -> tuple[float, Floats]:
        gradient = np.zeros(start.shape)
        return _ordinal_loss(flat.reshape(start.shape), table, rivals, gradient), gradient.ravel()

    fit = minimize(
        loss, start.ravel(), jac=True, method="L-BFGS-B", options={"maxiter": iterations}
    )
    return fit.x.reshape(start.shape)


def alignment_error(recovered: FloatTable, hidden: FloatTable) -> float:
    """The squared error after the best shift, rotation, reflection and scale, from 0 to 1.

    Examples:
        >>> hidden = np.array([[0.0, 0.0], [1.0, 0.0], [0.0, 2.0]])
        >>> round(alignment_error(5 - 3 * hidden, hidden), 9)
        0.0
    """
    from scipy.spatial import procrustes

    return float(procrustes(hidden, recovered)[2])


def _eigenmap(pages: IntTable, dimensions: int, rng: np.random.Generator) -> FloatTable:
    from scipy.sparse import coo_array, diags_array
    from scipy.sparse.linalg import eigsh

    owners, ranks = np.nonzero(pages >= 0)
    links = coo_array((np.ones(len(owners)), (owners, pages[owners, ranks])), (len(pages),) * 2)
    both_ways = links + links.T
    shrink = diags_array(np.maximum(both_ways.sum(axis=1), 1) ** -0.5)
    normalised = shrink @ both_ways @ shrink
    _, vectors = eigsh(normalised, dimensions + 1, which="LA", v0=rng.random(len(pages)))
    points = np.asarray(shrink @ vectors[:, :-1])  # the last is constant
    # Spread the points until neighbours are about one unit apart, well above the margin.
    spacing = np.linalg.norm(points[owners] - points[pages[owners, ranks]], axis=1).mean()
    return np.ascontiguousarray(points / max(spacing, 1e-12))


@kernel
def _ordinal_loss(
    points: FloatTable, pages: IntTable, rivals: IntTable, gradient: FloatTable
) -> float:
    """The sum of max(0, D_ij + margin - D_ik)^2, for j on the page of i and k off it."""
    total, near = 0.0, np.zeros(pages.shape[1])
    for owner, page in enumerate(pages):
        for rank, listed in enumerate(page):
            near[rank] = _distance(points, owner, listed) if listed >= 0 else -np.inf
        reach = near.max() + _MARGIN
        for rival in rivals[owner]:
            far = _distance(points, owner, rival)
            if far < reach and rival != owner and not contains(page, rival):
                for rank, listed in enumerate(page):
                    excess = near[rank] + _MARGIN - far
                    if excess > 0:
                        total += excess**2
                        _pull(points, gradient, owner, listed, 2 * excess / max(near[rank], 1e-12))
                        _pull(points, gradient, owner, rival, -2 * excess / max(far, 1e-12))
    return total


@inline
def _distance(points: FloatTable, one: int, other: int) -> float:
    square = 0.0
    for axis in range(points.shape[1]):
        square += (points[one, axis] - points[other, axis]) ** 2
    return math.sqrt(square)


@inline
def _pull(points: FloatTable, gradient: FloatTable, one: int, other: int, force: float) -> None:
    for axis in range(points.shape[1]):
        change = force * (points[one, axis] - points[other, axis])
        gradient[one, axis] += change
        gradient[other, axis] -= change
