"""Opinions that follow communities."""

import numpy as np

from contactrec.compiled import Floats, Int32s

# The user attribute that `Opinions` starts from, and the value in which it keeps that start.
INNATE_OPINION = "innate-opinion"


def draw_opinions(community: Int32s, homophily: float, rng: np.random.Generator) -> Floats:
    """Half of the communities lean to each side of 0.5.

    A user takes their community's opinion with the chance `homophily`, or else a uniform one.
    """
    n_communities = community.max() + 1
    leanings = (rng.permutation(n_communities) % 2 + rng.random(n_communities)) / 2
    conforms = rng.random(len(community)) < homophily
    return np.where(conforms, leanings[community], rng.random(len(community)))
