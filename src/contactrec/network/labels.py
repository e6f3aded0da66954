"""Users' own ids, and the indices that stand for them."""

import itertools
import re
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,18}")


def as_ids(values: Iterable[Any]) -> NDArray[Any]:
    """A flat array of integers if all the ids are integers, or else of the ids as they are."""
    if hasattr(values, "__array__"):
        array = np.asarray(values)
        if array.dtype.kind == "i":
            return array
        values = array.tolist()
    ids = np.fromiter(values, object)
    if any(id_ is None or id_ != id_ for id_ in ids):
        raise ValueError("a user id is missing (None or NaN); drop or fill in those rows")
    return ids.astype(np.int64) if all(map(_is_int64, ids)) else ids


def index_ids(*columns: NDArray[Any]) -> tuple[NDArray[Any], list[NDArray[np.int32]]]:
    """The distinct ids in order, and each column as indices into them.

    Integers come first, in numeric order, so no new id changes the order of the others.
    """
    if all(column.dtype.kind == "i" for column in columns):
        return _index_integers(columns)
    distinct = set().union(*(column.tolist() for column in columns))
    labels = np.fromiter(sorted(distinct, key=_sort_key), object)
    index = {label: position for position, label in enumerate(labels)}
    return labels, [np.fromiter(map(index.get, column.tolist()), np.int32) for column in columns]


def with_new_labels(labels: NDArray[Any], n: int) -> NDArray[Any]:
    """`labels` and `n` unused ids: the next integers if there are any, or else text."""
    if labels.dtype.kind == "i" and _is_int64(int(labels.max()) + n):
        return np.append(labels, labels.max() + np.arange(1, n + 1))
    taken = set(labels.tolist())
    names = (f"newcomer-{number}" for number in itertools.count(1))
    return np.append(labels, np.fromiter((name for name in names if name not in taken), object, n))


def spells_integer(text: str) -> bool:
    """Whether `text` is the one spelling of an int64, as "7" is and "007" is not."""
    return bool(_INTEGER.fullmatch(text)) and _is_int64(int(text))


def _index_integers(
    columns: tuple[NDArray[Any], ...],
) -> tuple[NDArray[Any], list[NDArray[np.int32]]]:
    lowest = min(int(column.min(initial=0)) for column in columns)
    highest = max(int(column.max(initial=0)) for column in columns)
    if lowest < 0 or highest > 4 * sum(map(len, columns)):
        labels, inverse = np.unique(np.concatenate(columns), return_inverse=True)
        ends = np.cumsum([len(column) for column in columns])
        return labels.astype(np.int64), np.split(inverse.astype(np.int32), ends[:-1])
    seen = np.zeros(highest + 1, bool)  # dense ids need no sorting
    for column in columns:
        seen[column] = True
    index = np.cumsum(seen, dtype=np.int32) - 1
    return np.flatnonzero(seen), [index[column] for column in columns]


def _is_int64(value: object) -> bool:
    whole = isinstance(value, int | np.integer) or (isinstance(value, float) and value.is_integer())
    return whole and -(2**63) <= value < 2**63  # type: ignore[operator]


def _sort_key(label: object) -> tuple[int, int, str]:
    text = str(label)
    return (0, int(text), repr(label)) if spells_integer(text) else (1, 0, text)
