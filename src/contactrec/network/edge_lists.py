"""Read tables with a row per edge."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from contactrec.network import limits
from contactrec.network.columns import (
    ROLES,
    Columns,
    assign_roles,
    guess_role,
    holds_dates,
)
from contactrec.network.headers import find_header, has_number, stated_direction
from contactrec.network.table import has_padded_integers, read_rows, read_text, simplify
from contactrec.network.values import parse_numbers, parse_times

logger = logging.getLogger("contactrec")


@dataclass
class EdgeList:
    """An edge table whose columns are known.

    Attributes:
        name: What to call the table in messages.
        frame: The rows. The index is the line number if `row_word` is "line".
        roles: The position of the source, the target and any time and weight.
        directed: What the table itself says about direction, if anything.
        users: The users that the source declares, with their attributes, indexed by id.
        has_text_ids: Whether an id such as "7" stands for the number.
    """

    name: str
    frame: pd.DataFrame
    roles: dict[str, int]
    row_word: str = "row"
    directed: bool | None = None
    users: pd.DataFrame | None = None
    has_text_ids: bool = False
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        limits.check_size(n_edges=len(self.frame))
        for role in ("source", "target"):
            if (missing := self.column(role).isna()).any():
                raise ValueError(f"{self._place(missing)}: no {role}; mend or remove that row")
        if "direction" in self.roles:
            kinds = {simplify(kind) for kind in self.column("direction").dropna().unique()}
            if {"directed", "undirected"} <= kinds:
                self._mirror_undirected_rows()
            if kinds & {"directed", "undirected"}:
                self.directed = "directed" in kinds

    def column(self, role: str) -> "pd.Series[Any]":
        return self.frame.iloc[:, self.roles[role]]

    def values(self, role: str, date_format: str | None = None) -> NDArray[Any] | None:
        """The "time" or "weight" column as numbers."""
        if role not in self.roles:
            return None
        column = self.column(role)
        values = parse_times(column, date_format) if role == "time" else parse_numbers(column)
        if (bad := pd.Series(~np.isfinite(values), column.index)).any():
            text = column[bad].iloc[0]
            problem = f"no {role}" if pd.isna(text) else f"cannot read {str(text)!r} as a {role}"
            raise ValueError(
                f"{self._place(bad)}: {problem}; mend that row, "
                "or leave the column out with columns= (--columns)"
            )
        return values

    def guess_unnamed_columns(self, is_future: bool) -> None:
        for position in range(2, self.frame.shape[1]):
            column = self.frame.iloc[:, position].dropna()
            if column.empty or str(column.iloc[0]).startswith("{"):  # NetworkX's attributes
                continue
            role = guess_role(column)
            if is_future and not (parse_numbers(column) < 0).any():
                continue  # only a weight, by being negative, can matter for a future edge
            if role is None or role in self.roles:
                examples = ", ".join(map(str, column.head(3)))
                raise ValueError(
                    f"{self.name}: cannot tell whether column {position + 1} ({examples}, ...) "
                    "holds times or weights; say so with columns= (--columns), such as "
                    "'source,target,time', 'source,target,weight' or 'source,target'"
                )
            self._assume(role, position)

    def check_unused_columns(self, names: Sequence[object], is_future: bool) -> None:
        """Do not pass over times or negative ratings just because their name is unusual."""
        for position, name in enumerate(names):
            column = self.frame.iloc[:, position].dropna()
            if position in self.roles.values() or column.empty or simplify(name).endswith("id"):
                continue
            if "time" not in self.roles and not is_future and holds_dates(column):
                self._assume("time", position)
            elif "weight" not in self.roles and (parse_numbers(column) < 0).any():
                raise ValueError(
                    f"{self.name}: the column {name!r} has negative values; if they are ratings, "
                    f"set columns= (--columns) to 'weight={name}', or else name the columns to use"
                )

    def describe(self) -> str:
        role_at = {position: role for role, position in self.roles.items() if role in ROLES}
        layout = ", ".join(role_at.get(position, "-") for position in range(self.frame.shape[1]))
        return f"{self.name}: read {len(self.frame):,} rows as {layout}"

    def _assume(self, role: str, position: int) -> None:
        self.roles[role] = position
        logger.warning(
            "%s: column %d looks like a %s and is read as one; columns= (--columns) overrides",
            *(self.name, position + 1, role),
        )

    def _place(self, rows: "pd.Series[bool]") -> str:
        return f"{self.name}, {self.row_word} {rows.idxmax()}"

    def _mirror_undirected_rows(self) -> None:
        mirrored = self.frame[self.column("direction").map(simplify) == "undirected"]
        ends = [self.frame.columns[self.roles[role]] for role in ("source", "target")]
        swapped = mirrored.rename(columns=dict(zip(ends, ends[::-1], strict=True)))
        self.frame = pd.concat([self.frame, swapped])


def from_frame(
    name: str, frame: pd.DataFrame, columns: Columns | None, is_future: bool
) -> EdgeList:
    if frame.shape[1] < 2:
        raise ValueError(f"{name} has fewer than two columns; it needs a source and a target")
    roles = assign_roles(columns, list(frame.columns), frame.shape[1], is_future)
    edges = EdgeList(name, frame.dropna(how="all"), roles)
    if columns is None and frame.columns.dtype.kind == "i":
        edges.guess_unnamed_columns(is_future)
    elif columns is None:
        edges.check_unused_columns(list(frame.columns), is_future)
    return edges


def from_text(
    path: Path, columns: Columns | None, header: bool | None, is_future: bool
) -> EdgeList:
    text, head = read_text(path)
    names, first_line = find_header(head, columns, header)
    body = [row for line, row in head.rows.items() if line >= first_line]
    widths = sorted(map(len, body)) or [2]
    width = max(len(names or ()), widths[len(widths) // 2])
    if width < 2:
        raise ValueError(
            f"{path} has one column; it needs a source and a target, "
            "separated by a comma, semicolon, tab, bar or space"
        )
    roles = assign_roles(columns, names, width, is_future)
    ids = [roles["source"], roles["target"]]
    read = partial(read_rows, path, text, head, first_line=first_line, width=width)
    # Plain integer ids, the usual case in large files, are several times quicker read as such.
    is_plain = has_number(body[-1] if body else [], ids) and not has_padded_integers(
        text, first_line
    )
    frame = read(verbatim=[] if is_plain else ids)
    if is_plain and (frame.dtypes[ids] != np.int64).any():
        frame = read(verbatim=ids)
    edges = EdgeList(
        str(path), frame, roles, "line", stated_direction(head.comments), has_text_ids=True
    )
    if titles := [line for line in head.rows if line < first_line]:
        edges.notes.append(f"{path}: title or header lines: {', '.join(map(str, titles))}")
    if names is None and header is None:
        _refuse_possible_header(edges)
    if names is None and columns is None:
        if re.match(r"a?sym\b", "".join(head.comments[:1])):  # KONECT's fixed layout
            edges.roles |= dict(zip(("weight", "time"), range(2, width), strict=False))
        else:
            edges.guess_unnamed_columns(is_future)
    elif names and columns is None:
        edges.check_unused_columns(names, is_future)
    return edges


def _refuse_possible_header(edges: EdgeList) -> None:
    """A first row of two ids that never recur, where nearly all ids do, may be a header."""
    source, target = (edges.column(role) for role in ("source", "target"))
    first = [*source.iloc[:1], *target.iloc[:1]]
    if not first or str(first[0])[0].isdigit():
        return
    counts = source.value_counts().add(target.value_counts(), fill_value=0)
    if (counts[first] == 1).all() and (counts == 1).mean() < 0.5:
        raise ValueError(
            f"{edges.name}, line {source.index[0]}: {first} could be an edge or a header; "
            "say which with header= (--header or --no-header)"
        )
