"""Turn columns of text into ids, numbers and times. What cannot be read becomes NaN."""

import re
import unicodedata
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from contactrec.compiled import Floats
from contactrec.network.labels import spells_integer

_DAY_AND_MONTH = r"^(\d{1,2})[/.-](\d{1,2})[/.-]\d{2,4}\b"
_DECIMAL_COMMA = r"^(-?\d+),(\d\d?|\d{4,})$"
_INTEGER_AS_FLOAT = re.compile(r"[1-9]\d{0,14}\.0+|0\.0+|[1-9]e\+(0\d|1[0-4])")  # by pandas and R
_MANGLED = re.compile(r"\d[.,]\d+E\+\d+|#(DIV/0!|N/A|NAME\?|NUM!|REF!|VALUE!)")
_PLAIN_MARKS = str.maketrans("\u2018\u2019\u201c\u201d\u2013", "''\"\"-")


def parse_ids(columns: list["pd.Series[Any]"], exact: bool) -> list[NDArray[Any]]:
    """Columns of text as integers if every id is one, or else all as text."""
    if all(column.dtype == np.int64 for column in columns):
        return [column.to_numpy() for column in columns]
    codes, distinct = pd.factorize(np.concatenate([column.to_numpy(object) for column in columns]))
    texts = [str(text).strip() for text in distinct]
    numbers = [_as_integer(text) for text in texts]
    if None in numbers and not exact:
        _refuse_doubtful_ids(texts)
    ids = np.array(texts, object) if None in numbers else np.array(numbers, np.int64)
    return np.split(ids[codes], np.cumsum([len(column) for column in columns[:-1]], dtype=int))


def parse_numbers(values: Any) -> NDArray[Any]:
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
    if date_format is None and np.isfinite(parse_numbers(column.head(100))).mean() > 0.5:
        return parse_numbers(column)
    text = column.astype(str).str.strip()
    day_first = date_format is None and _is_day_first(text)
    return _seconds(
        pd.to_datetime(
            text, format=date_format or "mixed", dayfirst=day_first, utc=True, errors="coerce"
        )
    )


def _refuse_doubtful_ids(texts: list[str]) -> None:
    """Ids that may be one user typed in two ways, or that a spreadsheet has mangled."""
    fix = "mend the file, or keep ids as they are with exact_ids=True (--exact-ids)"
    first_spellings: dict[str, str] = {}
    for text in texts:
        if _MANGLED.fullmatch(text):
            raise ValueError(f"the id {text!r} looks like a spreadsheet's damage; {fix}")
        key = unicodedata.normalize("NFKC", text).casefold().rstrip(".").translate(_PLAIN_MARKS)
        if first_spellings.setdefault(key, text) != text:
            raise ValueError(
                f"the ids {first_spellings[key]!r} and {text!r} may be one user; {fix}"
            )


def _as_integer(text: str) -> int | None:
    if spells_integer(text):
        return int(text)
    return int(float(text)) if _INTEGER_AS_FLOAT.fullmatch(text) else None


def _seconds(dates: "pd.Series[Any]") -> Floats:
    return (dates - pd.Timestamp(0, tz="UTC")).dt.total_seconds().to_numpy().astype(np.float64)


def _is_day_first(text: Any) -> bool:
    parts = text.drop_duplicates().str.extract(_DAY_AND_MONTH).dropna().astype(int)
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
