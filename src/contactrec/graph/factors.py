"""Implicit matrix factorisation: vectors for the users, whose products predict the edges."""

import math
from typing import TYPE_CHECKING

import numpy as np

from contactrec.compiled import Bools, Float32s, Float32Table, Ints, Struct, frozen, inline, kernel
from contactrec.compiled.lists import contains
from contactrec.compiled.tally import keep_best
from contactrec.compiled.vectors import add_multiple, dot
from contactrec.graph.adjacency import Adjacency, neighbours
from contactrec.graph.affinity import Weighted, row

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_GRADIENT_STEPS = 3
_BLOCK = 1024  # users, and contacts, whose scores are held at once


class Factors(Struct):
    """A vector for each user as a follower, in `users`, and as one followed, in `contacts`."""

    users: Float32Table
    contacts: Float32Table

    @classmethod
    def empty(cls) -> "Factors":
        """The factors of nobody."""
        nothing = frozen(np.zeros((0, 0), np.float32))
        return cls(users=nothing, contacts=nothing)

    def best_contacts(self, graph: Adjacency, side: int, length: int) -> Weighted:
        """For each user, the `length` highest positive scores outside that `side` of them.

        A score is at most the product of the two vectors' norms. Contacts are therefore taken in
        order of falling norm, and a user is finished once no later contact can enter their list.
        """
        from threadpoolctl import threadpool_limits

        n_users = len(self.users)
        best = Weighted(
            starts=np.arange(n_users + 1) * length,
            others=np.zeros(n_users * length, np.uint32),
            weights=np.zeros(n_users * length, np.float32),
        )
        scores = best.weights.reshape(n_users, length)
        user_norms, norms = (np.linalg.norm(part, axis=1) for part in (self.users, self.contacts))
        order = np.argsort(-norms, kind="stable")[: np.count_nonzero(norms)]
        with threadpool_limits(1):
            for contacts in _blocks(order):
                vectors = self.contacts[contacts].T
                unfinished = np.flatnonzero(user_norms * norms[contacts[0]] > scores[:, -1])
                for users in _blocks(unfinished):
                    _keep_highest(best, graph, side, users, contacts, self.users[users] @ vectors)
        is_kept = best.weights > 0
        return Weighted(
            starts=frozen(np.append(0, np.cumsum(np.count_nonzero(scores, axis=1)))),
            others=frozen(best.others[is_kept]),
            weights=frozen(best.weights[is_kept]),
        )


def factorise(
    matrix: "csr_array[np.float64]",
    n_factors: int,
    n_sweeps: int,
    alpha: float | None = None,
    ridge: float | None = None,
    seed: int | np.random.Generator = 0,
) -> Factors:
    """Fit vectors p and q to an adjacency matrix R by alternating least squares.

    With A = 1 where R is positive and 0 elsewhere, they minimise the sum over all pairs of
    (1 + alpha R_uv)(A_uv - p_u·q_v)², plus `ridge` times the sum of all their squared entries.
    Each sweep improves every p and then every q, in time linear in the users and the edges.

    Args:
        matrix: R. An entry above 1 makes its edge count for more.
        n_factors: The length of the vectors.
        n_sweeps: The number of sweeps.
        alpha: How much more an edge counts than a pair without one. By default it is
            2 sqrt(n / d). Here n counts the rows with an edge, or such columns if they are more,
            and d is the number of edges over n.
        ridge: The penalty. By default it is alpha sqrt(d), with an alpha of at least 1.
        seed: For the starting vectors.

    Examples:
        For a single edge, the best product is 1 - ridge / (1 + alpha).

        >>> from scipy.sparse import csr_array
        >>> factors = factorise(csr_array([[0.0, 1.0], [0.0, 0.0]]), 1, 20, alpha=3, ridge=2)
        >>> round(float(factors.users[0] @ factors.contacts[1]), 2)
        0.5

    References:
        Y. Hu, Y. Koren and C. Volinsky, "Collaborative Filtering for Implicit Feedback
        Datasets", ICDM 2008.
    """
    from threadpoolctl import threadpool_limits

    # Users without edges keep vectors of 0. Left in, even absent ones would shift the random start.
    has_row, has_column = matrix.sum(axis=1) > 0, matrix.sum(axis=0) > 0
    matrix = matrix[has_row][:, has_column]
    n_factors = min(n_factors, *matrix.shape)
    n_users = max(*matrix.shape, 1)
    mean_degree = max(matrix.nnz, 1) / n_users
    alpha = 2 * math.sqrt(n_users / mean_degree) if alpha is None else alpha
    ridge = max(alpha, 1) * math.sqrt(mean_degree) if ridge is None else ridge
    followed, followers = _lists_of(alpha * matrix), _lists_of(alpha * matrix.T.tocsr())
    users = np.zeros((matrix.shape[0], n_factors), np.float32)
    contacts = np.random.default_rng(seed).standard_normal((matrix.shape[1], n_factors), np.float32)
    contacts *= 0.1
    with threadpool_limits(1):  # a sum over several threads would depend on their number
        for _ in range(n_sweeps):
            users = _improved(users, contacts, followed, ridge)
            contacts = _improved(contacts, users, followers, ridge)
    return Factors(users=_spread(users, has_row), contacts=_spread(contacts, has_column))


