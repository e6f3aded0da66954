"""Columns and sources from the users' opinions."""

from contactrec.compiled import inline
from contactrec.graph.adjacency import OUT, neighbours
from contactrec.graph.values import values_of
from contactrec.metrics.opinions import OPINION
from contactrec.observations.columns import column, user_column
from contactrec.observations.neighbourhood import two_hops, within_two_hops
from contactrec.observations.sources import source
from contactrec.state.state import State

_OPINIONS = ["opinion"]


@source("opinion-distance", pool=within_two_hops, needs=[two_hops], requires=_OPINIONS)
@column("opinion-distance", 0.2, requires=_OPINIONS)
def opinion_distance(state: State, user: int, contact: int) -> float:
    opinions = values_of(state.values, OPINION)
    return abs(opinions[user] - opinions[contact])


@user_column("user-extremity", 0.2, requires=_OPINIONS)
def user_extremity(state: State, user: int) -> float:
    return abs(_leaning(state, user))


@column("contact-extremity", 0.2, requires=_OPINIONS)
def contact_extremity(state: State, user: int, contact: int) -> float:
    return abs(_leaning(state, contact))


@user_column("user-surroundings", 0.2, requires=_OPINIONS)
def user_surroundings(state: State, user: int) -> float:
    """The mean distance in opinion from the user to their contacts."""
    total = 0.0
    for contact in neighbours(state.graph, user, OUT):
        total += opinion_distance(state, user, contact)
    return total / max(state.graph.out_degree[user], 1)


@inline
def _leaning(state: State, user: int) -> float:
    spread = state.tracked.opinions
    return values_of(state.values, OPINION)[user] - spread.total / spread.n_users
