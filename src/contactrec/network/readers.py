"""`read_network`: one way in for every kind of file."""

import logging
import os
from pathlib import Path
from typing import TYPE_CHECKING

from contactrec.network.events import Events
from contactrec.network.network import Network

if TYPE_CHECKING:
    from contactrec.network.columns import Columns

logger = logging.getLogger("contactrec")


def read_network(
    edges: str | os.PathLike[str],
    future: str | os.PathLike[str] | None = None,
    *,
    columns: "Columns | None" = None,
    directed: bool | None = None,
    header: bool | None = None,
    date_format: str | None = None,
) -> Network:
    """Read a network from an edge list."""
    from contactrec.network.edge_lists import from_text
    from contactrec.network.values import parse_ids

    tables = [from_text(Path(path), columns, header) for path in (edges, future) if path]
    ids = parse_ids([table.column(role) for table in tables for role in ("source", "target")])
    past = tables[0]
    events = Events(ids[0], ids[1], past.values("time", date_format), past.values("weight"))
    later = Events(ids[2], ids[3], weight=tables[1].values("weight")) if future else None
    notes = [note for table in tables for note in (table.describe(), *table.notes)]
    if directed is None:
        directed = past.directed is not False
    return Network.from_events(events, later, directed=directed, notes=notes)
