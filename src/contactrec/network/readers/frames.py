"""DataFrames, arrays and lists of rows."""

import pandas as pd

from contactrec.network.readers import matrices
from contactrec.network.readers.options import Options
from contactrec.network.readers.table.edges import EdgeTable
from contactrec.network.readers.table.roles import assign_roles


def read(name: str, frame: pd.DataFrame, options: Options) -> EdgeTable:
    if (matrix := matrices.from_frame(name, frame, options)) is not None:
        return matrix
    if any(level is not None for level in frame.index.names):  # as groupby leaves the ends
        frame = frame.reset_index(allow_duplicates=True)
    names = None if frame.columns.dtype.kind == "i" else list(frame.columns)
    rows = frame.dropna(how="all").set_axis(range(frame.shape[1]), axis="columns")
    table = EdgeTable(name, rows, names)
    assign_roles(table, options)
    return table
