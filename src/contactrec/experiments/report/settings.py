"""A study's settings in words."""

import textwrap
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

_LONGEST = 600  # a setting may hold a value for every user
_BOOKKEEPING = ("format", "runs", "about", "network")


def facts(settings: Mapping[str, Any], finals: pd.DataFrame) -> dict[str, str]:
    """The agents, rewards and seeds that were run, and then every setting that has a value."""
    made_from = {run["label"]: str(run["agent"]) for run in settings.get("runs", ())}
    agents = [
        label if made_from.get(label, label) == label else f"{label} ({made_from[label]})"
        for label in finals["agent"].unique()
    ]
    found = {
        **settings.get("about", {}),
        "agents": agents,
        "chosen from": finals["mode"].unique().tolist(),
        "reward": finals["objective"].unique().tolist(),
        "seeds": finals["seed"].unique().tolist(),
    }
    found |= {name: value for name, value in settings.items() if name not in _BOOKKEEPING}
    found["network hash"] = settings.get("network")
    texts = {name: _words(value) for name, value in found.items() if value is not None}
    return {
        name: textwrap.shorten(text[: 2 * _LONGEST], _LONGEST)
        for name, text in texts.items()
        if text
    }


def _words(value: Any, is_inner: bool = False) -> str:
    if isinstance(value, Mapping):
        text = ", ".join(f"{name}: {_words(item, is_inner=True)}" for name, item in value.items())
    elif isinstance(value, Iterable) and not isinstance(value, str):
        text = ", ".join(_words(item, is_inner=True) for item in value)
    else:
        return str(value)
    return f"({text})" if is_inner else text
