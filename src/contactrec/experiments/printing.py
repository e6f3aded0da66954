"""A comparison's table as a newcomer should see it."""

from typing import TYPE_CHECKING, Any

from contactrec.experiments.averages import meaningful
from contactrec.experiments.store import OWN_SETTINGS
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


def formatted(table: "pd.DataFrame", start: "pd.Series[Any]") -> "pd.DataFrame":
    """The main columns of a comparison's `table` as text. `start` is the runs' mean in round 0."""
    import pandas as pd

    table = table.sort_values("reward", ascending=False, kind="stable")
    if table["objective"].nunique() > 1:  # rewards of different kinds cannot be ranked together
        table = table.sort_values("objective", kind="stable")
    shown = table[["agent", *(name for name in ("mode", "objective") if table[name].nunique() > 1)]]
    for name in (name for name in TOTALS if name in table):
        values = zip(table[name], table[f"{name}-ci"], strict=True)
        shown[name] = [f"{mean:,.1f}" + f" ± {ci:,.1f}" * (ci == ci) for mean, ci in values]
    recorded = [METRICS[name] for name in table.columns if name in METRICS]
    for name in (metric.name for metric in recorded):
        if name != "shortlist-recall" or set(table["mode"]) != {"whole network"}:
            shown[name] = meaningful(table, name)[name].map("{:.4f}".format)
    if OWN_SETTINGS in table:
        shown[OWN_SETTINGS] = table[OWN_SETTINGS]
    of_graph = (one.name for one in recorded if one.reads in (Reads.GRAPH, Reads.TRACKED))
    before = {name: f"{start[name]:.4f}" for name in of_graph}
    rows = [pd.DataFrame([{"agent": "(starting graph)"} | before])] * bool(before)
    return pd.concat([shown, *rows], ignore_index=True).astype(object).fillna("")


def with_legend(shown: "pd.DataFrame") -> str:
    """The table, and below it a line on each column."""
    meanings = {name: metric.meaning for name, metric in METRICS.items()} | _MEANINGS
    names = [name for name in shown.columns if meanings.get(name)]
    width = max(map(len, names))
    legend = (f"{name:<{width}}  {meanings[name]}" for name in names)
    return "\n".join([*map(str.rstrip, shown.to_string(index=False).splitlines()), "", *legend])
