"""Checks of users' arguments, with errors that name the fix."""

import math
from collections.abc import Collection, Iterable
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

_NUMBERS = (float, int, np.bool_, Real)


def check_count(name: str, value: Any, most: int = 10**9) -> int:
    """`value` as an int from 1 to `most`, or a ValueError that calls it `name`.

    Examples:
        >>> check_count("k", 0, most=10)
        Traceback (most recent call last):
        ValueError: k is 0; it must be a whole number from 1 to 10
    """
    if isinstance(value, bool) or not isinstance(value, Integral) or not 1 <= int(value) <= most:
        raise ValueError(f"{name} is {value!r}; it must be a whole number from 1 to {most:,}")
    return int(value)


def check_range(name: str, value: Any, low: float = 0, high: float = math.inf) -> float:
    """`value` as a finite float from `low` to `high`, or a ValueError that calls it `name`.

    Examples:
        >>> check_range("epsilon", 2, high=1)
        Traceback (most recent call last):
        ValueError: epsilon is 2; it must be a number from 0 to 1
    """
    if not isinstance(value, Real) or not low <= float(value) <= high or math.isinf(value):
        bounds = f"from {low:g} to {high:g}" if high < math.inf else f"of at least {low:g}"
        raise ValueError(f"{name} is {value!r}; it must be a number {bounds}")
    return float(value)


def check_index(name: str, value: Any, n_users: int) -> int:
    """A user's index. Kernels check nothing, so every index from outside passes through here.

    Examples:
        >>> check_index("user", 5, n_users=5)
        Traceback (most recent call last):
        ValueError: user is 5; it must be a user's index, 0 to 4
    """
    if not isinstance(value, (int, Integral)) or not 0 <= (index := int(value)) < n_users:
        raise ValueError(f"{name} is {value!r}; it must be a user's index, 0 to {n_users - 1}")
    return index


def check_indices(name: str, values: Any, n_users: int) -> NDArray[np.int32]:
    """Any iterable of users' indices, as the array that kernels take.

    Examples:
        >>> check_indices("the contacts are", range(3), n_users=5)
        array([0, 1, 2], dtype=int32)
    """
    indices = np.asarray(values if hasattr(values, "__array__") else list(values))
    is_flat_integers = indices.ndim == 1 and indices.dtype.kind in "iu"
    if indices.size and not (is_flat_integers and 0 <= indices.min() <= indices.max() < n_users):
        raise ValueError(f"{name} {indices!r}; they must be user indices from 0 to {n_users - 1}")
    return indices.astype(np.int32).reshape(-1)


def check_names(kind: str, names: Iterable[Any], known: Collection[str]) -> None:
    """Raise a ValueError that lists the `known` names, unless all `names` are among them.

    Examples:
        >>> check_names("side", ["up"], ["in", "out"])
        Traceback (most recent call last):
        ValueError: unknown side 'up'; choose from in, out
    """
    for name in names:
        if name not in known:
            raise ValueError(f"unknown {kind} {name!r}; choose from {', '.join(known)}")


def checked_number(value: object, function: object, *, is_chance: bool = False) -> float:
    """`value` as a float, or an error that names the function it came from."""
    is_number = isinstance(value, _NUMBERS)
    number = float(value) if is_number else math.nan  # type: ignore[arg-type]
    if 0 <= number <= 1 if is_chance else math.isfinite(number):
        return number
    name = getattr(function, "__qualname__", function)
    wanted = "a chance from 0 to 1" if is_chance else "a finite number"
    raise (ValueError if is_number else TypeError)(
        f"{name} returned {value!r}; it must return {wanted}"
    )
