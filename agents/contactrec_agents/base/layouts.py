"""The shortlist and columns that agents who learn from candidate rows ask for."""

from typing import Any

from contactrec.toolkit import DEFAULT_FEATURES, RewardLike, reward_terms

_FEATURES = (
    *DEFAULT_FEATURES,
    *("taste", "strong-ties", "peer-hits", "similarity"),
    *("like-hits", "like-tries", "like-contacts", "like-followers"),
    *("common-out-in", "common-in-in", "common-out-out", "common-in-out"),
    *("new-follower", "refused-user", "user-reciprocity", "user-new-contacts"),
    *("contact-reciprocity", "contact-received", "contact-new-contacts", "contact-new-followers"),
    *("contact-trend", "contact-hit-rate", "contact-own-hits"),
    *("raises-dgc", "raises-ccc", "raises-cegc"),
)
_SOURCES = {
    "followers": 7,
    "like-hits": 2,
    "taste": 10,
    "strong-ties": 5,
    "adamic-adar": 3,
    "peer-hits": 2,
    "trending": 3,
}


def metric_weights(reward: RewardLike) -> dict[str, float]:
    """The weight that `reward` gives to a rise in each metric that has a `raises-` column."""
    weights = dict.fromkeys(("dgc", "ccc", "cegc"), 0.0)
    for term, weight in reward_terms(reward):
        if (metric := str(term).removesuffix("-delta")) in weights:
            weights[metric] += weight
    return {metric: weight for metric, weight in weights.items() if weight}


def rich_layout(reward: RewardLike = "acceptance") -> dict[str, Any]:
    """The env's arguments for 49 columns and a shortlist that leans towards what `reward` pays.

    Examples:
        >>> layout = rich_layout("ccc")
        >>> layout["candidates"], len(layout["features"]), layout["shortlist"]["raises-ccc"]
        (32, 49, 32.0)
    """
    n_terms = sum(weight != 0 for _, weight in reward_terms(reward))
    aimed = {
        f"raises-{name}": 32 / n_terms
        for name, weight in metric_weights(reward).items()
        if weight > 0
    }
    return {"candidates": 32, "features": list(_FEATURES), "shortlist": _SOURCES | aimed}
