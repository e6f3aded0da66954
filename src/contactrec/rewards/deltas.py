"""How the latest step changed a metric, for `Step.delta`."""

from dataclasses import replace

import numpy as np

from contactrec._utils.arguments import checked_number
from contactrec.compiled import kernel
from contactrec.graph import Graph
from contactrec.metrics import METRICS, Metric, Reads
from contactrec.metrics.groups import missing_groups
from contactrec.metrics.ratio import Ratio, change_since_mark
from contactrec.rewards.step import MetricLike, Step
from contactrec.state.state import State


class Deltas:
    """Measures changes, evaluating a function of the graph about once per accepted edge."""

    def __init__(self, state: State) -> None:
        self._state = state
        self.current: Step | None = None  # the step whose reward is being worked out
        self._values: dict[int, dict[MetricLike, float]] = {}  # by the graph's number of edges

    def forget(self) -> None:
        self._values.clear()
        self.current = None

    def __call__(self, step: Step, metric: MetricLike) -> float:
        if step is not self.current:
            raise RuntimeError(
                "this Step is over and the graph has moved on; "
                "call step.delta inside the reward function, and keep the number"
            )
        if not callable(metric):
            declared = _declared(metric, step.graph)
            if declared.reads is Reads.TRACKED:
                return _change(declared.function(self._state.tracked)) if step.accepted else 0.0
            if declared.reads is Reads.RECOMMENDATIONS:
                return self._of_recommendations(step, declared)
        return self._of_graph(step, metric) if step.accepted else 0.0

    def _of_graph(self, step: Step, metric: MetricLike) -> float:
        n_edges = step.graph.n_edges
        self._values = {size: self._values.get(size, {}) for size in (n_edges - 1, n_edges)}
        before, after = self._values.values()
        if metric not in before:
            before[metric] = _evaluate(metric, step.graph.without_edge(step.user, step.contact))
        if metric not in after:
            after[metric] = _evaluate(metric, step.graph)
        return after[metric] - before[metric]

    def _of_recommendations(self, step: Step, metric: Metric) -> float:
        tracked, present = self._state.tracked, self._state.graph.present
        after = self._state.recommendations()
        before = replace(
            after,
            times_recommended=after.times_recommended - (present == np.uint32(step.contact)),
            accepted=after.accepted - step.accepted,
            weakness=after.weakness - step.accepted * tracked.last_weakness,
            novelty=after.novelty - step.accepted * tracked.last_novelty,
        )
        # Rounding keeps the error of a running sum from passing for a rise.
        return round(metric.value(after) - metric.value(before), 14)


def _declared(name: str, graph: Graph) -> Metric:
    if name not in METRICS or METRICS[name].reads is Reads.FUTURE:
        known = ", ".join(one.name for one in METRICS.values() if one.reads is not Reads.FUTURE)
        raise ValueError(f"unknown metric {name!r}; choose from {known}, or pass a function")
    if METRICS[name].needs_groups and graph.group is None:
        raise missing_groups()
    return METRICS[name]


def _evaluate(metric: MetricLike, graph: Graph) -> float:
    return (
        checked_number(metric(graph), metric) if callable(metric) else METRICS[metric].value(graph)
    )


@kernel
def _change(ratio: Ratio) -> float:
    return change_since_mark(ratio)
