"""The compiled rewards. Each tracked metric gives two: one for a rise, and one for the change."""

from typing import Any

from contactrec.compiled.kernels import made_from
from contactrec.metrics import METRICS, Metric, Reads
from contactrec.metrics.groups import is_minority
from contactrec.metrics.ratio import change_since_mark
from contactrec.rewards.declaring import reward
from contactrec.state.state import State


@reward("acceptance")
def acceptance(state: State, user: int, contact: int) -> float:
    return 1.0


@reward("exposure-share", needs_groups=True)
def from_minority(state: State, user: int, contact: int) -> float:
    return is_minority(state.tracked.groups, contact)


def _declare_rewards_of(metric: Metric) -> None:
    ratio_of: Any = metric.function

    @reward(metric.name, needs_groups=metric.needs_groups)
    @made_from(ratio_of)
    def rise(state: State, user: int, contact: int) -> float:
        return change_since_mark(ratio_of(state.tracked)) > 0

    @reward(f"{metric.name}-delta", needs_groups=metric.needs_groups, per_start_edge=True)
    @made_from(ratio_of)
    def change(state: State, user: int, contact: int) -> float:
        return change_since_mark(ratio_of(state.tracked))


for _metric in METRICS.values():
    if _metric.reads is Reads.TRACKED:
        _declare_rewards_of(_metric)
