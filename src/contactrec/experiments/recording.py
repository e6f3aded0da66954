"""What a history records at each checkpoint: built-in metrics, and the user's own."""

import logging
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from contactrec._utils.arguments import checked_number
from contactrec._utils.user_code import Loader, parse_reference
from contactrec.envs.env import ContactRecEnv
from contactrec.graph import Graph
from contactrec.metrics import MAIN_METRICS, METRICS
from contactrec.metrics.opinions import OPINION_METRICS
from contactrec.rewards.step import MetricLike

Metrics = Iterable[MetricLike] | Mapping[str, MetricLike]

OWN_SETTINGS = "own-settings"  # the column that names what an agent had unlike the others
RUN_COLUMNS = ["agent", "mode", "objective", "seed"]
NOT_METRICS = (
    *(*RUN_COLUMNS, "run", "round", "steps", "accepted", "reward"),
    *("gain", "seeds", OWN_SETTINGS),
)
SUFFIXES = ("-ci", "-interval")  # of the columns that are derived from a metric's
_MOST_DISTANCE_WORK = 2e10  # users times edges; the thesis's network has a quarter of that
_PER_INTERVAL = ("aew", "ltn", "pgc", "exposure-share")

logger = logging.getLogger("contactrec")


def default_metrics(env: ContactRecEnv) -> list[str]:
    """The eight metrics, precision and recall; but not RD and RAE on a large graph."""
    names = [*MAIN_METRICS, "precision", "recall", "shortlist-recall"]
    names += ("homophily", "degree-gap", "exposure-share") * (env.graph.group is not None)
    names += OPINION_METRICS * ("opinion" in env.graph.values)
    if len(env.graph.present) * env.graph.n_edges <= _MOST_DISTANCE_WORK:
        return names
    logger.warning("RD and RAE are slow on so large a graph. Name them in metrics= to get them.")
    return [name for name in names if name not in ("rd", "rae")]


def by_column(metrics: Metrics, taken: Iterable[str] = ()) -> dict[str, MetricLike]:
    """The argument `metrics=` as a dict, or an error if a name clashes with any other column."""
    if isinstance(metrics, Mapping):
        pairs = list(metrics.items())
    else:
        listed = [metrics] if isinstance(metrics, str) or callable(metrics) else metrics
        pairs = [(name_of(metric), metric) for metric in listed]
    columns: dict[str, MetricLike] = {}
    for column, metric in pairs:
        if not isinstance(column, str) or not (isinstance(metric, str) or callable(metric)):
            raise TypeError(
                f"metrics= takes names and functions of a graph, in a list or in a dict by "
                f"column name, but was given {metric!r} as {column!r}"
            )
        if known := METRICS.get(column):
            metric = column if known.function is metric else metric
        clash = ""
        if column in (*NOT_METRICS, *taken) or column.endswith(SUFFIXES):
            clash = "another column of the results"
        elif known and known.is_built_in and metric != column:
            clash = "a built-in metric"
        elif columns.setdefault(column, metric) != metric:
            clash = "another of the metrics"
        if clash:
            raise ValueError(
                f"the metric {column!r} has the name of {clash}; rename it, "
                "or pass metrics= as a dict by column name"
            )
    return columns


def name_of(thing: Any) -> str:
    """What a name, a reference to code, a function or an object is called."""
    if isinstance(thing, str):
        return reference.name if (reference := parse_reference(thing)) else thing
    return getattr(getattr(thing, "func", thing), "__name__", type(thing).__name__)


def loaded_metrics(columns: Mapping[str, MetricLike], loader: Loader) -> dict[str, MetricLike]:
    """With a function in place of each reference to code, and with each name checked."""
    loaded = {
        column: loader.function(str(metric)) if parse_reference(metric) else metric
        for column, metric in columns.items()
    }
    METRICS.choose(metric for metric in loaded.values() if isinstance(metric, str))
    return loaded


class Checkpoints:
    """The rows of a history."""

    def __init__(self, env: ContactRecEnv, columns: Mapping[str, MetricLike]) -> None:
        self.env, self.columns = env, columns
        self.names = [metric for metric in columns.values() if isinstance(metric, str)]
        self.per_interval = [name for name in _PER_INTERVAL if columns.get(name) == name]
        self.rows: list[dict[str, float]] = []
        self.earlier = env.recommendations()

    def record(self, steps: int, accepted: int, reward: float) -> None:
        row = {"round": self.env.round, "steps": steps, "accepted": accepted, "reward": reward}
        declared = self.env.metrics(*self.names) if self.names else {}
        for column, metric in self.columns.items():
            row[column] = declared[metric] if isinstance(metric, str) else self._own(column, metric)
        if self.per_interval:
            now = self.env.recommendations()
            interval, self.earlier = (now - self.earlier).metrics(), now
            row |= {f"{name}-interval": interval[name] for name in self.per_interval}
        self.rows.append(row)

    def _own(self, column: str, function: Callable[[Graph], float]) -> float:
        value = function(self.env.graph)
        try:
            return checked_number(value, f"in round {self.env.round}, the metric {column!r}")
        except TypeError as error:
            raise ValueError(*error.args) from None
