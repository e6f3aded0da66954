"""The user's own rewards, user models and shortlists, which may keep state."""

import copy
import inspect
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, TypeVar

Plugins = TypeVar("Plugins")


def own_copy(plugins: Plugins) -> Plugins:
    """A deep copy, so that no two envs share an object's state. Functions stay as they are."""
    try:
        return copy.deepcopy(plugins)
    except (TypeError, RuntimeError) as error:
        raise TypeError(
            f"each env takes its own copy of a reward, user model, shortlist or dynamic, and this "
            f"one cannot be copied ({error}); give it a __deepcopy__ method, or wrap it in a "
            "function, which envs share"
        ) from error


def reset_methods(plugins: Iterable[Any], but: Iterable[Any]) -> list[Callable[[], object]]:
    """The `reset` of each object that has one, once each, even if it has several roles.

    The objects in `but` are reset in another way.
    """
    owners = {id(owner): owner for plugin in plugins for owner in _owners(plugin)}
    for other in but:
        owners.pop(id(other), None)
    methods = [owner.reset for owner in owners.values() if callable(getattr(owner, "reset", None))]
    for method in methods:
        try:
            inspect.signature(method).bind()
        except TypeError as error:
            raise TypeError(
                f"{method.__qualname__} is called at the start of every episode, "
                "so it must take no arguments"
            ) from error
    return methods


def _owners(plugin: Any) -> Iterator[Any]:
    """The objects whose state a callable stands for: itself, a method's owner, or those wrapped."""
    if isinstance(plugin, partial):
        for part in filter(callable, (plugin.func, *plugin.args, *plugin.keywords.values())):
            yield from _owners(part)
    elif not isinstance(owner := plugin.__self__ if inspect.ismethod(plugin) else plugin, type):
        yield owner
