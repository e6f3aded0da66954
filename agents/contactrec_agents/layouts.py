"""The shortlist and columns that agents who learn from candidate rows ask for."""

from collections.abc import Mapping
from typing import Any

from contactrec.features import FEATURES
from contactrec.rewards import RewardLike

_SOURCES = {
    "followers": 7,
    "like-hits": 2,
    "taste": 10,
    "strong-ties": 5,
    "adamic-adar": 3,
    "peer-hits": 2,
    "trending": 3,
}


def rich_layout(reward: RewardLike = "acceptance") -> dict[str, Any]:
    """Every column, and a shortlist that leans towards edges that `reward` pays for."""
    names = [str(name) for name in (reward if isinstance(reward, Mapping) else [reward])]
    metrics = [name for name in ("dgc", "ccc", "cegc") if {name, f"{name}-delta"} & {*names}]
    aimed = {f"raises-{name}": 32 / len(names) for name in metrics}
    return {"candidates": 32, "features": list(FEATURES), "shortlist": _SOURCES | aimed}
