"""Recognise logs in which some rows take an edge away."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from contactrec.network.readers.options import Options, question
from contactrec.network.readers.table import konect
from contactrec.network.readers.table.edges import EdgeTable
from contactrec.network.readers.table.names import ENDS, SKIP, parse_columns, simplify
from contactrec.network.readers.table.values import parse_numbers

_ACTION_NAMES = ("action", "event", "eventtype", "type", "op", "operation", "change", "status")
_REMOVAL = r"(?i)unfollow|unfriend|remove|delete"


def read_removals(table: EdgeTable, options: Options) -> NDArray[np.bool_] | None:
    """Which rows remove an edge, if any do. The table's time column must be settled."""
    if "action" in table.roles:
        actions = table.column("action")
        rows = _say_removal(actions) | (parse_numbers(actions) == -1)
    else:
        rows = _find_removals(table)
    if not rows.any():
        return None
    if "action" not in table.roles and isinstance(parse_columns(options.columns), list):
        table.notes.append(
            f"{table.place(rows)}: this row seems to remove an edge, but columns= (--columns) "
            "gives no column the role 'action', so no edge is removed"
        )
        return None
    if "time" not in table.roles:
        role_at = {position: role for role, position in table.roles.items() if role != "action"}
        layout = ",".join(role_at.get(position, SKIP) for position in range(table.width))
        raise question(
            table.place(rows),
            "this row seems to remove an edge, but no time is read that says when",
            "columns",
            f"the 'time' and the 'action', or {layout!r} to keep every edge that was ever added",
        )
    if "action" not in table.roles:
        table.assume(f"rows such as {table.row_word} {rows.idxmax()} remove an edge", "columns")
    if "action" not in table.roles and (place := _action_column(table)) is not None:
        table.roles["action"] = place
    return rows.to_numpy(bool)


def _say_removal(actions: "pd.Series[str]") -> "pd.Series[bool]":
    return actions.astype(str).str.match(_REMOVAL)


def _action_column(table: EdgeTable) -> int | None:
    named = (at for at, name in enumerate(table.names or ()) if simplify(name) in _ACTION_NAMES)
    return next((at for at in named if _say_removal(table.frame.iloc[:, at]).any()), None)


def _find_removals(table: EdgeTable) -> "pd.Series[bool]":
    """Which rows remove an edge, by a word such as "unfollow" or by KONECT's -1."""
    if (place := _action_column(table)) is not None:
        return _say_removal(table.frame.iloc[:, place])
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
