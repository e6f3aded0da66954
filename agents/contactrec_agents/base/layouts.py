"""The shortlist and columns that agents who learn from candidate rows ask for."""

from typing import Any

from contactrec.toolkit import DEFAULT_FEATURES, RewardLike, reward_terms

# A stored study names its agents but not their usual layouts, so these must never change.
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
_IMF_FEATURES = (*_FEATURES, "imf-ties", "imf-ties-linear", "imf-ties-cosine")
_IMF_SOURCES = {
    "followers": 6,
    "like-hits": 2,
    "imf-ties": 12,
    "taste": 5,
    "strong-ties": 3,
    "peer-hits": 2,
    "trending": 2,
}


def metric_weights(reward: RewardLike) -> dict[str, float]:
    """The weight that `reward` gives to a rise in each metric that has a `raises-` column."""
    weights = dict.fromkeys(("dgc", "ccc", "cegc"), 0.0)
    for term, weight in reward_terms(reward):
        if (metric := str(term).removesuffix("-delta")) in weights:
            weights[metric] += weight
    return {metric: weight for metric, weight in weights.items() if weight}


def rich_layout(reward: RewardLike = "acceptance", *, imf: bool = False) -> dict[str, Any]:
    """The env's arguments for 49 columns and a shortlist that leans towards what `reward` pays.

    Args:
        reward: As for the env.
        imf: Add three columns and a source from a matrix factorisation of the past. Learners do
            better with them, but the first env for each network and split must fit it.

    Examples:
        >>> layout = rich_layout("ccc")
        >>> layout["candidates"], len(layout["features"]), layout["shortlist"]["raises-ccc"]
        (32, 49, 32.0)
        >>> rich_layout(imf=True)["features"][49:]
        ['imf-ties', 'imf-ties-linear', 'imf-ties-cosine']
    """
    n_terms = sum(weight != 0 for _, weight in reward_terms(reward))
    aimed = {
        f"raises-{name}": 32 / n_terms
        for name, weight in metric_weights(reward).items()
        if weight > 0
    }
    features, sources = (_IMF_FEATURES, _IMF_SOURCES) if imf else (_FEATURES, _SOURCES)
    return {"candidates": 32, "features": list(features), "shortlist": sources | aimed}
