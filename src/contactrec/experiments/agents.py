"""The agent protocol, and agents by name."""

import ast
import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any, Protocol, TypeGuard

import gymnasium as gym
import numpy as np

from contactrec.arguments import check_names
from contactrec.compiled import Floats

CLASSIC_AGENTS = (
    *("random", "popularity", "mcn", "jaccard", "adamic-adar", "resource-allocation"),
    *("epsilon-greedy", "thompson"),
)


class Agent(Protocol):
    """Anything with these three methods.

    An agent that needs a certain kind of env, such as one with a shortlist, declares the
    arguments for `gym.make` in an attribute `env_options`.
    """

    def reset(self, env: gym.Env[Any, Any], seed: int | None) -> None:
        """Get ready for the episode that `env` has just begun."""

    def act(self, observation: Any) -> Any:
        """The action for `env.unwrapped.user`."""

    def update(self, user: int, contact: int, reward: float) -> None:
        """Learn from the outcome of a recommendation."""


def is_model_path(agent: object) -> TypeGuard[str]:
    """A name that ends in ".zip" is the path of a saved Stable-Baselines3 model."""
    return isinstance(agent, str) and agent.endswith(".zip")


def checked_scores(agent: object, scores: Any, n_contacts: int) -> Floats:
    """What an agent gave as scores, or an error that names it."""
    values = np.ascontiguousarray(scores, np.float64)
    if values.shape != (n_contacts,):
        raise ValueError(f"{type(agent).__name__} must give a number for each contact")
    if n_contacts and np.isnan(values[values.argmax()]):  # argmax stops at the first NaN
        raise ValueError(
            f"{type(agent).__name__} gave {np.isnan(values).sum():,} of {n_contacts:,} contacts "
            "a score of NaN; give each a number, or -inf to rank it last"
        )
    return values


def make_agent(name: str, **options: Any) -> Any:
    """An agent by name. The name may carry options, as in "thompson:a0=1,b0=100".

    A name that ends in ".zip" is the path of a saved Stable-Baselines3 model.
    """
    if is_model_path(name):
        return known_agents()["model"](name)
    name, _, written = name.partition(":")
    check_names("agent", [name], known_agents())
    for option in filter(None, written.split(",")):
        key, _, value = option.partition("=")
        options.setdefault(key.strip().replace("-", "_"), _literal(value.strip()))
    factory = known_agents()[name]
    signature = inspect.signature(factory)
    try:
        signature.bind(**options)
    except TypeError as error:
        known = ", ".join(signature.parameters) or "no options"
        raise ValueError(f"agent {name!r}: {error}; it takes {known}") from error
    return factory(**options)


@functools.cache
def known_agents() -> Mapping[str, Callable[..., Agent]]:
    """Each entry point in the group "contactrec.agents" is a dict of factories by name."""
    from importlib.metadata import entry_points

    tables = (entry.load() for entry in entry_points(group="contactrec.agents"))
    return {name: factory for table in tables for name, factory in table.items()}


def _literal(text: str) -> Any:
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return text
