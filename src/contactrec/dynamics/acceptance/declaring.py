"""How a compiled user model is declared."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from contactrec._utils.registry import Declaration, Registry
from contactrec.compiled import inline
from contactrec.compiled.hooks import Hooks, Nothing
from contactrec.compiled.kernels import Function, made_from
from contactrec.graph.adjacency import IN, neighbours, overlaps
from contactrec.state.state import State


@dataclass(frozen=True, eq=False)
class CompiledUsers(Declaration):
    """`function(state, user, contact)` gives the log-odds that the current user accepts.

    Attributes:
        requires: The values that it reads, and "groups" if it reads those.
    """

    registry: ClassVar[Registry["CompiledUsers"]] = Registry("acceptance")
    requires: tuple[str, ...] = ()

    @cached_property
    def kernel(self) -> Callable[..., float]:
        log_odds = self.function

        @made_from(log_odds)
        def chance(settings: Nothing, state: State, user: int, contact: int) -> float:
            return 1 / (1 + math.exp(-log_odds(state, user, contact)))

        return chance


USER_MODELS = CompiledUsers.registry


class PairHooks(Hooks, takes=[State, int, int]):
    """At most one function of the current user and a contact."""


def user_model(name: str, requires: tuple[str, ...] = ()) -> Callable[[Function], Function]:
    """Declare a compiled user model, which `acceptance=` can then name."""
    return lambda function: CompiledUsers(name, inline(function), requires).function


@inline
def familiarity(state: State, contact: int) -> tuple[float, float]:
    """ln(1 + the current user's contacts who follow `contact`), and whether they follow back."""
    relation = state.turn.relation
    n_paths, _ = overlaps(relation, neighbours(state.graph, contact, IN))
    return math.log1p(n_paths), 1.0 * (relation[contact] == IN)
