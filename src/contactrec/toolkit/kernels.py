"""Building blocks for agents, columns and sources that are compiled with numba.

The functions are for use inside a `kernel`, where they cost nothing to call.
"""

from contactrec.compiled import Bound, Struct, inline, kernel
from contactrec.compiled.lists import contains
from contactrec.compiled.random import Random, below, beta, uniform, uniform_at
from contactrec.compiled.ranking import Ranking, end_of_tie, rerank
from contactrec.compiled.tally import Tally, add, clear, keep_best, tallied
from contactrec.graph.adjacency import (
    IN,
    OUT,
    SIDES,
    UND,
    Adjacency,
    degree,
    latest_edge,
    neighbours,
)
from contactrec.graph.affinity import Weighted, add_row, row
from contactrec.graph.factors import Factors, factor_score, factorise
from contactrec.graph.scores import (
    ADAMIC_ADAR,
    BM25,
    JACCARD,
    MCN,
    RESOURCE_ALLOCATION,
    TwoHop,
    explore,
    explore_pair,
    reached_contacts,
    score,
)
from contactrec.graph.values import key_of, values_of
from contactrec.observations.activity import followers_of
from contactrec.observations.bridges import opens_minority
from contactrec.observations.columns import AS_IS, MEAN_DEGREE, column, user_column
from contactrec.observations.neighbourhood import two_hops, within_two_hops
from contactrec.observations.sources import source
from contactrec.state.state import State
from contactrec.state.turns import Turn, random_allowed, random_among, turns_left

__all__ = [
    "ADAMIC_ADAR",
    "AS_IS",
    "BM25",
    "IN",
    "JACCARD",
    "MCN",
    "MEAN_DEGREE",
    "OUT",
    "RESOURCE_ALLOCATION",
    "SIDES",
    "UND",
    "Adjacency",
    "Bound",
    "Factors",
    "Random",
    "Ranking",
    "State",
    "Struct",
    "Tally",
    "Turn",
    "TwoHop",
    "Weighted",
    "add",
    "add_row",
    "below",
    "beta",
    "clear",
    "column",
    "contains",
    "degree",
    "end_of_tie",
    "explore",
    "explore_pair",
    "factor_score",
    "factorise",
    "followers_of",
    "inline",
    "keep_best",
    "kernel",
    "key_of",
    "latest_edge",
    "neighbours",
    "opens_minority",
    "random_allowed",
    "random_among",
    "reached_contacts",
    "rerank",
    "row",
    "score",
    "source",
    "tallied",
    "turns_left",
    "two_hops",
    "uniform",
    "uniform_at",
    "user_column",
    "values_of",
    "within_two_hops",
]
