"""JSON lines, with an object for each edge, and NetworkX's and D3's node-link JSON."""

import json
from pathlib import Path
from typing import Any

import networkx as nx
import pandas as pd

from contactrec.network.readers import frames, graphs
from contactrec.network.readers.files import parsing, read_text
from contactrec.network.readers.options import Options
from contactrec.network.readers.table.edges import EdgeTable
from contactrec.network.readers.table.names import ENDS

LINE_SUFFIXES = (".jsonl", ".ndjson")


def read_lines(path: Path, options: Options) -> EdgeTable:
    table = _from_records(path, read_records(path), options)
    table.row_word = "line"
    return table


def read_records(path: Path) -> pd.DataFrame:
    """A row for each line of JSON, indexed by line."""
    records = {}
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            with parsing(f"{path}, line {number},", "JSON"):
                records[number] = json.loads(line)
    return _as_frame(path, records)


def read(path: Path, options: Options) -> EdgeTable:
    """Node-link data, or else a list with an item for each edge."""
    text = read_text(path)
    with parsing(path, "JSON"):
        data = json.loads(text)
    if isinstance(data, list):
        return _from_records(path, _as_frame(path, dict(enumerate(data, 1))), options)
    with parsing(path, "node-link JSON"):
        graph = _node_link_graph(data)
    table = graphs.read_parsed(path, graph, options)
    table.directed = data.get("directed")
    return table


def _node_link_graph(data: Any) -> Any:
    keys = [key for key in ("edges", "links") if key in data]
    if len(keys) != 1 or "nodes" not in data:
        raise ValueError('it needs a list of "nodes", and one of either "edges" or "links"')
    if not isinstance(data.get("directed"), bool | None):
        raise ValueError(f'"directed" is {data["directed"]!r}; it must be true or false')
    as_written = data | {"directed": True, "multigraph": True}
    graph = nx.node_link_graph(as_written, edges=keys[0])
    if data["nodes"] and len({*map(str, graph)}) != len(data["nodes"]):
        raise ValueError('"nodes" must list each id that the edges use, once')
    return graph


def _as_frame(path: Path, records: dict[int, Any]) -> pd.DataFrame:
    if {*map(type, records.values())} not in ({dict}, {list}):
        raise ValueError(f'{path} needs an object for each row, like {{"source": 1, "target": 2}}')
    frame = pd.DataFrame([*records.values()], [*records], dtype=object)
    return frame.where(frame != "")


def _from_records(path: Path, frame: pd.DataFrame, options: Options) -> EdgeTable:
    table = frames.read(str(path), frame, options)
    table.has_text_ids = True
    for end in ENDS:
        if (nested := table.column(end).map(type).isin([list, dict])).any():
            raise ValueError(f"{table.place(nested)}: the {end} must be one id; give an edge a row")
    return table
