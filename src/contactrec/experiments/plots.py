"""Figures of a comparison."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from contactrec.experiments.averages import margin, meaningful
from contactrec.experiments.printing import TOTALS
from contactrec.experiments.store import atomically
from contactrec.metrics import MAIN_METRICS
from contactrec.metrics.opinions import OPINION_METRICS

TITLES = {
    "reward": "Total reward",
    "gain": "Reward beyond that of none",
    "accepted": "Accepted edges",
    "polarisation": "Polarisation",
    "disagreement": "Disagreement",
    "nci": "Neighbour correlation index (NCI)",
    "rwc": "Random walk controversy (RWC)",
    "dgc": "Degree Gini complement (DGC)",
    "ccc": "Clustering complement (CCC)",
    "cegc": "Community edge Gini complement (CEGC)",
    "rd": "Reciprocal diameter (RD)",
    "rae": "Reciprocal average eccentricity (RAE)",
    "aew": "Average edge weakness (AEW)",
    "ltn": "Long-tail novelty (LTN)",
    "pgc": "Prediction Gini complement (PGC)",
}
TITLES |= {f"{name}-interval": f"{name.upper()} per interval" for name in ("aew", "ltn", "pgc")}
_RANGES = {  # what a band cannot pass, unless that is 0 and 1
    "reward": (-np.inf, np.inf),
    **dict.fromkeys(("accepted", "rae", "polarisation", "disagreement"), (0, np.inf)),
    **dict.fromkeys(("nci", "rwc"), (-1, 1)),
}


def save(figure: Figure, path: Path) -> None:
    """Write `figure` as a PNG file, which replaces `path` only once it is whole."""
    with atomically(path) as draft:
        figure.savefig(draft, format="png", dpi=110)


def totals(table: pd.DataFrame) -> Figure:
    """Bars of each agent's total reward, any gain, and accepted edges."""
    figure = Figure((10, 1.3 + 0.32 * len(table)), layout="constrained")
    places, names = np.arange(len(table)), [name for name in TOTALS if name in table]
    for axes, name in zip(figure.subplots(1, len(names), sharey=True), names, strict=True):
        colours = [_colour(place) for place in range(len(table))]
        bars = axes.barh(places, table[name], xerr=table[f"{name}-ci"].fillna(0), color=colours)
        digits = sum(table[name].abs().max() < limit for limit in (100, 10)) * (name != "accepted")
        axes.bar_label(bars, fmt=f"{{:,.{digits}f}}", padding=4, size=9)
        axes.set_yticks(places, map(_literal, table["agent"]))
        axes.set(ylim=(len(table) - 0.4, -0.6), xmargin=0.1 * len(names))
        _style(axes, name)
    figure.supxlabel(_caption(table["seeds"].max(), "whiskers"), size=9, color="0.4")
    return figure


def overview(history: pd.DataFrame, names: Sequence[str] | None = None) -> Figure:
    """A panel for each metric, with a line for each agent over the rounds."""
    if names is None:
        has_own_reward = bool((history["reward"] != history["accepted"]).any())
        names = [*["reward"] * has_own_reward, "accepted", *OPINION_METRICS, *MAIN_METRICS]
    names = [name for name in names if name in history]
    n_columns = min(len(names), 3)
    n_rows = -(-len(names) // n_columns)
    figure = Figure((max(4.2 * n_columns, 7.5), 3 * n_rows + 1.2), layout="constrained")
    for place, name in enumerate(names, 1):
        axes = figure.add_subplot(n_rows, n_columns, place)
        _curves(axes, history, name)
    labels = [_literal(agent) for agent in history["agent"].unique()]
    figure.legend(axes.lines, labels, loc="outside upper center", ncols=4, frameon=False)
    figure.supxlabel(_caption(history["seed"].nunique(), "bands"), size=9, color="0.4")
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


def _curves(axes: Axes, history: pd.DataFrame, name: str) -> None:
    for place, (_, runs) in enumerate(history.groupby("agent", sort=False)):
        by_round = meaningful(runs, name).groupby("round")[name]
        mean, spread = by_round.mean(), by_round.agg(margin).fillna(0)
        bottom, top = _RANGES.get(name, (0, 1))
        band = (mean - spread).clip(bottom), (mean + spread).clip(upper=top)
        axes.plot(mean.index, mean, color=_colour(place), marker="o" * (len(mean) == 1))
        axes.fill_between(mean.index, *band, color=_colour(place), alpha=0.15, linewidth=0)
    axes.set_xlabel("Round")
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    axes.ticklabel_format(axis="y", useOffset=False)
    _style(axes, name)


def _style(axes: Axes, name: str) -> None:
    axes.set_title(TITLES.get(name, name), size=10, loc="left")
    axes.spines[["top", "right"]].set_visible(False)


def _colour(place: int) -> tuple[float, ...]:
    return tuple(colormaps["tab20"](2 * place % 20 + place // 10 % 2))


def _caption(n_seeds: int, marks: str) -> str:
    return f"Means of {n_seeds} seeds; {marks} are 95% intervals" if n_seeds > 1 else "One seed"


def _literal(label: str) -> str:
    """Keep matplotlib from reading a label as mathematics."""
    return label.replace("$", r"\$")
