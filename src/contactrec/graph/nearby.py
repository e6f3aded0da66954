"""The users two steps from a user."""

import numpy as np

from contactrec.compiled import Int32s, inline, kernel
from contactrec.graph.adjacency import OUT, Adjacency, neighbours

_USERS_PER_PATH = 64  # with more, sorting the paths' ends is quicker than a flag for everyone


@kernel
def at_distance_two(graph: Adjacency, user: int) -> Int32s:
    """The ends of the paths user > contact > v, in order, without `user` and their contacts."""
    contacts, n_paths = neighbours(graph, user, OUT), 0
    for contact in contacts:
        n_paths += graph.out_degree[contact]
    if len(graph.out_degree) > _USERS_PER_PATH * n_paths:
        return _by_sorting(graph, user, n_paths)
    return _by_flagging(graph, user)


@inline
def _by_flagging(graph: Adjacency, user: int) -> Int32s:
    contacts, is_found = neighbours(graph, user, OUT), np.zeros(len(graph.out_degree), np.uint8)
    for contact in contacts:
        for other in neighbours(graph, contact, OUT):
            is_found[other] = 1
    for contact in contacts:
        is_found[contact] = 0
    is_found[user] = 0
    found, n_found = np.empty(len(is_found), np.int32), np.uint32(0)
    for other in range(len(is_found)):  # no branch, as none could be predicted
        found[n_found] = other
        n_found += is_found[other]
    return found[:n_found].copy()


@inline
def _by_sorting(graph: Adjacency, user: int, n_paths: int) -> Int32s:
    """An end v is listed as 2v + 1, and a barred user as 2v, which therefore comes first."""
    contacts = neighbours(graph, user, OUT)
    keys, n_keys = np.full(n_paths + len(contacts) + 1, 2 * user), 1
    for contact in contacts:
        keys[n_keys] = 2 * contact
        n_keys += 1
        for other in neighbours(graph, contact, OUT):
            keys[n_keys] = 2 * other + 1
            n_keys += 1
    keys.sort()
    found, n_found, last = np.empty(n_paths, np.int32), 0, -1
    for key in keys:
        if key % 2 and key // 2 != last:
            found[n_found] = key // 2
            n_found += 1
        last = key // 2
    return found[:n_found]
