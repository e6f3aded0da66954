"""NetworkX's default edge list, with rows such as `9 3 {'weight': 1, 'time': 0}`."""

import re
from dataclasses import replace

import networkx as nx

from contactrec.network.readers import graphs
from contactrec.network.readers.files import parsing
from contactrec.network.readers.options import Options
from contactrec.network.readers.table.edges import EdgeTable
from contactrec.network.readers.table.text import Text

_ROW = re.compile(r"(?m)^[^#%\s{][^\n{]*?([ \t,;|])\{'.*\}[ \t]*$")


def from_content(name: str, content: str, options: Options) -> EdgeTable | None:
    """The edges, or None if no row ends with a dict of attributes."""
    if "{" not in content or not (row := _ROW.search(content)):
        return None
    separator = options.separator or row[1]
    lines = Text.of(name, content, replace(options, separator=separator, layout="adjlist")).body
    lines = re.sub(r"np\.\w+\(([^()]*)\)", r"\1", lines)  # how NumPy prints its numbers
    with parsing(name, "NetworkX's edge list"):
        graph = nx.parse_edgelist(
            [line.strip() for line in lines.split("\n")],
            comments="\0",  # they are already gone
            delimiter=None if separator == " " else separator,
            create_using=nx.MultiDiGraph,
        )
        if graph.number_of_edges() < sum(1 for line in lines.split("\n") if line.strip()):
            raise ValueError("a row has no target; mend or remove it")
    table = graphs.read_parsed(name, graph, options)
    table.directed = table.nodes = None
    return table
