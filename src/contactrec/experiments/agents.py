"""The agent protocol, and agents by name."""

import ast
import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any, Protocol

import gymnasium as gym

from contactrec.arguments import check_names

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


def make_agent(name: str, **options: Any) -> Any:
    """An agent by name. The name may carry options, as in "thompson:a0=1,b0=100".

    A name that ends in ".zip" is the path of a saved Stable-Baselines3 model.
    """
    if name.endswith(".zip"):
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
