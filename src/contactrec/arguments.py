"""Checks of users' arguments, with errors that name the fix."""

import math
from collections.abc import Collection, Iterable
from numbers import Integral, Real
from typing import Any


def check_count(name: str, value: Any, most: int = 10**9) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not 1 <= int(value) <= most:
        raise ValueError(f"{name} is {value!r}; it must be a whole number from 1 to {most:,}")
    return int(value)


def check_range(name: str, value: Any, low: float = 0, high: float = math.inf) -> float:
    if not isinstance(value, Real) or not low <= float(value) <= high or math.isinf(value):
        bounds = f"from {low:g} to {high:g}" if high < math.inf else f"of at least {low:g}"
        raise ValueError(f"{name} is {value!r}; it must be a number {bounds}")
    return float(value)


def check_names(kind: str, names: Iterable[Any], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise ValueError(f"unknown {kind} {name!r}; choose from {', '.join(known)}")
