"""Each metric over the rounds, as small pictures that a page can lay out at any width."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure

from contactrec.experiments import plots
from contactrec.experiments.report.page import embedded
from contactrec.experiments.shown import cell_names, evenly, window_of

_MOST_PANELS = 36  # a panel takes about a twentieth of a second
_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "contactrec",  # or the same study would give another file each time
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "0.6",
    "axes.formatter.limits": (-4, 6),
    "xtick.color": "0.35",
    "ytick.color": "0.35",
}


@dataclass(frozen=True)
class Curves:
    """`images` holds each metric's pictures by their cell's name, which is "" without a grid."""

    images: dict[str, dict[str, str]]
    n_cells: int
    has_window: bool


def by_metric(
    history: pd.DataFrame,
    names: Sequence[str],
    grid: Sequence[str],
    colours: plots.Colours,
    settings: Mapping[str, Any],
) -> Curves:
    """Of a large grid only some cells are drawn, evenly spaced from the first to the last."""
    names = [name for name in names if history[name].notna().any()]
    firsts = history.drop_duplicates(grid) if grid else history.head(1)
    n_cells = next((count for count in (6, 3) if count * len(names) <= _MOST_PANELS), 2)
    chosen = firsts.iloc[evenly(range(len(firsts)), n_cells)]
    cells, windows = {}, {}
    for row, label in enumerate(cell_names(chosen, grid, with_keys=True)):
        cell = chosen[list(grid)].iloc[[row]]
        cells[label] = history.merge(cell) if grid else history
        windows[label] = window_of(settings, cell["window"].item() if "window" in grid else None)
    with rc_context(_STYLE):
        images = {name: _images(cells, name, colours, windows) for name in names}
    return Curves(images, len(cells), any(windows.values()))


def _images(
    cells: Mapping[str, pd.DataFrame],
    name: str,
    colours: plots.Colours,
    windows: Mapping[str, Sequence[float]],
) -> dict[str, str]:
    panels = {cell: Figure((3.7, 2.5)).add_axes((0.17, 0.17, 0.8, 0.76)) for cell in cells}
    for cell, axes in panels.items():
        plots.draw_curves(axes, cells[cell], name, colours, windows[cell])
        axes.locator_params(axis="y", nbins=5)
    drawn = [axes.get_ylim() for cell, axes in panels.items() if cells[cell][name].notna().any()]
    images = {}
    for cell, axes in panels.items():
        if drawn:  # one scale for all cells, so that they can be compared
            axes.set_ylim(min(low for low, _ in drawn), max(high for _, high in drawn))
        figure: Any = axes.figure
        figure.savefig(file := io.BytesIO(), format="svg", metadata={"Date": None})
        images[cell] = embedded(file.getvalue(), "svg+xml")
    return images
