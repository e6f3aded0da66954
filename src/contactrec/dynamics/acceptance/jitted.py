"""User models that the user has compiled with numba, which run inside the step."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from contactrec.compiled.hooks import Nothing
from contactrec.compiled.jitted import with_index_checks
from contactrec.compiled.kernels import made_from
from contactrec.state.compiled_graph import compiled_graph
from contactrec.state.state import State


@dataclass(frozen=True)
class JittedUsers:
    """The owner of a hook for a function `(graph, user, contact)` under `numba.njit`."""

    function: Any

    @property
    def kernel(self) -> Callable[..., float]:
        return _kernel(self.function)


@functools.cache
def _kernel(function: Any) -> Callable[..., float]:
    model = with_index_checks(function)
    message = f"{function.__qualname__} returned no chance; it must return a number from 0 to 1"

    @made_from(function.py_func)
    def checked(settings: Nothing, state: State, user: int, contact: int) -> float:
        chance: float = 1.0 * model(compiled_graph(state), user, contact)
        if not 0 <= chance <= 1:
            raise ValueError(message)
        return chance

    return checked
