"""Turn columns of text into numbers and times. What cannot be read becomes NaN."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from contactrec.compiled import Floats

CLOCK = r"(?i)\d\d?:\d\d(?::[\d.]+)? ?(?:[ap]m)?"
_DAY_AND_MONTH = r"(?<![\d/.:-])(\d{1,2})[/.-](\d{1,2})[/.-]\d{2,4}\b"
_YEAR = r"\d{4}|(?:\d[/. -]\w+[/. -]|\d,? '?)\d\d(?![\d:])"
_DECIMAL_COMMA = r"^(-?\d+),(\d\d?|\d{4,})$"


def parse_numbers(values: Any) -> NDArray[Any]:
    """A column as numbers, with NaN for whatever is not one."""
    column = pd.Series(values)
    if not pd.api.types.is_numeric_dtype(column):
        # "1,5" has a decimal comma. "1,500" could be either kind, and so could "1.500" beside it.
        text = column.astype(str)
        if text.str.fullmatch(_DECIMAL_COMMA).any():
            text = text.mask(text.str.contains(".", regex=False))
            text = text.str.replace(_DECIMAL_COMMA, r"\1.\2", regex=True)
        column = pd.to_numeric(text, errors="coerce")
    return column.to_numpy(np.float64, na_value=np.nan) if column.hasnans else column.to_numpy()


def parse_times(values: Any, date_format: str | None = None) -> NDArray[Any]:
    """Numbers as they are, and dates as Unix times."""
    column = pd.Series(values)
    if pd.api.types.is_datetime64_any_dtype(column):
        return _seconds(pd.to_datetime(column, utc=True))
    top = parse_numbers(column.head(100).dropna())
    if date_format is None and 2 * np.isfinite(top).sum() > len(top):
        return parse_numbers(column)
    text = column.astype(str).str.strip().reset_index(drop=True)
    text = text.mask(text.isin(["now", "today"]))  # pandas would look at the clock
    times = _parse_dates(text, date_format or "ISO8601")
    rest = text[np.isnan(times)].dropna()
    if date_format is not None:
        times[rest.index] = _parse_dates(rest, "ISO8601")
    elif not rest.empty:
        times[rest.index] = _parse_other_spellings(rest)
    return times


def _parse_other_spellings(text: "pd.Series[Any]") -> Floats:
    """Only dates like 03/02/2024 take their order from other rows. Each needs a year."""
    codes, distinct = pd.factorize(text)
    dates = pd.Series(distinct)
    dates = dates.where(dates.str.contains(_YEAR))
    parts = dates.str.extract(_DAY_AND_MONTH).dropna().astype(int)
    day_first = dates.index.isin(parts.index) & _is_day_first(dates, parts)
    times = _parse_dates(dates.mask(day_first), "mixed")
    times[day_first] = _parse_dates(dates[day_first], "mixed", day_first=True)
    return times[codes]


def _parse_dates(text: "pd.Series[Any]", spelling: str, day_first: bool = False) -> Floats:
    return _seconds(
        pd.to_datetime(text, format=spelling, dayfirst=day_first, utc=True, errors="coerce")
    )


def _seconds(dates: "pd.Series[Any]") -> Floats:
    return (dates - pd.Timestamp(0, tz="UTC")).dt.total_seconds().to_numpy().astype(np.float64)


def _is_day_first(text: Any, parts: pd.DataFrame) -> bool:
    day_first, month_first = (parts[0] > 12).any(), (parts[1] > 12).any()
    if day_first and month_first:
        examples = " and ".join(repr(text[(parts[part] > 12).idxmax()]) for part in (0, 1))
        raise ValueError(f"the dates {examples} put day and month in different orders; use one")
    if not day_first and not month_first and (unclear := parts[0] != parts[1]).any():
        raise ValueError(
            f"the date {text[unclear.idxmax()]!r} could be day first or month first; "
            "say which with date_format= (--date-format), such as '%d/%m/%Y'"
        )
    return bool(day_first)
