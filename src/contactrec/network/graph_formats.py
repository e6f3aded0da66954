"""Read graphs and matrices, in memory or in files, each through its own library."""

import io
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

from contactrec.network import limits
from contactrec.network.edge_lists import EdgeList
from contactrec.network.files import decode, read_bytes

_TIME_ATTRIBUTES = ("time", "timestamp", "date", "start")


def from_networkx(name: str, graph: "nx.Graph[Any]") -> EdgeList:
    """All nodes are declared users, and their attributes are kept."""
    edges = list(graph.edges(data=True))
    details = [{str(key).lower(): value for key, value in edge[2].items()} for edge in edges]
    columns = {
        "source": [edge[0] for edge in edges],
        "target": [edge[1] for edge in edges],
        "weight": [detail.get("weight", 1) for detail in details],
    }
    for key in reversed(_TIME_ATTRIBUTES):
        if any(key in detail for detail in details):
            columns["time"] = [detail.get(key) for detail in details]
    frame = pd.DataFrame(
        {role: pd.Series(values, dtype=object) for role, values in columns.items()}
    )
    ids = pd.Index(np.fromiter(graph, object), dtype=object, tupleize_cols=False)
    users = pd.DataFrame([data for _, data in graph.nodes(data=True)], ids, dtype=object)
    roles = {role: position for position, role in enumerate(columns)}
    return EdgeList(name, frame, roles, "edge", graph.is_directed(), users=users)


def from_matrix(name: str, matrix: Any, first_id: int = 0) -> EdgeList:
    """Rows follow columns. A symmetric matrix is an undirected graph."""
    n_users, n_columns = matrix.shape
    if n_users != n_columns:
        raise ValueError(f"{name} is {n_users} by {n_columns}; an adjacency matrix must be square")
    limits.check_size(n_users)
    entries: Any = sparse.coo_array(matrix, copy=True)
    entries.eliminate_zeros()
    columns = {"source": entries.row + first_id, "target": entries.col + first_id}
    frame = pd.DataFrame(columns | {"weight": entries.data})
    users = pd.DataFrame(index=np.arange(n_users) + first_id)
    directed = (entries != entries.T).nnz > 0
    return EdgeList(name, frame, {"source": 0, "target": 1, "weight": 2}, "entry", directed, users)


def from_file(path: Path, suffix: str) -> EdgeList:
    data = read_bytes(path)
    try:
        graph = PARSERS[suffix](data)
    except (nx.NetworkXError, SyntaxError, ValueError, LookupError, StopIteration) as error:
        raise ValueError(f"cannot read {path} as {suffix}: {error}") from error
    if not isinstance(graph, nx.Graph):
        return from_matrix(str(path), graph, first_id=1)
    edges = from_networkx(str(path), nx.relabel_nodes(graph, str))
    edges.has_text_ids = True
    return edges


def _matrix_market(data: bytes) -> Any:
    from scipy.io import mminfo, mmread

    # Network Repository's files open with one % where the format has two.
    data = b"%%" + decode(data).lstrip().lstrip("%").encode()
    n_rows, n_columns, n_entries, *_ = mminfo(io.BytesIO(data))
    limits.check_size(max(n_rows, n_columns), n_entries)
    return mmread(io.BytesIO(data), spmatrix=False)


def _gml(data: bytes) -> Any:
    # Files often repeat an edge without declaring a multigraph, which NetworkX would refuse.
    text = re.sub(r"graph\s*\[", "graph [ multigraph 1 ", decode(data), count=1)
    graph = nx.parse_gml(text, label=None)  # type: ignore[call-overload]
    names = dict(graph.nodes(data="label"))
    is_named = None not in names.values() and len(set(names.values())) == len(names)
    return nx.relabel_nodes(graph, names) if is_named else graph


def _pajek(data: bytes) -> Any:
    """NetworkX takes all links for the first section's kind, so it gets one section at a time."""
    text = re.sub(r"(?m)^\s*(%.*)?\n", "", decode(data) + "\n")
    vertices, *sections = re.split(r"(?im)^(?=\*(?:arcs|edges|matrix))", text)
    if re.search(r"(?im)^\*(arcs|edges)list", text):
        raise ValueError("*Arcslist and *Edgeslist are not read; save it with *Arcs or *Edges")
    if bare := re.search(r"(?i)\*vertices\s+(\d+)\s*$", vertices):  # vertices need not be listed
        limits.check_size(int(bare[1]))
        vertices += "".join(f"{number} {number}\n" for number in range(1, int(bare[1]) + 1))
    graphs = [nx.parse_pajek(vertices + section) for section in sections or [""]]
    graphs = [graph for graph in graphs if graph.number_of_edges()] or graphs
    if any(graph.is_directed() for graph in graphs):
        graphs = [graph.to_directed() for graph in graphs]
    return nx.compose_all(graphs)


PARSERS: dict[str, Callable[[bytes], Any]] = {
    ".mtx": _matrix_market,
    ".graphml": lambda data: nx.read_graphml(io.BytesIO(data)),
    ".gexf": lambda data: nx.read_gexf(io.BytesIO(data)),
    ".gml": _gml,
    ".net": _pajek,
    ".paj": _pajek,
}
