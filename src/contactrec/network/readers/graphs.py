"""NetworkX graphs, which the readers of graph files also produce."""

from typing import Any

import numpy as np
import pandas as pd

from contactrec.network.readers.options import Options
from contactrec.network.readers.table.edges import EdgeTable
from contactrec.network.readers.table.roles import assign_roles


def read(name: str, graph: Any, options: Options) -> EdgeTable:
    """The edges' attributes become columns. An edge without a weight has the weight 1."""
    edges = list(graph.edges(data=True))
    details = [{str(key).lower(): value for key, value in edge[2].items()} for edge in edges]
    keys = list(dict.fromkeys(key for detail in details for key in detail))
    columns = [[edge[end] for edge in edges] for end in (0, 1)]
    columns += [[detail.get(key) for detail in details] for key in keys]
    frame = pd.DataFrame({at: pd.Series(column, dtype=object) for at, column in enumerate(columns)})
    ids = pd.Index(np.fromiter(graph, object), dtype=object, tupleize_cols=False)
    table = EdgeTable(
        name,
        frame,
        ["source", "target", *keys],
        {"source": 0, "target": 1},
        row_word="edge",
        directed=graph.is_directed(),
        nodes=pd.DataFrame([data for _, data in graph.nodes(data=True)], ids, dtype=object),
    )
    assign_roles(table, options)
    if "weight" in table.roles:
        weights = table.column("weight")
        frame[table.roles["weight"]] = weights.where(weights.notna(), 1)
    else:
        table.roles["weight"], table.names = table.width, ["source", "target", *keys, "weight"]
        frame[table.width] = 1
    return table


def read_parsed(name: object, graph: Any, options: Options) -> EdgeTable:
    """A graph that was parsed from a file, where every id is text."""
    table = read(str(name), graph, options)
    table.has_text_ids = True
    return table