@inline
def factor_score(factors: Factors, user: int, contact: int) -> float:
    """The product of the user's vector and the contact's."""
    return float(dot(factors.users[user], factors.contacts[contact]))


def _lists_of(matrix: "csr_array[np.float64]") -> Weighted:
    return Weighted(
        starts=matrix.indptr.astype(np.int64),
        others=matrix.indices.astype(np.uint32),
        weights=matrix.data.astype(np.float32),
    )


def _spread(vectors: Float32Table, has_vector: Bools) -> Float32Table:
    table = np.zeros((len(has_vector), vectors.shape[1]), np.float32)
    table[has_vector] = vectors
    return frozen(table)


def _blocks(indices: Ints) -> list[Ints]:
    return [indices[first : first + _BLOCK] for first in range(0, len(indices), _BLOCK)]


def _improved(
    vectors: Float32Table, fixed: Float32Table, edges: Weighted, ridge: float
) -> Float32Table:
    """Bring each of `vectors` nearer to its least-squares solution, given the `fixed` ones.

    The term for all pairs, F'F + ridge I, is the same in everyone's equations. In the basis where
    it is the identity, a user's equations cost only their own edges, and few steps solve them.
    """
    values, axes = np.linalg.eigh((fixed.T @ fixed).astype(np.float64))
    roots = np.sqrt(np.maximum(values, 0) + ridge)
    shrink, stretch = (axes / roots).astype(np.float32), (axes * roots).astype(np.float32)
    solutions = vectors @ stretch
    _descend(solutions, fixed @ shrink, edges, np.zeros((3, len(roots)), np.float32))
    return solutions @ shrink.T


@kernel
def _descend(
    solutions: Float32Table, fixed: Float32Table, edges: Weighted, scratch: Float32Table
) -> None:
    """Conjugate gradients on (I + Σ w f f') x = Σ (1 + w) f, summed over each user's edges."""
    residual, direction, product = scratch[0], scratch[1], scratch[2]
    for user in range(len(solutions)):
        solution, (others, weights) = solutions[user], row(edges, user)
        residual[:] = 0
        add_multiple(residual, -1.0, solution)
        for place, other in enumerate(others):
            error = 1 + weights[place] * (1 - dot(fixed[other], solution))
            add_multiple(residual, error, fixed[other])
        direction[:] = 0
        previous = np.float32(1)
        for _ in range(_GRADIENT_STEPS):
            size = dot(residual, residual)
            if size < 1e-20:
                break
            for axis in range(len(direction)):
                product[axis] = direction[axis] = residual[axis] + size / previous * direction[axis]
            for place, other in enumerate(others):
                add_multiple(product, weights[place] * dot(fixed[other], direction), fixed[other])
            stride, previous = size / dot(direction, product), size
            add_multiple(solution, stride, direction)
            add_multiple(residual, -stride, product)


@kernel
def _keep_highest(
    best: Weighted, graph: Adjacency, side: int, users: Ints, contacts: Ints, scores: Float32Table
) -> None:
    for place, user in enumerate(users):
        others, weights = row(best, user)
        barred, bar = neighbours(graph, user, side), weights[-1]
        own_scores: Float32s = scores[place]
        for column in range(len(contacts)):
            if own_scores[column] > bar:
                contact = contacts[column]
                if contact != user and not contains(barred, contact):
                    keep_best(others, weights, len(others), contact, own_scores[column])
                    bar = weights[-1]
