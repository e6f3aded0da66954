"""The graph as rewards and agents see it."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from contactrec.compiled import Bools, Floats, Int32s, frozen, kernel
from contactrec.compiled.lists import contains
from contactrec.graph.adjacency import IN, OUT, UND, Adjacency, neighbours
from contactrec.graph.nearby import at_distance_two
from contactrec.graph.values import ReadOnlyValues

if TYPE_CHECKING:
    import networkx as nx
    from scipy.sparse import csr_array


class Graph:
    """A live, read-only view of an episode's graph, in user indices.

    It changes as the episode does. The methods return copies, which do not.

    Attributes:
        labels: The user's own id for each index.
        values: The named arrays, with a number for each user, that the env's dynamics have set.
        adjacency: The same graph for numba kernels.
        minority: The number of the group that is the minority.

    Examples:
        >>> import contactrec
        >>> network = contactrec.Network.from_edges([("a", "b"), ("b", "c"), ("c", "b")])
        >>> graph = contactrec.ContactRecEnv(network, split="latest").graph
        >>> graph.labels[graph.predecessors(network.index("b"))].tolist()
        ['a', 'c']
    """

    def __init__(
        self,
        adjacency: Adjacency,
        labels: NDArray[Any],
        community: Int32s,
        group: Int32s | None,
        values: Mapping[str, Floats],
        minority: int = 0,
    ) -> None:
        self.adjacency, self.labels, self.values = adjacency, labels, ReadOnlyValues(values)
        self._community, self._group, self.minority = community, group, minority

    @property
    def community(self) -> Int32s:
        """Each user's community: from the start, or from a newcomer's first contact; else -1."""
        return _read_only(self._community)

    @property
    def group(self) -> Int32s | None:
        """Likewise each user's group, or None if the env has no `groups`."""
        return None if self._group is None else _read_only(self._group)

    @property
    def is_minority(self) -> Bools:
        """Whether each user is in the minority. Without `groups`, nobody is."""
        return np.zeros(self.n_users, bool) if self._group is None else self._group == self.minority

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
        """The indices of the users who exist now."""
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

    def at_distance_two(self, user: int) -> Int32s:
        """Whom the contacts of `user` follow, but `user` does not: their friends of friends.

        Examples:
            >>> import contactrec, networkx as nx
            >>> graph = contactrec.ContactRecEnv(nx.cycle_graph(6), split="latest").graph
            >>> graph.at_distance_two(0).tolist()
            [2, 4]
        """
        return at_distance_two(self.adjacency, self._checked(user))

    def has_edge(self, user: int, contact: int) -> bool:
        """Whether `user` follows `contact`."""
        user = self._checked(user)
        return bool(0 <= contact < len(self.labels)) and _follows(
            self.adjacency, user, int(contact)
        )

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
            for user, community in zip(
                self.present.tolist(), self.community[self.present].tolist(), strict=True
            )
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

    def _neighbours(self, user: int, side: int) -> Int32s:
        return np.sort(neighbours(self.adjacency, self._checked(user), side)).view(np.int32)

    def _checked(self, user: int) -> int:
        if not 0 <= user < len(self.labels):
            raise IndexError(f"user index {user} is outside range({self.n_users})")
        return int(user)

    def __repr__(self) -> str:
        return f"Graph({len(self.present):,} users, {self.n_edges:,} edges)"


@kernel
def _follows(graph: Adjacency, user: int, contact: int) -> bool:
    return contains(neighbours(graph, user, OUT), contact)


def _read_only(array: Int32s) -> Int32s:
    return frozen(array.view()) if array.flags.writeable else array
