"""User-based and item-based k nearest neighbours."""

import math
from typing import ClassVar

import numpy as np

from contactrec.toolkit import Float32s, Ints, check_count
from contactrec.toolkit.kernels import (
    IN,
    OUT,
    Adjacency,
    Tally,
    Weighted,
    add_row,
    clear,
    degree,
    kernel,
    neighbours,
    row,
    tallied,
)
from contactrec_agents.base.refitting import RefittingAgent
from contactrec_agents.base.sparse import SparseAgent, add_to_neighbours

_LOW_BITS = 2**32 - 1


class _NearestNeighbours(SparseAgent, RefittingAgent):
    """Keeps each user's `k` most similar users, by their neighbours on one `side`."""

    side: ClassVar[int]

    def __init__(self, k: int, refit_every: int | None) -> None:
        super().__init__(refit_every)
        self.k = check_count("k", k, 1000)

    def refit(self) -> None:
        n_users = self.env.graph.n_users
        room = n_users * min(self.k, n_users)
        self._tally = Tally.for_items(n_users)
        self._nearest = Weighted(
            starts=np.zeros(n_users + 1, np.int64),
            others=np.zeros(room, np.uint32),
            weights=np.zeros(room, np.float32),
        )
        keys = np.zeros(n_users, np.int64)
        _find_nearest(self._nearest, self.env_state.graph, self.side, self.k, self._tally, keys)


class UserKNN(_NearestNeighbours):
    """Recommends whom the users most like the user follow.

    Two users who follow the sets X and Y have the similarity |X ∩ Y| / (sqrt(|X| |Y|) + 1). The
    score of v for u is the sum of the similarities of those of u's `k` most similar users who
    follow v now. Among equally similar users, the lower index is nearer.

    Args:
        k: How many similar users count.
        refit_every: Find the similar users again after this many rounds, or never if None.

    Examples:
        >>> import networkx as nx
        >>> graph = nx.DiGraph([(0, 1), (2, 1), (2, 3)])
        >>> UserKNN().fit(graph).scores(0, [2, 3]).round(3).tolist()  # 1 / (sqrt(2) + 1)
        [0.0, 0.414]
    """

    side = OUT

    def __init__(self, k: int = 100, refit_every: int | None = 1) -> None:
        super().__init__(k, refit_every)

    def tally_for(self, user: int) -> Tally:
        self.refit_if_due()
        _followed_by_nearest(self._tally, self._nearest, self.env_state.graph, user)
        return self._tally


class ItemKNN(_NearestNeighbours):
    """Recommends those who are most like the people whom the user follows.

    Two users with the sets of followers X and Y have the similarity
    |X ∩ Y| / (sqrt(|X| |Y|) + 1). The score of v for u is the sum of v's similarities to those
    whom u follows now and who have v among their `k` most similar users. Among equally similar
    users, the lower index is nearer.

    Args:
        k: How many similar users count.
        refit_every: Find the similar users again after this many rounds, or never if None.

    Examples:
        >>> import networkx as nx
        >>> graph = nx.DiGraph([(0, 1), (2, 1), (2, 3)])
        >>> ItemKNN().fit(graph).scores(0, [2, 3]).round(3).tolist()  # 1 / (sqrt(2) + 1)
        [0.0, 0.414]
    """

    side = IN

    def __init__(self, k: int = 300, refit_every: int | None = 1) -> None:
        super().__init__(k, refit_every)

    def tally_for(self, user: int) -> Tally:
        self.refit_if_due()
        _nearest_to_followed(self._tally, self._nearest, self.env_state.graph, user)
        return self._tally


@kernel
def _find_nearest(
    nearest: Weighted, graph: Adjacency, side: int, k: int, shared: Tally, keys: Ints
) -> None:
    similarity: Float32s = shared.values
    bits = similarity.view(np.int32)  # positive floats sort as their bits do
    for user in range(len(keys)):
        for common in neighbours(graph, user, side):
            add_to_neighbours(shared, graph, common, IN if side == OUT else OUT, 1.0)
        n_others = 0
        for other in tallied(shared):
            similarity[other] /= (
                math.sqrt(degree(graph, user, side) * degree(graph, other, side)) + 1
            )
            keys[n_others] = np.int64(bits[other]) << 32 | _LOW_BITS - other
            n_others += other != user
        best = np.partition(keys[:n_others], n_others - k)[-k:] if n_others > k else keys[:n_others]
        nearest.starts[user + 1] = nearest.starts[user] + len(best)
        others, weights = row(nearest, user)
        for place, key in enumerate(best):
            others[place] = _LOW_BITS - (key & _LOW_BITS)
            weights[place] = similarity[others[place]]
        clear(shared)


@kernel
def _followed_by_nearest(scores: Tally, nearest: Weighted, graph: Adjacency, user: int) -> None:
    clear(scores)
    others, weights = row(nearest, user)
    for place, other in enumerate(others):
        add_to_neighbours(scores, graph, other, OUT, weights[place])


@kernel
def _nearest_to_followed(scores: Tally, nearest: Weighted, graph: Adjacency, user: int) -> None:
    clear(scores)
    for followed in neighbours(graph, user, OUT):
        add_row(scores, nearest, followed, 1.0)
