"""Choose the reader for a source."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from contactrec.network.readers import (
    adjacency_list,
    edge_list,
    excel,
    frames,
    gexf,
    gml,
    graphml,
    graphs,
    json_files,
    matrices,
    matrix_market,
    networkx_edge_list,
    pajek,
    parquet,
)
from contactrec.network.readers.files import format_suffix, read_text
from contactrec.network.readers.options import Options
from contactrec.network.readers.table.edges import EdgeTable
from contactrec.network.readers.table.text import Text

_UNREAD = (".pkl", ".pickle", ".gpickle", ".npy", ".npz", ".xls", ".ods", ".zip", ".tar")


def read_source(source: Any, argument: str, options: Options) -> EdgeTable:
    """The edges in a file or an object. Messages call an object by its `argument`."""
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        if (suffix := format_suffix(path)) in _UNREAD:
            raise ValueError(f"{path}: {suffix} files are not read; save the edges as CSV")
        return _READERS.get(suffix, _read_text_file)(path, options)
    if hasattr(source, "is_directed"):
        return graphs.read(argument, source, options)
    if hasattr(source, "tocoo"):
        return matrices.from_array(argument, source)
    frame = pd.DataFrame(source) if len(source) else pd.DataFrame(columns=["source", "target"])
    return frames.read(argument, frame, options)


def _read_text_file(path: Path, options: Options) -> EdgeTable:
    content = read_text(path)
    if content.lstrip()[:2] in ('{"', "{\n", "[{", "[\n", "<?"):
        raise ValueError(f"{path} holds JSON or XML; give it the suffix of its format, as .jsonl")
    table = networkx_edge_list.from_content(str(path), content, options)
    return table or _read_rows(Text.of(str(path), content, options), options)


def _read_rows(text: Text, options: Options) -> EdgeTable:
    if options.layout == "adjlist":
        return adjacency_list.from_text(text, options)
    return matrices.from_text(text, options) or edge_list.read(text, options)


_READERS: dict[str, Callable[[Path, Options], EdgeTable]] = {
    ".adjlist": adjacency_list.read,
    ".gexf": gexf.read,
    ".gml": gml.read,
    ".graphml": graphml.read,
    ".json": json_files.read,
    **dict.fromkeys(json_files.LINE_SUFFIXES, json_files.read_lines),
    ".mtx": matrix_market.read,
    ".net": pajek.read,
    ".paj": pajek.read,
    ".parquet": parquet.read,
    ".xlsx": lambda path, options: _read_rows(excel.read_sheet(path, options), options),
}
