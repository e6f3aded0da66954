"""ContactRec-Equality-v0."""

import math

from contactrec.compiled.hooks import Nothing
from contactrec.dynamics.acceptance.declaring import familiarity, user_model
from contactrec.dynamics.arrivals import Arrivals
from contactrec.dynamics.unfollow import Unfollow
from contactrec.envs.tasks.base import Task
from contactrec.graph.adjacency import OUT, neighbours
from contactrec.metrics.degrees import dgc_change_if_removed
from contactrec.observations.columns import user_column
from contactrec.observations.effects import dgc_change
from contactrec.state.state import State


@user_model("equality-users")
def log_odds(state: State, user: int, contact: int) -> float:
    paths, back = familiarity(state, contact)
    return -3 + 0.5 * math.log1p(state.graph.in_degree[contact]) + 0.5 * paths + back


@user_column("unfollow-dgc-change", 0.5)
def unfollow_dgc_change(state: State, user: int) -> float:
    """The expected `dgc-change` if the user dropped a contact, as `Unfollow("unpopular")` does."""
    graph, total, weights = state.graph, 0.0, 0.0
    for contact in neighbours(graph, user, OUT):
        weight = 1 / graph.in_degree[contact]
        total += weight * dgc_change_if_removed(state.tracked.degrees, graph, user, contact)
        weights += weight
    return state.n_start_edges * total / weights if weights else 0.0


def _worth(settings: Nothing, state: State, user: int, contact: int) -> float:
    return dgc_change(state, user, contact) + unfollow_dgc_change(state, user)


class Equality(Task):
    """Keep followers evenly spread, in a world where everything favours the popular.

    Newcomers meet popular strangers, users follow their contacts' contacts unprompted, the
    popular are accepted more readily, and each acceptance pushes out a little-followed contact.
    """

    task = "ContactRec-Equality-v0"
    worth = _worth
    settings = {  # noqa: RUF012
        "reward": "dgc-whole-change",
        "acceptance": "equality-users",
        "dynamics": [Arrivals(5, by_popularity=True), Unfollow("unpopular")],
        "growth": 0.1,
        "rounds": 30,
        "candidates": 16,
        "shortlist": {"low-degree": 6, "followers": 3, "adamic-adar": 3, "random": 4},
        "features": [
            *("turns-left", "unfollow-dgc-change", "user-in-degree", "user-out-degree", "allowed"),
            *("dgc-change", "common-out-in", "follows-back", "contact-in-degree"),
            *("contact-out-degree", "pass"),
        ],
    }
