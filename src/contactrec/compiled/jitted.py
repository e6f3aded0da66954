"""Functions that the user has compiled with numba, which a kernel can call directly."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numba
from numba.core.dispatcher import Dispatcher

from contactrec.compiled.kernels import made_from


def is_jitted(function: object) -> bool:
    return isinstance(function, Dispatcher)


@dataclass(frozen=True)
class Jitted:
    """The owner of a hook for such a `function`. `wrap` makes the kernel that calls it."""

    function: Any
    wrap: Callable[[Any], Callable[..., float]]

    @property
    def kernel(self) -> Callable[..., float]:
        return _kernel(self)


@functools.cache  # so that all envs with one function share one compilation
def _kernel(owner: Jitted) -> Callable[..., float]:
    return made_from(owner.function.py_func)(owner.wrap(_with_index_checks(owner.function)))


def _with_index_checks(function: Any) -> Any:
    """A twin of `function` in which a wrong index raises, rather than crashing the process."""
    options = {name: value for name, value in function.targetoptions.items() if name != "nopython"}
    return numba.njit(locals=function.locals, **options | {"boundscheck": True})(function.py_func)
