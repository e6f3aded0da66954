"""ContactRec-EchoChamber-v0."""

from contactrec.compiled.hooks import Nothing
from contactrec.dynamics.acceptance.declaring import familiarity, user_model
from contactrec.dynamics.opinions import Opinions, persuaded
from contactrec.dynamics.unfollow import Unfollow
from contactrec.envs.tasks.base import Task
from contactrec.graph.values import values_of
from contactrec.metrics.opinions import OPINION, spread_if_moved
from contactrec.observations.columns import column
from contactrec.observations.neighbourhood import two_hops, within_two_hops
from contactrec.observations.opinions import opinion_distance
from contactrec.observations.sources import source
from contactrec.state.state import State

CONFIDENCE, RATE, SCALE = 0.2, 0.2, 100.0


@user_model("echo-chamber-users", requires=("opinion",))
def log_odds(state: State, user: int, contact: int) -> float:
    paths, back = familiarity(state, contact)
    return -8 * opinion_distance(state, user, contact) + 0.5 * paths + back


@source("moderating", pool=within_two_hops, needs=[two_hops], requires=["opinion"])
@column("moderation-change", 0.5, requires=["opinion"])
def moderation(state: State, user: int, contact: int) -> float:
    """What this task pays if the user listens to the contact once."""
    opinions = values_of(state.values, OPINION)
    new = persuaded(opinions[user], opinions[contact], CONFIDENCE, RATE)
    return -SCALE * spread_if_moved(state.tracked.opinions, opinions[user], new)


def _worth(settings: Nothing, state: State, user: int, contact: int) -> float:
    return moderation(state, user, contact)


class EchoChamber(Task):
    """Reduce polarisation among users who accept, and listen to, only those who think alike.

    Each new contact replaces the one furthest in opinion, and goes on being heard between rounds.
    """

    task = "ContactRec-EchoChamber-v0"
    worth = _worth
    settings = {  # noqa: RUF012
        "reward": {"polarisation-fall": SCALE},
        "acceptance": "echo-chamber-users",
        "dynamics": [Opinions(confidence=CONFIDENCE, rate=RATE), Unfollow("furthest")],
        "rounds": 30,
        "candidates": 16,
        "shortlist": {"moderating": 4, "opinion-distance": 4, "adamic-adar": 4, "random": 4},
        "features": [
            *("turns-left", "user-extremity", "user-surroundings", "user-in-degree"),
            *("user-out-degree", "allowed", "moderation-change", "opinion-distance"),
            *("contact-extremity", "common-out-in", "follows-back", "contact-in-degree", "pass"),
        ],
    }
