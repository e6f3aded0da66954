"""Named arrays with a number for each user, which dynamics write and everything else reads."""

import zlib
from collections.abc import Iterator, Mapping, MutableMapping, Sequence
from typing import Any

import numpy as np

from contactrec.compiled import Floats, FloatTable, Ints, Struct, frozen, inline


class BadCall(ValueError):
    """A dynamic asked the world for something impossible."""


def key_of(name: str) -> int:
    """The number by which kernels know a name."""
    return zlib.crc32(name.encode())


class ValueTable(Struct):
    """A row for each name that some kernel reads."""

    keys: Ints
    rows: FloatTable

    @classmethod
    def of(cls, names: Sequence[str], n_users: int) -> "ValueTable":
        keys = frozen(np.array([*map(key_of, names)], np.int64))
        return cls(keys=keys, rows=np.zeros((len(names), n_users)))


@inline
def values_of(table: ValueTable, key: int) -> Floats:
    """The values with this key, which the kernel's declaration must list in `requires`."""
    for row in range(len(table.keys)):
        if table.keys[row] == key:
            return table.rows[row]
    raise KeyError("a kernel reads values that its declaration does not list in requires=")


class Values(MutableMapping[str, Floats]):
    """`world.values`. Assigning copies the numbers in, so an array once fetched stays live."""

    def __init__(self, table: ValueTable, names: Sequence[str]) -> None:
        self._table, self._rows = table, {name: row for row, name in enumerate(names)}
        self._assigned: dict[str, Floats | None] = {}  # None for those in the table

    def __getitem__(self, name: str) -> Floats:
        if name not in self._assigned:
            raise KeyError(f"no dynamic has set the values {name!r}; there are {[*self] or 'none'}")
        own = self._assigned[name]
        return self._table.rows[self._rows[name]] if own is None else own

    def __setitem__(self, name: str, values: Any) -> None:
        try:
            array, shape = np.asarray(values), self._table.rows.shape[1:]
        except ValueError as error:
            raise BadCall(f"values[{name!r}] was given no array: {error}") from None
        if array.shape != shape or array.dtype.kind not in "biuf" or not np.isfinite(array).all():
            raise BadCall(
                f"values[{name!r}] was given {array.dtype} of shape {array.shape}; it needs a "
                f"finite number for each of the world.graph.n_users users, so the shape {shape}"
            )
        if name not in self._assigned:
            self._assigned[name] = None if name in self._rows else np.zeros(shape)
        self[name][:] = array

    def __delitem__(self, name: str) -> None:
        del self._assigned[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._assigned)

    def __len__(self) -> int:
        return len(self._assigned)

    def check_finite(self) -> None:
        """A write into an array that was fetched gets past the check of an assignment."""
        for name in self:
            if not np.isfinite(self[name]).all():
                raise BadCall(f"values[{name!r}] now holds NaN or infinity; keep them finite")

    def missing(self) -> list[str]:
        """The names that kernels read, but that nothing has set."""
        return [name for name in self._rows if name not in self._assigned]


class ReadOnlyValues(Mapping[str, Floats]):
    """`graph.values`."""

    def __init__(self, values: Mapping[str, Floats]) -> None:
        self._values = values

    def __getitem__(self, name: str) -> Floats:
        return frozen(self._values[name].view())

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)
