"""ContactRec-Introductions-v0."""

import logging
from typing import Any
from weakref import WeakSet

from contactrec.dynamics.acceptance.declaring import familiarity, user_model
from contactrec.envs.tasks.base import Task
from contactrec.network import Network, NetworkLike, load_network
from contactrec.observations.bridges import same_group
from contactrec.state.state import State

logger = logging.getLogger("contactrec")
_announced: WeakSet[Network] = WeakSet()  # so that many copies of the env say it once


@user_model("introductions-users", requires=("groups",))
def log_odds(state: State, user: int, contact: int) -> float:
    paths, back = familiarity(state, contact)
    return back + (0.5 * paths if same_group(state, user, contact) else -6 + 2.5 * paths)


class Introductions(Task):
    """Get a minority followed by users who accept strangers only through mutual contacts.

    Only a contact from the minority pays. Someone in another group needs several paths to be
    accepted, and each contact who follows the minority lays more of them. The groups are
    `groups=`, or else the network's attribute "minority", or else the halves by in-degree.
    """

    task = "ContactRec-Introductions-v0"
    settings = {  # noqa: RUF012
        "reward": "exposure-share",
        "acceptance": "introductions-users",
        "rounds": 30,
        "candidates": 16,
        "shortlist": {"minority": 4, "majority": 4, "opens-minority": 4, "random": 4},
        "features": [
            *("turns-left", "user-minority", "allowed", "contact-minority", "same-group"),
            *("common-out-in", "follows-back", "contact-in-degree", "opens-minority", "pass"),
        ],
    }

    def __init__(self, network: NetworkLike = "synthetic", **options: Any) -> None:
        network = load_network(network)
        if options.get("groups") is None:
            has_minority = "minority" in map(str.lower, network.attributes)
            options["groups"] = "minority" if has_minority else "degree"
            if not has_minority and network not in _announced:
                _announced.add(network)
                logger.warning(
                    "The network has no attribute 'minority', so the minority is the half with "
                    "fewer followers. groups= (--groups) chooses another."
                )
        super().__init__(network, **options)
