"""The kernel that samples a neighbourhood for `LocalGraphObservation`."""

import numpy as np
from numpy.typing import NDArray

from contactrec.compiled import (
    Float32s,
    Float32Table,
    Int32s,
    Ints,
    Struct,
    frozen,
    inline,
    kernel,
)
from contactrec.compiled.instructions import prefetch
from contactrec.compiled.random import Random, below
from contactrec.graph.adjacency import (
    IN,
    OUT,
    UND,
    Adjacency,
    clear_relations,
    mark_relations,
    neighbours,
)
from contactrec.observations.neighbourhood import same_community
from contactrec.observations.shortlist import PADDING, Shortlist
from contactrec.state.state import State

NODE_FEATURES = (
    *("in-degree", "out-degree", "is-user", "is-candidate"),
    *("followed-by-user", "follows-user", "same-community"),
)
MOST_LOG_DEGREE = 22.0  # degrees are int32
_LOGS = frozen(np.log1p(np.arange(1024)).astype(np.float32))

EdgeIndex = NDArray[np.int32]


class Sample(Struct):
    """The latest sample. A node is a place in `users`.

    Attributes:
        counts: How many neighbours a node draws in each hop.
        node_of: Each user's node, or PADDING. It is all PADDING between samples.
        drawn: What the nodes have drawn, one node after another: first places in their lists of
            neighbours, and then the nodes that those become.
        first_drawn: Where each node's part of `drawn` starts.
        logs: log(1 + degree) for small degrees, which would otherwise be most of the work.
    """

    random: Random
    counts: Ints
    users: Int32s
    node_of: Int32s
    drawn: Int32s
    first_drawn: Int32s
    logs: Float32s
    n_nodes: int = 0
    n_edges: int = 0

    @classmethod
    def of(cls, counts: list[int], most_nodes: int, n_users: int) -> "Sample":
        return cls(
            random=Random(),
            counts=np.array(counts, np.int64),
            users=np.full(most_nodes, PADDING, np.int32),
            node_of=np.full(n_users, PADDING, np.int32),
            drawn=np.zeros(most_nodes, np.int32),
            first_drawn=np.zeros(most_nodes + 1, np.int32),
            logs=_LOGS,
        )


@kernel
def draw(
    sample: Sample, state: State, shortlist: Shortlist, nodes: Float32Table, edges: EdgeIndex
) -> None:
    """Sample around the current user and the shortlist, and fill in `nodes` and `edges`."""
    graph, turn, user_node = state.graph, state.turn, len(shortlist.contacts)
    sample.users[:] = PADDING
    sample.n_nodes, sample.n_edges = 0, 0
    for contact in shortlist.contacts:
        # The last observation of an episode keeps a shortlist from before the world last moved.
        if contact != PADDING and turn.is_present[contact] and contact != turn.user:
            _admit(sample, graph, contact)
        else:
            sample.n_nodes += 1
    _admit(sample, graph, turn.user)

    first = 0
    for count in sample.counts:
        last = sample.n_nodes
        for node in range(first, last):
            _choose_places(sample, graph, node, count)
        for node in range(first, last):
            _follow_places(sample, graph, node, user_node, edges)
        first = last

    if not turn.is_focused:
        mark_relations(graph, turn.user, turn.relation)
    nodes[:] = 0
    for node in range(sample.n_nodes):
        user = sample.users[node]
        if user != PADDING:
            _describe(sample, state, node, user_node, nodes[node])
            _link(sample, user_node, node, turn.relation[user], edges)
            sample.node_of[user] = PADDING
    edges[0, sample.n_edges :] = PADDING
    edges[1, sample.n_edges :] = PADDING
    if not turn.is_focused:
        clear_relations(graph, turn.user, turn.relation)


@inline
def _admit(sample: Sample, graph: Adjacency, user: int) -> None:
    sample.users[sample.n_nodes], sample.node_of[user] = user, sample.n_nodes
    sample.n_nodes += 1
    prefetch(graph.in_degree, user)
    prefetch(graph.out_degree, user)


@inline
def _choose_places(sample: Sample, graph: Adjacency, node: int, count: int) -> None:
    """Floyd's algorithm draws without replacement in `count` steps, however long the list is."""
    user, start = sample.users[node], sample.first_drawn[node]
    size = 0 if user == PADDING else int(graph.links.size[user])
    count = min(count, size)
    sample.first_drawn[node + 1] = start + count
    places = sample.drawn[start : start + count]
    for n_chosen in range(count):
        highest = size - count + n_chosen
        place = below(sample.random, highest + 1) if count < size else highest
        places[n_chosen] = highest if _holds(places[:n_chosen], place) else place
        prefetch(graph.links.pool, graph.links.start[user] + places[n_chosen])


@inline
def _follow_places(
    sample: Sample, graph: Adjacency, node: int, user_node: int, edges: EdgeIndex
) -> None:
    """Admit the neighbours that `node` drew. The user's own edges are added later, all at once."""
    user = sample.users[node]
    if user == PADDING:
        return
    around, drawn = neighbours(graph, user, UND), _drawn_by(sample, node)
    n_out, first_in = graph.out_degree[user], len(around) - graph.in_degree[user]
    for index in range(len(drawn)):
        place = drawn[index]
        if sample.node_of[around[place]] == PADDING:
            _admit(sample, graph, around[place])
        other = sample.node_of[around[place]]
        drawn[index] = other
        is_known = other < node and _holds(_drawn_by(sample, other), node)
        if not (is_known or node == user_node or other == user_node):
            _link(sample, node, other, OUT * (place < n_out) | IN * (place >= first_in), edges)


@inline
def _link(sample: Sample, node: int, other: int, sides: int, edges: EdgeIndex) -> None:
    """Add the edges between two nodes, given the `sides` of `node` that `other` is on."""
    if sides & OUT:
        edges[0, sample.n_edges], edges[1, sample.n_edges] = node, other
        sample.n_edges += 1
    if sides & IN:
        edges[0, sample.n_edges], edges[1, sample.n_edges] = other, node
        sample.n_edges += 1


@inline
def _describe(sample: Sample, state: State, node: int, user_node: int, row: Float32s) -> None:
    """Write the columns of `NODE_FEATURES`."""
    user = sample.users[node]
    row[0] = _log_degree(sample, state.graph.in_degree[user])
    row[1] = _log_degree(sample, state.graph.out_degree[user])
    row[2] = node == user_node
    row[3] = node < user_node
    row[4] = state.turn.relation[user] & OUT > 0
    row[5] = state.turn.relation[user] & IN > 0
    row[6] = same_community(state, state.turn.user, user)


@inline
def _log_degree(sample: Sample, degree: int) -> float:
    return sample.logs[degree] if degree < len(sample.logs) else np.log1p(degree)


@inline
def _drawn_by(sample: Sample, node: int) -> Int32s:
    return sample.drawn[sample.first_drawn[node] : sample.first_drawn[node + 1]]


@inline
def _holds(values: Int32s, item: int) -> bool:
    found = False
    for value in values:
        found |= value == item
    return found
