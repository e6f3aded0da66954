"""Columns and sources about contacts in another community or group, and the paths to them."""

from contactrec.graph.adjacency import OUT, neighbours
from contactrec.metrics.groups import is_minority
from contactrec.observations.columns import column, user_column
from contactrec.observations.neighbourhood import (
    common_out_in,
    same_community,
    two_hops,
    within_two_hops,
)
from contactrec.observations.sources import source
from contactrec.state.state import State

_GROUPS = ["groups"]


@column("same-group", requires=_GROUPS)
def same_group(state: State, user: int, contact: int) -> float:
    return state.tracked.groups.group[user] == state.tracked.groups.group[contact]


@user_column("user-minority", requires=_GROUPS)
def user_minority(state: State, user: int) -> float:
    return is_minority(state.tracked.groups, user)


@column("contact-minority", requires=_GROUPS)
def contact_minority(state: State, user: int, contact: int) -> float:
    return is_minority(state.tracked.groups, contact)


@source("opens-minority", pool=within_two_hops, needs=[two_hops], requires=_GROUPS)
@column("opens-minority", 4, requires=_GROUPS)
def opens_minority(state: State, user: int, contact: int) -> float:
    """How many of the minority the contact follows, whom the user could still be offered."""
    groups, allowed, count = state.tracked.groups, state.turn.allowed, 0
    for other in neighbours(state.graph, contact, OUT):
        count += allowed[other] & (groups.group[other] == groups.minority)
    return count


@source("same-community", pool=within_two_hops, needs=[two_hops])
def paths_inside(state: State, user: int, contact: int) -> float:
    return common_out_in(state, user, contact) * same_community(state, user, contact)


@source("other-community", pool=within_two_hops, needs=[two_hops])
def paths_across(state: State, user: int, contact: int) -> float:
    return common_out_in(state, user, contact) * (not same_community(state, user, contact))


@source("minority", pool=within_two_hops, needs=[two_hops], requires=_GROUPS)
def paths_to_minority(state: State, user: int, contact: int) -> float:
    return common_out_in(state, user, contact) * contact_minority(state, user, contact)


@source("majority", pool=within_two_hops, needs=[two_hops], requires=_GROUPS)
def paths_to_majority(state: State, user: int, contact: int) -> float:
    return common_out_in(state, user, contact) * (not contact_minority(state, user, contact))
