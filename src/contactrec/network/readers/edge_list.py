"""Edge lists: delimited text with a row for each edge, such as CSV, SNAP's and KONECT's."""

import re
from dataclasses import replace

import numpy as np

from contactrec.network.readers.options import Options
from contactrec.network.readers.table.comments import refuse_possible_comments
from contactrec.network.readers.table.edges import EdgeTable
from contactrec.network.readers.table.header import find_header, refuse_doubtful_rows
from contactrec.network.readers.table.names import ENDS, names_both_ends, role_named
from contactrec.network.readers.table.roles import assign_roles
from contactrec.network.readers.table.text import Text, has_number


def read(text: Text, options: Options) -> EdgeTable:
    if any(re.match(r"bip\b", comment) for comment in text.comments):
        raise ValueError(f"{text.name} says it is bipartite; give a network of users alone")
    names, first_line = find_header(text, options)
    body = [row for line, row in text.head.items() if line >= first_line]
    widths = sorted(map(len, body)) or [2]
    width = max(len(names or ()), widths[len(widths) // 2])
    if width < 2:
        raise ValueError(
            f"{text.name} has one column; it needs a source and a target, separated by a comma, "
            "semicolon, tab, bar or space, or by the character given as separator= (--separator)"
        )
    if names and names_both_ends(names):
        text = _without_repeats_of(text, first_line - 1)
    if names and len(names) < width:
        names = _widened(text, names, body, width)

    verbatim = _likely_text_ends(text, names)
    table = EdgeTable(text.name, text.rows(first_line, width, verbatim=verbatim), names)
    table.row_word, table.comments, table.has_text_ids = "line", text.comments, True
    assign_roles(table, options)
    ends = [table.roles[end] for end in ENDS]
    if {*ends} != {*verbatim} and not _are_plain_integers(table, text, first_line):
        table.frame[ends] = text.rows(first_line, width, verbatim=ends)[ends]

    skipped = {line: row for line, row in text.head.items() if line < first_line}
    if skipped:
        table.notes.append(f"{text.name}: title or header lines: {', '.join(map(str, skipped))}")
    if options.header is None:
        refuse_doubtful_rows(table, skipped)
    if table.column("source").dtype == object:
        _refuse_rows_that_are_no_edges(table, text, options)
    return table


def _without_repeats_of(text: Text, line: int) -> Text:
    """Files that were joined end to end repeat their header."""
    *above, rest = text.body.split("\n", line)
    if not above or (header := f"\n{above[-1]}\n") not in rest:
        return text
    return replace(text, body="\n".join([*above, rest.replace(header, "\n\n")]))


def _widened(text: Text, names: list[str], body: list[list[str]], width: int) -> list[str]:
    """A header is short if rows end with a separator, or if R left its row names unnamed."""
    if not any(any(row[len(names) :]) for row in body):
        return names + [""] * (width - len(names))
    if len(names) + 1 == width and [row[0] for row in body] == [*map(str, range(1, len(body) + 1))]:
        return ["", *names]
    raise ValueError(
        f"{text.name}: the header {names} has {len(names)} names, but the rows have {width} "
        "fields; name every column, and quote any value that contains the separator"
    )


def _likely_text_ends(text: Text, names: list[str] | None) -> list[int]:
    """Plain integer ids, the usual case in large files, are several times quicker read as such."""
    named = [place for place, name in enumerate(names or ()) if role_named(name) in ENDS]
    ends = named or [0, 1]
    return [] if has_number(text.head[max(text.head)], ends) else ends


def _are_plain_integers(table: EdgeTable, text: Text, first_line: int) -> bool:
    are_integers = all(table.column(end).dtype == np.int64 for end in ENDS)
    return are_integers and not text.has_padded_integers(first_line)


def _refuse_rows_that_are_no_edges(table: EdgeTable, text: Text, options: Options) -> None:
    sources = table.column("source")
    last = sources.tail(1).astype(str)
    is_total = last.str.fullmatch(r"(?i)(grand )?(total|sum)s?:?")
    if is_total.any() and (sources == last.iloc[0]).sum() == 1 and not options.exact_ids:
        raise ValueError(
            f"{table.place(is_total)}: this looks like a row of totals; remove it, "
            "or keep it as an edge with exact_ids=True (--exact-ids)"
        )
    if options.hash_ids is None and ("#" in text.body or "%" in text.body):
        ids = {str(id_) for end in ENDS for id_ in table.column(end).dropna().unique()}
        refuse_possible_comments(text.name, text.body, ids)
