"""Delimited text as people save it, with each row's line remembered."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import pandas as pd

from contactrec.network.readers.options import Options
from contactrec.network.readers.table import comments
from contactrec.network.readers.table.names import names_both_ends
from contactrec.network.readers.table.separators import BLANKS, QUOTED, find_separator

_HEAD_ROWS = 60
_SHAPES = bytes.maketrans(b'23456789\t\n,;|"', b"11111111      ")
_FIX = (
    "quote any value that contains the separator, or set separator= (--separator), "
    "or layout='adjlist' (--layout) if each row lists a user's contacts"
)


@dataclass(frozen=True)
class Text:
    """The text of a table.

    Attributes:
        name: What to call it in messages.
        body: The text, with empty lines where its comments were.
        comments: The comment lines above the first row, without their marker.
        separator: The character between fields. A space stands for any run of blanks.
    """

    name: str
    body: str
    comments: list[str]
    separator: str

    @classmethod
    def of(cls, name: str, text: str, options: Options) -> "Text":
        """Find the separator and the comments."""
        separator = options.separator
        if hint := re.match(r'"?sep=(.)"?\n', text):  # Excel's
            separator, text = separator or hint[1], text[hint.end() - 1 :]
        top, rest = comments.split_top(text if text.endswith("\n") else text + "\n")
        unclear = [line for line in top if line.strip() and not comments.is_comment(line)]
        if separator is None:
            sample = comments.without_comments(_top_lines(rest), None, options.hash_ids)
            separator = find_separator(name, sample or "\n".join(unclear))
        rest = _trimmed(comments.without_comments(rest, separator, options.hash_ids), separator)

        below = cls(name, _top_lines(rest), [], separator)
        rows = {line for line in unclear if below._is_row(line, options)}
        kept = _trimmed("".join(line * (line in rows) + "\n" for line in top), separator)
        said = [line.strip("#% \t") for line in top if line.strip() and line not in rows]
        table = cls(name, kept + rest, said, separator)
        if not table.head:
            raise ValueError(f"{name} has no rows")
        return table

    @cached_property
    def head(self) -> dict[int, list[str]]:
        """The first rows, by line."""
        return dict(islice(self.split(), _HEAD_ROWS))

    def split(self) -> Iterator[tuple[int, list[str]]]:
        """Each row that is not empty, with the line that it starts on."""
        lines = (line[0] for line in re.finditer(r".*\n", self.body))
        if self.separator == BLANKS:
            lines = (re.sub(rf"({QUOTED})|\s+", lambda m: m[1] or " ", line) for line in lines)
            lines = (line.strip() + "\n" for line in lines)
        reader, line = csv.reader(lines, delimiter=self.separator, skipinitialspace=True), 1
        try:
            for row in reader:
                if any(row):
                    yield line, row
                line = reader.line_num + 1
        except csv.Error as error:
            raise ValueError(f"{self.name} is not a table ({error}); save it as CSV") from error

    def rows(self, first_line: int, width: int, *, verbatim: list[int]) -> pd.DataFrame:
        """The rows from `first_line` on, indexed by line. The `verbatim` columns stay text."""
        for line, row in self.head.items():  # pandas would take a long first row for an index
            if line >= first_line and any(row[width:]):
                raise self._too_long(line, width)
        spare = max(width + 1, *map(len, self.head.values()))
        try:
            frame = pd.read_csv(
                io.BytesIO(b"\n" * (first_line - 1) + self._bytes_from(first_line)),
                sep=r"\s+" if self.separator == BLANKS else self.separator,
                skiprows=first_line - 1,
                names=range(spare),  # the spare columns catch rows that are too long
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
            raise ValueError(f"{self.name}: {cause}; {_FIX}") from error
        frame.index = pd.RangeIndex(first_line, first_line + len(frame))
        if (too_long := frame.iloc[:, width:].notna().any(axis="columns")).any():
            raise self._too_long(too_long.idxmax(), width)
        return frame.iloc[:, :width].dropna(how="all")

    def has_padded_integers(self, first_line: int) -> bool:
        """Whether reading a field as an integer could lose its spelling, as with 007 or +7."""
        separator = self.separator.encode()
        shapes = (b" " + self._bytes_from(first_line)).replace(separator, b" ").translate(_SHAPES)
        return any(shape in shapes for shape in (b" 00", b" 01", b" +", b" -0"))

    def _bytes_from(self, line: int) -> bytes:
        return self.body.split("\n", line - 1)[-1].encode()

    def _too_long(self, line: object, width: int) -> ValueError:
        return ValueError(f"{self.name}, line {line}: more than {width} fields; {_FIX}")

    def _is_row(self, line: str, options: Options) -> bool:
        """Whether a line like "#ai #ml", above this text, is a row rather than a comment."""
        row = Text(self.name, line + "\n", [], self.separator).head.get(1, [])
        rows = [*self.head.values()] or [row]
        if rows != [row] and names_both_ends(rows[0]):
            return False
        if options.layout != "adjlist" and (len(row) < 2 or len(row) != len(rows[-1])):
            return False
        if names_both_ends(row) or options.header:
            return True
        numeric = numeric_places(rows)
        if any(not is_number(row[place].lstrip("#%")) for place in numeric if place < len(row)):
            return bool(options.hash_ids) and has_number(row, numeric)
        if options.hash_ids is None:
            raise comments.comment_question(self.name, line)
        return options.hash_ids


def is_number(field: str) -> bool:
    """Whether it is a number, or a date written in digits."""
    return bool(re.fullmatch(r"[-+.]*\d[-+.,:/ \deETZ]*([AP]M)?", field))


def has_number(row: list[str], places: list[int]) -> bool:
    return any(is_number(row[place]) for place in places if place < len(row))


def numeric_places(rows: list[list[str]]) -> list[int]:
    """The columns that hold numbers in the lower half of `rows`, where no title is."""
    lower_half = rows[len(rows) // 2 :]
    places = range(len(rows[-1]))
    return [place for place in places if all(has_number(row, [place]) for row in lower_half)]


def _top_lines(text: str) -> str:
    return re.match(rf"(?:\s*+.*\n){{0,{_HEAD_ROWS}}}", text).group()  # type: ignore[union-attr]


def _trimmed(text: str, separator: str) -> str:
    """The text without blanks around its unquoted fields. The parser skips leading spaces."""
    blanks = [blank for blank in " \t" if separator not in (blank, BLANKS) and blank in text]
    if "\t" not in blanks and not (blanks and (f" {separator}" in text or " \n" in text)):
        return text
    run, edge = f"[{''.join(blanks)}]++", f"[{re.escape(separator)}\\n]"
    return re.sub(
        f"({QUOTED})|(?<![{''.join(blanks)}]){run}(?={edge})|(?<={edge}){run}", r"\1", text
    )
