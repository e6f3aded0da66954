"""Cross the values of a grid with the agents and the seeds."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from pathlib import PurePath
from typing import Any

import numpy as np

from contactrec.envs.env import ContactRecEnv
from contactrec.experiments.parts import part_names
from contactrec.experiments.recording import name_of
from contactrec.experiments.runs import Run
from contactrec.experiments.terms import Options
from contactrec.experiments.treatment import TREATMENT_OPTIONS
from contactrec.rewards.declaring import reward_label

GridLike = Mapping[str, Iterable[Any] | Mapping[Any, Any]]
MOST_RUNS = 100_000


class Grid:
    """The argument `grid=`, checked.

    Attributes:
        values: For each key, its values by their labels.
    """

    def __init__(self, grid: GridLike | None) -> None:
        if not isinstance(grid := grid or {}, Mapping):
            raise TypeError(f"grid is {grid!r}; it must be a dict such as {{'fatigue': [0, 0.5]}}")
        self.values = {key: _by_label(key, values) for key, values in grid.items()}

    @property
    def labels(self) -> dict[str, list[Any]]:
        """By column."""
        return {_column(key): list(values) for key, values in self.values.items()}

    def cross(self, runs: Sequence[Run], common: Options) -> list[Run]:
        """Each of `runs` in each cell, but once only among cells that are all the same to it."""
        if (n_runs := len(runs) * math.prod(map(len, self.values.values()))) > MOST_RUNS:
            raise ValueError(
                f"the study has {n_runs:,} runs, and the most is {MOST_RUNS:,}; "
                "use fewer values or seeds"
            )
        crossed: dict[tuple[Any, ...], Run] = {}
        agents = {run.label: run.agent_names for run in runs}
        owners = dict.fromkeys(["network", *(name for one in agents.values() for name in one)])
        for labels in product(*self.values.values()):
            cell = dict(zip(self.values, labels, strict=True))
            values = {key: self.values[key][label] for key, label in cell.items()}
            parts = part_names({"reward": runs[0].reward, **common, **values}) if runs else []
            owners |= dict.fromkeys(parts)
            for number, run in enumerate(runs):
                affected = {"", "network", *parts, *agents[run.label]}
                keys = [key for key in cell if key.rpartition(".")[0] in affected]
                if run.agent == "none":
                    keys = [key for key in keys if key not in TREATMENT_OPTIONS]
                own = {_column(key): cell[key] for key in keys}
                crossed[number, *own.items()] = replace(
                    run,
                    reward=values.get("reward", run.reward),
                    objective=cell.get("reward", ""),
                    changes={key: values[key] for key in keys if key != "reward"},
                    cell=own,
                )
        self._check_keys(list(owners))
        return list(crossed.values())

    def _check_keys(self, owners: list[str]) -> None:
        arguments = [*(ContactRecEnv.__init__.__kwdefaults__ or ()), "network", *TREATMENT_OPTIONS]
        arguments.remove("render_mode")
        for key in self.values:
            owner = key.rpartition(".")[0]
            if owner not in owners if owner else key not in arguments:
                raise ValueError(
                    f"the grid's key {key!r} is nothing in this study; choose from "
                    f"{', '.join(arguments)}, or write name.argument with one of the names "
                    f"{', '.join(owners)}"
                )


def _column(key: str) -> str:
    return "objective" if key == "reward" else key  # the column "reward" is the total earned


def _by_label(key: str, given: Any) -> dict[Any, Any]:
    if isinstance(given, str) or not isinstance(given, Iterable) or not isinstance(key, str):
        raise TypeError(f"the grid has {given!r} for {key!r}; give a name and a list of its values")
    values = [*map(_unwrapped, given.values() if isinstance(given, Mapping) else given)]
    if not values:
        raise ValueError(f"the grid has no values for {key!r}; give at least one")
    if isinstance(given, Mapping):
        labels = [*map(_unwrapped, given)]
    else:
        labels = [*map(reward_label, values)] if key == "reward" else values
    is_numeric = all(isinstance(one, int | float) and math.isfinite(one) for one in labels)
    if is_numeric and key != "reward":
        kind = float if len({*map(type, labels)}) > 1 else type(labels[0])
        labels = [kind(f"{one:.12g}" if kind is float else one) for one in labels]  # 0.1 * 3
    else:
        labels = [*map(_text, labels)]
    if len(by_label := dict(zip(labels, values, strict=True))) < len(values):
        twice = next(label for label in labels if labels.count(label) > 1)
        raise ValueError(
            f"two of the grid's values for {key!r} are called {twice!r}; "
            "drop one, or give them as a dict by label"
        )
    return by_label


def _unwrapped(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _text(value: Any) -> str:
    """A label without a memory address, so that it is the same in the next process."""
    if isinstance(value, list | tuple):
        return f"({', '.join(map(_text, value))})"
    if isinstance(value, Mapping):
        return ", ".join(f"{_text(key)}={_text(item)}" for key, item in value.items())
    text = str(value)
    return text if isinstance(value, str | PurePath) or " at 0x" not in text else name_of(value)
