"""Every metric that is kept up to date edge by edge is a ratio of two integers."""

import numpy as np

from contactrec.compiled import Struct, inline


class Ratio(Struct):
    """The value factor * (level - numerator / (divisor * denominator)).

    The integers make the sign of a change exact. The `marked` ones are those from before the
    current step, and `carried` is any change since then that they do not show.
    """

    numerator: int = 0
    denominator: int = 0
    divisor: int = 1
    level: float = 1.0
    factor: float = 1.0
    marked_numerator: int = 0
    marked_denominator: int = 0
    carried: float = 0.0
    is_zero_if_empty: bool = False


@inline
def value_of(ratio: Ratio) -> float:
    """With nothing to divide by, the ratio counts as 0, or the whole value if it says so."""
    below = ratio.divisor * ratio.denominator
    if ratio.is_zero_if_empty and not below:
        return 0.0
    return ratio.factor * (ratio.level - (ratio.numerator / below if below else 0.0)) + 0.0


@inline
def mark(ratio: Ratio) -> None:
    ratio.marked_numerator, ratio.marked_denominator = ratio.numerator, ratio.denominator
    ratio.carried = 0.0


@inline
def change_since_mark(ratio: Ratio) -> float:
    numerator, denominator = ratio.marked_numerator, ratio.marked_denominator
    more, more_below = ratio.numerator - numerator, ratio.denominator - denominator
    change = complement_change(numerator, denominator, more, more_below)
    if ratio.is_zero_if_empty:  # an empty ratio then counts as `level`
        change += ratio.level * (int(denominator == 0) - int(ratio.denominator == 0))
    return ratio.carried + _scaled(ratio, change)


@inline
def reshape(ratio: Ratio, more: int, divisor: int, level: float, factor: float) -> None:
    """Change the formula itself, as happens when users come or go."""
    carried = change_since_mark(ratio) - value_of(ratio)
    ratio.numerator += more
    ratio.divisor, ratio.level, ratio.factor = divisor, level, factor
    mark(ratio)
    ratio.carried = carried + value_of(ratio)


@inline
def change_if_added(ratio: Ratio, more: int, more_below: int) -> float:
    """How the value would change if the numerator and the denominator grew by so much."""
    return _scaled(ratio, complement_change(ratio.numerator, ratio.denominator, more, more_below))


@inline
def _scaled(ratio: Ratio, change: float) -> float:
    return ratio.factor * change / ratio.divisor if ratio.divisor else 0.0


@inline
def complement_change(numerator: int, denominator: int, more: int, more_below: int) -> float:
    """How 1 - numerator / denominator changes when its two terms grow. The sign is exact."""
    if denominator == 0:
        return -more / more_below if more_below else 0.0
    if denominator + more_below == 0:
        return numerator / denominator
    cross = float(numerator) * more_below - float(more) * denominator
    if abs(cross) < 2.0**62:  # the products may wrap around, but then their difference is right
        gain = np.uint64(numerator) * np.uint64(more_below)
        cross = float(np.int64(gain - np.uint64(more) * np.uint64(denominator)))
    return cross / (float(denominator) * (denominator + more_below))
