"""What a dynamic may define."""

from collections.abc import Sequence
from typing import Any, ClassVar

from contactrec.compiled import Indices
from contactrec.compiled.hooks import Hook, Hooks
from contactrec.network import Split
from contactrec.state.state import State

METHODS = ("reset", "after_step", "after_round")


class StepHooks(Hooks, takes=[State, int, int, int, bool]):
    """The built-in dynamics' part of a step: `(settings, state, seed, user, contact, accepted)`."""


class BuiltIn:
    """The base of the built-in dynamics, which are dataclasses of their settings.

    Attributes:
        sets: The values that its `reset` sets.
        needs_pass: Whether it makes users leave.
        adds_users: Whether it makes users join.
    """

    sets: ClassVar[tuple[str, ...]] = ()
    needs_pass: ClassVar[bool] = False
    adds_users: ClassVar[bool] = False

    @property
    def requires(self) -> tuple[str, ...]:
        """The values that its kernels read or write, and "follow-order" if they need that."""
        return self.sets

    def prepare(self, split: Split, n_users: int, directed: bool) -> None:
        """Work out what all episodes share, or raise if it cannot run on this split."""

    def step_hook(self) -> Hook | None:
        """The compiled form of `after_step`."""
        return None

    def after_join(self, world: Any, users: Indices) -> None:
        """Give values to users who have just joined."""


def check_dynamics(dynamics: Any, can_pass: bool) -> tuple[Any, ...]:
    """The argument `dynamics=`, as a tuple."""
    chosen = tuple(dynamics) if isinstance(dynamics, Sequence) else (dynamics,)
    for place, dynamic in enumerate(chosen):
        if isinstance(dynamic, type):
            raise TypeError(f"dynamics= takes objects, not classes; write {dynamic.__name__}()")
        name = type(dynamic).__name__
        if not any(callable(getattr(dynamic, method, None)) for method in METHODS):
            raise TypeError(
                f"{name} is no dynamic; give it one of the methods {', '.join(METHODS)}"
            )
        if isinstance(dynamic, BuiltIn):
            if dynamic.needs_pass and not can_pass:
                raise ValueError(f"{name} makes users leave, who can only pass; set can_pass=True")
            if any(_family(other) is _family(dynamic) for other in chosen[:place]):
                raise ValueError(f"dynamics= has {name} twice; keep one")
    return chosen


def _family(dynamic: object) -> type | None:
    return next((kind for kind in type(dynamic).__mro__ if BuiltIn in kind.__bases__), None)
