"""Pick the best, breaking ties at random."""

import numpy as np

from contactrec.toolkit import Floats
from contactrec.toolkit.kernels import (
    Random,
    Ranking,
    State,
    Turn,
    below,
    end_of_tie,
    inline,
    kernel,
    random_allowed,
    random_among,
)


@kernel
def argmax(scores: Floats, random: Random) -> int:
    """The place of the highest score, at random among ties."""
    best = (-np.inf, -1, 0)
    for place, score in enumerate(scores):
        if score >= best[0]:
            best = challenge(best, score, place, random)
    return best[1]


@kernel
def best_allowed(scores: Floats, turn: Turn, random: Random) -> int:
    """`argmax` among the allowed contacts, given a score for every user."""
    best, allowed = (-np.inf, -1, 0), turn.allowed
    for contact, score in enumerate(scores):
        if score >= best[0] and allowed[contact]:
            best = challenge(best, score, contact, random)
    return best[1]


@inline
def challenge(
    best: tuple[float, int, int], score: float, item: int, random: Random
) -> tuple[float, int, int]:
    """Update a running (score, item, ties) with an item that scores no less."""
    n_ties = best[2] + 1 if score == best[0] else 1
    return score, item if below(random, n_ties) == 0 else best[1], n_ties


@kernel
def any_allowed(state: State, random: Random) -> int:
    return random_allowed(state.turn, state.graph, random)


@kernel
def top_allowed(ranking: Ranking, turn: Turn, random: Random) -> int:
    """The best-ranked allowed contact, at random among ties."""
    order, allowed, first = ranking.order, turn.allowed, 0
    while not allowed[order[first]]:
        first += 1
    return random_among(turn, order[first : end_of_tie(ranking.keys, first, 1) + 1], random)
