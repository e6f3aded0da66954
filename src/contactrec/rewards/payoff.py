"""Turn `reward=` into what the step calls."""

import math
from numbers import Real

from contactrec.compiled.hooks import Hook, Hooks
from contactrec.metrics.groups import missing_groups
from contactrec.rewards.declaring import PYTHON_REWARDS, REWARDS, Weight, reward_terms
from contactrec.rewards.step import RewardFunction, RewardLike
from contactrec.state.state import State

WeightedFunctions = list[tuple[RewardFunction, float]]


class Payoff(Hooks, takes=[State, int, int]):
    """The compiled terms of a reward."""


def parse_reward(reward: RewardLike, state: State) -> tuple[Payoff, WeightedFunctions]:
    """Split a reward into its compiled terms and its Python functions, for a starting `state`."""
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
        elif REWARDS[term].needs_groups and not len(state.tracked.groups.group):
            raise missing_groups()
        else:
            weights[term] = weight * (state.graph.n_edges if REWARDS[term].per_start_edge else 1)
    # Summed in the order of declaration, so that a dict's order cannot change the last digit.
    chosen = (name for name in REWARDS if name in weights)
    return Payoff(Hook(REWARDS[name], Weight(weight=weights[name])) for name in chosen), functions
