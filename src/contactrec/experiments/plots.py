"""Figures of a comparison."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from contactrec.experiments.averages import margin
from contactrec.experiments.printing import TOTALS
from contactrec.experiments.shown import (
    CONTROL,
    Results,
    evenly,
    finals_of,
    measured,
    title,
    window_of,
    worth_showing,
)
from contactrec.experiments.store import atomically

Colours = Mapping[str, str]
MOST_LINES = 20  # as many as there are colours
_MOST_PANELS, _MOST_BARS, _MOST_TICKS, _LONGEST_LABEL = 24, 100, 8, 48
_WINDOW_COLOUR = "#fdf5dc"  # not grey, which the control's band is
_SHARES = ("dgc", "ccc", "cegc", "rd", "aew", "ltn", "pgc", "precision", "recall", "exposure-share")
_RANGES = {  # what a band cannot pass
    **dict.fromkeys(_SHARES, (0, 1)),
    **dict.fromkeys(("accepted", "rae", "polarisation", "disagreement"), (0, np.inf)),
    **dict.fromkeys(("nci", "rwc"), (-1, 1)),
}


def save(figure: Figure, path: Path) -> None:
    """Write `figure` as a PNG file, which replaces `path` only once it is whole."""
    with atomically(path) as draft:
        figure.savefig(draft, format="png", dpi=110)


def save_figures(comparison: Results, folder: Path) -> None:
    """Write totals.png and metrics.png. Those of a grid show final values against its keys."""
    history, grid = comparison.history, comparison.grid
    names = worth_showing(history, grid)
    if grid:
        sums = [name for name in names if name in TOTALS]
        others = [name for name in names if name not in TOTALS]
        figures = sweep(history, grid, sums), sweep(history, grid, others or sums)
    else:
        figures = totals(comparison.table), overview(history, names, window_of(comparison.settings))
    for figure, name in zip(figures, ("totals.png", "metrics.png"), strict=True):
        save(figure, folder / name)


def totals(table: pd.DataFrame) -> Figure:
    """Bars of each agent's total reward, any gain, and accepted edges."""
    table = table.head(_MOST_BARS)
    figure = Figure((10, 1.3 + 0.32 * len(table)), layout="constrained")
    places, names = np.arange(len(table)), [name for name in TOTALS if name in table]
    colours = table["agent"].map(colours_of(table["agent"]))
    for axes, name in zip(figure.subplots(1, len(names), sharey=True), names, strict=True):
        bars = axes.barh(places, table[name], xerr=table[f"{name}-ci"].fillna(0), color=colours)
        digits = sum(table[name].abs().max() < limit for limit in (100, 10)) * (name != "accepted")
        axes.bar_label(bars, fmt=f"{{:,.{digits}f}}", padding=4, size=9)
        axes.set_yticks(places, map(_literal, table["agent"]))
        axes.set(ylim=(len(table) - 0.4, -0.6), xmargin=0.1 * len(names))
        _style(axes, title(name))
    figure.supxlabel(_caption(table["seeds"].max(), "whiskers"), size=9, color="0.4")
    return figure


def overview(
    history: pd.DataFrame, names: Sequence[str] | None = None, window: Sequence[float] = ()
) -> Figure:
    """A panel for each metric, with a line for each agent over the rounds."""
    names = worth_showing(history) if names is None else names
    names = [name for name in names if name in history][:_MOST_PANELS]
    history, colours = measured(history, names), colours_of(history["agent"])
    caption = _caption(history["seed"].nunique(), "bands")
    caption += ". The agents recommend only in the shaded rounds" * bool(window)
    figure, panels = _panels(len(names), 3, colours, caption)
    for axes, name in zip(panels, names, strict=True):
        draw_curves(axes, history, name, colours, window)
        _style(axes, title(name))
    return figure


