"""Work out which column of an edge table is which."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from contactrec.network.table import simplify
from contactrec.network.values import parse_numbers

Columns = str | Sequence[str] | Mapping[str, str]

ROLES = ("source", "target", "time", "weight")
SKIP = "-"
_NAMES = {
    "source": "source src from follower sender u head ego caller rater node1 user1 id1 usera nodea",
    "target": "target dst dest destination tgt trg to followee followed following receiver "
    "recipient v tail alter callee ratee friend contact node2 user2 id2 userb nodeb",
    "time": "time timestamp date datetime ts t created createdat createdutc when unixtime unixts "
    "epoch day year sent sentat since followedat",
    "weight": "weight weights w count value rating strength score sign",
    "direction": "type",  # Gephi's "Directed" or "Undirected"
}
_ID_SUFFIXES = ("", "id", "node", "nodeid", "user", "userid", "name")
_EARLIEST_UNIX_TIME = 10**8  # 1973
_DATE = r"\d{9}|\d+[/.-]\w+[/.-]\d|(\w+,? )?(\d\d? \w+|\w+ \d\d?,?) ([\d:]+ )?(\S+ )?\d{4}\b"


def named_roles(names: Sequence[object]) -> dict[str, int]:
    """The position of each role that a header names in a usual way."""
    simple = [simplify(name) for name in names]
    roles = {}
    for role, spellings in _NAMES.items():
        suffixes = _ID_SUFFIXES if role in ("source", "target") else ("",)
        known = {spelling + suffix for spelling in spellings.split() for suffix in suffixes}
        positions = [position for position, name in enumerate(simple) if name in known]
        if len(positions) > 1:  # the role's own name settles it
            positions = [place for place in positions if simple[place] == role] or positions
        if len(positions) > 1:
            rivals = " and ".join(repr(names[position]) for position in positions)
            raise ValueError(
                f"the columns {rivals} could each be the {role}; choose with "
                f"columns= (--columns), such as '{role}={names[positions[0]]}'"
            )
        if positions:
            roles[role] = positions[0]
    users = [position for position, name in enumerate(simple) if name in ("user", "userid")]
    if len(users) == 1 and len(missing := {"source", "target"} - set(roles)) == 1:
        roles[missing.pop()] = users[0]  # as in "user,friend" and "user,follower"
    return roles


def parse_columns(columns: Columns) -> list[str] | dict[str, str]:
    """`columns=` as a role for each position, or as a header name for some roles."""
    if isinstance(columns, str):
        columns = [part.strip() for part in columns.split(",")]
        if all("=" in part for part in columns):
            columns = dict(part.split("=", 1) for part in columns)
    roles = [role for role in columns if role != SKIP]
    lacks_an_end = not isinstance(columns, Mapping) and not {"source", "target"} <= set(roles)
    if lacks_an_end or not set(roles) <= set(ROLES) or len(set(roles)) < len(roles):
        raise ValueError(
            f"columns={columns!r} must name source and target, and may name time and weight, "
            f"once each: 'source,target,{SKIP},time' by position or 'source=a,target=b' by header"
        )
    return dict(columns) if isinstance(columns, Mapping) else list(columns)


def assign_roles(
    columns: Columns | None, names: Sequence[object] | None, width: int, is_future: bool
) -> dict[str, int]:
    """The position of each role, from `columns` or else from the header."""
    chosen = {} if columns is None else parse_columns(columns)
    if isinstance(chosen, list):
        if is_future and {"source", "target"} <= {*chosen[:width]}:
            chosen = chosen[:width]  # future edges need no time or weight
        if len(chosen) > width:
            raise ValueError(f"columns= names {len(chosen)} columns, but there are only {width}")
        return {role: position for position, role in enumerate(chosen) if role != SKIP}
    names = list(names or ())
    simple = [simplify(name) for name in names]
    for name in chosen.values():
        if simplify(name) not in simple:
            raise ValueError(f"there is no column named {name!r}; the header has {names}")
    roles = {role: simple.index(simplify(name)) for role, name in chosen.items()}
    unclaimed = [
        "" if position in roles.values() or set(named_roles([name])) & set(roles) else name
        for position, name in enumerate(names)
    ]
    roles = named_roles(unclaimed) | roles
    if "source" in roles and "target" in roles:
        return roles
    if {0, 1} & set(roles.values()) and roles.get("source") != 0 and roles.get("target") != 1:
        raise ValueError(
            f"cannot tell the source and target among the columns {names}; "
            "name them with columns= (--columns), such as 'source=a,target=b'"
        )
    return roles | {"source": 0, "target": 1}


def holds_dates(column: "pd.Series[Any]") -> bool:
    """Whether it starts with dates, or with Unix times in any unit."""
    top = column.head(100)
    if pd.api.types.is_numeric_dtype(top):
        return bool(top.min() >= _EARLIEST_UNIX_TIME)
    return bool(top.astype(str).str.match(_DATE).mean() > 0.5)


def guess_role(column: "pd.Series[Any]") -> str | None:
    """Whether unnamed values are plainly times or plainly weights."""
    if holds_dates(column):
        return "time"
    numbers = parse_numbers(column)
    numbers = numbers[np.isfinite(numbers)]
    if len(numbers) < len(column) / 2:
        return None
    values, counts = np.unique(numbers, return_counts=True)
    if len(values) == 1 or -100 <= values[0] < 0:
        return "weight"
    if len(numbers) >= 100 and np.median(numbers) > 1000 and len(values) > len(numbers) / 4:
        return "time"  # a clock that started with the data
    steps = np.diff(numbers)
    if (steps >= 0).all() or (steps <= 0).all():
        return None
    is_count = values[0] == 1 and counts[0] > 1.5 * counts[1:].max()
    return (
        "weight"
        if is_count or values[-1] <= 1 or (values[-1] <= 10 and (values % 1).any())
        else None
    )
