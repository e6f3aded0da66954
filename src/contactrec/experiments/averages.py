"""Which rows of a history to average, and how sure the mean is."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd


def meaningful(history: "pd.DataFrame", name: str) -> "pd.DataFrame":
    """The rows where a metric has something to average over, rather than its default value."""
    metric = name.removesuffix("-interval")
    if metric not in ("aew", "ltn", "pgc"):
        return history
    counts = history["steps" if metric == "pgc" else "accepted"]
    if metric == "pgc":  # steps that were all passes leave it at 1
        counts = counts * ((history["accepted"] > 0) | (history[name] != 1))
    is_interval = name != metric
    return history[(counts > 0) & ((counts.diff() > 0) | (not is_interval))]


def margin(values: "pd.Series[Any]") -> float:
    """Half the width of Student's 95% interval for the mean; NaN for a single value."""
    from scipy.special import stdtrit

    return float(stdtrit(values.count() - 1, 0.975) * values.std() / max(values.count(), 1) ** 0.5)


def with_gain(finals: "pd.DataFrame") -> "pd.DataFrame":
    """Add each run's reward minus that of `none` with the same seed, if `none` earned any."""
    same = [finals["objective"], finals["seed"]]
    control = finals["reward"].where(finals["agent"] == "none").groupby(same).transform("first")
    return finals.assign(gain=finals["reward"] - control) if control.any() else finals
