"""The `Network`: who contacted whom, in the past and in the future."""

import hashlib
import operator
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from contactrec.compiled import frozen
from contactrec.network.events import Events
from contactrec.network.labels import as_ids, index_ids, with_new_labels
from contactrec.network.limits import check_size
from contactrec.network.logs import Log
from contactrec.network.timeline import edges_after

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
        removals: When edges between indices were taken away, oldest first, or None if none was.
            Each removes an edge that is there, and follows the contacts of its own moment.
        future_events: Every contact of a separate future, oldest first, if it has times.
        future_removals: The removals of a separate future.
        has_future: False for a generated network without a history. Nothing of it is held out,
            so every split starts from all its edges.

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
    removals: Events | None = None
    future_events: Events | None = None
    future_removals: Events | None = None
    has_future: bool = True

    def __post_init__(self) -> None:
        future = self.future, self.future_events, self.future_removals
        for events in filter(None, (self.events, self.removals, *future)):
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
        """Distinct edges, past and future together, without those that end up removed.

        Examples:
            >>> Network.from_edges([(1, 2), (1, 2)], future=[(2, 3)]).n_edges
            2
        """
        edges = edges_after(self.events, self.removals)
        if self.future_events is not None and self.future_removals:
            return len(edges_after(self.future_events, self.future_removals, edges))
        return len(edges) + len(self.future or ())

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

    def digest(self, *, with_future_times: bool = False) -> str:
        """A SHA-256 hash of the contents, the same whatever file or order they came in.

        A separate future counts as its new edges and its removals. `with_future_times` adds
        `future_events`, for results that depend on when the future happens.

        Examples:
            >>> edges = [(1, 2), (2, 3)]
            >>> Network.from_edges(edges).digest() == Network.from_edges(edges[::-1]).digest()
            True
        """
        attributes = {name: values.tolist() for name, values in sorted(self.attributes.items())}
        digest = hashlib.sha256(repr((self.directed, self.labels.tolist(), attributes)).encode())
        future = () if self.future is None else vars(self.future).values()
        for column in (*vars(self.events).values(), *future, self.declared):
            digest.update(_as_bytes(column))
        for name in ("removals", "future_removals", *["future_events"] * with_future_times):
            if events := getattr(self, name):
                digest.update(name.encode())
                for column in vars(events).values():
                    digest.update(_as_bytes(column))
        digest.update(b"" if self.has_future else b"no future")
        return digest.hexdigest()

    def with_attributes(self, **attributes: ArrayLike) -> "Network":
        """The same network with further user attributes, each with a value for each of `labels`.

        Examples:
            >>> network = Network.from_edges([("ann", "bo")]).with_attributes(age=[31, 45])
            >>> network.attribute("age").tolist()
            [31, 45]
        """
        arrays = {name: np.array(values) for name, values in attributes.items()}
        for name, array in arrays.items():
            if array.shape != self.labels.shape:
                raise ValueError(
                    f"the attribute {name!r} has the shape {array.shape}; "
                    f"give one value for each of the {self.n_users:,} users in network.labels"
                )
        return replace(self, attributes={**self.attributes, **arrays})

    def only(self, events: Events) -> "Network":
        """The same users with `events` as their whole history: no removals and no future.

        Examples:
            >>> network = Network.from_edges([(1, 2), (2, 3)], future=[(3, 1)])
            >>> network.only(network.events[:1])
            Network(3 users, 1 directed edges)
        """
        return Network(
            self.labels, self.directed, events, None, self.declared, self.attributes, self.notes
        )

    def with_newcomers(self, n: int) -> "Network":
        """The same network with `n` further indices, for users who may join during an episode.

        They come after all others, are absent in every split, and have None for each attribute.
        Their ids are new: the next integers, or else text such as "newcomer-1". The same `n`
        gives the same object, so that whatever is cached for a network is found again.

        Examples:
            >>> Network.from_edges([(3, 7)]).with_newcomers(2).labels.tolist()
            [3, 7, 8, 9]
            >>> Network.from_edges([("ann", "bo")]).with_newcomers(1).labels.tolist()
            ['ann', 'bo', 'newcomer-1']
        """
        if (n := operator.index(n)) < 0:
            raise ValueError(f"the number of newcomers is {n:,}; it must be at least 0")
        if n == 0:
            return self
        if n not in self._with_newcomers:
            check_size(n_users=self.n_users + n)
            self._with_newcomers[n] = replace(
                self,
                labels=with_new_labels(self.labels, n),
                declared=np.pad(self.declared, (0, n)),
                attributes={
                    name: np.append(values.astype(object), np.full(n, None))
                    for name, values in self.attributes.items()
                },
            )
        return self._with_newcomers[n]

    @cached_property
    def _with_newcomers(self) -> dict[int, "Network"]:
        return {}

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
        is_removal: ArrayLike | None = None,
        future_times: ArrayLike | None = None,
        future_is_removal: ArrayLike | None = None,
    ) -> "Network":
        """Build a network from (source, target) pairs of ids, such as an array of two columns.

        Args:
            edges: The contacts. Pairs may repeat; self-loops are dropped.
            future: The edges for the test split to replay. Without it, `edges` is split.
            times: A number or datetime for each of `edges`.
            weights: A strength for each of `edges`. Those below zero are dropped.
            directed: False if each pair is a mutual tie.
            users: Ids of users who exist from the start, even without an edge.
            is_removal: For each of `edges`, whether it takes the edge away. This needs `times`.
                Of a pair's rows with the same time, the last decides.
            future_times: A number or datetime for each of `future`.
            future_is_removal: The same as `is_removal`, for `future`.

        Examples:
            >>> Network.from_edges([(1, 2), (2, 1), (2, 3)], directed=False, users=[4])
            Network(4 users, 2 undirected edges)
            >>> log = [(1, 2), (2, 3), (1, 2)]
            >>> Network.from_edges(log, times=[1, 2, 3], is_removal=[False, False, True])
            Network(3 users, 1 directed edges, 1 removals)
        """
        events = _as_events(edges, "edges")
        events = replace(
            events,
            time=_as_numbers(times, "times", len(events)),
            weight=_as_numbers(weights, "weights", len(events)),
        )
        later = _as_events(() if future is None else future, "future")
        later = replace(later, time=_as_numbers(future_times, "future_times", len(later)))
        past = Log(events, _as_flags(is_removal, "is_removal", len(events)))
        coming = Log(later, _as_flags(future_is_removal, "future_is_removal", len(later)))
        return cls._from_logs(past, None if future is None else coming, directed, users, ())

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
        network = cls._from_logs(
            contents.past, contents.future, contents.directed, contents.listed, contents.notes
        )
        if contents.attributes:
            rows = np.fromiter(map(network.index, contents.listed.tolist()), int)
            attributes = {
                name: _by_index(values, rows, network.n_users)
                for name, values in contents.attributes.items()
            }
            network = replace(network, attributes=attributes)
        if network.events.time is not None and not contents.has_users_table:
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
        later = None if future is None else Log(future)
        return cls._from_logs(Log(events), later, directed, users, notes)

    @classmethod
    def _from_logs(
        cls,
        past: Log,
        future: Log | None,
        directed: bool,
        users: Iterable[Hashable],
        notes: Iterable[str],
    ) -> "Network":
        notes = list(notes)
        later = future or Log(past.rows[:0])
        check_size(n_edges=len(past.rows) + len(later.rows))
        past, later = past.without_non_contacts(notes), later.without_non_contacts(notes)
        labels, (source, target, later_source, later_target, listed) = index_ids(
            past.rows.source, past.rows.target, later.rows.source, later.rows.target, as_ids(users)
        )
        check_size(n_users=len(labels))
        past = past.between(source, target, directed)
        events, removals = past.separate(past.rows[:0], notes)
        if not len(events):
            raise ValueError("the network has no edges; it needs one between two different users")
        declared = np.zeros(len(labels), bool)
        declared[listed] = True
        network = cls(labels, directed, events, None, declared, {}, tuple(notes), removals)
        if future is None:
            return network
        return network._with_future(later.between(later_source, later_target, directed))

    def _with_future(self, future: Log) -> "Network":
        notes, start = list(self.notes), edges_after(self.events, self.removals)
        contacts, removals = future.separate(start, notes)
        edges = contacts.edges()
        new_edges = edges.without(start)
        if n_known := len(edges) - len(new_edges):
            notes.append(f"dropped future edges that already exist: {n_known:,}")
        then, now = self.events.time, contacts.time
        if then is not None and now is not None and (n_early := (now < then[-1]).sum()):
            notes.append(f"future rows dated before the end of the past: {n_early:,}")
        return replace(
            self,
            future=new_edges,
            future_events=None if now is None else contacts,
            future_removals=removals,
            notes=tuple(notes),
        )

    def __repr__(self) -> str:
        kind = "directed" if self.directed else "undirected"
        n_removals = len(self.removals or ()) + len(self.future_removals or ())
        removals = f", {n_removals:,} removals" if n_removals else ""
        return f"Network({self.n_users:,} users, {self.n_edges:,} {kind} edges{removals})"

    def __deepcopy__(self, memo: dict[int, Any]) -> "Network":
        return self

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_with_newcomers"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.__post_init__()  # pickle makes arrays writeable again


def _as_bytes(column: NDArray[Any] | None) -> bytes:
    return b"-" if column is None else b"+" + column.astype("<f8").tobytes()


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

        array = (parse_times if argument.endswith("times") else parse_numbers)(array)
    if not np.isfinite(array).all():
        row = int(np.argmin(np.isfinite(array)))
        raise ValueError(f"{argument}[{row}] is missing or unreadable; give every edge a value")
    return array


def _as_flags(values: ArrayLike | None, argument: str, n_edges: int) -> NDArray[np.bool_] | None:
    if values is None:
        return None
    array = np.asarray(values)
    if array.shape != (n_edges,) or not np.isin(array, (0, 1)).all():
        raise ValueError(f"{argument} must hold True or False for each of the {n_edges:,} edges")
    return array.astype(bool)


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
