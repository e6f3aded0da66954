"""Single rows of a sparse matrix. SciPy's products cost its whole width, however sparse it is."""

import numpy as np

from contactrec.toolkit import Floats, Int32s, Ints
from contactrec.toolkit.kernels import Struct, kernel
from contactrec_agents.experts.equations import Matrix


class Rows(Struct):
    """A matrix in CSR form, and a row of zeros to add up in."""

    starts: Ints
    columns: Int32s
    values: Floats
    sums: Floats

    @classmethod
    def of(cls, matrix: Matrix) -> "Rows":
        return cls(
            starts=matrix.indptr.astype(np.int64),
            columns=matrix.indices.astype(np.int32, copy=False),
            values=matrix.data,
            sums=np.zeros(matrix.shape[1]),
        )

    def row(self, index: int) -> tuple[Int32s, Floats]:
        """The columns and values of one row's entries."""
        entries = slice(self.starts.item(index), self.starts.item(index + 1))
        return self.columns[entries], self.values[entries]

    def weighted_sum(self, rows: Int32s, weights: Floats, columns: Int32s) -> Floats:
        """`weights @ matrix[rows][:, columns]`."""
        result = np.empty(len(columns))
        _weighted_sum(self, rows, weights, columns, result)
        return result


@kernel
def _weighted_sum(
    matrix: Rows, rows: Int32s, weights: Floats, columns: Int32s, result: Floats
) -> None:
    starts, sums = matrix.starts, matrix.sums
    for place, row in enumerate(rows):
        for entry in range(starts[row], starts[row + 1]):
            sums[matrix.columns[entry]] += weights[place] * matrix.values[entry]
    for place, column in enumerate(columns):
        result[place] = sums[column]
    for row in rows:
        for entry in range(starts[row], starts[row + 1]):
            sums[matrix.columns[entry]] = 0
