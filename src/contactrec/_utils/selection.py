"""The best few of many scores."""

import numpy as np

from contactrec.compiled import Floats, Ints


def top_k(scores: Floats, k: int, rng: np.random.Generator | None) -> Ints:
    """The places of the `k` highest scores, best first.

    Ties are broken at random, or without `rng` in favour of the later place.

    Examples:
        >>> top_k(np.array([0.5, 0.9, 0.5, 0.1]), 2, rng=None).tolist()
        [1, 2]
    """
    places = np.arange(len(scores))
    if k < len(scores):  # sort only those that reach the kth best
        places = np.flatnonzero(scores >= np.sort(scores)[-k])
    tie_breaks = -places if rng is None else rng.random(len(places))
    return places[np.lexsort((tie_breaks, -scores[places]))[:k]]
