"""Show the latest recommendation amid its user's neighbourhood."""

from typing import TYPE_CHECKING, Any

import numpy as np

from contactrec.graph import Graph

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_DRAWN = 36
_MOST_LISTED = 8
_WINDOW = "contactrec"
_SIZE = (5.6, 5.6)


def render(mode: str, graph: Graph, user: int, contact: int, accepted: bool, reward: float) -> Any:
    """Text for "ansi", pixels for "rgb_array", or a window for "human"."""
    headline = f"User {graph.labels[user]}"
    if contact >= 0:
        answer = "accepted" if accepted else "did not accept"
        headline += f" {answer} {graph.labels[contact]} (reward {reward:.3g})"
    if mode == "ansi":
        return _as_text(graph, user, contact, headline)
    if mode == "human":
        from matplotlib import pyplot

        _draw(pyplot.figure(_WINDOW, _SIZE, clear=True), graph, user, contact, accepted, headline)
        return pyplot.pause(0.25)
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    canvas: Any = FigureCanvasAgg(Figure(_SIZE))
    _draw(canvas.figure, graph, user, contact, accepted, headline)
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())[..., :3].copy()


def close_window() -> None:
    from matplotlib import pyplot

    pyplot.close(_WINDOW)


def _as_text(graph: Graph, user: int, contact: int, headline: str) -> str:
    groups = {"follows": graph.successors(user), "followed by": graph.predecessors(user)}
    if not graph.directed:
        groups = {"contacts": graph.neighbours(user)}
    if contact >= 0:
        groups["in common"] = np.intersect1d(graph.neighbours(user), graph.neighbours(contact))
    lines = [headline]
    for name, users in groups.items():
        shown = ", ".join(map(str, graph.labels[users[:_MOST_LISTED]]))
        lines.append(f"  {name} ({len(users)}): {shown}{', ...' * (len(users) > _MOST_LISTED)}")
    # An id must not be able to send the terminal a control sequence.
    return "".join(
        "".join(letter if letter.isprintable() else "?" for letter in line) + "\n" for line in lines
    )


def _draw(
    figure: "Figure", graph: Graph, user: int, contact: int, accepted: bool, headline: str
) -> None:
    from matplotlib import colormaps
    from matplotlib.collections import LineCollection

    everyone = np.setdiff1d(graph.neighbours(user), [contact])
    is_shared = np.isin(everyone, graph.neighbours(contact) if contact >= 0 else [])
    ring = everyone[np.lexsort((graph.community[everyone], ~is_shared))][:_MOST_DRAWN].tolist()
    # Neighbours shared with the contact come first, and so face it.
    steps = np.arange(len(ring))
    angles = (steps // 2 + 0.5) * (-1.0) ** steps * 2 * np.pi / max(len(ring), 4)
    places = dict(zip(ring, np.column_stack([np.cos(angles), np.sin(angles)]), strict=True))
    places[user] = np.zeros(2)
    if contact >= 0 and contact != user:
        places[contact] = np.array([1.9, 0])

    axes = figure.add_axes((0, 0.06, 1, 0.86), xlim=(-1.25, 2.2), ylim=(-1.5, 1.5), aspect=1)
    axes.set_axis_off()
    links = [(one, other) for one in places for other in graph.successors(one) if other in places]
    colours = ["0.55" if {user, contact} & {*link} else "0.88" for link in links]
    lines = [(places[one], places[other]) for one, other in links]
    axes.add_collection(LineCollection(lines, colors=colours, linewidths=0.8, zorder=1))
    if contact >= 0 and contact != user:
        colour, style = ("#1a9850", "-") if accepted else ("#d73027", "--")
        arrow = {
            "color": colour,
            "linestyle": style,
            "linewidth": 2.5,
            "shrinkA": 12,
            "shrinkB": 12,
        }
        axes.annotate("", (1.9, 0), (0, 0), arrowprops={"arrowstyle": "-|>", **arrow})
    users = list(places)
    axes.scatter(
        [x for x, _ in places.values()],
        [y for _, y in places.values()],
        s=[420 if one in (user, contact) else 130 for one in users],
        c=colormaps["Set3"](graph.community[users] % 12),
        edgecolors="0.3",
        zorder=2,
    )
    for one, (x, y) in places.items():
        x, y = (x, y - 0.22) if one in (user, contact) else (1.16 * x, 1.16 * y)
        label = str(graph.labels[one])[:12]
        axes.text(x, y, label, size=7, ha="center", va="center", parse_math=False)
    figure.suptitle(headline, parse_math=False)
    caption = f"{len(ring)} of {len(everyone)} neighbours, coloured by community"
    figure.text(0.5, 0.03, caption, ha="center", color="0.4", size=9)
