"""Which rows of a history to average, and how sure the mean is."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

_OF_ACCEPTED = ("aew", "ltn")
_DEFAULTS = {"pgc": 1, "precision": 0, "exposure-share": 0}  # without any recommendation


def meaningful(history: "pd.DataFrame", name: str) -> "pd.DataFrame":
    """The rows where a metric has something to average over, rather than its default value."""
    metric = name.removesuffix("-interval")
    is_interval = name != metric
    if metric in _OF_ACCEPTED:
        counts = history["accepted"]
        return history[(counts > 0) & ((counts.diff() > 0) | (not is_interval))]
    if metric not in _DEFAULTS:
        return history
    # A history does not count recommendations, but each of these shows that there were some.
    suffix, accepted = "-interval" * is_interval, history["accepted"]
    has_any = (accepted.diff() if is_interval else accepted) > 0
    for other, default in _DEFAULTS.items():
        if other + suffix in history:
            has_any |= history[other + suffix].fillna(default) != default
    return history[has_any & (history["steps"] > 0)]


def margin(values: Any) -> Any:
    """Half the width of Student's 95% interval for the mean; NaN for a single value.

    `values` is a Series, or a groupby, whose groups are then all done at once.
    """
    from scipy.special import stdtrit

    counts = values.count()
    return stdtrit(counts - 1, 0.975) * values.std() / (counts + (counts == 0)) ** 0.5


def with_gain(finals: "pd.DataFrame", grid: Sequence[str] = ()) -> "pd.DataFrame":
    """Add each run's reward minus that of `none` with the same seed, if `none` earned any."""
    same = [finals[name] for name in dict.fromkeys([*grid, "objective", "seed"])]
    control = finals["reward"].where(finals["agent"] == "none").groupby(same).transform("first")
    return finals.assign(gain=finals["reward"] - control) if control.any() else finals
