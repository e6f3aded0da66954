"""A metric's effects as rows of a table, each with its interval drawn on a common scale."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from contactrec.experiments.report.tables import on_scale
from contactrec.experiments.shown import cell_names

_MOST_METRICS, _MOST_ROWS, _MOST_ROWS_OF_A_GRID = 30, 40, 8


@dataclass(frozen=True)
class Forest:
    """A row has its "effect", "low" and "high" also as "text-effect", "at-effect" and so on.

    The latter and `zero` are places on the scale, in percent.
    """

    metric: str
    rows: list[dict[Any, Any]]
    n_effects: int
    zero: float


def by_metric(effects: pd.DataFrame, names: Sequence[str], grid: Sequence[str]) -> list[Forest]:
    """Where there are too many effects to read, the largest stand for them."""
    effects = effects.assign(cell=cell_names(effects, grid))
    found = dict(iter(effects.groupby("metric")))
    most = _MOST_ROWS_OF_A_GRID if grid else _MOST_ROWS
    ordered = [name for name in dict.fromkeys([*names, *map(str, found)]) if name in found]
    return [_forest(name, found[name], most) for name in ordered[:_MOST_METRICS]]


def _forest(metric: str, effects: pd.DataFrame, most: int) -> Forest:
    rows = (
        effects.loc[effects["effect"].abs().nlargest(most).index]
        if len(effects) > most
        else effects
    )
    values = rows[["effect", "low", "high"]].replace([np.inf, -np.inf], np.nan)
    left, right = min(values.min().min(), 0), max(values.max().max(), 0)
    if left == right:
        left, right = -1, 1
    scale = 92 / (right - left)  # the margins leave room for a dot at either end
    places = (4 + (values - left) * scale).add_prefix("at-").round(1)
    texts = values.map(lambda value: on_scale(value, left, right, steps=200)).add_prefix("text-")
    records = pd.concat([rows, places, texts], axis=1).to_dict("records")
    return Forest(metric, records, len(effects), zero=round(4 - left * scale, 1))
