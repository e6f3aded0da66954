"""The mean local clustering coefficient, from a count of every user's triangles."""

import numpy as np

from contactrec.compiled import Bytes, Indices, Ints, kernel
from contactrec.graph import Graph
from contactrec.graph.adjacency import UND, Adjacency, neighbours
from contactrec.metrics.declaring import metric


@metric("local-clustering", "How often one's neighbours are linked. Lower is less cliquish.")
def local_clustering(graph: Graph) -> float:
    """The mean over users of the triangles they are in, over those that their edges allow.

    On a directed graph this is Fagiolo's coefficient, as in `networkx.average_clustering`. It
    equals the usual one if every edge is mutual, which is how an undirected graph is stored.
    """
    n_neighbours = graph.adjacency.links.size
    n_arcs = graph.in_degree.astype(np.int64) + graph.out_degree
    possible = n_arcs * (n_arcs - 1) - 2 * (n_arcs - n_neighbours)
    triangles, n_pairs = np.zeros(graph.n_users, np.int64), n_neighbours.sum() // 2
    starts, marks = np.zeros(graph.n_users + 1, np.int64), np.zeros(graph.n_users, np.uint8)
    higher, arcs = np.empty(n_pairs + 1, np.uint32), np.empty(n_pairs + 1, np.uint8)
    _point_upwards(graph.adjacency, starts, higher, arcs)
    _count_triangles(starts, higher, arcs, marks, triangles)
    return float((triangles / np.maximum(possible, 1))[graph.present].mean())


@kernel
def _point_upwards(graph: Adjacency, starts: Ints, higher: Indices, arcs: Bytes) -> None:
    """List each linked pair under its user with fewer neighbours, with its number of arcs.

    No list is then longer than sqrt(2 pairs), so hubs do not make the count quadratic.
    """
    sizes, filled = graph.links.size, 0
    for user in range(len(sizes)):
        size = sizes[user]
        for place, other in enumerate(neighbours(graph, user, UND)):
            higher[filled] = other
            arcs[filled] = (place < graph.out_degree[user]) + (
                place >= size - graph.in_degree[user]
            )
            filled += (sizes[other] > size) | ((sizes[other] == size) & (other > user))
        starts[user + 1] = filled


@kernel
def _count_triangles(
    starts: Ints, higher: Indices, arcs: Bytes, marks: Bytes, triangles: Ints
) -> None:
    """A triangle counts once for each way of choosing an arc on each of its sides."""
    for user in range(len(triangles)):
        own = range(starts[user], starts[user + 1])
        for row in own:
            marks[higher[row]] = arcs[row]
        for row in own:
            middle, found = higher[row], np.int64(0)
            for onward in range(starts[middle], starts[middle + 1]):
                ways = np.int64(arcs[row] * arcs[onward] * marks[higher[onward]])
                triangles[higher[onward]] += ways
                found += ways
            triangles[user] += found
            triangles[middle] += found
        for row in own:
            marks[higher[row]] = 0
