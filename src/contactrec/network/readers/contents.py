"""Bring the past edges, the future edges and the users together, under one kind of id."""

import os
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from contactrec.network.events import Events
from contactrec.network.labels import as_ids
from contactrec.network.logs import Log
from contactrec.network.readers.formats import read_source
from contactrec.network.readers.options import Options
from contactrec.network.readers.table.direction import (
    read_stated_direction,
    settle_direction,
    without_mirror_rows,
)
from contactrec.network.readers.table.edges import EdgeTable
from contactrec.network.readers.table.ids import parse_ids
from contactrec.network.readers.table.names import ENDS
from contactrec.network.readers.table.removals import read_removals
from contactrec.network.readers.table.roles import find_future_time
from contactrec.network.readers.users import attribute_arrays, is_text, read_users


@dataclass(frozen=True)
class Contents:
    """What was read, by users' own ids.

    Attributes:
        listed: The users in the users table, or else the nodes of a graph or matrix.
        attributes: Named arrays with a value for each of `listed`.
        has_users_table: Whether `listed` came from a users table.
    """

    past: Log
    future: Log | None
    directed: bool
    listed: NDArray[Any]
    attributes: dict[str, NDArray[Any]]
    has_users_table: bool
    notes: list[str]


def read_contents(edges: Any, future: Any, users: Any, options: Options) -> Contents:
    """Read the sources that `read_network` takes."""
    past = _read_edges(edges, "edges", options)
    tables = [past]
    if future is not None:
        tables.append(_read_edges(future, "future", replace(options, is_future=True)))
    listed = past.nodes if users is None else read_users(users)

    columns = [(table.ids(end), table.has_text_ids) for table in tables for end in ENDS]
    if listed is not None:
        is_table = isinstance(
            users, str | os.PathLike | pd.DataFrame
        )  # nodes and lists spell ids as the edges do
        is_listed_as_text = is_text(users) if is_table else past.has_text_ids
        columns.append((listed.index.to_series(), is_listed_as_text))
    ids = _shared_ids(columns, options.exact_ids)

    log = _as_log(past, Events(ids[0], ids[1], past.values("time", options.date_format)), options)
    later = None
    if future is not None:
        times = _future_times(tables[1], past, options)
        later = _as_log(tables[1], Events(ids[2], ids[3], times), options)
    directed, n_rows = options.directed, len(log.rows)
    if directed is None:
        directed, log = settle_direction(past, log)
    if later is not None and len(log.rows) < n_rows:
        later = without_mirror_rows(later)
    return Contents(
        log,
        later,
        directed,
        listed=as_ids(()) if listed is None else ids[-1],
        attributes={} if listed is None else attribute_arrays(listed),
        has_users_table=users is not None,
        notes=[note for table in tables for note in table.describe()],
    )


def _read_edges(source: Any, argument: str, options: Options) -> EdgeTable:
    table = read_source(source, argument, options)
    read_stated_direction(table)
    return table


def _as_log(table: EdgeTable, events: Events, options: Options) -> Log:
    is_removal = read_removals(table, options)
    return Log(replace(events, weight=table.values("weight", optional=is_removal)), is_removal)


def _future_times(table: EdgeTable, past: EdgeTable, options: Options) -> NDArray[Any] | None:
    """Replay needs only the future's edges, so a doubt about its times is no reason to stop."""
    try:
        find_future_time(table, past, options)
        return table.values("time", options.date_format)
    except ValueError as doubt:
        table.roles.pop("time", None)
        table.notes.append(f"the future is read without times: {doubt}")
        return None


def _shared_ids(columns: list[tuple["pd.Series[Any]", bool]], exact: bool) -> list[NDArray[Any]]:
    """Columns of text are parsed together, so that "7" means the same user in each of them."""
    parsed = iter(parse_ids([column for column, has_text in columns if has_text], exact))
    return [next(parsed) if has_text else as_ids(column) for column, has_text in columns]
