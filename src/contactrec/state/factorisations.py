"""The matrix factorisations of the start that columns and sources read."""

from collections.abc import Callable, Collection
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from contactrec.compiled import Struct
from contactrec.graph.adjacency import Adjacency
from contactrec.graph.affinity import Weighted
from contactrec.graph.factors import Factors, factorise

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Saved models were trained on columns with these settings, so none of them may change.
N_FACTORS, N_SWEEPS, N_LISTED, BACKWARD_SHARE = 256, 8, 128, 0.3


class Factorisation(Struct):
    """The factors, and the `best` contacts for each user by them. Either is empty unless used."""

    factors: Factors
    best: Weighted


class StartingFactorisation:
    """Fits a matrix, and lists the best contacts, once each and only if some env reads them.

    Args:
        matrix: Builds the matrix to fit.
        graph: The starting graph.
        barred: The side of each user that the lists leave out.
    """

    def __init__(
        self, matrix: "Callable[[], csr_array[np.float64]]", graph: Adjacency, barred: int
    ) -> None:
        self._matrix, self._graph, self._barred = matrix, graph, barred

    def including(self, name: str, used: Collection[str]) -> Factorisation:
        """`used` asks for the factors by `name`, and for the lists by "best_by_" and `name`."""
        return Factorisation(
            factors=self._factors if name in used else Factors.empty(),
            best=self._best if f"best_by_{name}" in used else Weighted.empty(0),
        )

    @cached_property
    def _factors(self) -> Factors:
        return factorise(self._matrix(), N_FACTORS, N_SWEEPS)

    @cached_property
    def _best(self) -> Weighted:
        return self._factors.best_contacts(self._graph, self._barred, N_LISTED)


def edge_matrix(ties: Weighted) -> "csr_array[np.float64]":
    """The adjacency matrix, which has a 1 for each tie."""
    return _matrix_of(ties).sign()


def tie_matrix(ties: Weighted, directed: bool) -> "csr_array[np.float64]":
    """The ties over their mean, a share of each in reverse, and 1 from each user to themself.

    The last two let a user's followers, and those of the people like them, shape their vector.
    """
    from scipy.sparse import diags_array

    matrix = _matrix_of(ties)
    matrix /= matrix.data.mean()
    if directed:
        matrix = matrix + BACKWARD_SHARE * matrix.T
    return (matrix + diags_array(np.sign(matrix.sum(axis=1)))).tocsr()


def _matrix_of(ties: Weighted) -> "csr_array[np.float64]":
    from scipy.sparse import csr_array

    parts = ties.weights.astype(np.float64), ties.others.astype(np.int64), ties.starts.copy()
    return csr_array(parts, shape=(len(ties.starts) - 1,) * 2)
