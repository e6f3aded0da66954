"""`EdgeTable`: what every format is read into."""

import logging
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from contactrec.network import limits
from contactrec.network.readers.table.values import parse_numbers, parse_times

logger = logging.getLogger("contactrec")


@dataclass
class EdgeTable:
    """A table with a row for each edge.

    Attributes:
        name: What to call the table in messages.
        frame: The rows. The index is the line number if `row_word` is "line".
        names: The header, if there is one.
        roles: The position of the source, the target and any time and weight.
        directed: What the table itself says about direction, if anything.
        nodes: The nodes that a graph or matrix lists, with their attributes, indexed by id.
        comments: The comment lines at the top of a file, without their marker.
        has_text_ids: Whether an id such as "7" stands for the number.
    """

    name: str
    frame: pd.DataFrame
    names: list[Any] | None = None
    roles: dict[str, int] = field(default_factory=dict)
    row_word: str = "row"
    directed: bool | None = None
    nodes: pd.DataFrame | None = None
    comments: list[str] = field(default_factory=list)
    has_text_ids: bool = False
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        limits.check_size(n_edges=len(self.frame))

    @property
    def width(self) -> int:
        return self.frame.shape[1]

    def column(self, role: str) -> "pd.Series[Any]":
        return self.frame.iloc[:, self.roles[role]]

    def unused(self) -> list[int]:
        """The positions of the columns that have values but no role."""
        spare = (place for place in range(self.width) if place not in self.roles.values())
        return [place for place in spare if self.frame.iloc[:, place].notna().any()]

    def title(self, position: int) -> str:
        """What to call a column in messages."""
        name = self.names[position] if self.names else ""
        return f"the column {name!r}" if name != "" else f"column {position + 1}"

    def place(self, rows: "pd.Series[bool]") -> str:
        """Where the first of the marked rows is."""
        return f"{self.name}, {self.row_word} {rows.idxmax()}"

    def ids(self, end: str) -> "pd.Series[Any]":
        """The "source" or "target" column."""
        if (missing := self.column(end).isna()).any():
            raise ValueError(f"{self.place(missing)}: no {end}; mend or remove that row")
        return self.column(end)

    def values(
        self, role: str, date_format: str | None = None, optional: NDArray[np.bool_] | None = None
    ) -> NDArray[Any] | None:
        """The "time" or "weight" column as numbers. Only the `optional` rows may lack one."""
        if role not in self.roles:
            return None
        column = self.column(role)
        values = parse_times(column, date_format) if role == "time" else parse_numbers(column)
        if optional is not None:
            values = np.where(optional, 0, values)
        if (bad := pd.Series(~np.isfinite(values), column.index)).any():
            text = column[bad].iloc[0]
            is_empty = column[bad].isna().iloc[0]
            problem = f"no {role}" if is_empty else f"cannot read {str(text)!r} as a {role}"
            raise ValueError(
                f"{self.place(bad)}: {problem}; mend that row, "
                "or leave the column out with columns= (--columns)"
            )
        return values

    def assume(self, assumption: str, option: str) -> None:
        """Log a reading that the source does not state in words."""
        self.notes.append(f"{self.name}: {assumption}; {option}= (--{option}) overrides")
        logger.warning("%s", self.notes[-1])

    def describe(self) -> list[str]:
        role_at = {position: role for role, position in self.roles.items()}
        layout = ", ".join(role_at.get(position, "-") for position in range(self.width))
        left_out = ", ".join(map(self.title, self.unused()))
        summary = f"{self.name}: read {len(self.frame):,} rows as {layout}"
        return [summary + f"; left out {left_out}" * bool(left_out), *self.notes]
