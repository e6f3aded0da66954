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
from contactrec.metrics.declaring import Reads, Tracked, metric
from contactrec.metrics.ratio import Ratio, change_if_added

# Of some neighbours of the contact: how many the user follows, and how many follow the user.
Overlaps = tuple[int, int]


class Paths(Struct):
    """Of the paths u>v>w with u != w, those that u>w closes, and those that w>u closes."""

    closed: Ratio
    cyclic: Ratio

    @classmethod
    def of(cls, graph: Adjacency) -> "Paths":
        paths = cls(closed=Ratio(), cyclic=Ratio())
        _count_all(paths, graph, np.zeros(len(graph.in_degree), np.uint8))
        return paths


@inline
def new_paths(
    graph: Adjacency, user: int, contact: int, follows_back: bool, ins: Overlaps, outs: Overlaps
) -> tuple[int, int, int]:
    """The paths, closed ones and cycles that an edge adds, from overlaps with in(v) and out(v)."""
    total = int(graph.in_degree[user]) + int(graph.out_degree[contact]) - 2 * follows_back
    closed = ins[0] + ins[1] + outs[0]  # the edge is a triangle's shortcut, second or first step
    arcs = 1 if graph.directed else 2
    return arcs * total, arcs * closed, arcs * 3 * outs[1]


@inline
def ccc_change(paths: Paths, new: tuple[int, int, int]) -> float:
    return change_if_added(paths.closed, new[1], new[0])


@inline
def count_paths(paths: Paths, new: tuple[int, int, int], sign: int) -> None:
    paths.closed.denominator += sign * new[0]
    paths.cyclic.denominator += sign * new[0]
    paths.closed.numerator += sign * new[1]
    paths.cyclic.numerator += sign * new[2]


@metric(
    "ccc",
    "The share of two-step paths that no edge closes. Higher is less cliquish.",
    reads=Reads.TRACKED,
)
def ccc(tracked: Tracked) -> Ratio:
    return tracked.paths.closed


@metric(
    "ccc-cyclic",
    "The share of two-step paths that form no cycle. Higher is less cliquish.",
    reads=Reads.TRACKED,
)
def ccc_cyclic(tracked: Tracked) -> Ratio:
    return tracked.paths.cyclic


@kernel
def _count_all(paths: Paths, graph: Adjacency, relation: Bytes) -> None:
    for user in graph.present:
        mark_relations(graph, user, relation)
        for middle in neighbours(graph, user, OUT):
            closed, cyclic = overlaps(relation, neighbours(graph, middle, OUT))
            count_paths(
                paths, (graph.out_degree[middle] - (relation[middle] >> 1), closed, cyclic), 1
            )
        clear_relations(graph, user, relation)
