"""Decide which column of an edge table is which.

The `columns=` option comes first, then the header, then conventions and the values themselves.
A column that is left over and could still be the time or an endpoint raises a question.
"""

from contactrec.network.readers.options import Options, question
from contactrec.network.readers.table import evidence, konect, names
from contactrec.network.readers.table.edges import EdgeTable
from contactrec.network.readers.table.names import ENDS, ROLES, SKIP, simplify
from contactrec.network.readers.table.values import CLOCK

_MOST_RIVALS = 8  # columns that are compared in pairs


def assign_roles(table: EdgeTable, options: Options) -> None:
    """Complete `table.roles`."""
    if table.width < 2:
        raise ValueError(f"{table.name} has fewer than two columns; it needs a source and a target")
    chosen = names.parse_columns(options.columns)
    if table.roles:  # a graph states its ends, and keeps the rest in attributes without an order
        by_name = chosen.items() if isinstance(chosen, dict) else ()
        chosen = {role: name for role, name in by_name if role not in ENDS}
    if isinstance(chosen, list):
        _take_positions(table, chosen, options.is_future)
    elif table.names is None and not chosen:
        _settle_unnamed(table, options.is_future)
    else:
        _settle_named(table, chosen, options.is_future)


def find_future_time(table: EdgeTable, past: EdgeTable, options: Options) -> None:
    """Look for the time of future edges, which `assign_roles` does not insist on."""
    chosen = names.parse_columns(options.columns)
    if "time" in table.roles or isinstance(chosen, list) or "time" in chosen:
        return
    if table.names is not None:
        _find_named_time(table, table.names)
        return
    spare = {place: table.frame.iloc[:, place] for place in table.unused()}
    times = [place for place, column in spare.items() if _evident_role(column) == "time"]
    if past.names is None and past.width == table.width and past.roles.get("time") in spare:
        times = [past.roles["time"]]
    if len(times) == 1:
        _assume(table, "time", times[0])
    elif rivals := times or [place for place in spare if evidence.could_be_time(spare[place])]:
        raise _unnamed_question(table, rivals[0], "holds times or weights")


def _take_positions(table: EdgeTable, chosen: list[str], is_future: bool) -> None:
    if is_future and {*ENDS} <= {*chosen[: table.width]}:
        chosen = chosen[: table.width]  # future edges need no time or weight
    if len(chosen) > table.width:
        raise ValueError(f"columns= names {len(chosen)} columns, but there are only {table.width}")
    table.roles = {role: position for position, role in enumerate(chosen) if role != SKIP}


def _settle_named(table: EdgeTable, chosen: dict[str, str], is_future: bool) -> None:
    header = table.names or []
    simple = [simplify(name) for name in header]
    for role, name in chosen.items():
        if name != SKIP and simplify(name) in simple:
            table.roles[role] = simple.index(simplify(name))
        elif name != SKIP and (role in ENDS or not is_future):
            raise ValueError(f"there is no column named {name!r}; the header has {header}")
    if len({*table.roles.values()}) < len(table.roles):
        raise ValueError(f"columns={chosen!r} gives one column two roles; name each column once")
    if "time" not in chosen:
        _join_date_and_clock(table, simple)

    wanted = [role for role in ROLES if role not in table.roles and role not in chosen]
    spare = {place: name for place, name in enumerate(header) if place not in table.roles.values()}
    table.roles |= names.named_roles(table.name, spare, wanted)
    if not {*ENDS} <= {*table.roles}:
        _find_named_ends(table, header)
    if "weight" not in table.roles and not chosen:
        for place in table.unused():
            if evidence.holds_negatives(table.frame.iloc[:, place]):
                doubt = f"{table.title(place)} has negative values, which may be hostile ratings"
                answers = f"'weight={header[place]}', or 'weight={SKIP}' for none"
                raise question(table.name, doubt, "columns", answers)
    if "time" in wanted and "time" not in table.roles and not is_future:
        _find_named_time(table, header)


def _join_date_and_clock(table: EdgeTable, simple: list[str]) -> None:
    """Beside a "date", a "time" is either the time of that day or the whole time again."""
    if "date" in simple and "time" in simple:
        date, clock = (table.frame.iloc[:, simple.index(name)] for name in ("date", "time"))
        if clock.head(100).astype(str).str.fullmatch(CLOCK).all():
            table.roles["time"] = simple.index("date")
            table.frame[table.roles["time"]] = date.astype(str) + " " + clock.astype(str)
            table.roles["time of day"] = simple.index("time")
        elif evidence.holds_dates(clock):
            table.roles["time"] = simple.index("time")


