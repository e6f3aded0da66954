"""Embeddings and a link classifier as an agent."""

from typing import Any

from contactrec.toolkit import Floats, Int32s, check_count, check_names, require
from contactrec_agents.base.choosing import best_allowed
from contactrec_agents.base.scoring import ScoringAgent
from contactrec_agents.embeddings.links import OPERATORS, LinkClassifier
from contactrec_agents.embeddings.skip_gram import embed

_EMBED_OPTIONS = (
    "dimensions",
    "window",
    "negatives",
    "epochs",
    "walks",
    "length",
    "bias",
    "p",
    "q",
)


class EmbeddingAgent(ScoringAgent):
    """Recommends the contact that a link classifier on the users' vectors rates highest.

    Args:
        operator: How two vectors combine: "hadamard", "average", "l1" or "l2".
        refit_every: Learn again from the grown graph after this many rounds. By default, never.
        options: For `embed` and `random_walks`.

    Examples:
        >>> import networkx as nx
        >>> graph = nx.disjoint_union(nx.complete_graph(6), nx.complete_graph(6))
        >>> graph.remove_edge(0, 1)
        >>> EmbeddingAgent(dimensions=8).fit(graph).recommend(0, k=1)
        [1]

    References:
        `random_walks` lists the papers.
    """

    def __init__(
        self, operator: str = "hadamard", refit_every: int | None = None, **options: Any
    ) -> None:
        require("gensim", extra="embeddings")
        check_names("operator", [operator], OPERATORS)
        check_names("option", options, _EMBED_OPTIONS)
        self.operator, self.options = operator, options
        self.refit_every = None if refit_every is None else check_count("refit_every", refit_every)

    def prepare(self) -> None:
        graph, (embed_seed, link_seed) = self.env.graph, self.rng.integers(2**63, size=2).tolist()
        vectors = embed(graph, seed=embed_seed, **self.options)
        self.classifier = LinkClassifier.fit(graph, vectors, self.operator, link_seed)
        self._fitted_in = self.env.round

    def scores(self, user: int, contacts: Int32s) -> Floats:
        return self._current_classifier().logits(user, contacts)

    def best_of_all(self, user: int) -> int:
        logits = self._current_classifier().logits(user)
        return best_allowed(logits, self.env_state.turn, self.kernel_rng)

    def _current_classifier(self) -> LinkClassifier:
        if self.refit_every and self.env.round >= self._fitted_in + self.refit_every:
            self.prepare()
        return self.classifier
