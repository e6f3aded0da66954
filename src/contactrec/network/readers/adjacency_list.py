"""Adjacency lists, in which each row is a user and then that user's contacts."""

import re
from dataclasses import replace
from pathlib import Path

import networkx as nx

from contactrec.network.readers import graphs
from contactrec.network.readers.files import read_text
from contactrec.network.readers.options import Options
from contactrec.network.readers.table.edges import EdgeTable
from contactrec.network.readers.table.names import names_both_ends
from contactrec.network.readers.table.text import Text


def read(path: Path, options: Options) -> EdgeTable:
    # NetworkX opens its files with the command that wrote them, and then the date.
    content = re.sub(r"\A#(?=.*\n# GMT )", "# ", read_text(path))
    text = Text.of(str(path), content, replace(options, layout="adjlist"))
    return from_text(text, options)


def from_text(text: Text, options: Options) -> EdgeTable:
    rows = [[*filter(None, row)] for _, row in text.split()]
    if options.header or (options.header is None and names_both_ends(rows[0])):
        del rows[0]
    # Quotes and comments are already dealt with, and no text holds the character NUL.
    lines = ("\0".join(row) for row in rows)
    graph = nx.parse_adjlist(lines, comments="\0\0", delimiter="\0", create_using=nx.MultiDiGraph)
    table = graphs.read_parsed(text.name, graph, options)
    table.directed, table.comments = None, text.comments
    return table
