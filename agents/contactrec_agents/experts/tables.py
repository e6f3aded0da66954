"""Read the optional tables, and hide whatever lies after the cut."""

from typing import Any

import numpy as np
import pandas as pd

from contactrec import ContactRecEnv
from contactrec.toolkit import Events
from contactrec.toolkit.files import (
    TableLike,
    is_text,
    parse_numbers,
    parse_times,
    read_table,
    simplify,
)

_ID = object()  # marks a required column of user ids
# Each table's columns, with the value that a missing one takes. None: required. NaN: optional.
_COLUMNS: dict[str, dict[str, Any]] = {
    "users": {"user": _ID, "followers": np.nan, "verification": "", "description": "", "vip": 0},
    "posts": {
        "author": _ID,
        "time": None,
        "text": "",
        "original": 1,
        "reposts": 0,
        "comments": np.nan,
    },
    "interactions": {"source": _ID, "target": _ID, "time": np.nan, "count": 1.0},
    "items": {"source": _ID, "target": _ID, "topic": "", "supplied": None, "useful": None},
}
_FLAGS = {"true": "1", "yes": "1", "false": "0", "no": "0"}


def load(kind: str, table: TableLike, env: ContactRecEnv) -> pd.DataFrame:
    """The table with all its columns, ids as indices, and only rows that the env's past allows."""
    given = read_table(table).rename(columns=simplify)
    if kind == "users" and "user" not in given:
        given = given.rename(columns={"id": "user"})
    present = env.graph.present.tolist()
    labels = env.graph.labels[present].tolist()
    index = dict(zip(map(str, labels) if is_text(table) else labels, present, strict=True))
    frame = pd.DataFrame(index=given.index)
    for name, default in _COLUMNS[kind].items():
        if name in given:
            frame[name] = (
                given[name].map(index) if default is _ID else _parse(kind, given[name], default)
            )
        elif default is _ID or default is None:
            raise ValueError(f"the {kind} table needs a column {name!r}; it has {list(given)}")
        else:
            frame[name] = default
    ids = [name for name, default in _COLUMNS[kind].items() if default is _ID]
    frame = frame.dropna(subset=ids).astype(dict.fromkeys(ids, np.int32))
    if frame.empty:
        raise ValueError(f"no row of the {kind} table is about users of the network; check its ids")
    if "time" in frame and env.past.time is not None:
        frame = frame[~(frame["time"] > env.past.time.max())]
    if "target" in frame:  # contact between strangers would give a held-out edge away
        edges = env.graph.adjacency.edges()
        pairs = Events(frame["source"].to_numpy(), frame["target"].to_numpy())
        frame = frame[pairs.among(edges if env.graph.directed else edges.both_ways())]
    return frame


def _parse(kind: str, column: "pd.Series[Any]", default: Any) -> Any:
    if isinstance(default, str):
        return column.fillna("").astype(str)
    if column.name == "time":
        values = parse_times(column)
    else:
        values = parse_numbers(column.astype(str).str.lower().replace(_FLAGS))
    numbers = pd.Series(values, column.index, float)
    if (bad := ~(numbers >= 0) & (column.notna() | (default is None))).any():
        raise ValueError(
            f"the {kind} table, row {bad.idxmax()}: cannot use {column[bad].iloc[0]!r} as "
            f"{column.name}; mend that row"
        )
    return numbers.fillna(np.nan if default is None else default)
