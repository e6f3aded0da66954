"""What a column's values show it to be, and what they leave possible."""

from itertools import combinations
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from contactrec.network.readers.table.values import parse_numbers

Column: TypeAlias = "pd.Series[Any]"

_SAMPLE_ROWS = 5000
_UNIX_SECONDS = (1e8, 4.2e9)  # 1973 to 2103
_DATE = r"\d+[/.-]\w+[/.-]\d|(\w+,? )?(\d\d? \w+|\w+ \d\d?,?) ([\d:]+ )?(\S+ )?\d{4}\b"
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(uary|ruary|ch|il|e|y|ust|t|\w*ber)?\b"
_PERIOD = rf"(?i)\W*(\d|{_MONTH}|([qwt]|day|week|wave) ?\d|\w+ \d{{4}}\b)"


def holds_dates(column: Column) -> bool:
    """Whether it holds dates, or Unix times in any unit from seconds to nanoseconds."""
    sample = _sample(column, 100)
    if not pd.api.types.is_numeric_dtype(sample) and _mostly(sample, _DATE):
        return True
    if not len(numbers := _numbers(sample)):
        return False
    seconds = numbers / 1000.0 ** np.arange(4)[:, None]
    return bool(((_UNIX_SECONDS[0] <= seconds) & (seconds < _UNIX_SECONDS[1])).all(axis=1).any())


def holds_clock(column: Column) -> bool:
    """Whether it holds many large distinct numbers, as a clock that started with the data does."""
    numbers = _numbers(_sample(column))
    is_varied = len(np.unique(numbers)) > len(numbers) / 4
    return len(numbers) >= 100 and bool(np.median(numbers) > 1000) and is_varied


def holds_weights(column: Column) -> bool:
    """Whether it holds one number, or else counts, shares or ratings that are in no order."""
    numbers = _numbers(column)
    values, counts = np.unique(numbers, return_counts=True)
    if len(values) < 2:
        return len(values) == 1
    if values.tolist() == [-1, 1]:
        return True
    steps = np.diff(numbers)
    if (steps >= 0).all() or (steps <= 0).all():
        return False
    are_counts = values[0] == 1 and counts[0] > 1.5 * counts[1:].max()
    are_shares = values[0] >= 0 and (values[-1] <= 1 or (values[-1] <= 10 and (values % 1).any()))
    return bool(are_counts or are_shares) or holds_ratings(column)


def holds_ratings(column: Column) -> bool:
    """Whether it holds small numbers, some of them negative."""
    return holds_negatives(column) and bool(np.abs(_numbers(column)).max() <= 100)


def holds_negatives(column: Column) -> bool:
    return bool(len(_numbers(_sample(column, 100))) and (_numbers(column) < 0).any())


def could_be_time(column: Column) -> bool:
    """Whether it varies, and holds numbers or something like "2024-W05" or "March"."""
    sample = _sample(column, 100)
    if sample.empty or not _mostly(sample, _PERIOD):
        return False
    return sample.astype(str).nunique() > 1 or column.dropna().astype(str).nunique() > 1


def overlaps(columns: list[Column]) -> list[float]:
    """For each pair of columns, the share of their values that is in both, as users are."""
    samples = [_sample(column).unique().tolist() for column in columns]
    are_integers = all(column.dtype == np.int64 for column in columns)
    values = [set(sample if are_integers else map(str, sample)) for sample in samples]
    return [len(a & b) / max(len(a | b), 1) for a, b in combinations(values, 2)]


def share_values(first: Column, second: Column) -> bool:
    return overlaps([first, second])[0] > 0


def _sample(column: Column, size: int = _SAMPLE_ROWS) -> Column:
    known = column.dropna()
    return known.iloc[:: len(known) // size + 1]


def _numbers(column: Column) -> Any:
    """The finite numbers, or none at all if most values are something else."""
    numbers = parse_numbers(column.dropna()).astype(np.float64)
    finite = numbers[np.isfinite(numbers)]
    return finite if 2 * len(finite) > len(numbers) else finite[:0]


def _mostly(sample: Column, pattern: str) -> bool:
    return bool(2 * sample.astype(str).str.match(pattern).sum() > len(sample))
