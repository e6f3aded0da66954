"""CCC: the share of two-step paths u>v>w that no edge closes."""

import numpy as np

from contactrec.compiled import Bytes, Struct, inline, kernel
from contactrec.graph.adjacency import (
    OUT,
    Adjacency,
    clear_relations,
    mark_relations,
    neighbours,
    overlaps,
)
from contactrec.metrics.ratio import complement_change

# Of some neighbours of the contact: how many the user follows, and how many follow the user.
Overlaps = tuple[int, int]


class Paths(Struct):
    """The paths u>v>w with u != w, those that u>w closes, and those that w>u closes."""

    total: int = 0
    closed: int = 0
    cyclic: int = 0

    @classmethod
    def of(cls, graph: Adjacency) -> "Paths":
        paths = cls()
        _count_all(paths, graph, np.zeros(len(graph.in_degree), np.uint8))
        return paths


@inline
def new_paths(
    graph: Adjacency, user: int, contact: int, follows_back: bool, ins: Overlaps, outs: Overlaps
) -> tuple[int, int, int]:
    """What an edge would add to each count, given its overlaps with in(v) and out(v)."""
    total = int(graph.in_degree[user]) + int(graph.out_degree[contact]) - 2 * follows_back
    closed = ins[0] + ins[1] + outs[0]  # the edge is a triangle's shortcut, second or first step
    arcs = 1 if graph.directed else 2
    return arcs * total, arcs * closed, arcs * 3 * outs[1]


@inline
def ccc_change(paths: Paths, new: tuple[int, int, int]) -> float:
    return complement_change(paths.closed, paths.total, new[1], new[0])


@inline
def count_paths(paths: Paths, new: tuple[int, int, int]) -> tuple[float, float]:
    """Count an edge's new paths. Returns the changes of ccc and ccc-cyclic."""
    changes = ccc_change(paths, new), complement_change(paths.cyclic, paths.total, new[2], new[0])
    paths.total += new[0]
    paths.closed += new[1]
    paths.cyclic += new[2]
    return changes


@kernel
def _count_all(paths: Paths, graph: Adjacency, relation: Bytes) -> None:
    for user in graph.present:
        mark_relations(graph, user, relation)
        for middle in neighbours(graph, user, OUT):
            closed, cyclic = overlaps(relation, neighbours(graph, middle, OUT))
            paths.total += graph.out_degree[middle] - (relation[middle] >> 1)
            paths.closed += closed
            paths.cyclic += cyclic
        clear_relations(graph, user, relation)
