"""ContactRec-Retention-v0."""

from contactrec.dynamics.acceptance.declaring import familiarity, user_model
from contactrec.dynamics.patience import Patience
from contactrec.envs.tasks.base import Task
from contactrec.observations.neighbourhood import same_community
from contactrec.state.state import State


@user_model("retention-users")
def log_odds(state: State, user: int, contact: int) -> float:
    paths, back = familiarity(state, contact)
    return -2 + 2.5 * same_community(state, user, contact) + 0.5 * paths + back


class Retention(Task):
    """Connect users across communities without driving them away.

    Only a contact in another community pays, but users mostly refuse those, and leave once their
    patience is gone. A contact in their own community pays nothing, and restores patience.
    """

    task = "ContactRec-Retention-v0"
    settings = {  # noqa: RUF012
        "reward": "other-community",
        "acceptance": "retention-users",
        "dynamics": [Patience(4)],
        "rounds": 1,
        "turns_per_visit": 30,
        "candidates": 16,
        "shortlist": {"other-community": 4, "same-community": 4, "random": 8},
        "features": [
            *("patience", "turns-left", "allowed", "same-community", "common-out-in"),
            *("follows-back", "contact-in-degree", "pass"),
        ],
    }
