"""The `Network`: who contacted whom, in the past and in the future."""

import hashlib
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from contactrec.compiled import frozen
from contactrec.network.events import Events
from contactrec.network.labels import as_ids, index_ids
from contactrec.network.limits import check_size

if TYPE_CHECKING:
    import networkx as nx

    from contactrec.network.readers import Contents

Pairs = Iterable[Sequence[Hashable]] | NDArray[Any]


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """An immutable social network. Build one with `read_network` or a `from_` method.

    Attributes:
        labels: The user's own id for each index. Integer ids are in numeric order.
        directed: False if a contact joins both users to each other.
        events: Contacts between indices, oldest first if they have times.
        future: The edges that the test split replays, if they were given separately.
        declared: Which users exist from the start, whether or not they have an edge.
        attributes: Named arrays with a value per user.
        notes: What was read, assumed and dropped on the way here.

    Examples:
        >>> network = Network.from_edges([("ann", "bo"), ("bo", "cy")])
        >>> network
        Network(3 users, 2 directed edges)
        >>> network.labels[network.events.target].tolist()
        ['bo', 'cy']
    """

    labels: NDArray[Any]
    directed: bool
    events: Events
    future: Events | None
    declared: NDArray[np.bool_]
    attributes: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for events in filter(None, (self.events, self.future)):
            events.freeze()
        for array in (self.labels, self.declared, *self.attributes.values()):
            frozen(array)

    @property
    def n_users(self) -> int:
        """The number of users, including those who only appear in the future.

        Examples:
            >>> Network.from_edges([(1, 2)], future=[(2, 3)]).n_users
            3
        """
        return len(self.labels)

    @cached_property
    def n_edges(self) -> int:
        """Distinct edges, past and future together.

        Examples:
            >>> Network.from_edges([(1, 2), (1, 2)], future=[(2, 3)]).n_edges
            2
        """
        return len(self.events.edges()) + len(self.future or ())

    def index(self, label: Hashable) -> int:
        """The index of the user whose own id is `label`.

        Examples:
            >>> Network.from_edges([("ann", "bo")]).index("bo")
            1
        """
        if label not in self._indices:
            raise KeyError(f"no user has the id {label!r}; ids look like {self.labels.item(0)!r}")
        return self._indices[label]

    def attribute(self, name: str) -> NDArray[Any]:
        """The values of a user attribute, by index.

        Examples:
            >>> from contactrec import read_network
            >>> import pandas as pd
            >>> users = pd.DataFrame({"id": [2, 1], "team": ["red", "blue"]})
            >>> read_network([(1, 2)], users=users).attribute("team").tolist()
            ['blue', 'red']
        """
        name = next((known for known in self.attributes if known.lower() == name.lower()), name)
        if name not in self.attributes:
            known = ", ".join(self.attributes) or "none"
            raise ValueError(f"the network has no user attribute {name!r}; it has {known}")
        return self.attributes[name]

    def digest(self) -> str:
        """A SHA-256 hash of the contents, the same whatever file or order they came in.

        Examples:
            >>> edges = [(1, 2), (2, 3)]
            >>> Network.from_edges(edges).digest() == Network.from_edges(edges[::-1]).digest()
            True
        """
        attributes = {name: values.tolist() for name, values in sorted(self.attributes.items())}
        digest = hashlib.sha256(repr((self.directed, self.labels.tolist(), attributes)).encode())
        future = () if self.future is None else vars(self.future).values()
        for column in (*vars(self.events).values(), *future, self.declared):
            digest.update(b"-" if column is None else b"+" + column.astype("<f8").tobytes())
        return digest.hexdigest()

    @cached_property
    def _indices(self) -> dict[Hashable, int]:
        return {label: index for index, label in enumerate(self.labels.tolist())}

    @classmethod
    def from_edges(
        cls,
        edges: Pairs,
        future: Pairs | None = None,
        *,
        times: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        directed: bool = True,
        users: Iterable[Hashable] = (),
    ) -> "Network":
        """Build a network from (source, target) pairs of ids, such as an array of two columns.

        Args:
            edges: The contacts. Pairs may repeat; self-loops are dropped.
            future: The edges for the test split to replay. Without it, `edges` is split.
            times: A number or datetime for each of `edges`.
            weights: A strength for each of `edges`. Those below zero are dropped.
            directed: False if each pair is a mutual tie.
            users: Ids of users who exist from the start, even without an edge.

        Examples:
            >>> Network.from_edges([(1, 2), (2, 1), (2, 3)], directed=False, users=[4])
            Network(4 users, 2 undirected edges)
        """
        events = _as_events(edges, "edges")
        events = replace(
            events,
            time=_as_numbers(times, "times", len(events)),
            weight=_as_numbers(weights, "weights", len(events)),
        )
        later = None if future is None else _as_events(future, "future")
        return cls.from_events(events, later, directed=directed, users=users)

    @classmethod
    def from_networkx(
        cls,
        graph: "nx.Graph[Any]",
        future: "nx.Graph[Any] | Pairs | None" = None,
        *,
        users: Iterable[Hashable] | None = None,
        columns: str | None = None,
    ) -> "Network":
        """Build a network from a NetworkX graph, with its nodes' attributes.

        Edge attributes such as "time" and "weight" are used. Without times, all nodes are present
        from the start. With times, a node is absent until it has a past edge, because the list of
        nodes would otherwise tell who arrives later. The arguments are those of `read_network`.

        Examples:
            >>> import networkx as nx
            >>> Network.from_networkx(nx.path_graph(3))
            Network(3 users, 2 undirected edges)
        """
        from contactrec.network.readers import Options, read_contents

        return cls._from_contents(read_contents(graph, future, users, Options(columns)))

    @classmethod
    def _from_contents(cls, contents: "Contents") -> "Network":
        network = cls.from_events(
            contents.events,
            contents.future,
            directed=contents.directed,
            users=contents.listed,
            notes=contents.notes,
        )
        if contents.attributes:
            rows = np.fromiter(map(network.index, contents.listed.tolist()), int)
            attributes = {
                name: _by_index(values, rows, network.n_users)
                for name, values in contents.attributes.items()
            }
            network = replace(network, attributes=attributes)
        if contents.events.time is not None and not contents.has_users_table:
            network = replace(network, declared=np.zeros(network.n_users, bool))
        notes = _match_ids(network, contents.has_users_table and len(contents.listed) > 0)
        return replace(network, notes=(*network.notes, *notes))

    @classmethod
    def from_events(
        cls,
        events: Events,
        future: Events | None = None,
        *,
        directed: bool = True,
        users: Iterable[Hashable] = (),
        notes: Iterable[str] = (),
    ) -> "Network":
        """Build a network from events between users' own ids.

        Examples:
            >>> Network.from_events(Events(np.array([10, 20]), np.array([20, 30])))
            Network(3 users, 2 directed edges)
        """
        notes = list(notes)
        check_size(n_edges=len(events) + len(future or ()))
        past = _drop_non_contacts(events, notes)
        if not len(past):
            raise ValueError("the network has no edges; it needs one between two different users")
        later = past[:0] if future is None else _drop_non_contacts(future, notes)
        labels, (source, target, later_source, later_target, listed) = index_ids(
            past.source, past.target, later.source, later.target, as_ids(users)
        )
        check_size(n_users=len(labels))
        past = _in_order(replace(past, source=source, target=target), directed)
        later = _in_order(Events(later_source, later_target), directed).edges()
        new_edges = None if future is None else later.without(past.edges())
        if new_edges is not None and len(new_edges) < len(later):
            notes.append(
                f"dropped future edges that already exist: {len(later) - len(new_edges):,}"
            )
        declared = np.zeros(len(labels), bool)
        declared[listed] = True
        return cls(labels, directed, past, new_edges, declared, notes=tuple(notes))

    def __repr__(self) -> str:
        kind = "directed" if self.directed else "undirected"
        return f"Network({self.n_users:,} users, {self.n_edges:,} {kind} edges)"

    def __deepcopy__(self, memo: dict[int, Any]) -> "Network":
        return self

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.__post_init__()  # pickle makes arrays writeable again