def _find_named_ends(table: EdgeTable, header: list[object]) -> None:
    """The header names one end or neither, so the rest must follow from what is left."""
    missing = [end for end in ENDS if end not in table.roles]
    spare = [place for place in range(table.width) if place not in table.roles.values()]
    if len(spare) > len(missing) and simplify(header[spare[0]]) in ("", "unnamed0"):
        del spare[0]  # the row numbers that pandas and R write
    if len(missing) == 1:  # as in "user,friend,note"
        spare = [place for place in spare if names.names_user(header[place])] or spare
    answers = "such as 'source=a,target=b'"
    is_settled = len(spare) == len(missing) or (len(spare) > 2 and len(missing) == 2)
    if not is_settled or _has_rival_end(table, spare):
        doubt = f"cannot tell the source and target among the columns {header}"
        raise question(table.name, doubt, "columns", answers)
    table.roles |= dict(zip(missing, spare, strict=False))
    source, target = (header[table.roles[end]] for end in ENDS)
    if names.names_two_kinds(source, target):
        doubt = f"{source!r} and {target!r} may not both be users, and equal ids would be merged"
        answers = f"'source={source},target={target}' if both are users"
        raise question(table.name, doubt, "columns", answers)


def _find_named_time(table: EdgeTable, header: list[object]) -> None:
    columns = {
        place: table.frame.iloc[:, place]
        for place in table.unused()
        if not names.names_row_label(header[place]) or (header[place] == "" and place > 0)
    }
    dated = [
        place
        for place, column in columns.items()
        if not simplify(header[place]).endswith("id") and evidence.holds_dates(column)
    ]
    if len(dated) == 1:
        _assume(table, "time", dated[0])
    elif rivals := dated or [place for place in columns if evidence.could_be_time(columns[place])]:
        name = header[rivals[0]]
        doubt = f"{' or '.join(map(table.title, rivals[:3]))} could be the time"
        answers = f"'time={name}', or 'time={SKIP}' for none"
        if name == "":
            answers = "by position, such as 'source,target,time'"
        raise question(table.name, doubt, "columns", answers)


def _settle_unnamed(table: EdgeTable, is_future: bool) -> None:
    if konect.weight_kind(table.comments) is not None:
        table.roles = dict(zip(konect.COLUMNS, range(table.width), strict=False))
        table.assume("the columns are read in KONECT's order", "columns")
        return
    _find_unnamed_ends(table)
    spare = {place: table.frame.iloc[:, place] for place in table.unused()}
    if is_future:  # only a weight, by being negative, can matter for a future edge
        spare = {place: spare[place] for place in spare if evidence.holds_negatives(spare[place])}
    for place, column in spare.items():
        role = "weight" if is_future and evidence.holds_ratings(column) else _evident_role(column)
        if role is None and [*spare] == [2, 3] and place == 2 and evidence.holds_dates(spare[3]):
            role = "weight" if column.dtype.kind in "if" else None  # Network Repository's order
        if role is not None and role not in table.roles:
            _assume(table, role, place)
        elif role is not None or evidence.could_be_time(column):
            raise _unnamed_question(table, place, "holds times or weights")
        elif any(evidence.share_values(column, table.column(end)) for end in ENDS):
            raise _unnamed_question(table, place, "holds users")


def _find_unnamed_ends(table: EdgeTable) -> None:
    """The ends come first, as in SNAP's files, or after the time, as in SocioPatterns'."""
    columns = [table.frame.iloc[:, place] for place in range(min(table.width, 3))]
    if not _has_rival_end(table, [*range(table.width)]):
        table.roles = {"source": 0, "target": 1}
    elif evidence.holds_dates(columns[0]) and evidence.share_values(*columns[1:]):
        table.roles = {"source": 1, "target": 2}
        _assume(table, "time", 0)
    else:
        raise _unnamed_question(table, 0, "holds users, times or row numbers")


def _has_rival_end(table: EdgeTable, places: list[int]) -> bool:
    """Whether another pair of columns has more values in common than the first two have."""
    if len(places) < 3:
        return False
    columns = [table.frame.iloc[:, place] for place in places[:_MOST_RIVALS]]
    first, *others = evidence.overlaps(columns)
    return max(others) > first


def _evident_role(column: evidence.Column) -> str | None:
    if evidence.holds_dates(column) or evidence.holds_clock(column):
        return "time"
    return "weight" if evidence.holds_weights(column) else None


def _assume(table: EdgeTable, role: str, position: int) -> None:
    table.roles[role] = position
    table.assume(f"column {position + 1} looks like a {role} and is read as one", "columns")


def _unnamed_question(table: EdgeTable, position: int, claim: str) -> ValueError:
    examples = ", ".join(map(str, table.frame.iloc[:, position].dropna().head(3)))
    return question(
        table.name,
        f"cannot tell whether column {position + 1} ({examples}, ...) {claim}",
        "columns",
        f"a role for each, such as 'source,target,time' or '{SKIP},source,target,weight'",
    )
