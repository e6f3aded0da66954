"""The checks around an agent's public methods, whoever wrote them.

Kernels check no index, and a NaN would drop out of every ranking unseen.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

from contactrec.toolkit import Floats, check_index, check_indices, checked_scores

Method = Callable[..., Any]


def guard_methods(agent_class: type) -> None:
    """Wrap each method that takes indices from its caller, unless it is wrapped already."""
    for name in ("scores", "options_for", "top", "best_of_all"):
        method = getattr(agent_class, name)
        if not hasattr(method, "unguarded") or method.unguarded is not method.__wrapped__:
            guarded: Any = wraps(method)(
                (_guard_scores if name == "scores" else _guard_user)(method)
            )
            guarded.unguarded = method
            setattr(agent_class, name, guarded)
        # The env's own indices need no check, so a step calls the method under this name.
        setattr(agent_class, f"_unguarded_{name}", getattr(agent_class, name).unguarded)


def _guard_user(method: Method) -> Method:
    def guarded(agent: Any, user: int, *arguments: Any, **keywords: Any) -> Any:
        agent.follow_env()
        user = check_index("user", user, agent.env.graph.n_users)
        return method(agent, user, *arguments, **keywords)

    return guarded


def _guard_scores(method: Method) -> Method:
    def checked(agent: Any, user: int, contacts: Any, *arguments: Any, **keywords: Any) -> Floats:
        contacts = check_indices("the contacts are", contacts, agent.env.graph.n_users)
        scores = method(agent, user, contacts, *arguments, **keywords)
        return checked_scores(agent, scores, len(contacts))

    return _guard_user(checked)