def _as_events(pairs: Pairs, argument: str) -> Events:
    is_table = hasattr(pairs, "__array__")
    rows: Any = np.asarray(pairs) if is_table else list(pairs)
    if len(rows) == 0:
        return Events(as_ids(()), as_ids(()))
    if rows.shape[1:] != (2,) if is_table else any(len(row) != 2 for row in rows):
        raise ValueError(
            f"{argument} must be (source, target) pairs, one per row; "
            "pass any third column as times= or weights="
        )
    source, target = rows.T if is_table else zip(*rows, strict=True)
    return Events(as_ids(source), as_ids(target))


def _as_numbers(values: ArrayLike | None, argument: str, n_edges: int) -> NDArray[Any] | None:
    if values is None:
        return None
    array = np.asarray(values)
    if array.shape != (n_edges,):
        raise ValueError(
            f"{argument} has {array.size:,} values for {n_edges:,} edges; give one each"
        )
    if array.dtype.kind not in "biuf":
        from contactrec.network.readers import parse_numbers, parse_times

        array = (parse_times if argument == "times" else parse_numbers)(array)
    if not np.isfinite(array).all():
        row = int(np.argmin(np.isfinite(array)))
        raise ValueError(f"{argument}[{row}] is missing or unreadable; give every edge a value")
    return array


