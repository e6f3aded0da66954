"""A layout: the length of the shortlist, its sources and the columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from contactrec._utils.arguments import check_count, check_names
from contactrec.observations.columns import COLUMNS, Column, ValueColumn, choose_columns
from contactrec.observations.needs import Need
from contactrec.observations.shortlist import MAX_CANDIDATES
from contactrec.observations.sources import SOURCES, Retriever, ShortlistLike, Source, parse_shares

LAYOUT_VERSION = 2  # version 1 has neither the pass nor a task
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
    """The env's arguments of these names, checked and with the defaults filled in."""

    candidates: int | None
    features: tuple[str, ...]
    shortlist: dict[str, float] | Retriever | None
    can_pass: bool

    @classmethod
    def parse(
        cls,
        candidates: int | None,
        features: Sequence[str] | None,
        shortlist: ShortlistLike | None,
        can_pass: bool = False,
        has_dynamics: bool = False,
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
        if not (columns := choose_columns(names, has_dynamics)):
            raise ValueError("features= is empty; name at least one column")
        if not candidates:
            of_users = [one.name for one in (*COLUMNS.values(), *columns) if one.is_about_user]
            check_names("feature for candidates=None:", names, of_users)
        elif can_pass and "pass" not in names:
            names += ("pass",)
        return cls(candidates, names, shortlist, bool(can_pass))

    @property
    def columns(self) -> list[Column | ValueColumn]:
        return choose_columns(self.features, has_dynamics=True)

    @property
    def shares(self) -> dict[str, float] | None:
        return None if callable(self.shortlist) else self.shortlist

    @property
    def declarations(self) -> list[Column | ValueColumn | Source]:
        return [*self.columns, *SOURCES.choose(self.shares or ())]

    @property
    def needs(self) -> list[Need]:
        return list(dict.fromkeys(need for one in self.declarations for need in one.needs))

    def record(self, task: str | None) -> dict[str, Any]:
        """What a saved model keeps, so that it can ask for the same observations again."""
        additions = {"can_pass": self.can_pass, "task": task}
        additions = {name: value for name, value in additions.items() if value}
        return {
            "version": LAYOUT_VERSION if additions else 1,
            "candidates": self.candidates,
            "features": list(self.features),
            "shortlist": "custom" if callable(self.shortlist) else self.shortlist,
            **additions,
        }
