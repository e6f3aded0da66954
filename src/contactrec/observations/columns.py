"""How a column is declared, and how the chosen ones become an observation."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from contactrec._utils.arguments import check_range
from contactrec._utils.registry import Declaration, Registry
from contactrec.compiled import Float32s, Float32Table, Int32s, Struct, frozen, inline
from contactrec.compiled.hooks import Hook, Hooks, call_each
from contactrec.compiled.kernels import Function, made_from
from contactrec.graph.values import key_of, values_of
from contactrec.observations.needs import Need
from contactrec.state.state import State

AS_IS, MEAN_DEGREE = 0.0, -1.0  # two scales with a meaning of their own


class Place(Struct):
    """Where a column goes, and for a column of `world.values` the key of those."""

    column: int
    key: int = 0


@dataclass(frozen=True, eq=False)
class Column(Declaration):
    """A declared column. Saved models rely on these: add columns, but never alter one."""

    registry: ClassVar[Registry["Column"]] = Registry("feature")
    scale: float
    needs: tuple[Need, ...] = ()
    is_about_user: bool = False
    requires: tuple[str, ...] = ()

    @cached_property
    def kernel(self) -> Callable[..., float]:
        value = self.function if self.is_built_in else self._checked()

        def fill(place: Place, state: State, contacts: Int32s, table: Float32Table) -> float:
            user, cells = np.uint32(state.turn.user), table[:, place.column]
            for row in range(len(contacts)):
                cells[row] = value(state, user, np.uint32(contacts[row]))
            return 0.0

        def repeat(place: Place, state: State, contacts: Int32s, table: Float32Table) -> float:
            cells, shared = table[:, place.column], value(state, np.uint32(state.turn.user))
            for row in range(len(cells)):
                cells[row] = shared
            return 0.0

        return made_from(self.function)(repeat if self.is_about_user else fill)

    def _checked(self) -> Any:
        """A user's function, refusing any value that would leave the observation space."""
        value, limit = inline(self.function), 1.0 if self.scale == AS_IS else 1e30
        wanted = "from -1 to 1, or be given a scale" if self.scale == AS_IS else "finite"
        message = f"the values of the column {self.name!r} must be {wanted}"

        @inline
        def checked(*arguments: Any) -> float:
            result = np.float64(value(*arguments))
            if not math.fabs(result) <= limit:
                raise ValueError(message)
            return float(result)

        return checked


COLUMNS = Column.registry


def column(
    name: str, scale: float = AS_IS, needs: Sequence[Need] = (), requires: Sequence[str] = ()
) -> Callable[[Function], Function]:
    """Declare a function `(state, user, contact)` as a column that `features=` can name.

    It is compiled with numba. A value x is shown as sign(x) s / (1 + s) with s = sqrt(|x| / c),
    where c is the scale. That keeps heavy tails apart, and shows c itself as 0.5.

    Args:
        name: The column's name.
        scale: A typical size of the values, `MEAN_DEGREE` for a degree, or `AS_IS` to show
            values from -1 to 1 unchanged.
        needs: Shared work that the function reads, such as `two_hops`.
        requires: The values that it reads through `values_of`, and "groups" if it reads those.

    Examples:
        >>> import contactrec
        >>> @column("more-followed")
        ... def more_followed(state, user, contact):
        ...     return state.graph.in_degree[contact] > state.graph.in_degree[user]
        >>> layout = {"candidates": 2, "shortlist": "popular", "features": ["more-followed"]}
        >>> contactrec.ContactRecEnv(**layout).reset(seed=0)[0].tolist()
        [[1.0], [1.0]]
    """
    return lambda function: (
        Column(
            name, inline(function), _checked(scale), tuple(needs), False, tuple(requires)
        ).function
    )


