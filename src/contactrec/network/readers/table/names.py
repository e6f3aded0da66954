"""What the names in a header, and the `columns=` option, say about each column."""

import re
from collections.abc import Mapping, Sequence
from itertools import product

from contactrec.network.readers.options import Columns, question

ENDS = ("source", "target")
ROLES = (*ENDS, "time", "weight")
SKIP = "-"


def _spellings(words: str, suffixes: str = "") -> set[str]:
    return {word + suffix for word, suffix in product(words.split(), ["", *suffixes.split()])}


_IDS = "id node nodeid user userid name"
# Programs also write undirected edges under "source" and "from", but never under these names.
_ACTORS = _spellings("follower sender caller rater tail", _IDS)
_RECEIVERS = _spellings("followee followed following receiver recipient callee ratee head", _IDS)
_USERS = _spellings("user", "id")
_ITEMS = _spellings("item product movie song track artist book post page group tag", "id name")
_PERIODS = _spellings("day week month year", "number")
_NAMES = {
    "source": _ACTORS | _spellings("source src from u ego node1 user1 id1 usera nodea", _IDS),
    "target": _RECEIVERS
    | _spellings("target dst dest destination tgt trg to v alter friend contact", _IDS)
    | _spellings("node2 user2 id2 userb nodeb", _IDS),
    "time": _PERIODS
    | _spellings("t when sent sentat since followedat start")
    | _spellings(
        "time timestamp date datetime ts created createdat unixtime unixts epoch",
        "s sec secs seconds ms millis milliseconds us ns utc",
    ),
    "weight": _spellings("weight weights w count value rating strength score sign"),
}
_ROW_LABELS = _spellings("id edgeid index key networkxkey row rowid no unnamed0") | {""}


def simplify(name: object) -> str:
    """A column's name without case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", str(name).casefold())


def role_named(name: object) -> str | None:
    simple = simplify(name)
    return next((role for role, known in _NAMES.items() if simple in known), None)


def names_both_ends(row: Sequence[object]) -> bool:
    has_user = any(map(names_user, row))
    has_item = any(simplify(name) in _ITEMS for name in row)
    return len({*map(role_named, row)} & {*ENDS}) + has_user + (has_user and has_item) >= 2


def names_user(name: object) -> bool:
    return simplify(name) in _USERS


def names_row_label(name: object) -> bool:
    return simplify(name) in _ROW_LABELS


def names_direction(source: object, target: object) -> bool:
    return simplify(source) in _ACTORS or simplify(target) in _RECEIVERS


def names_two_kinds(first: object, second: object) -> bool:
    """Whether just one of the two is said to hold users, or just one to hold things."""
    users = ["user" in simplify(name) for name in (first, second)]
    items = [simplify(name) in _ITEMS for name in (first, second)]
    return sum(items) == 1 or (sum(users) == 1 and not (role_named(first) or role_named(second)))


def named_roles(place: str, names: Mapping[int, object], roles: Sequence[str]) -> dict[str, int]:
    """The position of each of `roles` that is named in a usual way."""
    simple = {position: simplify(name) for position, name in names.items()}
    found = {}
    for role in roles:
        rivals = [position for position, name in simple.items() if name in _NAMES[role]]
        rivals = [position for position in rivals if simple[position] not in _PERIODS] or rivals
        if "date" not in simple.values() or role != "time":  # "time" may be the time of that day
            rivals = [position for position in rivals if simple[position] == role] or rivals
        if len(rivals) > 1:
            listed = " and ".join(repr(names[position]) for position in rivals)
            doubt = f"the columns {listed} could each be the {role}"
            raise question(place, doubt, "columns", f"such as '{role}={names[rivals[0]]}'")
        if rivals:
            found[role] = rivals[0]
    ends = [simple[found[end]] for end in ENDS if end in found]
    is_arc = len(ends) == 2 and ends[0].startswith("tail") and ends[1].startswith("head")
    if is_arc and (found["target"] < found["source"] or "relation" in simple.values()):
        tail, head = (names[found[end]] for end in ENDS)
        doubt = "an arc runs from tail to head, but a knowledge graph's runs from head to tail"
        answers = f"'source={tail},target={head}' or 'source={head},target={tail}'"
        raise question(place, doubt, "columns", answers)
    return found


def parse_columns(columns: Columns | None) -> list[str] | dict[str, str]:
    """`columns=` as a role for each position, or as a header name for some roles."""
    if columns is None:
        return {}
    if isinstance(columns, str):
        columns = [part.strip() for part in columns.split(",")]
        if all("=" in part for part in columns):
            columns = dict(part.split("=", 1) for part in columns)
    roles = [role for role in columns if role != SKIP]
    if isinstance(columns, Mapping):
        lacks_an_end = SKIP in map(columns.get, ENDS)
    else:
        lacks_an_end = not {*ENDS} <= {*roles}
    if lacks_an_end or not {*roles} <= {*ROLES, "action"} or len({*roles}) < len(roles):
        raise ValueError(
            f"columns={columns!r} must name source and target, and may name time, weight and "
            f"action, once each: 'source,target,{SKIP},time' by position or 'source=a,target=b' "
            "by header"
        )
    return dict(columns) if isinstance(columns, Mapping) else list(columns)
