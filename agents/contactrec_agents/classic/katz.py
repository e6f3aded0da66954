"""The Katz index."""

import math

from contactrec.toolkit import check_count, check_names, check_range
from contactrec.toolkit.kernels import SIDES, Adjacency, Tally, clear, kernel, tallied
from contactrec_agents.base.sparse import SparseAgent, add_tally, add_to_neighbours


class Katz(SparseAgent):
    """Recommends the contact to whom the most walks lead from the user, short ones counting most.

    The score of v for u is entry (u, v) of bA + (bA)² + ... + (bA)^length, where A is the
    adjacency matrix. If b is below 1 / A's spectral radius, that tends to (I - bA)⁻¹ - I as
    `length` grows. The cut keeps a step local, and the sum finite however the graph grows.

    Args:
        b: The weight of each step of a walk.
        length: The most steps in a walk.
        side: Which neighbours a walk moves to: "out", "in" or "und".

    Examples:
        >>> import networkx as nx
        >>> graph = nx.DiGraph([(0, 1), (1, 2), (1, 3), (2, 3)])
        >>> Katz(b=0.5).fit(graph).scores(0, [2, 3]).tolist()  # 1/4, 1/4 + 1/8
        [0.25, 0.375]

    References:
        L. Katz, "A new status index derived from sociometric analysis", Psychometrika 18 (1953).
    """

    def __init__(self, b: float = 0.01, length: int = 3, side: str = "out") -> None:
        check_names("neighbourhood", [side], SIDES)
        self.b, self.length = check_range("b", b, 1e-9, 1), check_count("length", length, 1000)
        self.side = side

    def prepare(self) -> None:
        self._total, self._ends, self._spare = (
            Tally.for_items(self.env.graph.n_users) for _ in range(3)
        )

    def tally_for(self, user: int) -> Tally:
        walk = (self.env_state.graph, user, SIDES[self.side], self.b, self.length)
        if not _sum_walks(self._total, self._ends, self._spare, *walk):
            raise ValueError(
                f"Katz's sum overflows with b={self.b:g} and length={self.length}; lower either"
            )
        return self._total


@kernel
def _sum_walks(
    total: Tally,
    ends: Tally,
    spare: Tally,
    graph: Adjacency,
    user: int,
    side: int,
    b: float,
    length: int,
) -> bool:
    """Returns whether every sum is finite. `ends` holds the walks of the latest length."""
    clear(total)
    add_to_neighbours(ends, graph, user, side, b)
    for _ in range(length - 1):
        add_tally(total, ends)
        for end in tallied(ends):
            add_to_neighbours(spare, graph, end, side, b * ends.values[end])
        clear(ends)
        ends, spare = spare, ends
    add_tally(total, ends)
    clear(ends)
    is_finite = True
    for contact in tallied(total):
        is_finite &= total.values[contact] < math.inf
    return is_finite
