"""The agent protocol, and agents by name."""

import ast
import functools
import inspect
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Protocol

import gymnasium as gym
import numpy as np

from contactrec._utils.arguments import check_names
from contactrec.compiled import Floats

CLASSIC_AGENTS = (
    *("random", "popularity", "mcn", "jaccard", "adamic-adar", "resource-allocation"),
    *("epsilon-greedy", "thompson"),
)


class Agent(Protocol):
    """What `evaluate` and `compare` can run: anything with these three methods.

    An agent that needs a certain kind of env, such as one with a shortlist, declares the
    arguments for `gym.make` in an attribute `env_options`.

    Examples:
        >>> from contactrec import ContactRecEnv, evaluate
        >>> class FirstRow:
        ...     def reset(self, env, seed): ...
        ...     def act(self, observation):
        ...         return 0
        ...     def update(self, user, contact, reward): ...
        >>> evaluate(FirstRow(), ContactRecEnv(rounds=1), metrics=[]).accepted > 0
        True
    """

    def reset(self, env: gym.Env[Any, Any], seed: int | None) -> None:
        """Get ready for the episode that `env` has just begun."""

    def act(self, observation: Any) -> Any:
        """The action for `env.unwrapped.user`."""

    def update(self, user: int, contact: int, reward: float) -> None:
        """Learn from the outcome of a recommendation."""


def parse_name(name: str) -> tuple[str, dict[str, Any]]:
    """An agent's name and its options. Any other name that ends in ".zip" is a model's path."""
    kind, _, written = name.partition(":")
    if kind not in known_agents() and name.endswith(".zip"):
        return "model", {"path": name}
    check_names("agent", [kind], known_agents())
    pairs = (option.partition("=") for option in filter(None, written.split(",")))
    return kind, {key.strip().replace("-", "_"): _literal(text.strip()) for key, _, text in pairs}


def files_named(agent: object) -> list[str]:
    """The files that an agent's name refers to, such as a model and its statistics."""
    values = parse_name(agent)[1].values() if isinstance(agent, str) else ()
    return [value for value in values if isinstance(value, str) and Path(value).is_file()]


def checked_scores(agent: object, scores: Any, n_contacts: int) -> Floats:
    """An agent's scores as floats, or an error that names it if any is missing or NaN.

    Examples:
        >>> checked_scores(object(), [1, 2], n_contacts=2).tolist()
        [1.0, 2.0]
    """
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

    Examples:
        >>> agent = make_agent("thompson:b0=100", a0=2)
        >>> type(agent).__name__, agent.a0, agent.b0
        ('Thompson', 2.0, 100.0)
    """
    name, written = parse_name(name)
    options = written | options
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
