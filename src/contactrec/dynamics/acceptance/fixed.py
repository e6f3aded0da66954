"""Users who accept anyone with the same chance."""

from collections.abc import Iterable

import numpy as np

from contactrec._utils.arguments import check_range
from contactrec.compiled import Floats, Struct
from contactrec.compiled.hooks import Hook
from contactrec.state.state import State


def fixed_chance(given: float | Iterable[float], slate: int | None) -> Hook:
    """One chance for every recommendation, or one for each place in a slate."""
    chances = list(given) if isinstance(given, Iterable) else [given] * (slate or 1)
    if len(chances) != (slate or 1):
        raise ValueError(
            f"acceptance= has {len(chances)} chances, but a step recommends {slate or 1}; "
            "give one number, or as many as slate="
        )
    by_place = np.array([check_range("acceptance", chance, high=1) for chance in chances])
    return Hook(_chance, _Chances(by_place=by_place))


class _Chances(Struct):
    by_place: Floats


def _chance(chances: _Chances, state: State, user: int, contact: int) -> float:
    return float(chances.by_place[state.turn.slate_place])
