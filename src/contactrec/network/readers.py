"""`read_network`: one way in for every kind of file and table."""

import logging
import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from contactrec.network.events import Events
from contactrec.network.files import format_suffix, read_parquet
from contactrec.network.labels import as_ids
from contactrec.network.network import Network

if TYPE_CHECKING:
    from contactrec.network.columns import Columns
    from contactrec.network.edge_lists import EdgeList
    from contactrec.network.user_tables import TableLike

_UNREAD = (".pkl", ".pickle", ".gpickle", ".npy", ".npz", ".xls", ".xlsx", ".zip", ".tar", ".json")
_TELLING_ROWS = 30

logger = logging.getLogger("contactrec")


def read_network(
    edges: Any,
    future: Any = None,
    *,
    users: "TableLike | None" = None,
    columns: "Columns | None" = None,
    directed: bool | None = None,
    header: bool | None = None,
    date_format: str | None = None,
    exact_ids: bool = False,
) -> Network:
    """Read a network. Its `notes` say what was read, assumed and dropped.

    Args:
        edges: A path (an edge list, Matrix Market, GraphML, GML, GEXF, Pajek or Parquet, perhaps
            compressed), a DataFrame, a SciPy matrix, a NetworkX graph, or rows of values.
        future: The edges for the test split to replay, in any of those forms.
        users: A table with a row for each user: an id and any attributes. These users are
            present from the start.
        columns: The role of each column, "source,target,-,time", or roles by header name,
            "source=a,target=b". The roles are source, target, time and weight. A list or dict
            works too. By default they come from the header, or from values that leave no doubt.
        directed: By default, as the file says or shows.
        header: Whether a text file has a row of column names, if that is unclear.
        date_format: A `strftime` format, for dates such as 01/02/2024.
        exact_ids: Take ids such as "Ann" and "ann" for different users, rather than ask.
    """
    from contactrec.network.user_tables import attributes_by_index, is_text, read_users
    from contactrec.network.values import parse_ids

    past = _open(edges, "edges", columns, header)
    later = None if future is None else _open(future, "future", columns, header, is_future=True)
    table = past.users if users is None else read_users(users)
    tables = [past] if later is None else [past, later]
    ids = [(part.column(end), part.has_text_ids) for part in tables for end in ("source", "target")]
    if table is not None:
        ids.append(
            (table.index.to_series(), past.has_text_ids if users is None else is_text(users))
        )
    parsed = iter(parse_ids([column for column, from_text in ids if from_text], exact_ids))
    source, target, *rest = (
        next(parsed) if from_text else as_ids(column) for column, from_text in ids
    )

    events = Events(source, target, past.values("time", date_format), past.values("weight"))
    new_edges = None if later is None else Events(rest[0], rest[1], weight=later.values("weight"))
    notes = [note for part in tables for note in (part.describe(), *part.notes)]
    if directed is None:
        directed = _is_directed(past, events, notes)
    listed = rest[-1] if table is not None else as_ids(())
    network = Network.from_events(events, new_edges, directed=directed, users=listed, notes=notes)
    network = replace(network, notes=(*network.notes, *_match_ids(network, users is not None)))
    if table is None or table.columns.empty:
        return network
    rows = np.fromiter(map(network.index, listed.tolist()), int)
    return replace(network, attributes=attributes_by_index(table, rows, network.n_users))


def _open(
    source: Any,
    argument: str,
    columns: "Columns | None",
    header: bool | None,
    is_future: bool = False,
) -> "EdgeList":
    import pandas as pd

    from contactrec.network import edge_lists, graph_formats

    if isinstance(source, str | os.PathLike):
        path, suffix = Path(source), format_suffix(Path(source))
        if suffix in _UNREAD:
            raise ValueError(f"{path}: {suffix} files are not read; save the edges as CSV")
        if suffix in graph_formats.PARSERS:
            return graph_formats.from_file(path, suffix)
        if suffix == ".parquet":
            return edge_lists.from_frame(str(path), read_parquet(path), columns, is_future)
        return edge_lists.from_text(path, columns, header, is_future)
    if hasattr(source, "is_directed"):
        return graph_formats.from_networkx(argument, source)
    if hasattr(source, "tocoo"):
        return graph_formats.from_matrix(argument, source)
    frame = pd.DataFrame(source) if len(source) else pd.DataFrame(columns=["source", "target"])
    return edge_lists.from_frame(argument, frame, columns, is_future)


def _is_directed(table: "EdgeList", events: Events, notes: list[str]) -> bool:
    if table.directed is not None:
        return table.directed
    if len(events) >= _TELLING_ROWS and _is_one_sided(events):
        logger.warning(
            "%s: every row has its ids in the same order, so it is read as undirected; "
            "directed= (--directed) overrides",
            table.name,
        )
        return False
    notes.append(f"{table.name}: no direction is stated, so it is read as directed")
    return True


def _is_one_sided(events: Events) -> bool:
    """No real follower graph is; it is how programs write each undirected edge once."""
    source, target = events.source, events.target
    is_numeric = source.dtype.kind == target.dtype.kind == "i"
    return is_numeric and bool((source <= target).all() or (source >= target).all())


def _match_ids(network: Network, has_users: bool) -> list[str]:
    """Notes on users who are in only one source. A source that shares no id is an error."""
    in_past = np.zeros(network.n_users, bool)
    in_past[network.events.source] = in_past[network.events.target] = True
    future, known = network.future, in_past | network.declared
    if has_users and not (in_past & network.declared).any():
        raise ValueError("no id in the users table is in the edges; name its id column 'id'")
    if future and not (known[future.source] | known[future.target]).any():
        raise ValueError("no id in the future edges is in the past ones; use the same ids in both")
    odd = {"declared users without an edge": network.declared & ~in_past}
    odd["users missing from the users table"] = in_past & ~network.declared & has_users
    return [
        f"{kind}: {users.sum():,}, such as {network.labels.item(users.argmax())!r}"
        for kind, users in odd.items()
        if users.any()
    ]
