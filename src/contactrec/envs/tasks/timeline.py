"""ContactRec-Timeline-v0."""

from contactrec.dynamics.timeline import Timeline
from contactrec.envs.tasks.base import Task


class RealTimeline(Task):
    """Recommend contacts before they really form, while the network's real history unfolds.

    Nothing here is designed: users accept the edges that they really went on to make.
    """

    task = "ContactRec-Timeline-v0"
    settings = {  # noqa: RUF012
        "reward": "acceptance",
        "dynamics": [Timeline()],
        "rounds": 10,
        "candidates": 32,
        "shortlist": {
            "live-attention": 4,
            "followers": 5,
            "like-hits": 2,
            "taste": 8,
            "strong-ties": 4,
            "adamic-adar": 4,
            "peer-hits": 2,
            "trending": 3,
        },
        "features": [
            *("turns-left", "user-out-degree", "user-hits", "user-refusal-streak"),
            *("user-reciprocity", "user-live-activity", "user-live-new-contacts", "allowed"),
            *("jaccard", "adamic-adar", "resource-allocation", "common-out-in", "common-out-out"),
            *("follows-back", "new-follower", "attention", "live-attention", "same-community"),
            *("taste", "strong-ties", "peer-hits", "similarity", "like-hits", "like-contacts"),
            *("contact-in-degree", "contact-out-degree", "contact-hit-rate", "contact-trend"),
            *("contact-live-activity", "contact-live-received", "contact-live-new-contacts"),
            *("contact-live-new-followers", "pass"),
        ],
    }
