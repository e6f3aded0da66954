"""Tell edges from non-edges by the vectors of their two ends."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from contactrec import Graph
from contactrec.toolkit import (
    Events,
    Float32s,
    Float32Table,
    Floats,
    Int32s,
    NetworkLike,
    check_names,
    fit_logistic,
)
from contactrec_agents.base.graphs import as_graph

OPERATORS: dict[str, Callable[[Float32Table, Float32Table], Float32Table]] = {
    "average": lambda a, b: (a + b) / 2,
    "hadamard": lambda a, b: a * b,
    "l1": lambda a, b: np.abs(a - b),
    "l2": lambda a, b: np.square(a - b),
}
_MOST_EXAMPLES = 200_000  # of each kind


@dataclass(frozen=True)
class LinkClassifier:
    """Logistic regression on an elementwise operator of two users' vectors.

    The log-odds of an edge between users with vectors a and b are
    weights · operator(a, b) + intercept.

    Examples:
        >>> import networkx as nx
        >>> vectors = np.array([[1], [1], [-1], [-1]], np.float32)
        >>> classifier = LinkClassifier.fit(nx.Graph([(0, 1), (2, 3)]), vectors)
        >>> (classifier.logits(0)[1:] > 0).tolist()
        [True, False, False]
    """

    vectors: Float32Table
    operator: str
    weights: Float32s
    intercept: float

    @classmethod
    def fit(
        cls,
        graph: "Graph | NetworkLike",
        vectors: Float32Table,
        operator: str = "hadamard",
        seed: int | None = 0,
    ) -> "LinkClassifier":
        """Learn from the graph's edges, ignoring direction, and as many random non-edges."""
        check_names("operator", [operator], OPERATORS)
        graph, rng = as_graph(graph), np.random.default_rng(seed)
        links = graph.adjacency.edges().both_ways()
        edges = links[links.source < links.target]
        edges = edges[rng.permutation(len(edges))[:_MOST_EXAMPLES]]
        others = Events(*rng.choice(graph.present, (2, 4 * len(edges) + 100))).without(links)
        others = others[others.source != others.target][: len(edges)]
        ends = (np.append(edges.source, others.source), np.append(edges.target, others.target))
        features = OPERATORS[operator](*(vectors[end] for end in ends)).astype(np.float64)
        *weights, intercept = fit_logistic(features, np.arange(len(features)) < len(edges))
        return cls(vectors, operator, np.array(weights, np.float32), float(intercept))

    def logits(self, user: int, contacts: Int32s | None = None) -> Floats:
        """The log-odds of an edge between `user` and each of `contacts`, by default everyone."""
        if contacts is not None and 4 * len(contacts) > len(self.vectors):
            return self.logits(user).take(contacts)  # quicker than copying so many vectors
        own = self.vectors[user]
        others = self.vectors if contacts is None else self.vectors.take(contacts, axis=0)
        if self.operator == "hadamard":  # the same sum, without an array for each pair
            values = others @ (own * self.weights)
        else:
            values = OPERATORS[self.operator](own, others) @ self.weights
        return values.astype(np.float64) + self.intercept
