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
    """Ask if a row that was skipped could be an edge, or if the first edge could be a header."""
    for line, row in skipped.items():
        if _could_be_edge(table, row):
            raise _question(table, line, row)
    if table.names is None and (first := _odd_first_edge(table)):
        raise _question(table, table.frame.index[0], first)


def _could_be_edge(table: EdgeTable, row: list[str]) -> bool:
    """Whether it has ids of the table's users, even if another separator joins them."""
    is_joined = len(row) == 1
    if is_joined:
        cells = re.split(r"[\s,;|]+", row[0])[:2]
    else:
        cells = [row[table.roles[end]] for end in ENDS if table.roles[end] < len(row)]
    if all(table.column(end).dtype.kind == "i" for end in ENDS):
        return is_joined and len(cells) == 2 and all(map(str.isdigit, cells))
    ends = [table.column(end) for end in ENDS]
    known = {id_ for column in ends for id_ in column[column.isin(cells)]}
    return known == {*cells} if is_joined or "".join(cells).isdigit() else bool(known)


def _odd_first_edge(table: EdgeTable) -> list[str] | None:
    """Its ids, if they are words that never recur, although most ids do."""
    source, target = (table.column(end) for end in ENDS)
    first = [*source.iloc[:1].dropna(), *target.iloc[:1].dropna()]
    if not first or (str(first[0])[0].isdigit() and first != ["0", "1"]):  # pandas' default names
        return None
    counts = source.value_counts().add(target.value_counts(), fill_value=0)
    return first if (counts[first] == 1).all() and (counts == 1).mean() < 0.5 else None


def _question(table: EdgeTable, line: int, row: list[str]) -> ValueError:
    doubt = f"{row} could be an edge or a header"
    return question(f"{table.name}, line {line}", doubt, "header", _ANSWERS)
