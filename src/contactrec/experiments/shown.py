"""What the plots and the report show of a study, and what they call it."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import numpy as np

from contactrec.experiments.averages import meaningful
from contactrec.experiments.recording import NOT_METRICS
from contactrec.metrics import METRICS

if TYPE_CHECKING:
    import pandas as pd

Item = TypeVar("Item")
CONTROL = "none"
_TITLES = {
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
    "precision": "Precision",
    "recall": "Recall",
    "shortlist-recall": "Recall of the shortlist",
    "gini": "Gini index of in-degree",
    "gini-minority": "Gini index in the minority",
    "gini-majority": "Gini index in the majority",
    "local-clustering": "Mean local clustering",
    "visibility": "Visibility of the minority",
    "homophily": "Share of edges inside a group",
    "group-homophily": "Group homophily",
    "homophily-minority": "Homophily of the minority",
    "homophily-majority": "Homophily of the majority",
    "degree-gap": "Degree gap",
    "exposure-share": "Minority's share of recommendations",
    "exposure-share-interval": "Minority's share per interval",
}
_ONLY_IF_NAMED = [f"{name}-interval" for name in ("aew", "ltn", "pgc")]
_TITLES |= {name: f"{name[:3].upper()} per interval" for name in _ONLY_IF_NAMED}


class Results(Protocol):
    """What is read of a `Comparison`, which cannot be imported here since it writes the report."""

    @property
    def history(self) -> "pd.DataFrame": ...
    @property
    def table(self) -> "pd.DataFrame": ...
    @property
    def grid(self) -> Sequence[str]: ...
    @property
    def settings(self) -> Mapping[str, Any]: ...
    @property
    def pictures(self) -> Mapping[str, Mapping[str, Any]]: ...

    @property
    def runs(self) -> "pd.DataFrame | None": ...

    def formatted(self) -> "pd.DataFrame": ...
    def effects(self, versus: str) -> "pd.DataFrame": ...


def title(name: str) -> str:
    """A column's name in words. A user's own metric keeps its name."""
    return _TITLES.get(name, name)


def worth_showing(history: "pd.DataFrame", grid: Sequence[str] = ()) -> list[str]:
    """The user's own metrics, then the built-in ones that ever moved, then the totals."""
    others = {*NOT_METRICS, *_ONLY_IF_NAMED, *grid}
    names = [name for name in history.select_dtypes("number") if name not in others]
    own = [str(name) for name in names if not _is_built_in(str(name))]
    moved = [str(name) for name in names if name not in own and history[name].nunique() > 1]
    has_own_reward = bool((history["reward"] != history["accepted"]).any())
    return [*own, *moved, *["reward"] * has_own_reward, "accepted"]


def measured(history: "pd.DataFrame", names: Sequence[str]) -> "pd.DataFrame":
    """`history` with NaN wherever one of these columns had nothing to measure."""
    history = history.reset_index(drop=True)
    columns = {name: meaningful(history, name)[name] for name in names}
    return history.assign(**{name: one[np.isfinite(one)] for name, one in columns.items()})


def finals_of(history: "pd.DataFrame", grid: Sequence[str]) -> "pd.DataFrame":
    return history.groupby([*grid, "agent", "seed"], sort=False).tail(1)


def window_of(settings: Mapping[str, Any], label: object = None) -> Sequence[float]:
    """The rounds between which the agents recommend, or nothing if they always do.

    Where the grid has the key "window", `label` is one of its values.
    """
    runs = (run for run in settings.get("runs", ()) if "window" in run.get("cell", ()))
    swept = {run["cell"]["window"]: run["changes"]["window"] for run in runs}
    if not (window := swept.get(label, settings.get("window"))):
        return ()
    return window[0], np.inf if window[1] is None else window[1]


def cell_names(
    frame: "pd.DataFrame", keys: Sequence[str], *, with_keys: bool = False
) -> "pd.Series[str]":
    """Each row's values of these grid keys, such as "5, 3" or "rounds = 5, slate = 3"."""
    import pandas as pd

    names = pd.Series("", frame.index, dtype=str)
    for place, key in enumerate(keys):
        names += ", " * (place > 0) + f"{key} = " * with_keys + frame[key].astype(str)
    return names


def evenly(items: Sequence[Item], most: int) -> list[Item]:
    """At most so many of `items`, evenly spaced from the first to the last."""
    places = np.linspace(0, len(items) - 1, min(most, len(items)))
    return [items[round(place)] for place in places]


def _is_built_in(name: str) -> bool:
    metric = METRICS.get(name.removesuffix("-interval"))
    return metric is not None and metric.is_built_in
