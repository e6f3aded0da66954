"""Vectors for users, from gensim's skip-gram on random walks."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from contactrec import Graph
from contactrec.toolkit import Float32Table, Int32s, NetworkLike, check_count, require
from contactrec_agents.base.graphs import as_graph
from contactrec_agents.embeddings.walks import random_walks


def embed(
    graph: "Graph | NetworkLike",
    *,
    dimensions: int = 64,
    window: int = 5,
    negatives: int = 5,
    epochs: int = 1,
    seed: int | None = 0,
    **walk_options: Any,
) -> Float32Table:
    """Learn a vector for each user, so that users who meet on random walks get similar ones.

    Needs the extra `embeddings`.

    Args:
        graph: An env's graph, or any network.
        dimensions: The length of each vector.
        window: Users at most this many steps apart on a walk count as meeting.
        negatives: How many random users each meeting is contrasted with.
        epochs: The number of passes over the walks.
        seed: The same seed gives the same vectors.
        walk_options: For `random_walks`.

    Returns:
        A row for each user index; zeros for users without an edge.

    Examples:
        >>> import networkx as nx
        >>> embed(nx.path_graph(5), dimensions=8).shape
        (5, 8)

    References:
        Perozzi et al., "DeepWalk".
    """
    require("gensim", extra="embeddings")
    from gensim.models import Word2Vec

    graph, rng = as_graph(graph), np.random.default_rng(seed)
    model = Word2Vec(
        _Sentences(random_walks(graph, seed=int(rng.integers(2**63)), **walk_options)),
        vector_size=check_count("dimensions", dimensions, 4096),
        window=check_count("window", window),
        negative=check_count("negatives", negatives),
        epochs=check_count("epochs", epochs),
        sg=1,
        min_count=1,
        sample=0,  # subsampling would flatten the visit frequencies that the methods differ in
        workers=1,  # more threads would race, and no seed could repeat the result
        seed=int(rng.integers(2**31)),
    )
    vectors = np.zeros((graph.n_users, dimensions), np.float32)
    vectors[model.wv.index_to_key] = model.wv.vectors
    return vectors


@dataclass
class _Sentences:
    paths: Int32s

    def __iter__(self) -> Iterator[list[int]]:
        return (path.tolist() for path in self.paths)
