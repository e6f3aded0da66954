"""Users who prefer their own kind."""

from dataclasses import dataclass

from contactrec._utils.arguments import check_range
from contactrec.graph import Graph


@dataclass(frozen=True)
class Homophily:
    """Accepts with chance `same` inside the user's group, and `other` outside it.

    The groups are the env's `groups`, or its communities if it has none.
    """

    same: float = 0.2
    other: float = 0.02

    def __post_init__(self) -> None:
        for name, chance in vars(self).items():
            check_range(name, chance, high=1)

    def __call__(self, graph: Graph, user: int, contact: int) -> float:
        kind = graph.community if graph.group is None else graph.group
        return self.same if kind[user] == kind[contact] else self.other
