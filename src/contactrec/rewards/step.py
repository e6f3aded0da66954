"""What a reward written in Python is told, and rewards made from metrics."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial

from contactrec.graph import Graph

MetricLike = str | Callable[[Graph], float]


@dataclass(slots=True)
class Step:
    """What a reward function is told about one recommendation.

    Attributes:
        user: The index of the user who got the recommendation.
        contact: The index of the recommended user.
        accepted: Whether the edge joined the graph.
        graph: The graph after the step.

    Examples:
        >>> import contactrec
        >>> def followers(step):
        ...     return step.graph.in_degree[step.contact]
        >>> network = contactrec.Network.from_edges([(0, 1)], future=[(1, 0)])
        >>> env = contactrec.ContactRecEnv(network, split="test", reward=followers)
        >>> _ = env.reset(seed=0)
        >>> env.step(0)[1]  # 1 accepts 0, who then has one follower
        1.0
    """

    user: int
    contact: int
    accepted: bool
    graph: Graph
    _measure: "Callable[[Step, MetricLike], float]" = field(repr=False)

    def delta(self, metric: MetricLike) -> float:
        """How this step changed a metric, given by name or as a function of the graph.

        It raises a RuntimeError once the reward function has returned, as the graph moves on.
        """
        return self._measure(self, metric)


RewardFunction = Callable[[Step], float]
RewardLike = str | RewardFunction | Mapping[str | RewardFunction, float]


def metric_reward(metric: MetricLike, *, scale: float | None = None) -> RewardFunction:
    """A reward from a metric's name, or from any function of the graph.

    It is 1 if the contact was accepted and the metric rose. With `scale`, it is the signed
    change times `scale` instead.

    Examples:
        >>> import contactrec
        >>> per_edge = metric_reward(lambda graph: graph.n_edges, scale=10)
        >>> network = contactrec.Network.from_edges([(0, 1)], future=[(1, 0)])
        >>> env = contactrec.ContactRecEnv(network, split="test", reward=per_edge)
        >>> _ = env.reset(seed=0)
        >>> env.step(0)[1]
        10.0
    """
    return partial(_metric_reward, metric, scale)


def _metric_reward(metric: MetricLike, scale: float | None, step: Step) -> float:
    if scale is None:
        return float(step.accepted and step.delta(metric) > 0)
    return scale * step.delta(metric)
