"""Where random walks spend their time, for the metrics that rest on PageRank."""

import numpy as np

from contactrec.compiled import Bools, Floats
from contactrec.graph import Graph

_DAMPING, _STEPS = 0.85, 120  # the mass still moving after so many steps is below 1e-8


def walk_mass(graph: Graph, starts: Floats, goes_on: Bools | bool = True) -> Floats:
    """PageRank up to a factor, for each column of `starts`, which says where a walk restarts.

    A walk also restarts at a user who follows nobody, or for whom `goes_on` is false.
    """
    share = (goes_on / np.maximum(graph.out_degree, 1))[:, None]
    backwards, mass = graph.to_scipy().T.tocsr(), starts
    for _ in range(_STEPS):  # what a dead end returns to the start only scales the result
        mass = starts + _DAMPING * (backwards @ (share * mass))
    return mass
