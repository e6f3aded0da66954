"""The graph as kernels see it."""

import numpy as np

from contactrec.compiled import (
    Bytes,
    Indices,
    Int32s,
    Ints,
    IntTable,
    Struct,
    frozen,
    inline,
    kernel,
)
from contactrec.compiled.instructions import prefetch
from contactrec.compiled.lists import Lists, append, items
from contactrec.network.events import Events

# The sides of a neighbourhood, also used as bit flags.
OUT, IN, UND = 1, 2, 3
SIDES = {"out": OUT, "in": IN, "und": UND}
_N_LATEST = 1024


class Adjacency(Struct):
    """A simple graph that can gain and lose edges.

    A user has one list of neighbours: those they only follow, then the mutual ones, then those
    who only follow them. out(u), in(u) and und(u) are therefore all slices of it. In an
    undirected graph every neighbour is mutual.

    Attributes:
        present: The users who exist now, in order.
        version: How many edges have been added or removed since the start.
        last_removal: The version that the latest removal made, or 0.
        latest: A ring of the latest changes: source, target, and 1 if added or -1 if removed.
    """

    directed: bool
    present: Indices
    links: Lists
    out_degree: Int32s
    in_degree: Int32s
    n_edges: int
    version: int = 0
    last_removal: int = 0
    latest: IntTable

    @classmethod
    def of(cls, edges: Events, present: Indices, n_users: int, directed: bool) -> "Adjacency":
        """The graph of `edges`, which must come from `Events.edges`."""
        source, target = edges.source, edges.target
        mutual = edges.among(Events(target, source).edges())
        out_degree = np.bincount(source, minlength=n_users).astype(np.int32)
        in_degree = np.bincount(target, minlength=n_users).astype(np.int32)
        n_mutual = np.bincount(source[mutual], minlength=n_users)
        links = Lists.with_sizes((out_degree + in_degree - n_mutual).astype(np.int32))
        filled = links.start.copy()
        for owners, neighbours, rows in (
            (source, target, ~mutual),
            (source, target, mutual),
            (target, source, ~mutual),
        ):
            fill_lists(links.pool, filled, owners[rows], neighbours[rows])
        return cls(
            directed=directed,
            present=frozen(present),
            links=links,
            out_degree=out_degree if directed else links.size.copy(),
            in_degree=in_degree if directed else links.size.copy(),
            n_edges=len(edges),
            latest=np.zeros((_N_LATEST, 3), np.int64),
        )

    def edges(self) -> Events:
        """Every edge once, in order of source and then target."""
        source = np.repeat(np.arange(len(self.out_degree), dtype=np.int32), self.out_degree)
        first_rows = np.cumsum(self.out_degree) - self.out_degree
        places = np.arange(len(source)) + np.repeat(self.links.start - first_rows, self.out_degree)
        arcs = Events(source, self.links.pool[places].view(np.int32))
        return (arcs if self.directed else arcs[arcs.source < arcs.target]).edges()

    def edges_at(self, version: int) -> Events:
        """`edges()` as they were at an earlier version."""
        if self.version - version > _N_LATEST:
            raise ValueError(
                f"more than {_N_LATEST:,} edges changed in one step, which is too many to undo "
                "for Step.delta; make such changes in after_round"
            )
        source, target, sign = self.latest[np.arange(version, self.version) % _N_LATEST].T
        if not self.directed:
            source, target = np.minimum(source, target), np.maximum(source, target)
        changes = Events(source, target)
        kept = self.edges().without(changes.edges())
        removed = changes[changes.first_contacts() & (sign < 0)]
        return Events(
            np.append(kept.source, removed.source), np.append(kept.target, removed.target)
        ).edges()


@inline
def neighbours(graph: Adjacency, user: int, side: int) -> Indices:
    """The users on one side (OUT, IN or UND) of `user`, as a view that any change spoils."""
    links = graph.links
    first = links.start[user]
    last = first + links.size[user]
    if side == OUT:
        last = first + graph.out_degree[user]
    elif side == IN:
        first = last - graph.in_degree[user]
    return links.pool[first:last]


@inline
def prefetch_neighbours(graph: Adjacency, users: Indices | Int32s) -> None:
    """Start loading these users' lists all at once; a loop over them would wait for each."""
    pool, starts, sizes = graph.links.pool, graph.links.start, graph.links.size
    for user in users:
        prefetch(pool, starts[user])
        prefetch(pool, starts[user] + min(sizes[user], 16))  # the next cache line
        prefetch(graph.out_degree, user)


