"""RD and RAE, from every user's eccentricity."""

import numpy as np

from contactrec.compiled import Bools, Indices, Int32s, IntTable, kernel
from contactrec.compiled.instructions import LANES, or_into_row
from contactrec.graph import Graph
from contactrec.graph.adjacency import IN, Adjacency, neighbours
from contactrec.metrics.declaring import metric

_BATCH = 64 * LANES


def _of_present_users(graph: Graph) -> Int32s:
    return eccentricities(graph.adjacency)[graph.present]


@metric(
    "rd",
    "One over the longest distance between users. Higher is better connected.",
    through=_of_present_users,
)
def rd(distances: Int32s) -> float:
    """1 / the largest eccentricity; 0 without edges."""
    return 1 / int(distances.max()) if distances.any() else 0.0


@metric(
    "rae",
    "One over the mean distance to a user's furthest user. Higher is better connected.",
    through=_of_present_users,
)
def rae(distances: Int32s) -> float:
    """1 / the mean eccentricity; 0 without edges."""
    return len(distances) / int(distances.sum()) if distances.any() else 0.0


def eccentricities(graph: Adjacency) -> Int32s:
    """Each user's largest finite outgoing distance."""
    n_users = len(graph.in_degree)
    distances = np.zeros(n_users, np.int32)
    frontiers = np.zeros((2, n_users + 1), np.uint32)
    is_queued = np.zeros(n_users, bool)
    goals = graph.present[graph.in_degree[graph.present] > 0]
    for first in range(0, len(goals), _BATCH):
        seen, offered = np.zeros((2, n_users, LANES), np.int64)
        _search(
            graph, goals[first : first + _BATCH], seen, offered, frontiers, is_queued, distances
        )
    return distances


@kernel
def _search(
    graph: Adjacency,
    goals: Indices,
    seen: IntTable,
    offered: IntTable,
    frontiers: Indices,
    is_queued: Bools,
    distances: Int32s,
) -> None:
    """Search backwards from all `goals` at once, with a bit for each.

    A user who gains a bit at some depth is that far from one of them.
    """
    frontier, queue = frontiers[0], frontiers[1]
    for bit, goal in enumerate(goals):
        seen[goal, bit // 64] = 1 << (bit % 64)
        frontier[bit] = goal
    n_frontier, depth = len(goals), 0
    while n_frontier:
        depth += 1
        n_queued = 0
        for user in frontier[:n_frontier]:
            bits = (seen[user, 0], seen[user, 1], seen[user, 2], seen[user, 3])
            for follower in neighbours(graph, user, IN):
                or_into_row(offered, follower, bits)
                queue[np.uint32(n_queued)] = follower
                n_queued += not is_queued[follower]
                is_queued[follower] = True
        n_frontier = 0
        for user in queue[:n_queued]:
            is_queued[user] = False
            gained = 0
            for lane in range(LANES):
                gained |= offered[user, lane] & ~seen[user, lane]
                seen[user, lane] |= offered[user, lane]
            frontier[np.uint32(n_frontier)] = user
            n_frontier += gained != 0
            distances[user] = max(distances[user], depth * (gained != 0))
