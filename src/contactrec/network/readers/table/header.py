"""Find where a table's titles and header end and its edges begin."""

import re

from contactrec.network.readers.options import Options, question
from contactrec.network.readers.table.edges import EdgeTable
from contactrec.network.readers.table.names import (
    ENDS,
    SKIP,
    names_both_ends,
    parse_columns,
    simplify,
)
from contactrec.network.readers.table.text import Text, has_number, numeric_places

_ANSWERS = "True for a header, or False (--no-header) for an edge"


def find_header(text: Text, options: Options) -> tuple[list[str] | None, int]:
    """The column names, if any, and the line of the first edge."""
    if options.header is False:
        return None, min(text.head)
    rows = {line: row for line, row in text.head.items() if sum(map(bool, row)) > 1} or text.head
    chosen = parse_columns(options.columns)
    wanted = {*chosen.values()} - {SKIP} if isinstance(chosen, dict) else set()

    def is_header(row: list[str]) -> bool:
        has_wanted = bool(wanted) and {*map(simplify, wanted)} <= {*map(simplify, row)}
        return has_wanted or names_both_ends(row)

    first, last = rows[min(rows)], rows[max(rows)]
    for line, row in [*rows.items()][:10]:
        if is_header(row) and (row is first or not options.header or len(first) < len(row)):
            return row, line + 1
    commented = re.split(r"[\s,;|]+", "".join(text.comments[-1:]))
    if len(commented) == len(last) and is_header(commented):
        return commented, min(rows)
    if options.header or wanted or first == ["", *map(str, range(len(last) - 1))]:  # by pandas
        return first, min(rows) + 1

    # Failing names that we know, rows of words above rows of numbers are titles and a header.
    numeric = numeric_places([*rows.values()])
    numbered = (line for line, row in rows.items() if not numeric or has_number(row, numeric))
    first_line = next(numbered, min(rows))
    above = [row for line, row in rows.items() if line < first_line]
    return above[-1] if above and len(above[-1]) == len(last) else None, first_line


def refuse_doubtful_rows(table: EdgeTable, skipped: dict[int, list[str]]) -> None:
    """Ask if a row that was skipped names users, or if the first edge names none that recur."""
    source, target = (table.column(end) for end in ENDS)
    if source.dtype.kind == target.dtype.kind == "i":
        for line, row in skipped.items():
            if re.fullmatch(r"\d+([\s,;|]+\d+)+[\s,;|]*", " ".join(row)):
                raise _question(table, line, row)
        return
    counts = source.value_counts().add(target.value_counts(), fill_value=0)
    for line, row in skipped.items():
        cells = [row[table.roles[end]] for end in ENDS if table.roles[end] < len(row)]
        cells = cells if len(row) > 1 else re.split(r"[\s,;|]+", row[0])[:2]
        known = [cell in counts.index for cell in cells]
        if any(known) if len(row) > 1 and not "".join(cells).isdigit() else all(known):
            raise _question(table, line, row)
    first = [*source.iloc[:1].dropna(), *target.iloc[:1].dropna()]
    if table.names is None and first and (not str(first[0])[0].isdigit() or first == ["0", "1"]):
        is_odd_one_out = (counts[first] == 1).all() and (counts == 1).mean() < 0.5
        if is_odd_one_out:
            raise _question(table, source.index[0], first)


def _question(table: EdgeTable, line: int, row: list[str]) -> ValueError:
    doubt = f"{row} could be an edge or a header"
    return question(f"{table.name}, line {line}", doubt, "header", _ANSWERS)
