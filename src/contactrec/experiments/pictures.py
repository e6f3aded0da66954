"""A sample of the network before and after a run, small enough to draw."""

from typing import Any

import numpy as np

from contactrec.graph import Graph

MOST_USERS = 300
Picture = dict[str, Any]


class Sketch:
    """Call `begin` when the episode has begun, and `finish` when it is over.

    The starting users are chosen from the starting graph alone, so every agent's picture has the
    same ones. Newcomers get their share of the places, up to half of them if others need the rest.
    """

    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    def begin(self) -> None:
        graph = self.graph
        self._present, self._chosen = graph.present.copy(), _connected_sample(graph)
        self._followed = {user: graph.successors(user).tolist() for user in self._chosen}
        self._before = _values(graph)

    def finish(self) -> Picture:
        graph = self.graph
        newcomers = np.setdiff1d(graph.present, self._present)
        n_users = len(self._present) + len(newcomers)
        n_old = max(MOST_USERS // 2, MOST_USERS * len(self._present) // n_users)
        old = self._chosen[:n_old]
        users = sorted(old + _joining(graph, old, newcomers.tolist(), MOST_USERS - len(old)))
        before, after = self._before, _values(graph)
        is_present = np.isin(users, graph.present)
        picture: Picture = {
            "ids": [
                id_ if isinstance(id_, int) else str(id_) for id_ in graph.labels[users].tolist()
            ],
            "present_before": np.isin(users, self._present).tolist(),
            "present_after": is_present.tolist(),
            "before": self._edges(users, self._followed),
            "after": self._edges(users, {user: graph.successors(user).tolist() for user in users}),
            "directed": bool(graph.directed),
            "n_users": n_users,
            "minority": None if graph.group is None else int(graph.minority),
        }
        for name in ("community", "group"):
            picture[name] = None
            if name in after:
                picture[name] = np.where(
                    is_present, after[name][users], before[name][users]
                ).tolist()
        for name, values in (("opinion_before", before), ("opinion_after", after)):
            picture[name] = values["opinion"][users].tolist() if "opinion" in values else None
        return picture

    def _edges(self, users: list[int], followed: dict[int, list[int]]) -> list[list[int]]:
        places = {user: place for place, user in enumerate(users)}
        return [
            [places[user], places[contact]]
            for user in users
            for contact in followed.get(user, ())
            if contact in places and (self.graph.directed or user < contact)
        ]


def _values(graph: Graph) -> dict[str, Any]:
    values = {"community": graph.community, "group": graph.group}
    values["opinion"] = graph.values.get("opinion")  # type: ignore[assignment]
    return {name: array.copy() for name, array in values.items() if array is not None}


def _connected_sample(graph: Graph) -> list[int]:
    """Users as a depth-first search meets them, so that any first part hangs together."""
    rng, present = np.random.default_rng(0), graph.present
    degrees = (graph.in_degree + graph.out_degree)[present]
    chosen: dict[int, None] = {}
    for start in present[np.argsort(-degrees, kind="stable")].tolist():
        path = [start] * (start not in chosen)
        while path and len(chosen) < MOST_USERS:
            chosen[path[-1]] = None
            new = [one for one in graph.neighbours(path[-1]).tolist() if one not in chosen]
            if not new:
                path.pop()
                continue
            path.append(new[rng.integers(len(new))])
        if len(chosen) == MOST_USERS:
            break
    return list(chosen)


def _joining(graph: Graph, old: list[int], newcomers: list[int], room: int) -> list[int]:
    """The earliest newcomers who have an edge into the sample, or all if there is room."""
    if len(newcomers) <= room:
        return newcomers
    sample, joining = set(old), list[int]()
    for user in newcomers:
        if len(joining) == room:
            break
        if not sample.isdisjoint(graph.neighbours(user).tolist()):
            sample.add(user)
            joining.append(user)
    return joining
