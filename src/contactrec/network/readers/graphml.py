"""GraphML files."""

import io
from pathlib import Path

import networkx as nx

from contactrec.network.readers import graphs
from contactrec.network.readers.files import parsing, read_bytes
from contactrec.network.readers.options import Options
from contactrec.network.readers.table.edges import EdgeTable


def read(path: Path, options: Options) -> EdgeTable:
    data = read_bytes(path)
    with parsing(path, "GraphML"):
        graph = nx.read_graphml(io.BytesIO(data))
    return graphs.read_parsed(path, graph, options)