def sweep(history: pd.DataFrame, grid: Sequence[str], names: Sequence[str]) -> Figure:
    """A panel for each metric and grid key, with each agent's final value against that key."""
    pairs = [(name, key) for name in names[: max(_MOST_PANELS // len(grid), 1)] for key in grid]
    finals, colours = finals_of(measured(history, names), grid), colours_of(history["agent"])
    caption = _caption(history["seed"].nunique(), "whiskers")
    caption += ". Each panel averages over the other keys" * (len(grid) > 1)
    n_columns = {1: 3, 2: 2 if len(pairs) < 8 else 4}.get(len(grid), len(grid))
    figure, panels = _panels(len(pairs), n_columns, colours, f"Final values. {caption}")
    for axes, (name, key) in zip(panels, pairs, strict=True):
        _draw_sweep(axes, finals, name, key, colours)
        _style(axes, title(name))
    return figure


def learning_curve(curve: pd.DataFrame) -> Figure:
    """A figure of a training run's evaluations against its steps."""
    figure = Figure((6, 3.6), layout="constrained")
    axes = figure.add_subplot(xlabel="Training steps")
    axes.plot(curve["steps"], curve["train"], "o-", label="train split, exploring")
    axes.plot(curve["steps"], curve["validation"], "o-", label="validation split")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.xaxis.set_major_locator(MaxNLocator(5))
    axes.legend(frameon=False)
    _style(axes, "Reward per step")
    return figure


def draw_curves(
    axes: Axes, history: pd.DataFrame, name: str, colours: Colours, window: Sequence[float] = ()
) -> None:
    """Each agent's mean over seeds by round, in a 95% band. `history` comes from `measured`."""
    for agent, (rounds, mean, low, high) in _means(history, name, "round", colours).items():
        axes.plot(rounds, mean, marker="o" * (len(mean) == 1), **_line(agent, colours))
        axes.fill_between(rounds, low, high, color=colours[agent], alpha=0.15, linewidth=0)
    if window:
        first, last = np.minimum(window, history["round"].max())
        axes.axvspan(first, last, color=_WINDOW_COLOUR, linewidth=0, zorder=0)
    axes.update_datalim([(0, 0), (history["round"].max(), 0)], updatey=False)
    axes.autoscale()
    axes.set_xlabel("Round")
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    axes.ticklabel_format(axis="y", useOffset=False)


def colours_of(agents: Iterable[str]) -> dict[str, str]:
    """A colour for each agent, which is the same in every figure. The control is dark grey."""
    labels = list(dict.fromkeys(agents))
    places = {label: place for place, label in enumerate(one for one in labels if one != CONTROL)}
    palette = [to_hex(colormaps["tab20"](2 * place % 20 + place // 10)) for place in range(20)]
    return {one: palette[places[one] % 20] if one in places else "#444444" for one in labels}


def _draw_sweep(axes: Axes, finals: pd.DataFrame, name: str, key: str, colours: Colours) -> None:
    values = finals[key]
    is_scale = values.dtype.kind in "iuf"
    codes, labels = values.factorize()
    runs = pd.DataFrame({key: values if is_scale else codes, name: finals[name]})
    # Cells that share a seed are not independent, so each seed counts once.
    runs = runs.groupby([finals["agent"], finals["seed"], key]).mean().reset_index()
    means = _means(runs, name, key, colours)
    for number, (agent, (places, mean, low, high)) in enumerate(means.items()):
        style = _line(agent, colours)
        if not is_scale:  # there is nothing between two names, so no line joins them
            places = places + 0.6 * ((number + 0.5) / len(means) - 0.5)
            style["linestyle"] = ""
        whiskers = np.abs([mean - low, high - mean])
        axes.errorbar(places, mean, whiskers, marker="o", markersize=4, capsize=3, **style)
    if not is_scale:
        ticks = evenly(range(len(labels)), _MOST_TICKS)
        names = [_literal(str(labels[tick]), longest=20) for tick in ticks]
        axes.set_xticks(ticks, names)
        if len(names) * max(map(len, names)) > 40:
            axes.set_xticks(ticks, names, rotation=30, ha="right")
        axes.set_xlim(-0.5, len(labels) - 0.5)
    elif (np.diff(np.unique(values)) > np.ptp(values) / _MOST_TICKS).all():  # room for each
        axes.set_xticks(values.unique())
    axes.set_xlabel(_literal(key))
    axes.ticklabel_format(axis="y", useOffset=False)


def _means(runs: pd.DataFrame, name: str, along: str, colours: Colours) -> dict[str, Any]:
    """By agent, four rows: the places `along` the axis, the means, and their intervals' ends."""
    grouped = runs.groupby(["agent", along])[name]
    mean, spread = grouped.mean(), margin(grouped).fillna(0)
    bottom, top = _RANGES.get(name.removesuffix("-interval"), (-np.inf, np.inf))
    agents, places = (mean.index.get_level_values(level).to_numpy() for level in (0, 1))
    rows = np.array([places, mean, (mean - spread).clip(bottom), (mean + spread).clip(upper=top)])
    return {one: rows[:, (agents == one) & ~np.isnan(rows[1])] for one in [*colours][:MOST_LINES]}


def _panels(count: int, n_columns: int, colours: Colours, note: str) -> tuple[Figure, list[Axes]]:
    n_columns = min(count, n_columns)
    n_rows = -(-count // n_columns)
    figure = Figure((max(4.2 * n_columns, 7.5), 3 * n_rows + 1.2), layout="constrained")
    agents = [*colours][:MOST_LINES]
    lines = [Line2D([], [], **_line(agent, colours)) for agent in agents]
    figure.legend(lines, map(_literal, agents), loc="outside upper center", ncols=4, frameon=False)
    note += f". Only the first {MOST_LINES} agents are drawn" * (len(colours) > MOST_LINES)
    figure.supxlabel(note, size=9, color="0.4")
    return figure, [figure.add_subplot(n_rows, n_columns, place + 1) for place in range(count)]


def _line(agent: str, colours: Colours) -> dict[str, Any]:
    return {"color": colours[agent], "linestyle": "--" if agent == CONTROL else "-"}


def _style(axes: Axes, heading: str) -> None:
    # A title at a fixed height spares matplotlib a costly search for one.
    axes.set_title(_literal(heading), size=10, loc="left", y=1)
    axes.spines[["top", "right"]].set_visible(False)


def _caption(n_seeds: int, marks: str) -> str:
    return f"Means of {n_seeds} seeds; {marks} are 95% intervals" if n_seeds > 1 else "One seed"


def _literal(label: str, longest: int = _LONGEST_LABEL) -> str:
    """Keep matplotlib from reading a label as mathematics, and a long one from filling the page."""
    label = " ".join(str(label).split())
    return (label if len(label) <= longest else f"{label[: longest - 1]}…").replace("$", r"\$")
