"""The Gini complement of counts that change by one at a time."""

import numpy as np
from numpy.typing import NDArray

from contactrec.compiled import Int32s, Struct, inline
from contactrec.metrics.ratio import Ratio, change_if_added, reshape, value_of

NOBODY = -1


class Gini(Struct):
    """GC(x) = 1 - spread / ((m - 1) total), where spread sums |x_i - x_j| over all pairs.

    `above[d]` is how many of the m counts exceed d, which is all that an update needs.
    """

    above: Int32s
    ratio: Ratio

    @classmethod
    def of(cls, counts: NDArray[np.integer], ceiling: int = 0) -> "Gini":
        """Track `counts`, with room for them to reach `ceiling`."""
        above = len(counts) - np.cumsum(np.bincount(counts, minlength=ceiling + 1))
        spread = int(above @ (len(counts) - above))
        ratio = Ratio(numerator=spread, denominator=int(counts.sum()), divisor=len(counts) - 1)
        return cls(above=above.astype(np.int32), ratio=ratio)


def gini_complement(counts: NDArray[np.integer]) -> float:
    """1 if all counts are equal, down to 0 if one has everything."""
    return value_of(Gini.of(counts).ratio)


def gini_index(counts: NDArray[np.integer]) -> float:
    """The usual Gini index, spread / (m total). It is 0 if there is nothing to share."""
    ratio = Gini.of(counts).ratio
    return ratio.numerator / max(len(counts) * ratio.denominator, 1)


@inline
def change_if_raised(gini: Gini, count: int, second: int) -> float:
    """The change if one count of this size rose by one, and also a second unless it is NOBODY."""
    more, n_raised = _spread_gain(gini, count), 1
    if second != NOBODY:
        more += _spread_gain(gini, second) - 2 * (count == second)
        n_raised = 2
    return change_if_added(gini.ratio, more, n_raised)


@inline
def change_if_lowered(gini: Gini, count: int, second: int) -> float:
    """The change if one count of this size fell by one, and also a second unless it is NOBODY."""
    more, n_lowered = -_spread_gain(gini, count - 1) - 2, 1
    if second != NOBODY:
        more -= _spread_gain(gini, second - 1) + 2 + 2 * (count == second)
        n_lowered = 2
    return change_if_added(gini.ratio, more, -n_lowered)


@inline
def shift_count(gini: Gini, count: int, sign: int) -> None:
    """Raise a count from `count`, or with a `sign` of -1 lower one to it."""
    gini.above[count] -= sign < 0
    gini.ratio.numerator += sign * _spread_gain(gini, count)
    gini.ratio.denominator += sign
    gini.above[count] += sign > 0


@inline
def add_zeros(gini: Gini, n_zeros: int) -> None:
    """Take in more counts of 0, or drop some if `n_zeros` is negative."""
    ratio = gini.ratio
    reshape(ratio, n_zeros * ratio.denominator, ratio.divisor + n_zeros, 1.0, 1.0)


@inline
def _spread_gain(gini: Gini, count: int) -> int:
    """It moves away from the others at or below it, and towards those above."""
    return gini.ratio.divisor - 2 * int(gini.above[count])
