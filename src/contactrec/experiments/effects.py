"""What an agent does to each metric, as differences from another agent that are paired by seed."""

import warnings
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from contactrec._utils.arguments import check_names
from contactrec.experiments.averages import meaningful
from contactrec.experiments.recording import NOT_METRICS, SUFFIXES, name_of

if TYPE_CHECKING:
    import pandas as pd

_RESULTS = ["effect", "low", "high", "p", "p-adjusted", "seeds"]


def metric_columns(frame: "pd.DataFrame", grid: Sequence[str]) -> list[str]:
    """The columns of a history or a table that hold a metric, built in or not."""
    others = (*NOT_METRICS, *grid)
    names = map(str, frame.columns)
    return [name for name in names if name not in others and not name.endswith(SUFFIXES)]


def find_agent(name: str, labels: Iterable[str]) -> str:
    """The label of an agent, which may have gained a mark such as "(oracle)"."""
    labels = list(dict.fromkeys(labels))
    for label in (name, f"{name} (oracle)", f"{name} (ceiling)", f"{name} (ceiling) (oracle)"):
        if label in labels:
            return label
    raise ValueError(
        f"the study has no agent {name!r} to measure effects against; "
        f"add it, or choose versus from {', '.join(labels)}"
    )


def paired_effects(
    finals: "pd.DataFrame", grid: Sequence[str], versus: str, metrics: Iterable[Any] | None
) -> "pd.DataFrame":
    """See `Comparison.effects`. `finals` has a row for each run."""
    import pandas as pd
    from scipy.stats import false_discovery_control

    versus = find_agent(versus, finals["agent"])
    pairs = _pairs(finals, grid, versus, _chosen(finals, grid, versus, metrics))
    keys = [*grid, "agent", "versus", "metric"]
    pairs["row"] = pairs.groupby(keys, sort=False).ngroup()
    pairs = pairs.sort_values("row", kind="stable")
    effects = pairs.drop_duplicates("row")[keys].reset_index(drop=True)
    counts = np.bincount(pairs["row"])
    results = np.full((len(effects), 4), np.nan)
    for count in np.unique(counts):  # they differ in a stopped study
        block = pairs[(counts == count)[pairs["row"]]]
        own, other = (block[side].to_numpy(float).reshape(-1, count) for side in ("own", "other"))
        results[counts == count] = _tested(own, other)
    p_values, adjusted = results[:, 3], np.full(len(effects), np.nan)
    if (is_tested := ~np.isnan(p_values)).any():
        adjusted[is_tested] = false_discovery_control(p_values[is_tested])
    columns = dict(zip(_RESULTS, [*results.T, adjusted, counts], strict=True))
    return pd.concat([effects, pd.DataFrame(columns)], axis=1)


def _chosen(
    finals: "pd.DataFrame", grid: Sequence[str], versus: str, metrics: Iterable[Any] | None
) -> list[str]:
    recorded = metric_columns(finals, grid)
    if metrics is not None:
        names = [*map(name_of, [metrics] if isinstance(metrics, str) else metrics)]
        check_names("metric for effects:", names, ["reward", "accepted", *recorded])
        return list(dict.fromkeys(names))
    left_out = {"accepted"} if finals["accepted"].eq(finals["reward"]).all() else set()
    if versus == "none":  # these would only repeat the agent's own values
        left_out |= {"accepted", "recall", "shortlist-recall"}
    if finals["mode"].eq("whole network").all():
        left_out.add("shortlist-recall")
    return [name for name in ("reward", "accepted", *recorded) if name not in left_out]


def _pairs(
    finals: "pd.DataFrame", grid: Sequence[str], versus: str, names: list[str]
) -> "pd.DataFrame":
    """A row for each cell, agent, metric and seed in which both agents have a value."""
    import pandas as pd

    finals = finals.reset_index(drop=True)
    runs = finals[list(dict.fromkeys([*grid, "agent", "objective", "seed"]))].assign(versus=versus)
    ranks = {
        "cell": finals.groupby(list(grid), sort=False).ngroup() if grid else 0,
        "rank": finals["agent"].factorize()[0],
    }
    runs = runs.assign(**ranks)
    blocks = []
    for name in names or ["reward"]:
        values = runs.assign(metric=name, own=meaningful(finals, name)[name]).dropna(subset="own")
        same = ["cell", "seed", *["objective"] * (name == "reward")]  # rewards of one kind only
        is_rival = values["agent"] == versus
        rival = values.loc[is_rival, [*same, "own"]].rename(columns={"own": "other"})
        blocks.append(values[~is_rival & bool(names)].merge(rival, on=same))
    return pd.concat(blocks, ignore_index=True).sort_values(["cell", "rank"], kind="stable")


def _tested(own: Any, other: Any) -> Any:
    """The mean difference, its interval and its p-value, for each row of seeds."""
    from scipy.stats import ttest_rel

    # The same sum in another order differs by rounding, which is no effect however consistent.
    own = np.where(np.isclose(own, other, rtol=1e-12, atol=1e-15), other, own)
    differences = own - other
    mean = differences.mean(axis=1)
    results = np.full((len(mean), 4), np.nan)
    if own.shape[1] > 1:
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # no variance
            test = ttest_rel(own, other, axis=1)
            results[:, 1:] = np.column_stack([*test.confidence_interval(), test.pvalue])
        is_constant = np.ptp(differences, axis=1) == 0
        results[is_constant] = np.column_stack([mean, mean, mean, mean == 0])[is_constant]
    results[:, 0] = mean
    return results
