"""Rewards: the built-in ones, mixes of them, and the user's own."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from contactrec.compiled import Floats, Struct, inline
from contactrec.graph import Graph
from contactrec.metrics.groups import GROUP_METRICS, is_minority, missing_groups
from contactrec.metrics.tracked import CHANGES, TrackedMetrics

_NUMBERS = (float, int, np.bool_, Real)

Metric = str | Callable[[Graph], float]


@dataclass(slots=True)
class Step:
    """What a reward function is told about one recommendation.

    Attributes:
        user: The index of the user who got the recommendation.
        contact: The index of the recommended user.
        accepted: Whether the edge joined the graph.
        graph: The graph after the step.
    """

    user: int
    contact: int
    accepted: bool
    graph: Graph
    _measure: "Callable[[Step, Metric], float]" = field(repr=False)

    def delta(self, metric: Metric) -> float:
        """How this step changed a metric, given by name or as a function of the graph.

        It raises a RuntimeError once the reward function has returned, as the graph moves on.
        """
        return self._measure(self, metric)


RewardFunction = Callable[[Step], float]
RewardLike = str | RewardFunction | Mapping[str | RewardFunction, float]


def metric_reward(metric: Metric, *, scale: float | None = None) -> RewardFunction:
    """A reward from a metric's name, or from any function of the graph.

    It is 1 if the contact was accepted and the metric rose. With `scale`, it is the signed
    change times `scale` instead.
    """
    return partial(_metric_reward, metric, scale)


def _metric_reward(metric: Metric, scale: float | None, step: Step) -> float:
    if scale is None:
        return float(step.accepted and step.delta(metric) > 0)
    return scale * step.delta(metric)


BUILT_IN_REWARDS = (
    "acceptance",
    *CHANGES,
    *(f"{name}-delta" for name in CHANGES),
    "exposure-share",
)
_functions: dict[str, RewardFunction] = {}


def register_reward(name: str, function: RewardFunction) -> None:
    """Make `function` usable as `reward=name`, and in mixes, in this process."""
    if name in BUILT_IN_REWARDS:
        raise ValueError(f"{name!r} is a built-in reward; choose another name")
    if not callable(function):
        raise TypeError(f"a reward must be a function of a Step, not {function!r}")
    _functions[name] = function


def portable_reward(reward: RewardLike) -> RewardLike:
    """`reward` with its registered names replaced by their functions."""
    if not isinstance(reward, Mapping):
        return _functions.get(reward, reward) if isinstance(reward, str) else reward
    terms: dict[Any, float] = {}
    for name, weight in reward.items():  # two names may stand for one function
        term = portable_reward(name)
        terms[term] = terms[term] + weight if term in terms else weight
    return terms


def reward_terms(reward: RewardLike) -> list[tuple[str | RewardFunction, float]]:
    """Any reward as (name or function, weight) pairs."""
    return list(reward.items()) if isinstance(reward, Mapping) else [(reward, 1.0)]


def reward_label(reward: RewardLike) -> str:
    if isinstance(reward, Mapping):
        return " + ".join(f"{weight:g} {reward_label(term)}" for term, weight in reward.items())
    return reward if isinstance(reward, str) else getattr(reward, "__name__", "custom")


class Payoff(Struct):
    """The weights of the rewards that the step's kernel computes itself."""

    acceptance: float
    rises: Floats
    changes: Floats
    exposure: float


def parse_reward(
    reward: RewardLike, n_start_edges: int, has_groups: bool
) -> tuple[Payoff, list[tuple[RewardFunction, float]]]:
    """Split a reward into its compiled part and its weighted Python functions."""
    terms = reward_terms(reward)
    if not terms:
        raise ValueError("reward= is empty; give a weight to at least one reward")
    weights = np.zeros(len(BUILT_IN_REWARDS))
    functions: list[tuple[RewardFunction, float]] = []
    for term, weight in terms:
        if not isinstance(weight, Real) or not math.isfinite(weight):
            raise ValueError(
                f"the weight of the reward {term!r} is {weight!r}; use a finite number"
            )
        if not has_groups and str(term).removesuffix("-delta") in GROUP_METRICS:
            raise missing_groups()
        if term in BUILT_IN_REWARDS:
            weights[BUILT_IN_REWARDS.index(term)] = weight
        elif callable(term):
            functions.append((term, float(weight)))
        else:
            known = ", ".join([*BUILT_IN_REWARDS, *_functions])
            raise ValueError(f"unknown reward {term!r}; choose from {known}, or pass a function")
    rises, changes = np.split(weights[1:-1], 2)
    # One edge moves these metrics by about 1 / edges. A fixed scale makes the return telescope.
    return Payoff(
        acceptance=weights[0], rises=rises, changes=changes * n_start_edges, exposure=weights[-1]
    ), functions


@inline
def payoff_of_edge(payoff: Payoff, tracked: TrackedMetrics, contact: int) -> float:
    reward = payoff.acceptance + payoff.exposure * is_minority(tracked.groups, contact)
    for metric, change in enumerate(tracked.changes):
        reward += payoff.rises[metric] * (change > 0) + payoff.changes[metric] * change
    return reward


def checked_number(value: object, function: object, *, is_chance: bool = False) -> float:
    """`value` as a float, or an error that names the function it came from."""
    is_number = isinstance(value, _NUMBERS)
    number = float(value) if is_number else math.nan  # type: ignore[arg-type]
    if 0 <= number <= 1 if is_chance else math.isfinite(number):
        return number
    name = getattr(function, "__qualname__", function)
    wanted = "a chance from 0 to 1" if is_chance else "a finite number"
    raise (ValueError if is_number else TypeError)(
        f"{name} returned {value!r}; it must return {wanted}"
    )