def user_column(
    name: str, scale: float = AS_IS, requires: Sequence[str] = ()
) -> Callable[[Function], Function]:
    """Declare a function `(state, user)` as a column, which works without a shortlist too.

    Examples:
        >>> import contactrec
        >>> @user_column("follows-anyone")
        ... def follows_anyone(state, user):
        ...     return state.graph.out_degree[user] > 0
        >>> contactrec.ContactRecEnv(candidates=None, features=["follows-anyone"]).reset(seed=0)[0]
        array([1.], dtype=float32)
    """
    return lambda function: (
        Column(name, inline(function), _checked(scale), (), True, tuple(requires)).function
    )


def _checked(scale: float) -> float:
    return scale if scale == MEAN_DEGREE else check_range("scale", scale)


@dataclass(frozen=True)
class ValueColumn:
    """The column "user-mood" or "contact-mood", for `world.values["mood"]`."""

    name: str
    scale, needs, is_built_in = 1.0, (), True

    @property
    def is_about_user(self) -> bool:
        return self.name.startswith("user-")

    @property
    def requires(self) -> tuple[str]:
        return (self.name.partition("-")[2],)

    @property
    def kernel(self) -> Callable[..., float]:
        return _users_value if self.is_about_user else _contacts_values


def _users_value(place: Place, state: State, contacts: Int32s, table: Float32Table) -> float:
    table[:, place.column] = _value(state, place.key, state.turn.user)
    return 0.0


def _contacts_values(place: Place, state: State, contacts: Int32s, table: Float32Table) -> float:
    for row, contact in enumerate(contacts):
        table[row, place.column] = _value(state, place.key, contact)
    return 0.0


@inline
def _value(state: State, key: int, user: int) -> float:
    value = values_of(state.values, key)[user]
    if not math.fabs(value) < 1e30:
        raise ValueError("a dynamic has put NaN or infinity in values that features= shows")
    return float(value)


def choose_columns(names: Sequence[str], has_dynamics: bool) -> list[Column | ValueColumn]:
    """With dynamics, an unknown name that starts with "user-" or "contact-" is one of values."""
    return [
        ValueColumn(name)
        if has_dynamics and name not in COLUMNS and str(name).startswith(("user-", "contact-"))
        else COLUMNS.choose([name])[0]
        for name in names
    ]


class ColumnHooks(Hooks, takes=[State, Int32s, Float32Table]):
    """Each writes one column of an observation, unscaled."""


class Columns(Struct):
    """The chosen columns, and the `observation` that they fill."""

    hooks: ColumnHooks
    inverse_scales: Float32s
    observation: Float32Table

    @classmethod
    def of(
        cls, chosen: Sequence[Column | ValueColumn], length: int, can_pass: bool, state: State
    ) -> "Columns":
        """A shortlist of this `length`, if not 0, gets a last row for the pass."""
        scales = np.array([one.scale for one in chosen])
        scales[scales == MEAN_DEGREE] = state.graph.in_degree[state.graph.present].mean()
        inverses = np.divide(1, scales, out=np.zeros(len(chosen)), where=scales != AS_IS)
        observation = np.zeros((length + can_pass if length else 1, len(chosen)), np.float32)
        observation[-1] = [can_pass and one.name == "pass" for one in chosen]
        hooks = (
            Hook(one, Place(column=place, key=key_of("".join(one.requires))))
            for place, one in enumerate(chosen)
        )
        return cls(
            hooks=ColumnHooks(hooks),
            inverse_scales=frozen(np.tile(inverses, len(observation)).astype(np.float32)),
            observation=observation,
        )


@inline
def describe(columns: Columns, state: State, contacts: Int32s, length: int) -> None:
    """Write a row for each of `contacts`, and zeros in the rest of the first `length` rows.

    A row after those has the user's columns alone.
    """
    table, inverse_scales = columns.observation, columns.inverse_scales
    call_each(columns.hooks, (state, contacts, table))
    values, width = table.reshape(-1), table.shape[1]
    values[len(contacts) * width : length * width] = 0
    for place in range(len(values)):  # one flat loop, so that it is vectorised
        value = values[place]
        root = np.sqrt(abs(value) * inverse_scales[place])
        squashed = np.copysign(root / (np.float32(1) + root), value)
        values[place] = value if inverse_scales[place] == 0 else squashed
