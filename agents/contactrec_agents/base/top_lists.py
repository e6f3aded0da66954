"""The best few contacts of an agent that scores almost everyone 0, without visiting everyone."""

import numpy as np

from contactrec.toolkit import Bools, Floats, Int32s, Ints, top_k
from contactrec.toolkit.kernels import State, Tally, inline, kernel, tallied

Scored = tuple[Int32s, Floats]


def tallied_scores(tally: Tally) -> Scored:
    """The items of a tally and their sums, in the form that `nonzero_scores` returns."""
    contacts = tallied(tally).view(np.int32)
    return contacts, tally.values.take(contacts).astype(np.float64)


def sparse_top(state: State, scored: Scored, k: int, rng: np.random.Generator) -> Int32s | None:
    """The current user's `k` best allowed contacts, if all who are not in `scored` score 0.

    It gives None if so few are allowed that they are best ranked in full.
    """
    contacts, scores = scored
    turn = state.turn
    if 2 * k > turn.n_allowed:
        return None
    places = np.empty(len(contacts), np.int64)
    places = places[: _contenders(contacts, scores, turn.allowed, np.zeros(k), places)]
    places = places[contacts[places].argsort()]  # so that ties fall as they do in a full ranking
    best = contacts[places[top_k(scores[places], k, rng)]]
    if len(best) == k:
        return best
    present = state.graph.present
    draws = present[rng.integers(len(present), size=2 * k + 16)]
    taken = set(contacts[(scores != 0) & turn.allowed[contacts]].tolist())
    others = [one for one in dict.fromkeys(draws[turn.allowed[draws]].tolist()) if one not in taken]
    best = np.concatenate([best, np.array(others, np.int32)])[:k]
    return best if len(best) == k else None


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
