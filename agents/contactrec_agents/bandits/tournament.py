"""The highest of many lines, height + slope * x, while x only grows and single lines change.

This is a kinetic tournament. Each match remembers the x at which its loser overtakes its winner,
and is played again only then, or when one of its players changes.
"""

import numpy as np

from contactrec.toolkit import Floats, Indices, Ints
from contactrec.toolkit.kernels import Struct, Turn, inline, kernel, uniform_at


class Tournament(Struct):
    """A binary tree in which node i plays the winners of nodes 2i and 2i + 1. The root is 1.

    Attributes:
        leaves: The node of each item that takes part.
        expiries: For each node, the x up to which every match at or below it holds.
        tie_seed: Orders equal lines at random, and afresh whenever one changes its slope.
        stack: Scratch space for a search, as deep as any tree.
    """

    heights: Floats
    slopes: Floats
    x: float
    leaves: Ints
    winners: Ints
    expiries: Floats
    tie_seed: int
    stack: Ints

    @classmethod
    def of(
        cls, items: Indices, heights: Floats, slopes: Floats, x: float, tie_seed: int
    ) -> "Tournament":
        """A tournament among `items`, which index `heights` and `slopes`."""
        leaves = np.zeros(len(heights), np.int64)
        leaves[items] = len(items) + np.arange(len(items))
        tournament = cls(
            heights=heights,
            slopes=slopes,
            x=x,
            leaves=leaves,
            winners=np.tile(items.astype(np.int64), 2),
            expiries=np.full(2 * len(items), np.inf),
            tie_seed=tie_seed,
            stack=np.zeros(64, np.int64),
        )
        _play_all(tournament)
        return tournament


@inline
def set_line(tournament: Tournament, item: int, height: float, slope: float) -> None:
    tournament.heights[item], tournament.slopes[item] = height, slope
    _play_upwards(tournament, tournament.leaves[item] // 2)


@kernel
def highest_allowed(tournament: Tournament, turn: Turn) -> int:
    """The allowed item whose line is highest now. It looks below a node only past a barred one."""
    expiries, stack, x = tournament.expiries, tournament.stack, tournament.x
    n_items = len(expiries) // 2
    while expiries[1] < x:
        node = 1
        while min(expiries[2 * node], expiries[2 * node + 1]) < x:
            node = 2 * node + (expiries[2 * node] >= x)
        _play_upwards(tournament, node)
    best, depth, stack[0] = -1, 1, 1
    while depth:
        depth -= 1
        node = stack[depth]
        item = tournament.winners[node]
        if best >= 0 and not _beats(tournament, item, best):
            continue
        if turn.allowed[item]:
            best = item
        elif node < n_items:
            stack[depth], stack[depth + 1] = 2 * node, 2 * node + 1
            depth += 2
    return best


@kernel
def _play_all(tournament: Tournament) -> None:
    for node in range(len(tournament.winners) // 2 - 1, 0, -1):
        _play(tournament, node)


@inline
def _play_upwards(tournament: Tournament, node: int) -> None:
    while node:
        _play(tournament, node)
        node //= 2


@inline
def _play(tournament: Tournament, node: int) -> None:
    heights, slopes, expiries = tournament.heights, tournament.slopes, tournament.expiries
    winner, loser = tournament.winners[2 * node], tournament.winners[2 * node + 1]
    if _beats(tournament, loser, winner):
        winner, loser = loser, winner
    expiry = min(expiries[2 * node], expiries[2 * node + 1])
    if slopes[loser] > slopes[winner]:
        crossing = (heights[winner] - heights[loser]) / (slopes[loser] - slopes[winner])
        expiry = min(expiry, max(crossing, tournament.x))  # rounding must not put it in the past
    tournament.winners[node], expiries[node] = winner, expiry


@inline
def _beats(tournament: Tournament, one: int, other: int) -> bool:
    heights, slopes, x = tournament.heights, tournament.slopes, tournament.x
    first, second = heights[one] + x * slopes[one], heights[other] + x * slopes[other]
    if first != second:
        return bool(first > second)
    return _tie_break(tournament, one) > _tie_break(tournament, other)


@inline
def _tie_break(tournament: Tournament, item: int) -> float:
    return uniform_at(tournament.tie_seed, int(tournament.slopes[item] * 2**30) << 32 | item)
