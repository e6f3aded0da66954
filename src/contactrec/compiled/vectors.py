"""Arithmetic on dense vectors."""

import numpy as np
from numba.extending import register_jitable

from contactrec.compiled import Float32s


# The compiler may only use vector instructions for a sum if it may reorder the terms.
@register_jitable(fastmath={"reassoc", "contract"}, forceinline=True)
def dot(first: Float32s, second: Float32s) -> np.float32:
    """The inner product. Unlike that of BLAS, it never depends on the number of threads."""
    total = np.float32(0)
    for place in range(len(first)):
        total += first[place] * second[place]
    return total


@register_jitable(fastmath={"contract"}, forceinline=True)
def add_multiple(target: Float32s, factor: float | np.float32, vector: Float32s) -> None:
    """`target += factor * vector`, without a temporary array."""
    for place in range(len(target)):
        target[place] += np.float32(factor) * vector[place]
