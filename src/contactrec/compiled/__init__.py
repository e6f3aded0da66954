"""Building blocks for numba kernels. Nothing here knows about social networks."""

from contactrec.compiled.kernels import Bound, inline, kernel
from contactrec.compiled.structs import (
    Bools,
    Bytes,
    Float32s,
    Float32Table,
    Floats,
    FloatTable,
    Indices,
    Int32s,
    Ints,
    IntTable,
    Struct,
    frozen,
)

__all__ = [
    "Bools",
    "Bound",
    "Bytes",
    "Float32Table",
    "Float32s",
    "FloatTable",
    "Floats",
    "Indices",
    "Int32s",
    "IntTable",
    "Ints",
    "Struct",
    "frozen",
    "inline",
    "kernel",
]
