"""How the latest step changed a metric, for `Step.delta`."""

from dataclasses import replace

import numpy as np

from contactrec.graph import Graph
from contactrec.metrics.distances import distance_metrics
from contactrec.metrics.groups import GROUP_METRICS, missing_groups
from contactrec.metrics.names import DISTANCES, OF_RECOMMENDATIONS
from contactrec.metrics.tracked import CHANGES
from contactrec.rewards.payoff import Metric, Step, checked_number
from contactrec.state.state import State

_OF_TOTALS = (*OF_RECOMMENDATIONS, "exposure-share")


class Deltas:
    """Measures changes, evaluating a function of the graph about once per accepted edge."""

    def __init__(self, state: State) -> None:
        self._state = state
        self.current: Step | None = None  # the step whose reward is being worked out
        self._values: dict[int, dict[Metric, float]] = {}  # by the graph's number of edges

    def forget(self) -> None:
        self._values.clear()
        self.current = None

    def __call__(self, step: Step, metric: Metric) -> float:
        if step is not self.current:
            raise RuntimeError(
                "this Step is over and the graph has moved on; "
                "call step.delta inside the reward function, and keep the number"
            )
        if metric in GROUP_METRICS and step.graph.group is None:
            raise missing_groups()
        if metric in CHANGES:
            changes = self._state.tracked.changes
            return float(changes[CHANGES.index(metric)]) if step.accepted else 0.0
        if metric in _OF_TOTALS:
            return self._of_recommendations(step, str(metric))
        if not callable(metric) and metric not in DISTANCES:
            known = ", ".join([*CHANGES, *DISTANCES, *_OF_TOTALS])
            raise ValueError(f"unknown metric {metric!r}; choose from {known}, or pass a function")
        return self._of_graph(step, metric) if step.accepted else 0.0

    def _of_graph(self, step: Step, metric: Metric) -> float:
        n_edges = step.graph.n_edges
        self._values = {size: self._values.get(size, {}) for size in (n_edges - 1, n_edges)}
        before, after = self._values.values()
        if metric not in before:
            before[metric] = _evaluate(metric, step.graph.without_edge(step.user, step.contact))
        if metric not in after:
            after[metric] = _evaluate(metric, step.graph)
        return after[metric] - before[metric]

    def _of_recommendations(self, step: Step, metric: str) -> float:
        tracked, present = self._state.tracked, self._state.graph.present
        after = self._state.feedback.totals(present)
        before = replace(
            after,
            times_recommended=after.times_recommended - (present == np.uint32(step.contact)),
            accepted=after.accepted - step.accepted,
            weakness=after.weakness - step.accepted * tracked.last_weakness,
            novelty=after.novelty - step.accepted * tracked.last_novelty,
        )
        old, new = (
            totals.metrics()[metric]
            if metric in OF_RECOMMENDATIONS
            else tracked.groups.metrics(self._state.graph, totals.times_recommended)[metric]
            for totals in (before, after)
        )
        # Rounding keeps the error of a running sum from passing for a rise.
        return round(new - old, 14)


def _evaluate(metric: Metric, graph: Graph) -> float:
    if callable(metric):
        return checked_number(metric(graph), metric)
    return distance_metrics(graph.adjacency)[metric]
