"""User models that the user has compiled with numba, which run inside the step."""

from collections.abc import Callable
from typing import Any

from contactrec.compiled.hooks import Hook, Nothing
from contactrec.compiled.jitted import Jitted
from contactrec.state.compiled_graph import compiled_graph
from contactrec.state.state import State


def user_model_hook(function: Any) -> Hook:
    """The hook for a function `(graph, user, contact)` that `numba.njit` has decorated."""
    return Hook(Jitted(function, _checking))


def _checking(model: Any) -> Callable[..., float]:
    message = f"{model.__qualname__} returned no chance; it must return a number from 0 to 1"

    def checked(settings: Nothing, state: State, user: int, contact: int) -> float:
        chance: float = 1.0 * model(compiled_graph(state), user, contact)
        if not 0 <= chance <= 1:
            raise ValueError(message)
        return chance

    return checked
