"""Pajek's .net and .paj files."""

import re
from pathlib import Path

import networkx as nx

from contactrec.network import limits
from contactrec.network.readers import graphs
from contactrec.network.readers.files import parsing, read_text
from contactrec.network.readers.options import Options
from contactrec.network.readers.table.edges import EdgeTable

_VERTEX = re.compile(r'(?m)^[ \t]*(\d+)(?:[ \t]+("[^"\n]*"|\S+))?(.*)')


def read(path: Path, options: Options) -> EdgeTable:
    """Labels are the ids if every vertex has one of its own. Partitions and vectors are skipped."""
    text = re.sub(r"(?m)^[ \t]*(%.*\n|\n)?", "", read_text(path) + "\n")
    with parsing(path, "Pajek"):
        vertices, links = _sections(text)
        numbered, labels = _numbered(vertices)
        # NetworkX takes all links for the first section's kind, so it gets one section at a time.
        parts = [nx.parse_pajek(numbered + section) for section in links or [""]]
        parts = [part for part in parts if part.number_of_edges()] or parts
        if any(part.is_directed() for part in parts):
            parts = [part.to_directed() for part in parts]
        graph = nx.compose_all(parts)
    if len({*labels.values()}) == len(labels):
        graph = nx.relabel_nodes(graph, labels)
    else:
        nx.set_node_attributes(graph, labels, "label")
    return graphs.read_parsed(path, graph, options)


def _sections(text: str) -> tuple[str, list[str]]:
    """The network's list of vertices, and its sections of links."""
    if len(re.findall(r"(?im)^\*network", text)) > 1:
        raise ValueError("it holds several networks; save the one to read on its own")
    if re.search(r"(?im)^\*(arcs|edges)list", text):
        raise ValueError("*Arcslist and *Edgeslist are not read; save it with *Arcs or *Edges")
    text = re.sub(
        r"(?im)^\*(partition|vector|permutation|cluster).*\n(\*vertices.*\n)?([^*].*\n)*", "", text
    )
    sections = re.split(r"(?m)^(?=\*)", text)
    vertices = [section for section in sections if re.match(r"(?i)\*vertices", section)]
    links = [section for section in sections if re.match(r"(?i)\*(arcs|edges|matrix)", section)]
    if len(vertices) != 1:
        raise ValueError("it needs one *Vertices section")
    if any(re.search(r"\[[\d*,-]+\]", section) for section in links):
        raise ValueError("times in brackets are not read; save the edges as CSV with a time column")
    return vertices[0], links


def _numbered(vertices: str) -> tuple[str, dict[str, str]]:
    """Every vertex labelled by its number, since NetworkX merges equal labels; and the labels."""
    heading, _, body = vertices.partition("\n")
    count, *first_mode = map(int, heading.split()[1:])
    if first_mode:
        raise ValueError("it is bipartite; give a network of users alone")
    limits.check_size(count)
    listed = {number: (label.strip('"'), rest) for number, label, rest in _VERTEX.findall(body)}
    every = {str(number): ("", "") for number in range(1, count + 1)} | listed
    lines = "".join(f"{number} {number}{rest}\n" for number, (_, rest) in every.items())
    labels = {number: label or number for number, (label, _) in every.items()}
    return f"*Vertices {len(every)}\n{lines}", labels
