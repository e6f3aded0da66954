"""How the latest step changed a metric, for `Step.delta`."""

from dataclasses import replace

from contactrec._utils.arguments import checked_number
from contactrec.compiled import kernel
from contactrec.graph import Graph
from contactrec.metrics import METRICS, Metric, Reads
from contactrec.metrics.groups import missing_groups
from contactrec.metrics.ratio import Ratio, change_since_mark
from contactrec.rewards.snapshot import Snapshot
from contactrec.rewards.step import MetricLike, Step
from contactrec.state.state import State


class Deltas:
    """Measures changes, evaluating a function of the graph about once for each change of it.

    Args:
        state: The live state.
        has_dynamics: Whether more than an accepted edge can change in a step.
    """

    def __init__(self, state: State, has_dynamics: bool) -> None:
        self._state, self._has_dynamics = state, has_dynamics
        self.current: Step | None = None  # the step that is being worked out
        self._known: dict[int, dict[MetricLike, float]] = {}  # by moment
        self._moment = 0  # with dynamics it counts steps; without, the graph's version serves
        self._before: Snapshot
        self.is_step_over = True  # or a dynamic may still change what it has just measured

    def forget(self) -> None:
        """The world has moved other than by a step."""
        self._known.clear()
        self.current = None

    def before_step(self, snapshot: Snapshot) -> None:
        """With dynamics, note what it takes to undo the coming step."""
        self._moment += 1
        self._before = snapshot

    def __call__(self, step: Step, metric: MetricLike) -> float:
        if step is not self.current:
            raise RuntimeError(
                "this Step is over and the graph has moved on; "
                "call step.delta inside the reward function, and keep the number"
            )
        may_have_changed = step.accepted or self._has_dynamics
        if not callable(metric):
            declared = _declared(metric, step.graph)
            if declared.reads is Reads.TRACKED:
                return _change(declared.function(self._state.tracked)) if may_have_changed else 0.0
            if declared.reads is Reads.RECOMMENDATIONS:
                return self._of_recommendations(step, declared)
        return self._of_graph(step.graph, metric) if may_have_changed else 0.0

    def _of_graph(self, graph: Graph, metric: MetricLike) -> float:
        now = self._moment if self._has_dynamics else graph.adjacency.version
        self._known = {moment: self._known.get(moment, {}) for moment in (now - 1, now)}
        before, after = self._known.values()
        if metric not in before:
            if not self._has_dynamics:
                self._before = Snapshot(graph, [])
                self._before.version -= 1
            before[metric] = _evaluate(metric, self._before.graph())
        if not self.is_step_over:
            return _evaluate(metric, graph) - before[metric]
        if metric not in after:
            after[metric] = _evaluate(metric, graph)
        return after[metric] - before[metric]

    def _of_recommendations(self, step: Step, metric: Metric) -> float:
        feedback, minority = self._state.feedback, self._state.tracked.groups.minority
        before = after = self._state.recommendations()
        if self._has_dynamics:
            before = feedback.totals(self._before.present, self._before.group(), minority)
        times = after.times_by_index.copy()
        times[step.contact] -= 1
        before = replace(
            before,
            times_by_index=times,
            accepted=after.accepted - step.accepted,
            weakness=after.weakness - step.accepted * feedback.last_weakness,
            novelty=after.novelty - step.accepted * feedback.last_novelty,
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
