"""A layout: the length of the shortlist, its sources and the columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from contactrec._utils.arguments import check_count, check_names
from contactrec.observations.columns import COLUMNS, Column
from contactrec.observations.needs import Need
from contactrec.observations.shortlist import MAX_CANDIDATES
from contactrec.observations.sources import SOURCES, Retriever, ShortlistLike, Source, parse_shares

LAYOUT_VERSION = 1
# The defaults of ContactRec-v0, which change only with its id.
DEFAULT_LENGTH = 32
DEFAULT_SOURCES = {
    "adamic-adar": 12,
    "followers": 6,
    "low-degree": 4,
    "trending": 4,
    "popular": 3,
    "random": 3,
}
DEFAULT_USER_FEATURES = (
    *("user-in-degree", "user-out-degree", "user-activity", "user-hits", "user-misses"),
    *("user-refusal-streak", "progress"),
)
DEFAULT_FEATURES = (
    *DEFAULT_USER_FEATURES,
    *("allowed", "mcn", "jaccard", "adamic-adar", "resource-allocation", "follows-back"),
    *("attention", "same-community", "contact-in-degree", "contact-out-degree", "contact-activity"),
    *("contact-hits", "contact-misses", "dgc-change", "ccc-change", "cegc-change"),
)


@dataclass(frozen=True)
class Layout:
    """The env's three arguments of these names, checked and with the defaults filled in."""

    candidates: int | None
    features: tuple[str, ...]
    shortlist: dict[str, float] | Retriever | None

    @classmethod
    def parse(
        cls, candidates: int | None, features: Sequence[str] | None, shortlist: ShortlistLike | None
    ) -> "Layout":
        if candidates is not None:
            candidates = check_count("candidates", candidates, MAX_CANDIDATES)
            if not callable(shortlist):
                shortlist = parse_shares(DEFAULT_SOURCES if shortlist is None else shortlist)
        elif shortlist is not None:
            raise ValueError("shortlist= needs a length; set candidates= to a number")
        if features is None:
            features = DEFAULT_FEATURES if candidates else DEFAULT_USER_FEATURES
        names = (features,) if isinstance(features, str) else tuple(features)
        if not COLUMNS.choose(names):
            raise ValueError("features= is empty; name at least one column")
        if not candidates:
            of_users = [name for name, one in COLUMNS.items() if one.is_about_user]
            check_names("feature for candidates=None:", names, of_users)
        return cls(candidates, names, shortlist)

    @property
    def shares(self) -> dict[str, float] | None:
        return None if callable(self.shortlist) else self.shortlist

    @property
    def declarations(self) -> list[Column | Source]:
        return [*COLUMNS.choose(self.features), *SOURCES.choose(self.shares or ())]

    @property
    def needs(self) -> list[Need]:
        return list(dict.fromkeys(need for one in self.declarations for need in one.needs))

    def record(self) -> dict[str, Any]:
        """What a saved model keeps, so that it can ask for the same observations again."""
        return {
            "version": LAYOUT_VERSION,
            "candidates": self.candidates,
            "features": list(self.features),
            "shortlist": "custom" if callable(self.shortlist) else self.shortlist,
        }
