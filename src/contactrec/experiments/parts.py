"""Turn what a study was given, as text or as objects, into the parts of an env."""

import inspect
import re
from collections.abc import Mapping, Sequence
from typing import Any

from contactrec._utils.user_code import Loader, call_with, parse_options, parse_reference
from contactrec.dynamics.base import METHODS, BuiltIn
from contactrec.envs.tasks import TASKS
from contactrec.experiments.recording import name_of
from contactrec.experiments.terms import Options

Changes = Mapping[str, Options]  # new arguments, by the name of the class that takes them
_FUNCTIONS = ("reward", "acceptance", "shortlist")


def built_in_dynamics() -> dict[str, type[BuiltIn]]:
    """By the names that the commands use, such as "patience"."""
    kinds: list[type[BuiltIn]] = [BuiltIn]
    for kind in kinds:
        kinds += kind.__subclasses__()
    return {
        re.sub("(?<=[a-z])(?=[A-Z])", "-", kind.__name__).lower(): kind
        for kind in kinds[1:]
        if kind.__module__.startswith("contactrec.")
    }


def built_in_dynamic(text: str) -> type[BuiltIn] | None:
    """The class that "patience:n=3" or "Patience" names."""
    name, known = text.partition(":")[0], built_in_dynamics()
    return known.get(name) or next((one for one in known.values() if one.__name__ == name), None)


def part_names(options: Options) -> list[str]:
    """The names of the dynamics and functions in `options`, by which a grid changes them."""
    options = _with_task(options)
    functions = [options.get(role) for role in _FUNCTIONS]
    return [*map(_dynamic_name, _dynamics(options)), *map(name_of, filter(_is_code, functions))]


def with_parts(options: Options, loader: Loader, changes: Changes | None = None) -> dict[str, Any]:
    """The env's arguments with objects in place of references, and with the `changes` made."""
    changes, own, everything = changes or {}, dict(options), _with_task(options)

    def function(given: Any) -> Any:
        new = changes.get(name_of(given), {}) if _is_code(given) else {}
        return loader.function(given, **new) if parse_reference(given) else rebuilt(given, new)

    for role in _FUNCTIONS:
        given = everything.get(role)
        if role == "reward" and isinstance(own.get(role), Mapping):
            own[role] = {function(term): weight for term, weight in own[role].items()}
        elif _is_code(given) and (role in own or name_of(given) in changes):
            own[role] = function(given)
    dynamics = _dynamics(everything)
    if "dynamics" in own or any(_dynamic_name(one) in changes for one in dynamics):
        own["dynamics"] = [
            _dynamic(one, loader, changes.get(_dynamic_name(one), {})) for one in dynamics
        ]
        named = (built_in_dynamic(one) for one in dynamics if isinstance(one, str))
        if any(kind and kind.needs_pass for kind in named):
            own.setdefault("can_pass", True)
    return own


def rebuilt(thing: Any, changes: Options) -> Any:
    """An object made again with some other arguments. As in scikit-learn, attributes hold the rest.

    Merely to set an attribute would skip the checks in `__init__`, and all that it works out.
    """
    if not changes:
        return thing
    kind = type(thing)
    if inspect.isroutine(thing) or hasattr(thing, "func"):
        raise ValueError(
            f"a grid cannot change the arguments of the function {name_of(thing)}; "
            "make it a class, or give the grid a dict of functions by label"
        )
    parameters = inspect.signature(kind).parameters
    others = [
        name
        for name, one in parameters.items()
        if name not in changes and one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)
    ]
    kept = {name: getattr(thing, name) for name in others if hasattr(thing, name)}
    if len(kept) == len(others):
        new = call_with(kind, {**kept, **changes}, kind.__name__)
        numbers = {name: value for name, value in kept.items() if isinstance(value, int | float)}
        lost = [name for name, value in numbers.items() if getattr(new, name) != value]
        if not lost:
            return new
    else:
        lost = [name for name in others if name not in kept]
    raise ValueError(
        f"a grid must make {kind.__name__} again, and cannot tell what {lost[0]} was; "
        f"keep it unchanged in __init__, as self.{lost[0]} = {lost[0]}"
    )


def _dynamic(given: Any, loader: Loader, changes: Options) -> Any:
    if not isinstance(given, str):
        return rebuilt(given, changes)
    if kind := built_in_dynamic(given):
        return call_with(kind, {**parse_options(given.partition(":")[2]), **changes}, kind.__name__)
    if not parse_reference(given):
        known = ", ".join(built_in_dynamics())
        raise ValueError(f"unknown dynamic {given!r}; choose from {known}, or write file.py:name")
    dynamic = loader.instance(given, **changes)
    if not any(hasattr(dynamic, method) for method in METHODS):
        raise ValueError(f"{given} is no dynamic; give it one of the methods {', '.join(METHODS)}")
    return dynamic


def _dynamic_name(given: Any) -> str:
    return name_of((isinstance(given, str) and built_in_dynamic(given)) or given)


def _dynamics(options: Options) -> Sequence[Any]:
    given = options.get("dynamics") or ()
    return given if isinstance(given, Sequence) and not isinstance(given, str) else [given]


def _is_code(given: object) -> bool:
    return callable(given) or bool(parse_reference(given))


def _with_task(options: Options) -> Options:
    return {**TASKS[options["task"]].settings, **options} if options.get("task") else options
