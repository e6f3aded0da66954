"""Turn `reward=` into what the step calls."""

import math
from collections.abc import Mapping
from numbers import Real

from contactrec.compiled.hooks import Hook, Hooks
from contactrec.rewards.declaring import PYTHON_REWARDS, REWARDS, Reward, Weight, reward_terms
from contactrec.rewards.step import RewardFunction, RewardLike
from contactrec.state.state import State

WeightedFunctions = list[tuple[RewardFunction, float]]


class Payoff(Hooks, takes=[State, int, int, bool]):
    """The compiled terms of a reward."""

    @classmethod
    def of(cls, weights: Mapping[Reward, float], n_start_edges: int) -> "Payoff":
        return cls(
            Hook(term, Weight(weight=weight * (n_start_edges if term.per_start_edge else 1)))
            for term, weight in weights.items()
        )


def parse_reward(reward: RewardLike) -> tuple[dict[Reward, float], WeightedFunctions]:
    """Split a reward into its compiled terms and its Python functions, each with its weight."""
    if not (terms := reward_terms(reward)):
        raise ValueError("reward= is empty; give a weight to at least one reward")
    weights: dict[str, float] = {}
    functions: WeightedFunctions = []
    for term, weight in terms:
        if not isinstance(weight, Real) or not math.isfinite(weight):
            raise ValueError(
                f"the weight of the reward {term!r} is {weight!r}; use a finite number"
            )
        if callable(term):
            functions.append((term, float(weight)))
        elif term not in REWARDS:
            known = ", ".join([*REWARDS, *PYTHON_REWARDS])
            raise ValueError(f"unknown reward {term!r}; choose from {known}, or pass a function")
        else:
            weights[term] = float(weight)
    # Summed in the order of declaration, so that a dict's order cannot change the last digit.
    return {term: weights[name] for name, term in REWARDS.items() if name in weights}, functions
