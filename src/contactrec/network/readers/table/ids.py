"""Turn columns of text into users' ids."""

import re
import unicodedata
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from contactrec.network.labels import spells_integer

_INTEGER_AS_FLOAT = re.compile(r"[1-9]\d{0,14}\.0+|0\.0+|[1-9]e\+(0\d|1[0-4])")  # by pandas and R
_MANGLED = re.compile(r"\d[.,]\d+E\+\d+|#(DIV/0!|N/A|NAME\?|NUM!|REF!|VALUE!)")
_PLACEHOLDER = re.compile(r"(?i)\W*|n/?a|nan|null|none|-?inf|[#%(\[].*")
_PLAIN_MARKS = str.maketrans("\u2018\u2019\u201c\u201d\u2013", "''\"\"-")


def parse_ids(columns: list["pd.Series[Any]"], exact: bool) -> list[NDArray[Any]]:
    """Columns of text as integers if every id is one, or else all as text."""
    if all(column.dtype == np.int64 for column in columns):
        return [column.to_numpy() for column in columns]
    codes, distinct = pd.factorize(np.concatenate([column.to_numpy(object) for column in columns]))
    texts = [str(text) for text in distinct]
    numbers = [_as_integer(text) for text in texts]
    if None in numbers and not exact:
        _refuse_doubtful_ids(texts)
    ids = np.array(texts, object) if None in numbers else np.array(numbers, np.int64)
    return np.split(ids[codes], np.cumsum([len(column) for column in columns[:-1]], dtype=int))


def _refuse_doubtful_ids(texts: list[str]) -> None:
    """Ids that may be one user typed in two ways, mangled by a spreadsheet, or no ids at all."""
    fix = "mend the file, or keep ids as they are with exact_ids=True (--exact-ids)"
    first_spellings: dict[str, str] = {}
    for text in texts:
        if _MANGLED.fullmatch(text):
            raise ValueError(f"the id {text!r} looks like a spreadsheet's damage; {fix}")
        key = unicodedata.normalize("NFKC", " ".join(text.split())).casefold()
        key = key.rstrip(".").translate(_PLAIN_MARKS)
        if first_spellings.setdefault(key, text) != text:
            raise ValueError(
                f"the ids {first_spellings[key]!r} and {text!r} may be one user; {fix}"
            )
    words = [text for text in texts if _as_integer(text) is None]
    placeholders = [word for word in words if _PLACEHOLDER.fullmatch(word)]
    if placeholders and len(words) <= 2 * len(placeholders) and 2 * len(words) < len(texts):
        raise ValueError(
            f"among numbers, the id {placeholders[0]!r} may be a gap, a unit or a comment; {fix}"
        )


def _as_integer(text: str) -> int | None:
    if spells_integer(text):
        return int(text)
    return int(float(text)) if _INTEGER_AS_FLOAT.fullmatch(text) else None
