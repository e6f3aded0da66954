"""Read tables with named columns, such as users' attributes."""

import os
from collections import Counter
from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from contactrec.network.labels import spells_integer
from contactrec.network.readers import excel, json_files, parquet
from contactrec.network.readers.files import format_suffix, read_text
from contactrec.network.readers.options import Options
from contactrec.network.readers.table.names import simplify
from contactrec.network.readers.table.text import Text

TableLike = str | os.PathLike[str] | pd.DataFrame
_ID_NAMES = ("id", "userid", "nodeid", "user", "node")


def read_table(table: TableLike) -> pd.DataFrame:
    """A table with a header. From a text file, every value is text and the index is the line."""
    if isinstance(table, pd.DataFrame):
        return table
    path = Path(table)
    suffix = format_suffix(path)
    if suffix == ".parquet":
        return parquet.read_frame(path)
    if suffix == ".xlsx":
        text = excel.read_sheet(path, Options())
    elif suffix in json_files.LINE_SUFFIXES:
        text = Text.of(str(path), json_files.read_records(path).to_csv(index=False), Options())
    else:
        text = Text.of(str(path), read_text(path), Options())
    widths = Counter(sum(map(bool, row)) for row in text.head.values())
    usual = max(widths, key=lambda width: (widths[width], width))
    line, names = next(item for item in text.head.items() if sum(map(bool, item[1])) >= usual)
    if any(map(spells_integer, names)):
        raise ValueError(f"{path}, line {line}: {names} is no header; add a row of column names")
    everything = list(range(len(names)))
    frame = text.rows(line + 1, len(names), verbatim=everything)
    frame = frame.set_axis(names, axis="columns")
    return frame.loc[:, [bool(name) or place == 0 for place, name in enumerate(names)]]


def is_text(table: object) -> bool:
    """Whether `table` is the path of a file other than a Parquet file."""
    return isinstance(table, str | os.PathLike) and format_suffix(Path(table)) != ".parquet"


def read_users(table: TableLike | Iterable[Hashable]) -> pd.DataFrame:
    """A row of attributes for each user, indexed by the column named like "id", or the first."""
    if not isinstance(table, str | os.PathLike | pd.DataFrame):
        table = pd.DataFrame({"id": pd.Series(list(table), dtype=object)})
    frame = read_table(table)
    name = "the users table" if isinstance(table, pd.DataFrame) else str(table)
    if frame.index.name is not None:
        frame = frame.reset_index()
    simple = [simplify(column) for column in frame.columns]
    if len(set(simple)) < len(simple):
        raise ValueError(f"{name} repeats a column name in {list(frame.columns)}; rename one")
    id_column = frame.columns[next((simple.index(id_) for id_ in _ID_NAMES if id_ in simple), 0)]
    frame = frame.drop_duplicates()
    ids = frame.pop(id_column)
    for problem, rows in (("no id", ids.isna()), ("a second row for one id", ids.duplicated())):
        if rows.any():
            place = f"{'line' if is_text(table) else 'row'} {rows.idxmax()}"
            raise ValueError(f"{name}, {place}: {problem}; mend or remove that row")
    if is_text(table):
        frame = pd.DataFrame({column: _typed(frame[column]) for column in frame}, frame.index)
    return frame.set_axis(pd.Index(ids), axis="index")


def attribute_arrays(users: pd.DataFrame) -> dict[str, NDArray[Any]]:
    """Each column as Python objects, with None where a value is missing."""
    return {
        str(name): np.where(column.isna(), None, column.to_numpy(object))  # type: ignore[call-overload]
        for name, column in users.items()
    }


def _typed(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """Flags and numbers as such, but codes like "007" as text."""
    known = column.dropna().astype(str)
    if known.str.lower().isin(["true", "false"]).all():
        return (known.str.lower() == "true").astype(object)
    if known.str.fullmatch(r"-?(0|[1-9]\d{0,14})(\.\d+)?").all():
        return pd.to_numeric(known).astype(object)
    return column
