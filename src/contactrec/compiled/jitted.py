"""Functions that the user has compiled with numba, which a kernel can call directly."""

import functools
from typing import Any

import numba
from numba.core.dispatcher import Dispatcher


def is_jitted(function: object) -> bool:
    return isinstance(function, Dispatcher)


@functools.cache
def with_index_checks(function: Any) -> Any:
    """A twin of `function` in which a wrong index raises, rather than crashing the process."""
    options = {name: value for name, value in function.targetoptions.items() if name != "nopython"}
    return numba.njit(locals=function.locals, **options | {"boundscheck": True})(function.py_func)
