"""A grid's effects or final values as coloured tables."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import Colormap, to_hex

from contactrec.experiments.report.tables import on_scale
from contactrec.experiments.shown import cell_names, evenly

_MOST_ROWS, _MOST_COLUMNS, _MOST_AGENTS, _MOST_SQUARES = 25, 21, 12, 12_000


@dataclass(frozen=True)
class Square:
    text: str
    colour: str
    is_dark: bool
    is_clear: bool


@dataclass(frozen=True)
class HeatMaps:
    """The maps of one metric, which share a colour scale.

    Attributes:
        maps: By agent, each row's label and squares. A grid of one key has a single map, whose
            rows are the agents.
        is_thinned: Whether rows, columns or agents were left out.
        gradient: Colours from `low` to `high`.
    """

    metric: str
    of_effects: bool
    columns: list[str]
    maps: dict[str, dict[str, list[Square]]]
    is_thinned: bool
    low: float
    high: float
    gradient: list[str]


def by_metric(
    finals: pd.DataFrame, effects: pd.DataFrame | None, names: Sequence[str], grid: Sequence[str]
) -> list[HeatMaps]:
    """Effects for the metrics that have them, and otherwise means over the seeds."""
    means = finals[[*names]].groupby(_places(finals, grid), sort=False).mean()
    found = {} if effects is None else dict(iter(effects.groupby("metric")))
    heat_maps = []
    for name in names:
        if name in found:
            squares = found[name].set_index(_places(found[name], grid))
            squares = pd.DataFrame({"value": squares["effect"], "is_clear": squares["is_clear"]})
        else:
            squares = pd.DataFrame({"value": means[name].dropna(), "is_clear": False})
        if len(squares):
            most = _MOST_SQUARES // len(names)
            heat_maps.append(_heat_maps(name, name in found, squares, most))
    return heat_maps


def _places(frame: pd.DataFrame, grid: Sequence[str]) -> "list[pd.Series[str]]":
    """Each row's map, row and column. The last key runs along the columns."""
    *down, across = grid
    if not down:
        return [pd.Series("", frame.index), frame["agent"], frame[across].astype(str)]
    return [frame["agent"], cell_names(frame, down), frame[across].astype(str)]


def _heat_maps(metric: str, of_effects: bool, squares: pd.DataFrame, most: int) -> HeatMaps:
    every = [list(squares.index.unique(level)) for level in range(3)]
    agents, columns = every[0][:_MOST_AGENTS], evenly(every[2], _MOST_COLUMNS)
    rows = evenly(every[1], min(max(most // (len(agents) * len(columns)), 2), _MOST_ROWS))
    shown = squares.reindex(pd.MultiIndex.from_product([agents, rows, columns]))
    values = shown["value"].to_numpy(float)
    low, high = squares["value"].min(), squares["value"].max()
    if of_effects:  # centred, so that white is no effect and equal sizes are equally dark
        low, high = -max(-low, high), max(-low, high)
    scale = colormaps["RdBu_r" if of_effects else "YlGnBu"].with_extremes(bad="white")
    shares = (values - low) / (high - low) if high > low else values * 0 + 0.5
    colours = _colours(scale, shares)
    is_dark = scale(0.05 + 0.9 * shares)[:, :3] @ [0.299, 0.587, 0.114] < 0.5
    texts = [on_scale(value, low, high) for value in values.tolist()]
    flat = map(Square, texts, colours, is_dark, shown["is_clear"].eq(True))
    return HeatMaps(
        metric,
        of_effects,
        columns=columns,
        maps={one: {row: [next(flat) for _ in columns] for row in rows} for one in agents},
        is_thinned=[agents, rows, columns] != every,
        low=low,
        high=high,
        gradient=_colours(scale, np.linspace(0, 1, 11)),
    )


def _colours(scale: Colormap, shares: np.ndarray) -> list[str]:
    """The darkest ends are left out, as figures on them would be hard to read."""
    return [to_hex(tuple(colour)) for colour in scale(0.05 + 0.9 * shares).tolist()]
