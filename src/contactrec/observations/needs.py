"""Work that several columns and sources share, done once a turn and only if one of them asks."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

from contactrec._utils.registry import Declaration, Registry
from contactrec.compiled import Int32s, inline
from contactrec.compiled.hooks import Nothing
from contactrec.compiled.kernels import made_from
from contactrec.state.state import State


@dataclass(frozen=True, eq=False)
class Need(Declaration):
    """`function(state, user, contacts)` fills some of `state.signals.scores`.

    Attributes:
        uses: The fields of `Signals` and `Scores` that it reads or writes.
        after_shortlist: Whether it runs once `contacts` are listed. If not, they are empty.
    """

    registry: ClassVar[Registry["Need"]] = Registry("need")
    uses: tuple[str, ...] = ()
    after_shortlist: bool = False

    @cached_property
    def kernel(self) -> Callable[..., float]:
        work = self.function

        @made_from(work)
        def run(settings: Nothing, state: State, contacts: Int32s) -> float:
            work(state, state.turn.user, contacts)
            return 0.0

        return run


def need(*uses: str, after_shortlist: bool = False) -> Callable[[Any], Need]:
    """Declare a `Need`, which columns and sources then list in their `needs`."""
    return lambda function: Need(function.__name__, inline(function), uses, after_shortlist)
