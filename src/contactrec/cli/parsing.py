"""The values that options spell as text."""

import csv
import re
from collections.abc import Iterable
from typing import Any

from contactrec._utils.user_code import literal, parse_reference

_WEIGHTS = {"reward": "acceptance=1,dgc=2", "shortlist": "jaccard=3,random=1"}
_NAMES = (
    "network",
    "groups",
    "communities",
)  # of files and attributes, which may look like numbers


def parse_setting(name: str, text: str | None) -> Any:
    """The value of the setting `name`, from its own option or from a grid."""
    if text is None or text == "None":
        return () if name == "dynamics" else None
    if name in _NAMES or parse_reference(text):
        return text
    if name in _WEIGHTS:
        return _parse_weights(name, text) if "=" in text else text
    return _parse_window(text) if name == "window" else literal(text)


def parse_grid(texts: Iterable[str]) -> dict[str, list[Any]]:
    """Each text is "key=a,b,c". As in a CSV file, a value with a comma goes in double quotes."""
    grid: dict[str, list[Any]] = {}
    for text in texts:
        # An agent's label may hold a "=" of its own, as in thompson:a0=2.b0=10,100
        parts = re.fullmatch(r"([^=]*:.*?\.[^\W\d][\w-]*|[^=]+)=(.+)", text)
        if not parts:
            raise ValueError(f"cannot read --grid {text!r}; write 'fatigue=0,0.1,0.2'")
        owner, dot, argument = parts[1].strip().rpartition(".")
        key = owner + dot + argument.replace("-", "_")
        values = filter(None, next(csv.reader([parts[2]], skipinitialspace=True)))
        grid.setdefault(key, []).extend(parse_setting(key, value) for value in values)
    return grid


def _parse_window(text: str) -> tuple[int, int | None]:
    if not (ends := re.fullmatch(r"(\d+)[-:,](\d*)", text)):
        raise ValueError(f"cannot read the window {text!r}; write first:stop, such as 50:200")
    return int(ends[1]), int(ends[2]) if ends[2] else None


def _parse_weights(name: str, text: str) -> dict[str, float]:
    try:
        pairs = (term.split("=") for term in text.split(","))
        return {term.strip(): float(weight) for term, weight in pairs}
    except ValueError as error:
        raise ValueError(f"cannot read --{name} {text!r}; write {_WEIGHTS[name]!r}") from error
