"""Decide whether a table's edges are directed."""

import re
from dataclasses import replace

import pandas as pd

from contactrec.network.events import Events
from contactrec.network.labels import index_ids
from contactrec.network.logs import Log
from contactrec.network.readers.options import question
from contactrec.network.readers.table.edges import EdgeTable
from contactrec.network.readers.table.names import ENDS, names_direction, simplify

# With fewer rows than these, a directed network could show the pattern by chance.
_ROWS_IN_ONE_ORDER = 30
_ROWS_BOTH_WAYS = 10


def read_stated_direction(table: EdgeTable) -> None:
    """Set `table.directed` from Gephi's Type column, a SNAP or KONECT comment, or the header."""
    if table.directed is None:
        statements = (_by_type_column(table), _by_comment(table), _by_header(table))
        table.directed = next((stated for stated in statements if stated is not None), None)


def settle_direction(table: EdgeTable, log: Log) -> tuple[bool, Log]:
    """Whether the edges are directed, and the log without rows that only mirror others."""
    events = log.rows
    if table.directed is not None:
        if table.directed and table.nodes is None and _is_mirrored(events):
            table.assume(
                "it is read as directed, as stated, but has every edge both ways", "directed"
            )
        return table.directed, log
    if _is_mirrored(replace(events, weight=None)):
        if events.weight is not None and not _is_mirrored(events):
            doubt = "every edge is given both ways, as if undirected, but with different weights"
            raise question(table.name, doubt, "directed", "True or False (--undirected)")
        table.assume("every edge is given both ways, so it is read as undirected", "directed")
        return False, without_mirror_rows(log)
    if _is_in_one_order(events):
        assumption = "every row has its ids in the same order, so it is read as undirected"
        table.assume(assumption, "directed")
        return False, log
    table.notes.append(f"{table.name}: no direction is stated, so it is read as directed")
    return True, log


def without_mirror_rows(log: Log) -> Log:
    """Half of the rows if each is given both ways, or else all."""
    if not _is_mirrored(log.rows):
        return log
    _, (source, target) = index_ids(log.rows.source, log.rows.target)
    return log[source <= target]


def _by_type_column(table: EdgeTable) -> bool | None:
    simple = [simplify(name) for name in table.names or ()]
    if "type" not in simple:
        return None
    column = table.frame.iloc[:, simple.index("type")].astype(str).str.lower()
    directed, undirected = column == "directed", column == "undirected"
    if not (directed | undirected).any():
        return None
    table.roles["direction"] = simple.index("type")
    if directed.any() and undirected.any():
        ends = [table.frame.columns[table.roles[end]] for end in ENDS]
        mirrored = table.frame[undirected].rename(columns=dict(zip(ends, ends[::-1], strict=True)))
        table.frame = pd.concat([table.frame, mirrored])
    return bool(directed.any())


def _by_comment(table: EdgeTable) -> bool | None:
    for comment in table.comments:
        if found := re.match(r"(undirected|sym|directed|asym)\b", comment, re.IGNORECASE):
            return found[1].lower() in ("directed", "asym")
    return None


def _by_header(table: EdgeTable) -> bool | None:
    names = table.names
    return True if names and names_direction(*(names[table.roles[end]] for end in ENDS)) else None


def _is_mirrored(events: Events) -> bool:
    """Whether each row has its reverse, with the same time and weight."""
    if len(events) < _ROWS_BOTH_WAYS:
        return False
    for row in (0, len(events) // 2, -1):  # most lists fail here, which spares hashing them
        if not (events.target[events.source == events.target[[row]]] == events.source[[row]]).any():
            return False
    _, (source, target) = index_ids(events.source, events.target)
    details = {"time": events.time, "weight": events.weight}
    rows = pd.DataFrame({"pair": Events(source, target).pairs(ordered=False), **details})
    forward, backward = (
        rows[side].drop_duplicates() for side in (source < target, source > target)
    )
    return len(forward) == len(backward) == len(pd.concat([forward, backward]).drop_duplicates())


def _is_in_one_order(events: Events) -> bool:
    """No real follower graph is; it is how programs write each undirected edge once."""
    source, target = events.source, events.target
    if len(events) < _ROWS_IN_ONE_ORDER or not source.dtype.kind == target.dtype.kind == "i":
        return False
    return bool((source <= target).all() or (source >= target).all())
