"""Users who prefer their own kind."""

from dataclasses import dataclass

from contactrec._utils.arguments import check_range
from contactrec.compiled import Struct
from contactrec.compiled.hooks import Hook
from contactrec.graph import Graph
from contactrec.state.state import State


@dataclass(frozen=True)
class Homophily:
    """Accepts with chance `same` inside the user's group, and `other` outside it.

    The groups are the env's `groups`, or its communities if it has none.

    Examples:
        >>> import contactrec
        >>> model = Homophily(same=0.5, other=0.1)
        >>> network = contactrec.Network.from_edges([(0, 1), (1, 2)], future=[])
        >>> env = contactrec.ContactRecEnv(network, split="test", groups=["a", "a", "b"])
        >>> model(env.graph, 1, 0), model(env.graph, 0, 2)
        (0.5, 0.1)
    """

    same: float = 0.2
    other: float = 0.02

    def __post_init__(self) -> None:
        for name, chance in vars(self).items():
            check_range(name, chance, high=1)

    def __call__(self, graph: Graph, user: int, contact: int) -> float:
        kind = graph.community if graph.group is None else graph.group
        return self.same if kind[user] == kind[contact] else self.other

    def hook(self) -> Hook:
        """The same model for the compiled step."""
        return Hook(_chance, _Chances(same=self.same, other=self.other))


class _Chances(Struct):
    same: float
    other: float


def _chance(chances: _Chances, state: State, user: int, contact: int) -> float:
    group = state.tracked.groups.group
    kind = group if len(group) else state.tracked.mixing.community
    return chances.same if kind[user] == kind[contact] else chances.other
