"""The graph as rewards and agents see it."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from contactrec.compiled import Int32s, frozen
from contactrec.graph.adjacency import IN, OUT, UND, Adjacency, neighbours
from contactrec.network.events import Events

if TYPE_CHECKING:
    import networkx as nx
    from scipy.sparse import csr_array


class Graph:
    """A live, read-only view of an episode's graph, in user indices.

    It changes as the episode does. The methods return copies, which do not.

    Attributes:
        labels: The user's own id for each index.
        community: Each user's community, fixed at the start; -1 for absent users.
        group: Likewise each user's group, or None if the env has no `groups`.
        adjacency: The same graph for numba kernels.

    Examples:
        >>> import contactrec
        >>> network = contactrec.Network.from_edges([("a", "b"), ("b", "c"), ("c", "b")])
        >>> graph = contactrec.ContactRecEnv(network, split="latest").graph
        >>> graph.labels[graph.predecessors(network.index("b"))].tolist()
        ['a', 'c']
    """

    def __init__(
        self, adjacency: Adjacency, labels: NDArray[Any], community: Int32s, group: Int32s | None
    ) -> None:
        self.adjacency = adjacency
        self.labels = labels
        self.community = community
        self.group = group

    @property
    def directed(self) -> bool:
        return self.adjacency.directed

    @property
    def n_users(self) -> int:
        """The number of indices, absent users included."""
        return len(self.labels)

    @property
    def n_edges(self) -> int:
        return self.adjacency.n_edges

    @property
    def present(self) -> Int32s:
        """The indices of the users who exist in this episode."""
        return frozen(self.adjacency.present.view(np.int32))

    @property
    def in_degree(self) -> Int32s:
        return frozen(self.adjacency.in_degree.view())

    @property
    def out_degree(self) -> Int32s:
        return frozen(self.adjacency.out_degree.view())

    def successors(self, user: int) -> Int32s:
        """out(u): whom `user` follows."""
        return self._neighbours(user, OUT)

    def predecessors(self, user: int) -> Int32s:
        """in(u): who follows `user`."""
        return self._neighbours(user, IN)

    def neighbours(self, user: int) -> Int32s:
        """und(u): both of the above."""
        return self._neighbours(user, UND)

    def has_edge(self, user: int, contact: int) -> bool:
        return contact in self.successors(user)

    def edges(self) -> Int32s:
        """A (source, target) row per edge."""
        edges = self.adjacency.edges()
        return np.column_stack([edges.source, edges.target])

    def to_networkx(self, *, labels: bool = False) -> "nx.Graph[Any]":
        """The present users, with their "label" and "community", and the edges.

        Nodes are indices, or the users' own ids if `labels` is true.
        """
        import networkx as nx

        nodes = self.labels if labels else np.arange(self.n_users)
        graph: nx.Graph[Any] = nx.DiGraph() if self.directed else nx.Graph()
        graph.add_nodes_from(
            (nodes.item(user), {"label": self.labels.item(user), "community": community})
            for user, community in enumerate(self.community.tolist())
            if community >= 0
        )
        graph.add_edges_from(nodes[self.edges()].tolist())
        return graph

    def to_scipy(self, *, undirected: bool = False) -> "csr_array[np.float64]":
        """The adjacency matrix of ones, symmetric if the graph is undirected or if asked."""
        from scipy.sparse import csr_array

        edges = self.adjacency.edges()
        edges = edges.both_ways() if undirected or not self.directed else edges
        entries = (np.ones(len(edges)), (edges.source, edges.target))
        return csr_array(entries, shape=(self.n_users, self.n_users))

    def without_edge(self, user: int, contact: int) -> "Graph":
        """A copy that lacks one edge."""
        ends = [user, contact] if self.directed else sorted([user, contact])
        edges = self.adjacency.edges().without(Events(*np.array(ends)[:, None]))
        adjacency = Adjacency.of(edges, self.adjacency.present, self.n_users, self.directed)
        return Graph(adjacency, self.labels, self.community, self.group)

    def _neighbours(self, user: int, side: int) -> Int32s:
        if not 0 <= user < self.n_users:
            raise IndexError(f"user index {user} is outside range({self.n_users})")
        return np.sort(neighbours(self.adjacency, int(user), side)).view(np.int32)

    def __repr__(self) -> str:
        return f"Graph({len(self.present):,} users, {self.n_edges:,} edges)"
