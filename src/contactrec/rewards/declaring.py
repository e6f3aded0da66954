"""How a reward gets a name: a compiled one by `reward`, a Python one by `register_reward`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Literal

from contactrec._utils.registry import Declaration, Registry
from contactrec.compiled import Struct, inline
from contactrec.compiled.kernels import Function, made_from
from contactrec.rewards.step import RewardFunction, RewardLike
from contactrec.state.state import State


class Weight(Struct):
    weight: float


@dataclass(frozen=True, eq=False)
class Reward(Declaration):
    """A compiled reward: `function(state, user, contact)` pays for the step just taken.

    Attributes:
        paid: When: for an "acceptance"; for every "step" that put a contact to a user; or
            "always", which adds the changes between rounds, where the user and contact are -1.
        per_start_edge: Whether to scale it by the starting number of edges. One edge moves a
            metric by about 1 / edges, and a fixed scale makes the return telescope.
        requires: The values that it reads, and "groups" if it reads those.
    """

    registry: ClassVar[Registry["Reward"]] = Registry("reward")
    paid: Literal["acceptance", "step", "always"] = "acceptance"
    per_start_edge: bool = False
    requires: tuple[str, ...] = ()

    @cached_property
    def kernel(self) -> Callable[..., float]:
        pays, is_unconditional = self.function, self.paid != "acceptance"

        @made_from(pays)
        def weighted(
            settings: Weight, state: State, user: int, contact: int, accepted: bool
        ) -> float:
            is_due = accepted or is_unconditional
            return settings.weight * pays(state, user, contact) if is_due else 0.0

        return weighted


REWARDS = Reward.registry
PYTHON_REWARDS: dict[str, RewardFunction] = {}


def reward(name: str, **details: Any) -> Callable[[Function], Function]:
    """Declare a compiled reward. `details` are the attributes of `Reward`."""
    return lambda function: Reward(name, inline(function), **details).function


def register_reward(name: str, function: RewardFunction) -> None:
    """Make `function` usable as `reward=name`, and in mixes, in this process.

    Examples:
        >>> import contactrec
        >>> register_reward("effort", lambda step: -0.25)
        >>> env = contactrec.ContactRecEnv(reward={"effort": 2})
        >>> _ = env.reset(seed=0)
        >>> env.step(0)[1]
        -0.5
    """
    if name in REWARDS:
        raise ValueError(f"{name!r} is a built-in reward; choose another name")
    if not callable(function):
        raise TypeError(f"a reward must be a function of a Step, not {function!r}")
    PYTHON_REWARDS[name] = function


def portable_reward(reward: RewardLike) -> RewardLike:
    """`reward` with its registered names replaced by their functions."""
    if not isinstance(reward, Mapping):
        return PYTHON_REWARDS.get(reward, reward) if isinstance(reward, str) else reward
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
