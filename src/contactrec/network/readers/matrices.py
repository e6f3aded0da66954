"""Adjacency matrices, in which the user of a row follows the users of its nonzero columns."""

from itertools import dropwhile, islice
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from contactrec.network import limits
from contactrec.network.labels import as_ids
from contactrec.network.readers.options import Options, question
from contactrec.network.readers.table.edges import EdgeTable
from contactrec.network.readers.table.names import ROLES, names_both_ends
from contactrec.network.readers.table.text import Text, is_number
from contactrec.network.readers.table.values import parse_numbers


def from_array(name: str, matrix: Any, ids: Any = None) -> EdgeTable:
    """A sparse or dense matrix. If it is symmetric, the network is undirected."""
    n_users, n_columns = matrix.shape
    if n_users != n_columns:
        raise ValueError(f"{name} is {n_users} by {n_columns}; an adjacency matrix must be square")
    limits.check_size(n_users)
    ids = as_ids(np.arange(n_users) if ids is None else ids)
    entries: Any = sparse.coo_array(matrix, copy=True)
    entries.eliminate_zeros()
    return EdgeTable(
        name,
        pd.DataFrame({0: ids[entries.row], 1: ids[entries.col], 2: entries.data}),
        ["source", "target", "weight"],
        {"source": 0, "target": 1, "weight": 2},
        row_word="entry",
        directed=(entries != entries.T).nnz > 0,
        nodes=pd.DataFrame(index=pd.Index(ids, tupleize_cols=False)),
    )


def from_frame(name: str, frame: pd.DataFrame, options: Options) -> EdgeTable | None:
    """The matrix in a frame, or None if it is an edge list."""
    if not _is_possible(options):
        return None
    has_id_column = len(frame) + 1 == frame.shape[1] and frame.columns.dtype.kind != "i"
    if has_id_column and _are_same(frame.iloc[:, 0], frame.columns[1:]):
        frame = frame.set_index(frame.columns[0])
    is_square = len(frame) == frame.shape[1] > 1
    is_labelled = not isinstance(frame.index, pd.RangeIndex)
    if is_square and is_labelled and _are_same(frame.index, frame.columns):
        frame = (
            frame.rename(index=str, columns=str).loc[:, map(str, frame.index)].set_axis(frame.index)
        )
        return from_array(name, _entries(name, frame), frame.index)
    if is_square and (options.layout == "matrix" or _has_empty_diagonal(frame)):
        if options.layout is None and len(frame) <= len(ROLES):
            doubt = "this square table could be an edge list or an adjacency matrix"
            raise question(name, doubt, "layout", "'edges' or 'matrix'")
        return from_array(name, _entries(name, frame), frame.columns)
    if options.layout == "matrix":
        raise ValueError(f"{name} is no adjacency matrix; give it a row and a column for each user")
    return None


def from_text(text: Text, options: Options) -> EdgeTable | None:
    """The matrix in a text, with or without ids along its edges, or None if it is an edge list."""
    width = max(map(len, text.head.values()))
    if not _is_possible(options):
        return None
    rows = dropwhile(
        lambda row: sum(map(bool, row)) < 2, (row for _, row in text.split())
    )  # titles
    grid = [*islice(rows, width + 2)]  # enough to show that an edge list is too long
    frame = pd.DataFrame([dict(enumerate(row)) for row in grid], dtype=object).replace("", None)
    while frame.shape[1] > len(frame) and frame.iloc[:, -1].isna().all():
        frame = frame.iloc[:, :-1]
    if len(grid) > 1 and not (options.header is False or names_both_ends(grid[0])):
        top, below = [*filter(None, grid[0])], frame.iloc[1:]
        ids = top[-len(below) :]
        if frame.shape[1] == len(frame) and _are_same(below[0], ids) and _is_corner(grid[0], ids):
            frame = below.set_index(0).set_axis(ids, axis="columns")
        elif frame.shape[1] == len(below) == len(top):
            frame = below.reset_index(drop=True).set_axis(top, axis="columns")
    table = from_frame(text.name, frame, options)
    if table is None:
        _refuse_uneven_matrix(text.name, grid)
    else:
        table.has_text_ids = True
    return table


def _refuse_uneven_matrix(name: str, grid: list[list[str]]) -> None:
    """Ask if the columns are mostly named after the rows, but not all of them."""
    for line, (corner, *ids) in enumerate(grid[:3], 1):
        across, down = {*filter(None, ids)}, {row[0] for row in grid[line:]}
        if not is_number(corner) and len(across & down) > max(2, len(across) / 2):
            doubt = (
                f"this looks like a matrix, but rows and columns differ in {sorted(across ^ down)}"
            )
            raise question(name, doubt, "layout", "'edges', or else mend the matrix")


def _is_possible(options: Options) -> bool:
    return options.layout == "matrix" or (options.layout is None and options.columns is None)


def _is_corner(top: list[str], ids: list[str]) -> bool:
    """Whether the first row is ids after an empty or worded corner, rather than numbers alone."""
    return len(top) == len(ids) or not is_number(top[0])


def _are_same(first: Any, second: Any) -> bool:
    """Whether both list the same ids, each once."""
    return len({*map(str, first)} & {*map(str, second)}) == len(first) == len(second) > 1


def _has_empty_diagonal(frame: pd.DataFrame) -> bool:
    """Whether it holds only numbers, and either no self-loops or nothing but zeros and ones."""
    if len(frame) < 3 or names_both_ends(list(frame.columns)):
        return False
    numbers = _numbers(frame)
    is_simple = not numbers.diagonal().any() or np.isin(numbers, (0, 1)).all()
    return bool(np.isfinite(numbers).all() and is_simple)


def _numbers(frame: pd.DataFrame) -> Any:
    cells = frame.to_numpy().ravel()
    return parse_numbers(np.where(pd.isna(cells), 0, cells)).astype(np.float64).reshape(frame.shape)


def _entries(name: str, frame: pd.DataFrame) -> Any:
    numbers = _numbers(frame)
    if len(bad := np.argwhere(~np.isfinite(numbers))):
        row, column = bad[0]
        raise ValueError(
            f"{name}: cannot read {frame.iat[row, column]!r}, in row {row + 1} of the matrix, "
            "as a number; mend that cell"
        )
    return numbers
