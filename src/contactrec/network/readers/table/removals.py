"""Recognise logs in which some rows take an edge away."""

import pandas as pd

from contactrec.network.readers.options import Options, question
from contactrec.network.readers.table import konect
from contactrec.network.readers.table.edges import EdgeTable
from contactrec.network.readers.table.names import ENDS, SKIP, parse_columns, simplify
from contactrec.network.readers.table.values import parse_numbers

_ACTION_NAMES = ("action", "event", "eventtype", "type", "op", "operation", "change", "status")
_REMOVAL = r"(?i)unfollow|unfriend|remove|delete"


def find_removals(table: EdgeTable) -> "pd.Series[bool]":
    """Which rows remove an edge, by a word such as "unfollow" or by KONECT's -1."""
    for position, name in enumerate(table.names or ()):
        if simplify(name) in _ACTION_NAMES:
            rows = table.frame.iloc[:, position].astype(str).str.match(_REMOVAL)
            if rows.any():
                return rows
    none = pd.Series(False, table.frame.index)
    kind = konect.weight_kind(table.comments)
    if table.names or "weight" not in table.roles or kind in konect.SIGNED_KINDS:
        return none
    signs = pd.Series(parse_numbers(table.column("weight")), table.frame.index)
    if kind:
        return signs == -1
    if not (signs.abs() == 1).all() or (signs == 1).all():
        return none
    # With no word on what -1 means, it is a removal if it only ever undoes a +1.
    pairs = pd.MultiIndex.from_arrays([table.column(end) for end in ENDS])
    return (signs == -1) & bool(pairs[signs == -1].isin(pairs[signs == 1]).all())


def refuse_removals(table: EdgeTable, options: Options) -> None:
    """The graph cannot lose edges, so ask, unless the caller gave every column its role."""
    if isinstance(parse_columns(options.columns), list) or not (rows := find_removals(table)).any():
        return
    role_at = {position: role for role, position in table.roles.items()}
    layout = ",".join(role_at.get(position, SKIP) for position in range(table.width))
    raise question(
        table.place(rows),
        "this row seems to remove an edge, but a network cannot lose edges",
        "columns",
        f"{layout!r} keeps every edge that was ever added; or else filter the log first",
    )
