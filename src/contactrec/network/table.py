"""Read delimited text as people save it, remembering each row's line."""

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from contactrec.network.files import decode, read_bytes

_HEAD_LINES = 60
_SEPARATORS = "\t;,| "  # in order of preference
# Below the top of a file, "#python" may be an id, but "# python" is a comment.
_COMMENT = re.compile(r"\n[#%]+(?: [^\n]*)?(?=\n|$)")
_NUMBERS = re.compile(r"\s*[-+]?[\d.]+(\s+[-+]?[\d.]+)+\s*")
_SHAPES = bytes.maketrans(b'23456789\t\n,;|"', b"11111111      ")


@dataclass(frozen=True)
class Head:
    """The top of a file.

    Attributes:
        comments: The comment lines above the first row, without their marker.
        separator: The character between fields. A space stands for any run of blanks.
        rows: The first rows that are not blank, by line number.
    """

    comments: list[str]
    separator: str
    rows: dict[int, list[str]]


def read_text(path: Path) -> tuple[str, Head]:
    """A file's text with its comments blanked, and its head."""
    try:
        text = decode(read_bytes(path))
    except UnicodeError as error:
        raise ValueError(f"{path} is not a text file; save it as CSV in UTF-8") from error
    top = re.match(r"(?:[ \t]*(?:[#%].*)?\n)*", text).group()  # type: ignore[union-attr]
    comments = [line.strip("#% \t") for line in top.splitlines() if line.strip()]
    text = "\n" * top.count("\n") + _COMMENT.sub("\n", text[len(top) :])

    lines: dict[int, str] = {}
    for number, line in enumerate(text[: len(top) + 1_000_000].split("\n"), 1):
        if line.strip(_SEPARATORS + '"') and len(lines) < _HEAD_LINES:
            lines[number] = line
    if not lines:
        raise ValueError(f"{path} has no rows")
    try:
        separator = max(_SEPARATORS, key=lambda mark: _splits_most(list(lines.values()), mark))
    except csv.Error as error:
        raise ValueError(f"{path} is not a table ({error}); save it as CSV") from error
    lower_half = list(lines.values())[len(lines) // 2 :]
    if all(_NUMBERS.fullmatch(line) and re.search(r"\d +\S", line) for line in lower_half):
        separator = " "  # tabs mixed with spaces
    rows = {number: _fields(line, separator) for number, line in lines.items()}
    return text, Head(comments, separator, rows)


def read_rows(
    path: Path, text: str, head: Head, *, first_line: int, width: int, verbatim: list[int]
) -> pd.DataFrame:
    """The rows from `first_line` on, indexed by line. The `verbatim` columns stay text."""
    try:
        frame = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=r"\s+" if head.separator == " " else head.separator,
            skiprows=first_line - 1,
            names=range(width + 1),  # the spare column catches rows that are too long
            dtype=dict.fromkeys(verbatim, object),
            na_values=[""],
            keep_default_na=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,  # so that equal ids share one string
        )
    except pd.errors.ParserError as error:
        cause = str(error).rpartition("C error: ")[2].strip()
        cause = re.sub(r"Expected \d+ fields", f"expected {width} fields", cause)
        raise ValueError(f"{path}: {cause}; mend that row or its quotes") from error
    frame.index = pd.RangeIndex(first_line, first_line + len(frame))
    if (too_long := frame[width].notna()).any():
        raise ValueError(
            f"{path}, line {too_long.idxmax()}: more than {width} fields; "
            "quote any value that contains the separator"
        )
    return frame.iloc[:, :width].dropna(how="all")


def has_padded_integers(text: str, first_line: int) -> bool:
    """Whether reading a field as an integer could lose its spelling, as with 007 or +7."""
    start = 0
    for _ in range(first_line - 1):
        start = text.find("\n", start) + 1
    shapes = (b" " + text[start:].encode()).translate(_SHAPES)
    return any(shape in shapes for shape in (b" 00", b" 01", b" +", b" -0"))


def simplify(name: object) -> str:
    """A column's name without case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", str(name).casefold())


def _fields(line: str, separator: str) -> list[str]:
    line = line.replace("\t", " ").strip() if separator == " " else line
    fields = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [field.strip() for field in fields]


def _splits_most(lines: list[str], separator: str) -> bool:
    return 2 * sum(len(_fields(line, separator)) > 1 for line in lines) >= len(lines)
