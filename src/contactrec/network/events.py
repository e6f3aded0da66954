"""Contacts between users, as columns."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from contactrec.compiled import Ints, frozen


@dataclass(frozen=True, eq=False)
class Events:
    """A row per contact from `source` to `target`. A pair may repeat."""

    source: NDArray[Any]
    target: NDArray[Any]
    time: NDArray[Any] | None = None
    weight: NDArray[Any] | None = None

    def __len__(self) -> int:
        return len(self.source)

    def __getitem__(self, rows: NDArray[Any] | slice) -> "Events":
        columns = vars(self).items()
        return Events(**{name: column[rows] for name, column in columns if column is not None})

    def freeze(self) -> "Events":
        for column in vars(self).values():
            if column is not None:
                frozen(column)
        return self

    def pairs(self, *, ordered: bool = True) -> Ints:
        """An integer per row that identifies its pair of user indices, and sorts as they do."""
        source, target = self.source, self.target
        if not ordered:
            source, target = np.minimum(source, target), np.maximum(source, target)
        return source.astype(np.int64) << 32 | target

    def first_contacts(self) -> NDArray[np.bool_]:
        """Which rows are the first of their pair."""
        pairs = self.pairs()
        order = np.argsort(pairs, kind="stable")
        pairs = pairs[order]
        first = np.ones(len(self), bool)
        first[order[1:][pairs[1:] == pairs[:-1]]] = False
        return first

    def edges(self) -> "Events":
        """Each pair once, in order of source and then target."""
        pairs = np.sort(self.pairs())
        pairs = pairs[np.diff(pairs, prepend=-1) != 0]
        return Events((pairs >> 32).astype(np.int32), (pairs & 0xFFFFFFFF).astype(np.int32))

    def both_ways(self) -> "Events":
        """The `edges()` of these rows and of their reverses."""
        ends = [self.source, self.target]
        return Events(np.concatenate(ends), np.concatenate(ends[::-1])).edges()

    def among(self, edges: "Events") -> NDArray[np.bool_]:
        """Which rows have their pair in `edges`, which must come from `edges()`."""
        known, pairs = np.append(edges.pairs(), np.iinfo(np.int64).max), self.pairs()
        return known[np.searchsorted(known, pairs)] == pairs

    def without(self, edges: "Events") -> "Events":
        return self[~self.among(edges)]
