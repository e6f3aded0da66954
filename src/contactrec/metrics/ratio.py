"""DGC, CCC and CEGC are each one minus a ratio of two integers."""

import numpy as np

from contactrec.compiled import inline


def complement(numerator: int, denominator: int) -> float:
    """1 - numerator / denominator, or 1 when there is nothing to divide by."""
    return 1 - numerator / denominator if denominator else 1.0


@inline
def complement_change(numerator: int, denominator: int, more: int, more_below: int) -> float:
    """How `complement` changes when its two terms grow. The sign is exact."""
    if denominator == 0:
        return -more / more_below if more_below else 0.0
    cross = float(numerator) * more_below - float(more) * denominator
    if abs(cross) < 2.0**62:  # the products may wrap around, but then their difference is right
        gain = np.uint64(numerator) * np.uint64(more_below)
        cross = float(np.int64(gain - np.uint64(more) * np.uint64(denominator)))
    return cross / (float(denominator) * (denominator + more_below))
