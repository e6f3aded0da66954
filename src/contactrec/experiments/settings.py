"""Settings as they are stored, and whether a stored job may resume under new ones."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from os import PathLike, fspath
from typing import Any

import numpy as np

from contactrec._utils.user_code import origin_of
from contactrec.experiments.parts import built_in_dynamic

FORMATS = {"study": 2, "training": 1}
# Raise the revision of a user model or an agent whenever its seeded results change, so that no
# study mixes old runs with new ones. Whatever is not listed, here or in a folder, has revision 1.
REVISIONS = {
    "the logistic user model": 2,
    **{f"the agent {name}": 2 for name in ("ucb1", "consul", "private-walk", "private-rank")},
    "the agent fair-oracle": 2,
}
_NOT_COMPARED = ("format", "about", "revisions")


def described(settings: Mapping[str, Any], kind: str = "study") -> tuple[dict[str, Any], bool]:
    """The settings in JSON's types, and whether they hold objects that cannot be compared."""
    opaque: list[object] = []
    plain = _plain({"format": FORMATS.get(kind, 1), **settings}, opaque)
    if revisions := {name: REVISIONS[name] for name in _revisable(plain) if name in REVISIONS}:
        plain["revisions"] = revisions
    return plain, bool(opaque)


def has_python_objects(value: object) -> bool:
    opaque: list[object] = []
    _plain(value, opaque)
    return bool(opaque)


def refusal(old: dict[str, Any], new: dict[str, Any], is_opaque: bool, kind: str) -> str | None:
    """What a folder with the `old` settings holds, if the `new` ones may not resume there."""
    if is_opaque:
        return (
            f"results, and a {kind} with Python objects cannot resume, "
            "unlike one that names them as file.py:name"
        )
    old, new = _without_defaults(old), _without_defaults(new)
    changed = [
        key for key in old | new if key not in _NOT_COMPARED and old.get(key) != new.get(key)
    ]
    only_loads = "so it can be loaded but not resumed"
    stored = old.get("revisions", {})
    if revised := [one for one in _revisable(old) if stored.get(one, 1) != REVISIONS.get(one, 1)]:
        return (
            f"a {kind} made with another revision of {' and '.join(revised)}, "
            f"whose results differ from this one's, {only_loads}"
        )
    before, now = _hashes(old), _hashes(new)
    if edited := [name for name in before if before[name] != now.get(name, before[name])]:
        return f"a {kind} made before {', '.join(edited)} was changed, {only_loads}"
    if changed == ["layouts"]:
        agents = ", ".join((old.get("layouts") or {}) | (new["layouts"] or {}))
        return (
            f"runs of {agents} on another shortlist or other columns than this version "
            f"gives them, {only_loads}"
        )
    names = ", ".join(changed).replace("runs", "agents, rewards or seeds")
    return f"a {kind} with other settings ({names})" if changed else None


def _revisable(settings: dict[str, Any]) -> list[str]:
    """The user models and the agents that the settings name."""
    runs = settings.get("runs", ())
    models = [
        one.get("acceptance") for one in (settings, *(run.get("changes", {}) for run in runs))
    ]
    names = [f"the {model} user model" for model in models if isinstance(model, str)]
    names += [f"the agent {str(run['agent']).partition(':')[0]}" for run in runs]
    return list(dict.fromkeys(names))


def _hashes(settings: dict[str, Any]) -> dict[str, str]:
    return {**settings.get("code", {}), **settings.get("models", {})}


def _without_defaults(value: Any) -> Any:
    """A dynamic that has since gained an argument is the same while that keeps its default."""
    if isinstance(value, list):
        return [*map(_without_defaults, value)]
    if not isinstance(value, dict):
        return value
    if len(value) == 1:
        ((name, arguments),) = value.items()
        if isinstance(arguments, dict) and is_dataclass(kind := built_in_dynamic(name)):
            defaults = {field.name: _plain(field.default, []) for field in fields(kind)}
            return {name: {key: one for key, one in arguments.items() if one != defaults.get(key)}}
    return {key: _without_defaults(item) for key, item in value.items()}


def _plain(value: object, opaque: list[object]) -> Any:
    """`value` in JSON's types. What has no such form is described, and added to `opaque`."""
    if isinstance(value, Mapping):
        return {str(_plain(key, opaque)): _plain(item, opaque) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item, opaque) for item in value]
    if isinstance(value, np.number | np.bool_):
        return value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, PathLike):
        return fspath(value)
    if origin := origin_of(value):
        return origin
    if is_dataclass(value) and type(value).__module__.startswith("contactrec.dynamics."):
        arguments = {field.name: getattr(value, field.name) for field in fields(value)}
        return {type(value).__name__: _plain(arguments, opaque)}
    opaque.append(value)
    return getattr(value, "__qualname__", type(value).__qualname__)