@inline
def degree(graph: Adjacency, user: int, side: int) -> int:
    """The number of users on one side of `user`."""
    if side == UND:
        return int(graph.links.size[user])
    return int(graph.out_degree[user] if side == OUT else graph.in_degree[user])


@inline
def opposite(side: int) -> int:
    return UND if side == UND else UND - side


@inline
def mark_relations(graph: Adjacency, user: int, relation: Bytes) -> None:
    """Set `relation[w]` to the sides of `user` that w is on."""
    for neighbour in neighbours(graph, user, OUT):
        relation[neighbour] = OUT
    for neighbour in neighbours(graph, user, IN):
        relation[neighbour] |= IN


@inline
def clear_relations(graph: Adjacency, user: int, relation: Bytes) -> None:
    for neighbour in neighbours(graph, user, UND):
        relation[neighbour] = 0


@inline
def overlaps(relation: Bytes, others: Indices) -> tuple[int, int]:
    """How many of `others` are in out(u) and how many in in(u), for the marked user u."""
    n_out = n_in = 0
    for other in others:
        n_out += int(relation[other]) & OUT
        n_in += int(relation[other]) >> 1
    return n_out, n_in


@inline
def add_edge(graph: Adjacency, user: int, contact: int, follows_back: bool) -> None:
    """Add an edge that the graph lacks. `follows_back` says whether its reverse is there."""
    links = graph.links
    _log(graph, user, contact, 1)
    if not follows_back:
        append(links, user, contact)
        append(links, contact, user)
    own, theirs = items(links, user), items(links, contact)
    if not graph.directed:
        graph.in_degree[user] += 1
        graph.out_degree[contact] += 1
    elif follows_back:
        _swap(own, _find(own, contact), graph.out_degree[user])
        _swap(theirs, _find(theirs, user), len(theirs) - graph.in_degree[contact] - 1)
    else:
        _swap(own, len(own) - 1, graph.out_degree[user])
        _swap(own, graph.out_degree[user], len(own) - 1 - graph.in_degree[user])
    graph.out_degree[user] += 1
    graph.in_degree[contact] += 1


@inline
def remove_edge(graph: Adjacency, user: int, contact: int, follows_back: bool) -> None:
    """Remove an edge that the graph holds. `follows_back` says whether its reverse stays."""
    links, out_degree, in_degree = graph.links, graph.out_degree, graph.in_degree
    _log(graph, user, contact, -1)
    graph.last_removal = graph.version
    own, theirs = items(links, user), items(links, contact)
    if follows_back:
        _swap(own, _find(own, contact), out_degree[user] - 1)
        _swap(theirs, _find(theirs, user), len(theirs) - in_degree[contact])
    else:
        place = _find(own, contact)
        if graph.directed:  # pass through the end of each part, so that the parts stay whole
            for end in (len(own) - in_degree[user] - 1, out_degree[user] - np.int64(1)):
                _swap(own, place, end)
                place = end
        else:
            in_degree[user] -= 1
            out_degree[contact] -= 1
        _swap(own, place, len(own) - 1)
        _swap(theirs, _find(theirs, user), len(theirs) - 1)
        links.size[user] -= 1
        links.size[contact] -= 1
    out_degree[user] -= 1
    in_degree[contact] -= 1


@inline
def latest_edge(graph: Adjacency, version: int) -> tuple[int, int]:
    """The edge that changed next after this `version`. It must still be in `latest`."""
    return graph.latest[version % _N_LATEST, 0], graph.latest[version % _N_LATEST, 1]


@inline
def _log(graph: Adjacency, user: int, contact: int, sign: int) -> None:
    slot = graph.latest[graph.version % _N_LATEST]
    slot[0], slot[1], slot[2] = user, contact, sign
    graph.version += 1
    graph.n_edges += sign


@inline
def _swap(values: Indices, first: int, second: int) -> None:
    values[first], values[second] = values[second], values[first]


@inline
def _find(values: Indices, item: int) -> int:
    place = 0
    while values[place] != item:
        place += 1
    return place


@kernel
def fill_lists(pool: Indices, filled: Ints, owners: Int32s, values: Int32s) -> None:
    """Write each value at the place in `pool` that its owner has been `filled` up to."""
    for row in range(len(owners)):
        pool[filled[owners[row]]] = values[row]
        filled[owners[row]] += 1
