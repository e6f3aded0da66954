"""The agent protocol, and agents by name."""

import copy
import functools
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Protocol

import gymnasium as gym
import numpy as np

from contactrec._utils.arguments import check_names
from contactrec._utils.user_code import Loader, call_with, parse_options, parse_reference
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
    """An agent's kind and its options.

    A name that is not built in is a model's path if it ends in ".zip", and may else refer to code.
    """
    kind, _, written = name.partition(":")
    if kind not in known_agents():
        code = parse_reference(name)
        if code and not code.name.endswith(".zip"):  # as C:model.zip does
            return f"{code.source}:{code.name}", code.options
        if name.endswith(".zip"):
            return "model", {"path": name}
        if name.endswith(".py"):
            raise ValueError(f"say which agent to take from {name}, as in {name}:MyAgent")
    check_names("agent", [kind], known_agents())
    return kind, parse_options(written)


def agent_kind(name: str) -> str:
    return parse_name(name)[0]


def files_named(agent: object, changes: Mapping[str, Any] | None = None) -> list[str]:
    """The files that an agent's options refer to, such as a model, or a provider's code."""
    options = parse_name(agent)[1] if isinstance(agent, str) else {}
    texts = (value for value in {**options, **(changes or {})}.values() if isinstance(value, str))
    paths = (code.source if (code := parse_reference(text)) else text for text in texts)
    return [path for path in paths if Path(path).is_file()]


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

    A name that ends in ".zip" is the path of a saved Stable-Baselines3 model. "file.py:name" and
    "module:name" are your own agent, its class, or a function that makes it.

    Examples:
        >>> agent = make_agent("thompson:b0=100", a0=2)
        >>> type(agent).__name__, agent.a0, agent.b0
        ('Thompson', 2.0, 100.0)
    """
    return load_agent(name, options, Loader())


def load_agent(name: str, options: Mapping[str, Any], loader: Loader) -> Any:
    kind, written = parse_name(name)
    if kind in known_agents():
        return call_with(known_agents()[kind], {**written, **options}, f"agent {kind!r}")
    agent = loader.instance(name, **options)
    if missing := [one for one in ("reset", "act", "update") if not hasattr(agent, one)]:
        raise ValueError(f"{name} is no agent, as it lacks the methods {', '.join(missing)}")
    is_shared = any(
        agent is one for module in loader.modules.values() for one in vars(module).values()
    )
    return copy.deepcopy(agent) if is_shared else agent


@functools.cache
def known_agents() -> Mapping[str, Callable[..., Agent]]:
    """Each entry point in the group "contactrec.agents" is a dict of factories by name."""
    from importlib.metadata import entry_points

    tables = (entry.load() for entry in entry_points(group="contactrec.agents"))
    return {name: factory for table in tables for name, factory in table.items()}
