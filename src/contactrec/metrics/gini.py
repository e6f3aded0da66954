"""The Gini complement of counts that only ever rise by one."""

import numpy as np
from numpy.typing import NDArray

from contactrec.compiled import Int32s, Struct, inline
from contactrec.metrics.ratio import complement, complement_change

NOBODY = -1


class Gini(Struct):
    """GC(x) = 1 - spread / ((m - 1) total), where spread sums |x_i - x_j| over all pairs.

    `above[d]` is how many of the m counts exceed d, which is all that an update needs.
    """

    above: Int32s
    n_counts: int
    total: int
    spread: int

    @classmethod
    def of(cls, counts: NDArray[np.integer], ceiling: int = 0) -> "Gini":
        """Track `counts`, with room for them to reach `ceiling`."""
        above = len(counts) - np.cumsum(np.bincount(counts, minlength=ceiling + 1))
        spread = int(above @ (len(counts) - above))
        return cls(
            above=above.astype(np.int32),
            n_counts=len(counts),
            total=int(counts.sum()),
            spread=spread,
        )

    def value(self) -> float:
        return complement(self.spread, (self.n_counts - 1) * self.total)


def gini_complement(counts: NDArray[np.integer]) -> float:
    """1 if all counts are equal, down to 0 if one has everything."""
    return Gini.of(counts).value()


@inline
def change_if_raised(gini: Gini, count: int, second: int) -> float:
    """The change if one count of this size rose by one, and also a second unless it is NOBODY."""
    if gini.n_counts < 2:
        return 0.0
    more, n_raised = _spread_gain(gini, count), 1
    if second != NOBODY:
        more += _spread_gain(gini, second) - 2 * (count == second)
        n_raised = 2
    return complement_change(gini.spread, gini.total, more, n_raised) / (gini.n_counts - 1)


@inline
def raise_counts(gini: Gini, count: int, second: int) -> float:
    """Make the change that `change_if_raised` foresees, and return it."""
    change = change_if_raised(gini, count, second)
    for old in (int(count), int(second)):
        if old != NOBODY:
            gini.spread += _spread_gain(gini, old)
            gini.total += 1
            gini.above[old] += 1
    return change


@inline
def _spread_gain(gini: Gini, count: int) -> int:
    """It moves away from the others at or below it, and towards those above."""
    return gini.n_counts - 1 - 2 * int(gini.above[count])
