"""What the top of an edge list says: titles, column names and direction."""

import re

from contactrec.network.columns import Columns, named_roles, parse_columns
from contactrec.network.table import Head, simplify


def find_header(
    head: Head, columns: Columns | None, header: bool | None
) -> tuple[list[str] | None, int]:
    """The column names, if any, and the line of the first edge."""
    rows = {line: row for line, row in head.rows.items() if sum(map(bool, row)) > 1} or head.rows
    if header is False:
        return None, min(head.rows)
    chosen = None if columns is None else parse_columns(columns)
    for line, row in list(rows.items())[:10]:
        if _is_header(row, chosen):
            return row, line + 1
    if header or isinstance(chosen, dict):
        return rows[min(rows)], min(rows) + 1

    # Failing names that we know, rows of words above rows of numbers are titles and a header.
    last = rows[max(rows)]
    numeric = [place for place in range(len(last)) if _is_mostly_numbers(rows, place)]
    first_line = next(
        (line for line, row in rows.items() if not numeric or has_number(row, numeric)), min(rows)
    )
    above = [row for line, row in rows.items() if line < first_line]
    if above and len(above[-1]) == len(last):
        return above[-1], first_line
    commented = re.split(r"[\s,;|]+", "".join(head.comments[-1:]))
    is_named = len(commented) == len(last) and _is_header(commented, chosen)
    return commented if is_named else None, first_line


def _is_header(row: list[str], chosen: list[str] | dict[str, str] | None) -> bool:
    if isinstance(chosen, dict):
        return {simplify(name) for name in chosen.values()} <= {simplify(name) for name in row}
    roles = {role for name in row for role in named_roles([name])}
    has_user = any(simplify(name) in ("user", "userid") for name in row)
    return len(roles & {"source", "target"}) + has_user >= 2


def _is_mostly_numbers(rows: dict[int, list[str]], place: int) -> bool:
    lower_half = list(rows.values())[len(rows) // 2 :]
    return all(has_number(row, [place]) for row in lower_half)


def has_number(row: list[str], places: list[int]) -> bool:
    fields = (row[place] for place in places if place < len(row))
    return any(re.fullmatch(r"[-+.\d][-+.,:/ \deTZ]*", text) for text in fields)


def stated_direction(comments: list[str]) -> bool | None:
    """What a SNAP or KONECT comment says."""
    for comment in comments:
        if re.match(r"bip\b", comment):
            raise ValueError("the file says it is bipartite; give a network of users alone")
        if found := re.match(r"(undirected|sym|directed|asym)\b", comment, re.IGNORECASE):
            return found[1].lower() in ("directed", "asym")
    return None
