"""The best few of many scores."""

import numpy as np
from numpy.typing import NDArray


def top_k(
    scores: NDArray[np.float64], k: int, rng: np.random.Generator | None
) -> NDArray[np.int64]:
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
