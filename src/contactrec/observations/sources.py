"""How a shortlist source is declared, and how the chosen ones share the places."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from contactrec._utils.arguments import check_range
from contactrec._utils.registry import Declaration, Registry
from contactrec.compiled import Struct, inline
from contactrec.compiled.hooks import Hook, Hooks
from contactrec.compiled.kernels import Function, is_ours, made_from
from contactrec.compiled.tally import keep_best
from contactrec.graph import Graph
from contactrec.observations.needs import Need
from contactrec.observations.shortlist import Shortlist, offer, offer_in_order
from contactrec.state.state import State
from contactrec.state.turns import random_allowed

Retriever = Callable[[Graph, int], Iterable[int]]
ShortlistLike = str | Mapping[str, float] | Retriever


class Share(Struct):
    """A source fills the shortlist up to `end` entries, so unused places pass to the next."""

    end: int


@dataclass(frozen=True, eq=False)
class Source(Declaration):
    """A declared source.

    With a `pool`, `function` is the key that ranks it. Without one, it is
    `function(shortlist, state, end)`, and offers contacts itself.
    """

    registry: ClassVar[Registry["Source"]] = Registry("shortlist source")
    pool: Any = None
    needs: tuple[Need, ...] = ()
    requires: tuple[str, ...] = ()

    @cached_property
    def kernel(self) -> Callable[..., float]:
        function = inline(self.function)  # another process may have imported it undecorated
        offer_up_to = _offering_best(self.name, self.pool, function) if self.pool else function

        @made_from(self.function)
        def fill(share: Share, shortlist: Shortlist, state: State) -> float:
            end = min(share.end, state.turn.n_allowed)
            if shortlist.size < end:
                offer_up_to(shortlist, state, end)
            return 0.0

        return fill


SOURCES = Source.registry


def source(
    name: str, pool: Any = None, needs: Sequence[Need] = (), requires: Sequence[str] = ()
) -> Callable[[Function], Function]:
    """Declare a shortlist source that `shortlist=` can name.

    The decorated function `(state, user, contact)` is compiled with numba, and gives each
    contact in the pool a key. The highest keys are listed first, and 0 leaves a contact out.

    Args:
        name: The source's name.
        pool: An `inline` function `(state, user)` that returns the contacts to rank.
        needs: Shared work that either function reads, such as `two_hops`.
        requires: As for `column`.

    Examples:
        >>> import contactrec
        >>> from contactrec.toolkit.kernels import two_hops, within_two_hops
        >>> @source("busy-nearby", pool=within_two_hops, needs=[two_hops])
        ... def busy_nearby(state, user, contact):
        ...     return state.graph.out_degree[contact]
        >>> env = contactrec.ContactRecEnv(candidates=3, shortlist="busy-nearby")
        >>> _ = env.reset(seed=0)
        >>> degrees = env.graph.out_degree[env.candidates].tolist()
        >>> degrees == sorted(degrees, reverse=True)
        True
    """
    return lambda function: (
        Source(name, inline(function), pool, tuple(needs), tuple(requires)).function
    )


def _offering_best(name: str, pool: Any, key: Any) -> Any:
    is_checked = not is_ours(key)
    negative = f"the pool of the source {name!r} holds a negative index"
    not_a_number = f"the source {name!r} gave a key of NaN; give 0 to leave a contact out"

    @inline
    @made_from(key)
    def offer_best(shortlist: Shortlist, state: State, end: int) -> None:
        user, allowed, is_listed = state.turn.user, state.turn.allowed, shortlist.is_listed
        n_wanted, contacts = end - shortlist.size, pool(state, user)
        best, best_keys = shortlist.best[:n_wanted], shortlist.best_keys[:n_wanted]
        n_best, bar, place, value = 0, np.float32(0), 0, np.float32(0)
        while True:
            # This inner loop writes nothing, so the compiler lifts the structs' loads out of it.
            while place < len(contacts):
                contact = contacts[np.uint32(place)]
                if is_checked and contact < 0:
                    raise IndexError(negative)
                value = np.float32(key(state, user, contact))
                if is_checked and np.isnan(value):
                    raise ValueError(not_a_number)
                if value > bar and allowed[contact] and not is_listed[contact]:
                    break
                place += 1
            if place == len(contacts):
                break
            n_best = keep_best(best, best_keys, n_best, contacts[place], float(value))
            bar, place = best_keys[-1] if n_best == n_wanted else bar, place + 1
        offer_in_order(shortlist, state, best[:n_best], end)

    return offer_best


@source("random")
def at_random(shortlist: Shortlist, state: State, end: int) -> None:
    while shortlist.size < end:
        offer(shortlist, state, random_allowed(state.turn, state.graph, shortlist.random))


def _as_given(share: Share, shortlist: Shortlist, state: State) -> float:
    """Stands for the user's own shortlist function, which runs in Python before the sources."""
    offer_in_order(shortlist, state, shortlist.given, share.end)
    return 0.0


class SourceHooks(Hooks, takes=[Shortlist, State]):
    """The chosen sources in order, and last of all "random" for any places left."""

    @classmethod
    def of(cls, length: int, shares: Mapping[str, float] | None) -> "SourceHooks":
        """Divide `length` places by `shares`, or leave them to a function if that is None."""
        hooks = [Hook(_as_given, Share(end=length))]
        if shares is not None:
            totals = np.cumsum([*shares.values()])
            ends = np.ceil(length * totals / totals[-1] - 1e-9)
            hooks = [
                Hook(SOURCES[name], Share(end=end)) for name, end in zip(shares, ends, strict=True)
            ]
        return cls([*hooks, Hook(SOURCES["random"], Share(end=length))] if length else [])


def parse_shares(shortlist: str | Mapping[str, float]) -> dict[str, float]:
    shares = {shortlist: 1} if isinstance(shortlist, str) else shortlist
    SOURCES.choose(shares)
    checked = {name: check_range(f"the share of {name!r}", share) for name, share in shares.items()}
    if not any(checked.values()):
        raise ValueError("shortlist= gives no source a share; give at least one a positive share")
    return checked
