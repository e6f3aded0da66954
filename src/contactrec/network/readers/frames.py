"""DataFrames, arrays and lists of rows."""

from typing import Any

import pandas as pd

from contactrec.network.readers import matrices
from contactrec.network.readers.options import Options
from contactrec.network.readers.table.edges import EdgeTable
from contactrec.network.readers.table.roles import assign_roles


def read(name: str, frame: pd.DataFrame, options: Options) -> EdgeTable:
    if (matrix := matrices.from_frame(name, frame, options)) is not None:
        return matrix
    names: list[Any] | None = None if frame.columns.dtype.kind == "i" else list(frame.columns)
    if isinstance(frame.index, pd.DatetimeIndex) and frame.index.name is None:
        frame = frame.rename_axis("index of dates")
    if names is not None and None not in frame.index.names and not {*names} & {*frame.index.names}:
        names += frame.index.names  # a named index may hold the time, or the ends after groupby
        frame = pd.concat([frame, frame.index.to_frame()], axis="columns").reset_index(drop=True)
    rows = frame.dropna(how="all").set_axis(range(frame.shape[1]), axis="columns")
    table = EdgeTable(name, rows, names)
    assign_roles(table, options)
    return table
