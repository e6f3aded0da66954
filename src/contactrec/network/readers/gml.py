"""GML files."""

import re
from pathlib import Path

import networkx as nx

from contactrec.network.readers import graphs
from contactrec.network.readers.files import parsing, read_text
from contactrec.network.readers.options import Options
from contactrec.network.readers.table.edges import EdgeTable


def read(path: Path, options: Options) -> EdgeTable:
    """Labels are the ids if every node has one of its own."""
    # Files often repeat an edge without declaring a multigraph, which NetworkX would refuse.
    text = re.sub(r"graph\s*\[", "graph [ multigraph 1 ", read_text(path), count=1)
    with parsing(path, "GML"):
        graph = nx.parse_gml(text, label=None)  # type: ignore[call-overload]
        labels = dict(graph.nodes(data="label"))
        if None not in labels.values() and len({*map(str, labels.values())}) == len(labels):
            graph = nx.relabel_nodes(graph, labels)
    return graphs.read_parsed(path, graph, options)
