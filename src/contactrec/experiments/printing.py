"""A comparison's table as a newcomer should see it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from contactrec.experiments.averages import meaningful
from contactrec.experiments.effects import metric_columns
from contactrec.experiments.recording import OWN_SETTINGS
from contactrec.metrics import METRICS, Reads

if TYPE_CHECKING:
    import pandas as pd

TOTALS = ("reward", "gain", "accepted")
_MEANINGS = {
    "mode": "What the agent chose from: everyone, or a shortlist drawn up for each user.",
    "objective": "The reward that the agent was paid.",
    "reward": "The total earned; the best agent comes first. ± is the 95% margin over seeds.",
    "gain": "The reward minus that of none, which recommends nobody, with the same seed.",
    "accepted": "The recommendations that became edges.",
    OWN_SETTINGS: "What the agent had its own way, so that it is not on equal terms with the rest.",
}
LEVEL = 0.05


def meanings() -> dict[str, str]:
    """A line on each column that has one."""
    return {name: metric.meaning for name, metric in METRICS.items()} | _MEANINGS


def formatted(
    table: "pd.DataFrame", starts: "pd.DataFrame", grid: Sequence[str] = ()
) -> "pd.DataFrame":
    """The main columns of a comparison's `table` as text. `starts` has each run's round 0."""
    import pandas as pd

    cells = table.groupby(list(grid), sort=False).ngroup() if grid else 0
    # Rewards of different kinds cannot be ranked together.
    table = table.assign(_cell=cells).sort_values(
        ["_cell", "objective", "reward"], ascending=[True, True, False], kind="stable"
    )
    varied = [name for name in ("mode", "objective") if table[name].nunique() > 1]
    shown = table[list(dict.fromkeys([*grid, "agent", *varied]))].astype(str)
    for name in (name for name in TOTALS if name in table):
        values = zip(table[name], table[f"{name}-ci"], strict=True)
        shown[name] = [f"{mean:,.1f}" + f" ± {ci:,.1f}" * (ci == ci) for mean, ci in values]
    recorded = metric_columns(table, [*grid, "_cell"])
    for name in recorded:
        if name != "shortlist-recall" or set(table["mode"]) != {"whole network"}:
            shown[name] = meaningful(table, name)[name].map(_number)
    if OWN_SETTINGS in table:
        shown[OWN_SETTINGS] = table[OWN_SETTINGS]
    of_graph = [
        name
        for name in recorded
        if name not in METRICS or METRICS[name].reads in (Reads.GRAPH, Reads.TRACKED)
    ]
    rows = [_starting_rows(starts, of_graph, grid)] if of_graph else []
    return pd.concat([shown, *rows], ignore_index=True).astype(object).fillna("")


def with_legend(shown: "pd.DataFrame") -> str:
    """The table, and below it a line on each column."""
    known = meanings()
    names = [name for name in shown.columns if known.get(name)]
    width = max(map(len, names))
    return "\n".join([_text(shown), "", *(f"{name:<{width}}  {known[name]}" for name in names)])


def effects_text(effects: "pd.DataFrame", grid: Sequence[str]) -> str:
    """A row for each cell and agent, and a column for each metric."""
    values = effects[["metric", "effect", "high", "p-adjusted"]].itertuples(index=False)
    cells = [_effect(*row) for row in values]
    keys = [*grid, "agent"]
    wide = effects.assign(text=cells).pivot(index=keys, columns="metric", values="text")
    wide = wide[effects["metric"].unique()].rename_axis(columns=None).reset_index()
    shown = effects[keys].drop_duplicates().merge(wide, on=keys).fillna("")
    note = (
        f"± is the 95% margin. * marks a p-value below {LEVEL} in a paired t-test, adjusted for "
        f"all {effects['p'].count():,} tests (Benjamini-Hochberg)."
        if effects["p"].count()
        else "One seed gives no margins and no tests."
    )
    title = (
        f"Effects: each final value minus that of {effects['versus'].iloc[0]} with the same seed"
    )
    return "\n".join([title, "", _text(shown.astype(str)), "", note])


def _effect(metric: str, effect: float, high: float, p: float) -> str:
    margin = high - effect
    form = ",.1f" if metric in TOTALS else _form(max(abs(effect), margin))
    return (
        f"{effect:+z{form}}"
        + f" ± {margin:{form}}" * (high == high)
        + (" *" if p < LEVEL else "  ")
    )


def _starting_rows(starts: "pd.DataFrame", names: list[str], grid: Sequence[str]) -> "pd.DataFrame":
    """One row, or one for each value of those columns of the grid that change the start."""
    keys = [key for key in grid if _means(starts, names, [key])[names].nunique().max() > 1]
    return _means(starts, names, keys).assign(agent="(starting graph)")


def _means(frame: "pd.DataFrame", names: list[str], keys: list[str]) -> "pd.DataFrame":
    if not keys:
        return frame[names].mean().map(_number).to_frame().T
    return frame.groupby(keys, sort=False)[names].mean().map(_number).reset_index().astype(str)


def _number(value: float) -> str:
    return f"{value:z{_form(abs(value))}}" if value == value else ""


def _form(size: float) -> str:
    """Four decimals, unless they would hide a small value or pad a large one."""
    return ",.1f" if size >= 100 else ".1e" if 1e-12 < size < 5e-5 else ".4f"


def _text(shown: "pd.DataFrame") -> str:
    return "\n".join(map(str.rstrip, shown.to_string(index=False).splitlines()))
