"""Users who accept the kind of edge that formed in the network's past."""

import math
from dataclasses import dataclass

import numpy as np

from contactrec._utils.arguments import check_index
from contactrec._utils.regression import fit_logistic
from contactrec.compiled import Bools, Floats, FloatTable, Indices, Int32s, kernel
from contactrec.compiled.lists import contains
from contactrec.dynamics.acceptance.replay import Replay, future_contacts
from contactrec.graph import Graph
from contactrec.graph.adjacency import IN, OUT, UND, Adjacency, neighbours
from contactrec.graph.scores import (
    ADAMIC_ADAR,
    JACCARD,
    MCN,
    TwoHop,
    explore,
    reached_contacts,
    score,
)
from contactrec.network import Network, Split, split_network

TERMS = (
    *("has-common-neighbour", "log-mcn", "log-adamic-adar", "root-jaccard", "follows-back"),
    *(
        "log-user-in-degree",
        "log-user-out-degree",
        "log-contact-in-degree",
        "log-contact-out-degree",
    ),
)
_MOST_USERS, _PAIRS_PER_STRATUM = 3000, 40


@dataclass(frozen=True)
class Examples:
    """Unconnected pairs, whether each formed an edge, and how many pairs each stands for."""

    terms: FloatTable
    formed: Bools
    weights: Floats


class LogisticUsers:
    """A logistic model of whether a pair forms an edge while the graph grows by a quarter.

    Attributes:
        coefficients: One for each of `TERMS`, and then the intercept.
    """

    def __init__(self, coefficients: Floats, n_users: int) -> None:
        self.coefficients = coefficients
        self._two_hop = TwoHop.for_users(n_users)
        self._terms = np.zeros((1, len(TERMS)))

    @classmethod
    def fit(cls, network: Network, split: Split, reciprocal: bool = True) -> "LogisticUsers":
        """Learn how the last fifth of the split's past followed from the rest."""
        past = network.only(split.past)
        found = examples(past, split_network(past, "test", reciprocal=reciprocal), reciprocal)
        if not 0 < found.formed.sum() < len(found.formed):
            raise ValueError("the network's past is too small to fit acceptance='logistic' to")
        return cls(fit_logistic(found.terms, found.formed, found.weights), network.n_users)

    def chances(self, terms: FloatTable) -> Floats:
        return 1 / (1 + np.exp(-(terms @ self.coefficients[:-1] + self.coefficients[-1])))

    def __call__(self, graph: Graph, user: int, contact: int) -> float:
        if graph.n_users != (n_users := len(self._two_hop.sums)):
            raise ValueError("the model was fitted to another network; use acceptance='logistic'")
        user, contact = check_index("user", user, n_users), check_index("contact", contact, n_users)
        _describe(self._two_hop, graph.adjacency, user, np.array([contact], np.int32), self._terms)
        return self.chances(self._terms).item()


def examples(network: Network, split: Split, reciprocal: bool = True) -> Examples:
    """For a sample of users, all new edges and a weighted sample of the other pairs.

    Near and far pairs are sampled apart, as a uniform sample would hold almost no near ones.
    """
    graph = Adjacency.of(split.start, split.present, network.n_users, network.directed)
    future = Replay.of(split.future, network.n_users, network.directed)
    rng, two_hop = np.random.default_rng(0), TwoHop.for_users(network.n_users)
    barred, formed, near, far = range(4)
    strata = np.full(network.n_users, barred, np.int8)
    blocks = []
    for user in rng.permutation(np.flatnonzero(graph.links.size))[:_MOST_USERS].tolist():
        strata[graph.present] = far
        strata[_within_two_hops(two_hop, graph, user)] = strata[neighbours(graph, user, IN)] = near
        later = future_contacts(future, user)
        strata[later[strata[later] != barred]] = formed
        strata[user] = strata[neighbours(graph, user, OUT if reciprocal else UND)] = barred
        for stratum in (formed, near, far):
            members = np.flatnonzero(strata == stratum).astype(np.int32)
            size = min(len(members), _PAIRS_PER_STRATUM)
            terms = np.zeros((size, len(TERMS)))
            _describe(two_hop, graph, user, rng.choice(members, size, replace=False), terms)
            weight = len(members) / max(size, 1)
            blocks.append((terms, np.full(size, stratum == formed), np.full(size, weight)))
    return Examples(*map(np.concatenate, zip(*blocks, strict=True)))


@kernel
def _within_two_hops(two_hop: TwoHop, graph: Adjacency, user: int) -> Indices:
    explore(two_hop, graph, user)
    return reached_contacts(two_hop)


@kernel
def _describe(
    two_hop: TwoHop, graph: Adjacency, user: int, contacts: Int32s, terms: FloatTable
) -> None:
    explore(two_hop, graph, user)
    for row, contact in enumerate(contacts):
        common = score(two_hop, graph, MCN, contact)
        terms[row, 0] = common > 0
        terms[row, 1] = math.log1p(common)
        terms[row, 2] = math.log1p(score(two_hop, graph, ADAMIC_ADAR, contact))
        terms[row, 3] = math.sqrt(score(two_hop, graph, JACCARD, contact))
        terms[row, 4] = contains(neighbours(graph, user, IN), contact)
        for column, end in ((5, user), (7, np.int64(contact))):
            terms[row, column] = math.log1p(graph.in_degree[end])
            terms[row, column + 1] = math.log1p(graph.out_degree[end])
