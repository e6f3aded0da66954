"""How a metric is declared."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, ClassVar

from contactrec._utils.arguments import checked_number
from contactrec._utils.registry import Declaration, Registry
from contactrec.compiled.kernels import Function, inline
from contactrec.metrics.ratio import value_of

MAIN_METRICS = ("dgc", "ccc", "cegc", "rd", "rae", "aew", "ltn", "pgc")  # those of the thesis
Tracked = Any  # a `TrackedMetrics`, which is put together from the families' own structs


class Reads(Enum):
    """What a metric's function is given."""

    GRAPH = auto()  # the `Graph`
    TRACKED = auto()  # the `TrackedMetrics`, from which it picks a `Ratio`
    RECOMMENDATIONS = auto()  # the `Recommendations` so far
    FUTURE = auto()  # the `Simulation`, so only reports may use it


@dataclass(frozen=True, eq=False)
class Metric(Declaration):
    """A declared metric.

    Attributes:
        meaning: A line for a printed table, which ends with the way that is better.
        reads: What `function` is given.
        through: A costly first step, which metrics that are measured together share. `function`
            then gets its result.
        needs_groups: Whether it is about the env's `groups`.
    """

    registry: ClassVar[Registry["Metric"]] = Registry("metric")
    meaning: str
    reads: Reads = Reads.GRAPH
    through: Callable[[Any], Any] | None = None
    needs_groups: bool = False

    def value(self, subject: Any) -> float:
        """The metric of `subject`, which is what it `reads`."""
        return self.finish(self.through(subject) if self.through else subject)

    def finish(self, partial_result: Any) -> float:
        result = self.function(partial_result)
        return (
            value_of(result)
            if self.reads is Reads.TRACKED
            else checked_number(result, self.function)
        )


METRICS = Metric.registry


def metric(name: str, meaning: str = "", **details: Any) -> Callable[[Function], Function]:
    """Declare a function of a `Graph` as a metric, which is then known by `name`.

    Args:
        name: For `env.metrics`, `metrics=`, `Step.delta` and `metric_reward`.
        meaning: A line that explains it below a printed table.
        details: The other attributes of `Metric`.

    Examples:
        >>> import contactrec
        >>> @metric("top-degree", "The most followers that anyone has. Lower is more equal.")
        ... def top_degree(graph):
        ...     return graph.in_degree.max()
        >>> contactrec.ContactRecEnv(split="test").metrics("top-degree")
        {'top-degree': 202.0}
    """

    def declare(function: Function) -> Function:
        declared = Metric(name, function, meaning, **details)
        return inline(function) if declared.reads is Reads.TRACKED else function

    return declare
