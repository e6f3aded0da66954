"""The network before and after each agent, with every user in the same place throughout."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import compress
from typing import Any

import networkx as nx
import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex

from contactrec.experiments.shown import evenly

Picture = Mapping[str, Any]
_MOST_AGENTS, _MOST_EDGES, _SIZE = 8, 5000, 1000
_PALETTE = [to_hex(colormaps["tab10"](place)) for place in (0, 1, 4, 6, 8, 5, 9)]  # no green or red
_OTHERS = "#999999"


@dataclass(frozen=True)
class Drawing:
    """One panel.

    Attributes:
        agent: Whose run it shows.
        is_before: Whether it shows the start rather than the end.
        users: Each user's id, place, radius and colour.
        counts: How many edges among them were "kept", "lost" and "new".
        paths: The same edges, as SVG paths.
        opacities: Those of the paths, which are fainter where they have many edges.
    """

    agent: str
    is_before: bool
    users: list[tuple[str, tuple[int, int], float, str]]
    counts: dict[str, int]
    paths: dict[str, str]
    opacities: dict[str, float]


@dataclass(frozen=True)
class Drawings:
    panels: list[Drawing]
    coloured_by: str
    marks_minority: bool
    n_shown: int
    n_users: int
    n_agents_left_out: int
    is_thinned: bool


def drawings(pictures: Mapping[str, Picture]) -> Drawings | None:
    """The start is drawn once for all agents in a row that share it."""
    shown = {agent: one for agent, one in [*pictures.items()][:_MOST_AGENTS] if one["ids"]}
    if not shown:
        return None
    first = next(iter(shown.values()))
    kinds = {"opinion": "opinion_before", "group": "group", "community": "community"}
    coloured_by = next(kind for kind, key in kinds.items() if first.get(key) is not None)
    labels = [label for label, _ in Counter(first.get(coloured_by) or []).most_common()]
    minority = first.get("minority") if coloured_by == "group" else None
    if minority is not None:
        labels = [label for label in labels if label != minority] or [None]
        labels.insert(1, minority)
    palette = dict(zip(labels, _PALETTE, strict=False))
    places, panels, start = _layout(shown.values()), [], None
    for agent, picture in shown.items():
        for moment in ("before", "after"):
            if coloured_by == "opinion":
                opinions = np.array(picture[f"opinion_{moment}"], float)
                colours = [to_hex(tuple(one)) for one in colormaps["PuOr"](0.1 + 0.8 * opinions)]
            else:
                colours = [palette.get(label, _OTHERS) for label in picture[coloured_by]]
            panel = _drawing(agent, picture, moment, places, colours)
            if panel.is_before:
                if panel.users == start:
                    continue
                start = panel.users
            panels.append(panel)
    is_thinned = any(count > _MOST_EDGES for one in panels for count in one.counts.values())
    return Drawings(
        panels,
        coloured_by,
        marks_minority=minority is not None,
        n_shown=len(first["ids"]),
        n_users=first["n_users"],
        n_agents_left_out=len(pictures) - len(shown),
        is_thinned=is_thinned,
    )


def _layout(pictures: Iterable[Picture]) -> dict[str, tuple[int, int]]:
    """The starting edges set the places. A later edge counts only to place a user who had none."""
    graph: nx.Graph[str] = nx.Graph()
    later = []
    for picture in pictures:
        ids = [str(one) for one in picture["ids"]]
        graph.add_nodes_from(ids)
        graph.add_edges_from((ids[one], ids[other]) for one, other in picture["before"])
        later += [(ids[one], ids[other]) for one, other in picture["after"]]
    alone = set(nx.isolates(graph))
    graph.add_edges_from([edge for edge in later if not alone.isdisjoint(edge)])
    points = np.array([*nx.spring_layout(graph, iterations=40, seed=0).values()])
    # Loose users drift far off and would squeeze the rest, so radii are spread out by their rank.
    points -= np.median(points, axis=0)
    radii = np.maximum(np.linalg.norm(points, axis=1), 1e-9)
    spread = np.sqrt((radii.argsort().argsort() + 0.5) / len(radii))
    wanted = (spread + np.minimum(radii / np.quantile(radii, 0.9), 1.1)) / 2.1
    points = _SIZE * (0.5 + 0.47 * points * (wanted / radii)[:, None])
    return {user: (round(x), round(y)) for user, (x, y) in zip(graph, points.tolist(), strict=True)}


def _drawing(
    agent: str,
    picture: Picture,
    moment: str,
    places: Mapping[str, tuple[int, int]],
    colours: list[str],
) -> Drawing:
    ids = [str(one) for one in picture["ids"]]
    before, now = (_edges(picture, one) for one in ("before", moment))
    kinds = {"kept": before & now, "lost": before - now, "new": now - before}
    ends = [edge[1:] if picture["directed"] else edge for edge in now]
    degrees = np.bincount(np.array(ends, int).ravel(), minlength=len(ids))
    radii = np.minimum(5 + 1.6 * np.sqrt(degrees), 26).round(1).tolist()
    points = [places[user] for user in ids]
    users = zip(ids, points, radii, colours, strict=True)
    return Drawing(
        agent,
        is_before=moment == "before",
        users=list(compress(users, picture[f"present_{moment}"])),
        counts={kind: len(edges) for kind, edges in kinds.items()},
        paths={kind: _path(edges, points) for kind, edges in kinds.items()},
        opacities={
            kind: round(float(np.clip(300 / max(len(edges), 1), 0.22, 0.9)), 2)
            for kind, edges in kinds.items()
        },
    )


def _path(edges: Iterable[tuple[int, ...]], points: list[tuple[int, int]]) -> str:
    drawn = evenly(sorted(edges), _MOST_EDGES)
    return "".join("M{} {} {} {}".format(*points[one], *points[other]) for one, other in drawn)


def _edges(picture: Picture, moment: str) -> set[tuple[int, ...]]:
    return {tuple(edge if picture["directed"] else sorted(edge)) for edge in picture[moment]}
