"""Scores from how strongly and how lately users were in touch before the episode."""

import math

import numpy as np

from contactrec.compiled import Float32s, Floats, Indices, Ints, Struct, frozen, inline, kernel
from contactrec.compiled.tally import Tally, add, clear, keep_best, tallied
from contactrec.graph.adjacency import UND, Adjacency, degree, neighbours
from contactrec.network.events import Events

# Half-lives, as shares of the past's events, which makes them free of any unit of time.
RECENT, LASTING = 0.04, 0.15
N_SIMILAR = 64
_MOST_SAMPLED = 512  # of a hub's neighbours; it keeps the search for similar users linear


class Weighted(Struct):
    """A fixed list of (other user, weight) for each user."""

    starts: Ints
    others: Indices
    weights: Float32s

    @classmethod
    def of_ties(cls, events: Events, amounts: Floats, n_users: int) -> "Weighted":
        """Each user's targets, weighted by the logarithm of their summed `amounts`."""
        pairs = events.pairs()
        order = np.argsort(pairs, kind="stable")
        pairs = pairs[order]
        firsts = np.flatnonzero(np.diff(pairs, prepend=-1))
        pairs, totals = pairs[firsts], np.add.reduceat(amounts[order], firsts)
        return cls(
            starts=frozen(np.searchsorted(pairs, np.arange(n_users + 1) << 32)),
            others=frozen(pairs.astype(np.uint32)),
            weights=frozen(np.log1p(4 * totals + 1e-3).astype(np.float32)),
        )

    @classmethod
    def of_received(
        cls, events: Events, amounts: Floats, n_users: int, directed: bool
    ) -> "Weighted":
        """`of_ties` for those who have contacted each user."""
        owners, others = events.target, events.source
        if not directed:
            amounts = np.tile(amounts, 2)
            owners, others = np.append(owners, others), np.append(others, owners)
        return cls.of_ties(Events(owners, others), amounts, n_users)

    @classmethod
    def of_similar_users(cls, graph: Adjacency) -> "Weighted":
        """The users whose neighbourhoods are most like each user's, by Adamic-Adar cosine."""
        n_users = len(graph.in_degree)
        similar = cls(
            starts=np.zeros(n_users + 1, np.int64),
            others=np.zeros(n_users * N_SIMILAR, np.uint32),
            weights=np.zeros(n_users * N_SIMILAR, np.float32),
        )
        shrink = np.maximum(graph.links.size, 1).astype(np.float32) ** -0.5
        _find_similar(similar, graph, shrink, Tally.for_items(n_users))
        for array in (similar.starts, similar.others, similar.weights):
            frozen(array)
        return similar

    @classmethod
    def empty(cls, n_users: int) -> "Weighted":
        starts = frozen(np.zeros(n_users + 1, np.int64))
        return cls(starts=starts, others=np.zeros(0, np.uint32), weights=np.zeros(0, np.float32))


def faded(events: Events, half_life: float) -> Floats:
    """What each event still counts for: its weight, halved with age if there are times."""
    amounts = np.ones(len(events))
    if events.weight is not None and events.weight.any():
        amounts = events.weight / np.median(events.weight[events.weight > 0])
    if events.time is None:
        return amounts
    age = 1 - np.searchsorted(events.time, events.time, side="right") / len(events)
    return amounts * 0.5 ** (age / half_life)


@inline
def row(weighted: Weighted, user: int) -> tuple[Indices, Float32s]:
    """The users whom `user` has a weight for, and those weights."""
    first, last = weighted.starts[user], weighted.starts[user + 1]
    return weighted.others[first:last], weighted.weights[first:last]


@inline
def add_row(tally: Tally, weighted: Weighted, user: int, factor: float) -> None:
    """Add the weights of `user`, times `factor`, to a tally."""
    others, weights = row(weighted, user)
    values, items, size = tally.values, tally.items, tally.size
    for place, other in enumerate(others):
        size = add(values, items, size, other, np.float32(factor) * weights[place])
    tally.size = size


@kernel
def _find_similar(similar: Weighted, graph: Adjacency, shrink: Float32s, tally: Tally) -> None:
    values, items = tally.values, tally.items
    for user in range(len(shrink)):
        size = 0
        for common in neighbours(graph, user, UND):
            others = neighbours(graph, common, UND)
            weight = np.float32(shrink[user] / math.log(max(degree(graph, common, UND), 2)))
            for other in others[:: len(others) // _MOST_SAMPLED + 1]:
                size = add(values, items, size, other, weight * shrink[other])
        tally.size = size
        values[user] = 0
        start = similar.starts[user]
        best, weights = similar.others[start:][:N_SIMILAR], similar.weights[start:][:N_SIMILAR]
        n_best = 0
        for other in tallied(tally):
            if values[other] > (weights[-1] if n_best == N_SIMILAR else 0):
                n_best = keep_best(best, weights, n_best, other, values[other])
        similar.starts[user + 1] = start + n_best
        clear(tally)
