"""The best few contacts of an agent that scores almost everyone 0, without visiting everyone."""

import numpy as np

from contactrec.toolkit import Bools, Floats, Int32s, Ints
from contactrec.toolkit.kernels import State, Tally, inline, kernel, tallied

Scored = tuple[Int32s, Floats]


def tallied_scores(tally: Tally) -> Scored:
    """The items of a tally and their sums, in the form that `nonzero_scores` returns."""
    contacts = tallied(tally).view(np.int32)
    return contacts, tally.values.take(contacts).astype(np.float64)


def sparse_top(
    state: State, scored: Scored, k: int, rng: np.random.Generator, marks: Bools
) -> Int32s | None:
    """The current user's `k` best allowed contacts, if all who are not in `scored` score 0.

    It gives None if so few are allowed that they are best ranked in full. `marks` is scratch
    space, False for every user.
    """
    contacts, scores = scored
    if 2 * k > state.turn.n_allowed:
        return None
    places, best = np.empty(len(contacts), np.int64), np.empty(k, np.int32)
    size = _contenders(contacts, scores, state.turn.allowed, np.zeros(k), places)
    _rank(contacts, scores, places[:size], rng.random(size), best)
    if size < k:
        size = _fill(state, contacts, scores, rng.random(2 * k + 16), marks, best, size)
    return best if size >= k else None


@kernel
def _contenders(
    contacts: Int32s, scores: Floats, allowed: Bools, heap: Floats, places: Ints
) -> int:
    """Write the places of the allowed, positive scores that reach the kth best, and count them.

    `heap` starts as k zeros, and keeps the k best so far with the least of them first.
    """
    for place, score in enumerate(scores):
        if score > heap[0] and allowed[contacts[place]]:
            _replace_least(heap, score)
    size = 0
    for place, score in enumerate(scores):
        if score >= heap[0] and score > 0 and allowed[contacts[place]]:
            places[size] = place
            size += 1
    return size


@inline
def _replace_least(heap: Floats, score: float) -> None:
    node, child = 0, 1
    while child < len(heap):
        if child + 1 < len(heap):
            child += int(heap[child + 1] < heap[child])
        if heap[child] >= score:
            break
        heap[node] = heap[child]
        node, child = child, 2 * child + 1
    heap[node] = score


@kernel
def _rank(contacts: Int32s, scores: Floats, places: Ints, draws: Floats, best: Int32s) -> None:
    """Write the best contacts. Draws go to them in order of index, so ties fall as in `top_k`."""
    keys = np.empty(len(places))
    for row, place in enumerate(places):
        keys[row] = contacts[place]
    _sort_by(keys, places)
    _sort_by(draws, places)
    for row, place in enumerate(places):
        keys[row] = -scores[place]
    _sort_by(keys, places)
    for row in range(min(len(places), len(best))):
        best[row] = contacts[places[row]]


@kernel
def _sort_by(keys: Floats, places: Ints) -> None:
    before = places.copy()
    for row, old_row in enumerate(np.argsort(keys, kind="mergesort")):
        places[row] = before[old_row]


@kernel
def _fill(
    state: State,
    contacts: Int32s,
    scores: Floats,
    draws: Floats,
    marks: Bools,
    best: Int32s,
    size: int,
) -> int:
    """Go on from `size` with random allowed contacts who score 0, and return the new size."""
    present, allowed = state.graph.present, state.turn.allowed
    for place, contact in enumerate(contacts):
        marks[contact] = scores[place] != 0
    for draw in draws:
        other = present[int(draw * len(present))]
        if size < len(best) and allowed[other] and not marks[other]:
            best[size], marks[other] = other, True
            size += 1
    for contact in contacts:
        marks[contact] = False
    for row in range(size):
        marks[best[row]] = False
    return size
