"""What it takes to see the world as it was before a step."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from contactrec.compiled import Floats, Int32s
from contactrec.graph import Graph
from contactrec.graph.adjacency import Adjacency


class Snapshot:
    """The users, and some `rows` of the arrays about them; the other rows must not change.

    The edges need no copy, as the graph logs its latest changes.
    """

    def __init__(self, graph: Graph, rows: slice | list[int]) -> None:
        self._graph, self._rows = graph, rows
        self.version, self.present = graph.adjacency.version, graph.adjacency.present
        self._community = graph.community[rows].copy()
        self._group = None if graph.group is None else graph.group[rows].copy()
        self._values = {name: graph.values[name][rows].copy() for name in graph.values}

    def group(self) -> Int32s | None:
        now = self._graph.group
        return None if now is None else self._restored(now, self._group)

    def graph(self) -> Graph:
        now = self._graph
        edges = now.adjacency.edges_at(self.version)
        adjacency = Adjacency.of(edges, self.present, now.n_users, now.directed)
        community = self._restored(now.community, self._community)
        values: Mapping[str, Floats] = {
            name: self._restored(now.values.get(name, np.zeros(now.n_users)), saved)
            for name, saved in self._values.items()
        }
        return Graph(adjacency, now.labels, community, self.group(), values, now.minority)

    def _restored(self, now: NDArray[Any], saved: Any) -> NDArray[Any]:
        array = now.copy()
        array[self._rows] = saved
        return array