def _drop_non_contacts(events: Events, notes: list[str]) -> Events:
    if events.weight is not None and (negative := events.weight < 0).any():
        notes.append(f"dropped rows with a negative weight: {negative.sum():,}")
        events = events[~negative]
    if (loops := events.source == events.target).any():
        notes.append(f"dropped self-loops: {loops.sum():,}")
        events = events[~loops]
    return events


def _in_order(events: Events, directed: bool) -> Events:
    """Sort by time and then by pair, so that the order of a file's rows never matters."""
    if not directed:
        ends = events.source, events.target
        events = replace(events, source=np.minimum(*ends), target=np.maximum(*ends))
    if events.time is not None and (np.diff(events.time.astype(np.float64)) > 0).all():
        return events[np.arange(len(events))]
    order = np.argsort(events.pairs(), kind="stable")
    if events.time is not None:
        order = order[np.argsort(events.time[order], kind="stable")]
    return events[order]


def _by_index(values: NDArray[Any], rows: NDArray[Any], n_users: int) -> NDArray[Any]:
    """A value for every user index, None where there is none. Flags and integers get their type."""
    spread = np.full(n_users, None, object)
    spread[rows] = values
    kinds = {np.dtype(kind).kind for kind in {*map(type, spread)}}
    return np.array(spread.tolist()) if kinds in ({"b"}, {"i"}) else spread


def _match_ids(network: Network, has_users: bool) -> list[str]:
    """Notes on users who are in only one source. A source that shares no id is an error."""
    in_past = np.zeros(network.n_users, bool)
    in_past[network.events.source] = in_past[network.events.target] = True
    future, known = network.future, in_past | network.declared
    if has_users and not (in_past & network.declared).any():
        raise ValueError("no id in the users table is in the edges; name its id column 'id'")
    if future and not (known[future.source] | known[future.target]).any():
        raise ValueError("no id in the future edges is in the past ones; use the same ids in both")
    odd = {"declared users without an edge": network.declared & ~in_past}
    odd["users missing from the users table"] = in_past & ~network.declared & has_users
    return [
        f"{kind}: {users.sum():,}, such as {network.labels.item(users.argmax())!r}"
        for kind, users in odd.items()
        if users.any()
    ]
