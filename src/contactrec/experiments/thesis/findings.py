"""The thesis's findings, each as a test on the means over seeds."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from contactrec.experiments.averages import meaningful
from contactrec.experiments.comparison import Comparison
from contactrec.experiments.thesis.design import (
    BANDITS,
    NEIGHBOURHOOD,
    PLAIN,
    REWARDED_METRICS,
    rewarded,
)


@dataclass(frozen=True)
class Finding:
    """A claim about `metric`, whether it holds here, and the figures that decide it."""

    metric: str
    claim: str
    holds: bool
    evidence: str

    @property
    def verdict(self) -> str:
        return "holds" if self.holds else "does not hold"


def judge(comparison: Comparison) -> list[Finding]:
    """Every finding whose metric was recorded."""
    history = comparison.history
    findings = []
    for column, test in _TESTS.items():
        if column in history:
            curves = meaningful(history, column).pivot_table(column, "round", "agent")
            curves = curves.reindex(columns=PLAIN).ffill().bfill().fillna(0)
            findings += (
                []
                if curves.empty
                else [
                    Finding(column, claim, bool(holds), why) for claim, holds, why in test(curves)
                ]
            )
    table = comparison.table.set_index("agent")
    return findings + [_rewarding(table, metric) for metric in REWARDED_METRICS if metric in table]


Outcomes = Iterator[tuple[str, bool | np.bool_, str]]


def _rd(curves: pd.DataFrame) -> Outcomes:
    low, high = curves.to_numpy().min(), curves.to_numpy().max()
    yield "RD never moves", low == high, f"between {low:.4f} and {high:.4f}"


def _rae(curves: pd.DataFrame) -> Outcomes:
    last = curves.iloc[-1]
    holds = last[NEIGHBOURHOOD].min() > last[BANDITS].max()
    yield "RAE is higher for neighbourhood agents than for bandits", holds, _by_family(last)


def _dgc(curves: pd.DataFrame) -> Outcomes:
    change = curves.iloc[-1] - curves.iloc[0]
    yield "DGC falls for all", (change < 0).all(), f"changes from {_range(change, '+')}"
    yield (
        "DGC falls least for Jaccard",
        change.idxmax() == "jaccard",
        _leader(change, "jaccard", "+"),
    )
    holds = change[BANDITS].max() < change[NEIGHBOURHOOD].min()
    yield "DGC falls most for bandits", holds, _by_family(change, "+")


def _aew(curves: pd.DataFrame) -> Outcomes:
    first, last = curves.iloc[0], curves.iloc[-1]
    lowest = f"{first.idxmin()} {first.min():.4f}"
    yield "AEW starts lowest for Jaccard", first.idxmin() == "jaccard", f"lowest: {lowest}"
    holds = first[BANDITS].min() > first[NEIGHBOURHOOD].max()
    yield "AEW starts highest for bandits", holds, _by_family(first)
    early, late = first.max() - first.min(), last.max() - last.min()
    yield (
        "AEW converges (the spread at least halves)",
        late <= early / 2,
        f"spread {early:.4f}, then {late:.4f}",
    )


def _ccc(curves: pd.DataFrame) -> Outcomes:
    bandits = curves[BANDITS]
    rise, fall = bandits.max() - bandits.iloc[0], bandits.iloc[-1] - bandits.max()
    evidence = "; ".join(f"{name} {rise[name]:+.4f}, then {fall[name]:+.4f}" for name in BANDITS)
    # A rise that would print as zero is noise.
    holds = (rise.round(4) > 0).all() and (fall.round(4) < 0).all()
    yield "CCC rises at first for bandits, then falls", holds, evidence


def _ltn(curves: pd.DataFrame) -> Outcomes:
    last = curves.iloc[-1]
    yield "Thompson ends highest on LTN", last.idxmax() == "thompson", _leader(last, "thompson")


def _pgc(curves: pd.DataFrame) -> Outcomes:
    last = curves.iloc[-1]
    holds = last[BANDITS].max() <= last[NEIGHBOURHOOD].min() / 2
    yield "PGC is far lower for bandits (at most half)", holds, _by_family(last)


_TESTS = {
    "rd": _rd,
    "rae": _rae,
    "dgc": _dgc,
    "aew": _aew,
    "ccc": _ccc,
    "ltn-interval": _ltn,
    "pgc": _pgc,
}


def _rewarding(table: pd.DataFrame, metric: str) -> Finding:
    paid = table.loc[[rewarded(bandit, metric) for bandit in BANDITS]].set_axis(BANDITS)
    gain = paid[metric] - table.loc[BANDITS, metric]
    cost = paid["accepted"] / table.loc[BANDITS, "accepted"] - 1
    evidence = "; ".join(
        f"{name} {gain[name]:+.4f} with {cost[name]:+.0%} edges" for name in BANDITS
    )
    claim = f"Rewarding {metric.upper()} improves it for at least one bandit"
    return Finding(f"rewarded-{metric}", claim, bool((gain.round(4) > 0).any()), evidence)


def _range(values: "pd.Series[float]", sign: str = "") -> str:
    return f"{values.min():{sign}.4f} to {values.max():{sign}.4f}"


def _by_family(values: "pd.Series[float]", sign: str = "") -> str:
    near, bandits = (_range(values[family], sign) for family in (NEIGHBOURHOOD, BANDITS))
    return f"neighbourhood {near}; bandits {bandits}"


def _leader(values: "pd.Series[float]", name: str, sign: str = "") -> str:
    others = values.drop(name)
    return (
        f"{name} {values[name]:{sign}.4f}; best other: {others.idxmax()} {others.max():{sign}.4f}"
    )
