"""What the logistic model knows of a pair, worked out from that pair's own neighbours."""

import math

import numpy as np

from contactrec.compiled import Bytes, FloatTable, Int32s, inline, kernel
from contactrec.graph.adjacency import (
    IN,
    UND,
    Adjacency,
    clear_relations,
    degree,
    mark_relations,
    neighbours,
)
from contactrec.network.events import Events

# The log-odds are a weighted sum of each context times each term.
CONTEXTS = ("always", "has-common-neighbour", "follows-back", "log-adamic-adar")
TERMS = (
    *("one", "log-adamic-adar", "root-jaccard", "log-resource-allocation"),
    *("log-user-in-degree", "log-user-out-degree"),
    *("log-contact-in-degree", "log-contact-out-degree"),
)
HAS_COMMON, FOLLOWS_BACK, LOG_ALLOCATION = 1, 2, 3


@inline
def pair_terms(
    graph: Adjacency, relation: Bytes, user: int, contact: int
) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """The values of `CONTEXTS` and of `TERMS`. `relation` must be marked for `user`."""
    n_common, adamic_adar, allocation = 0, 0.0, 0.0
    for common in neighbours(graph, contact, IN):
        if relation[common]:
            size = max(degree(graph, common, UND), 2)
            n_common += 1
            adamic_adar += 1 / math.log(size)
            allocation += 1 / size
    closeness = overlap = log_allocation = 0.0
    if n_common:
        n_either = degree(graph, user, UND) + degree(graph, contact, IN) - n_common
        closeness, overlap = math.log(1 + adamic_adar), math.sqrt(n_common / n_either)
        log_allocation = math.log(allocation)
    contexts = (1.0, 1.0 * (n_common > 0), 1.0 * (relation[contact] & IN > 0), closeness)
    return contexts, (
        1.0,
        closeness,
        overlap,
        log_allocation,
        math.log(1.0 + graph.in_degree[user]),
        math.log(1.0 + graph.out_degree[user]),
        math.log(1.0 + graph.in_degree[contact]),
        math.log(1.0 + graph.out_degree[contact]),
    )


def describe(graph: Adjacency, pairs: Events) -> tuple[FloatTable, FloatTable]:
    """A row of contexts and a row of terms for each pair. It is quickest if they are sorted."""
    contexts, terms = np.empty((len(pairs), len(CONTEXTS))), np.empty((len(pairs), len(TERMS)))
    users, contacts = (np.array(ends, np.int32) for ends in (pairs.source, pairs.target))
    _describe(graph, np.zeros(len(graph.in_degree), np.uint8), users, contacts, contexts, terms)
    return contexts, terms


@kernel
def _describe(
    graph: Adjacency,
    relation: Bytes,
    users: Int32s,
    contacts: Int32s,
    contexts: FloatTable,
    terms: FloatTable,
) -> None:
    for row, user in enumerate(users):
        if row == 0 or user != users[row - 1]:
            clear_relations(graph, users[max(row - 1, 0)], relation)
            mark_relations(graph, user, relation)
        own_contexts, own_terms = pair_terms(graph, relation, user, contacts[row])
        for column, value in enumerate(own_contexts):
            contexts[row, column] = value
        for column, value in enumerate(own_terms):
            terms[row, column] = value
