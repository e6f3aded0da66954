"""The compiled rewards. Each tracked metric gives three: a rise, a change, the whole change."""

from functools import partial
from typing import Any

from contactrec.compiled.kernels import made_from
from contactrec.metrics import METRICS, Metric, Reads
from contactrec.metrics.groups import is_minority
from contactrec.metrics.opinions import spread_of
from contactrec.metrics.ratio import change_since_mark
from contactrec.rewards.declaring import reward
from contactrec.state.state import State


@reward("acceptance")
def acceptance(state: State, user: int, contact: int) -> float:
    return 1.0


@reward("exposure-share", requires=("groups",))
def from_minority(state: State, user: int, contact: int) -> float:
    return is_minority(state.tracked.groups, contact)


@reward("other-community")
def from_other_community(state: State, user: int, contact: int) -> float:
    community = state.tracked.mixing.community
    return bool(
        min(community[user], community[contact]) >= 0 and community[user] != community[contact]
    )


@reward("polarisation-fall", paid="always", requires=("opinion",))
def polarisation_fall(state: State, user: int, contact: int) -> float:
    return state.tracked.opinions.marked - spread_of(state.tracked.opinions)


def _declare_rewards_of(metric: Metric) -> None:
    ratio_of: Any = metric.function
    declare = partial(reward, requires=("groups",) * metric.needs_groups)

    @declare(metric.name)
    @made_from(ratio_of)
    def rise(state: State, user: int, contact: int) -> float:
        return change_since_mark(ratio_of(state.tracked)) > 0

    @declare(f"{metric.name}-delta", paid="step", per_start_edge=True)
    @made_from(ratio_of)
    def change(state: State, user: int, contact: int) -> float:
        return change_since_mark(ratio_of(state.tracked))

    @declare(f"{metric.name}-whole-change", paid="always", per_start_edge=True)
    @made_from(ratio_of)
    def whole_change(state: State, user: int, contact: int) -> float:
        return change(state, user, contact)


for _metric in METRICS.values():
    if _metric.reads is Reads.TRACKED:
        _declare_rewards_of(_metric)
