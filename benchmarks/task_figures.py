"""The two figures of docs/tasks.md, from the results of tasks.py on the default network."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from contactrec.experiments.averages import margin

STYLES = {
    "ppo": ("PPO, the recipe", "#0072b2"),
    "ppo-gamma-0": ("The recipe with gamma 0", "#d55e00"),
    "retention-planner": ("Scripted planner (oracle)", "#009e73"),
    "introductions-planner": ("Scripted planner (oracle)", "#009e73"),
    "myopic-oracle": ("Myopic oracle", "#555555"),
}
CAPTION = "Means of five seeds; bands are 95% intervals"


def curves(results):
    tasks = results.groupby("task", sort=False)
    figure = Figure((3 * len(tasks), 3.3), layout="constrained")
    for axes, (task, runs) in zip(
        figure.subplots(1, len(tasks), squeeze=False)[0], tasks, strict=True
    ):
        for agent in ("ppo", "ppo-gamma-0"):
            records = runs.loc[runs["agent"] == agent, "curve"]
            steps = np.array(records.iloc[0]["steps"]) / 1e6
            _band(axes, steps, [record["validation"] for record in records], agent)
        _finish(axes, task, "Training steps, millions")
    figure.axes[0].set_ylabel("Reward per step, validation split")
    return _captioned(figure)


def behaviour(results):
    figure = Figure((12, 3.3), layout="constrained")
    panels = [
        (
            "Retention",
            "unpaid-by-patience",
            "share of contacts that cannot pay",
            "The user's patience",
        ),
        ("Retention", "stayed", "share of users still there", "The user's turn"),
        ("Introductions", "unpaid", "share of contacts that cannot pay", "Round"),
        ("Introductions", "reward", "reward per user", "Round"),
    ]
    for axes, (task, name, title, across) in zip(figure.subplots(1, 4), panels, strict=True):
        for agent in ("ppo", f"{task.lower()}-planner", "myopic-oracle"):
            records = results.loc[
                (results["task"] == task) & (results["agent"] == agent), "by-turn"
            ]
            lines = [record[name] for record in records]
            _band(axes, np.arange(len(lines[0])) + 1, lines, agent)
        axes.xaxis.get_major_locator().set_params(integer=True)
        _finish(axes, f"{task}:\n{title}", across)
    return _captioned(figure)


def _band(axes, across, lines, agent):
    table, (label, colour) = pd.DataFrame(lines), STYLES[agent]
    mean, spread = table.mean(), table.agg(margin)
    axes.plot(across, mean, color=colour, label=label)
    axes.fill_between(across, mean - spread, mean + spread, color=colour, alpha=0.2, linewidth=0)


def _finish(axes, title, across):
    axes.set_title(title, size=10, loc="left")
    axes.set(
        xlabel=across,
        ylim=(min(axes.dataLim.ymin, 0) - 0.02 * axes.dataLim.ymax, 1.12 * axes.dataLim.ymax),
    )
    axes.spines[["top", "right"]].set_visible(False)


def _captioned(figure):
    figure.legend(
        *figure.axes[0].get_legend_handles_labels(),
        loc="outside upper center",
        ncols=3,
        frameon=False,
    )
    figure.supxlabel(CAPTION, size=9, color="0.4")
    return figure
