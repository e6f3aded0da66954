"""A stretch of a network's real history, in which edges come and go."""

import operator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from contactrec.compiled import Ints, frozen
from contactrec.network.events import Events


@dataclass(frozen=True, eq=False)
class Timeline:
    """What happened to a starting graph, row by row.

    Attributes:
        events: Every contact and removal in time order, repeats included. Within one moment
            the removals come last. If there are weights, a removal's is 0.
        is_removal: Which rows take an edge away. That edge is always there.
        is_first_contact: Which rows add an edge that is not there at that moment.

    Examples:
        >>> start = Events(np.array([0]), np.array([1]))
        >>> contacts = Events(np.array([0, 1, 0]), np.array([1, 2, 1]), np.array([1, 2, 4]))
        >>> removals = Events(np.array([0]), np.array([1]), np.array([3]))
        >>> timeline = Timeline.of(start, contacts, removals)
        >>> timeline.is_first_contact.tolist()
        [False, True, False, True]
        >>> timeline.slice_ends(2).tolist()
        [3, 4]
    """

    events: Events
    is_removal: NDArray[np.bool_]
    is_first_contact: NDArray[np.bool_]

    @classmethod
    def of(cls, start: Events, contacts: Events, removals: Events | None) -> "Timeline":
        """The history of the edges `start`, from contacts and removals that are oldest first."""
        events, is_removal = _merged(contacts, removals)
        is_first_contact = ~is_removal & ~_finds_edge(start, events, is_removal)
        return cls(events.freeze(), frozen(is_removal), frozen(is_first_contact))

    def slice_ends(self, n_slices: int) -> Ints:
        """The row before which each of `n_slices` consecutive slices ends.

        The slices' numbers of first contacts differ by at most one. Each runs up to the next
        slice's first one, and the last ends at `len(events)`. With fewer first contacts than
        slices, some slices are empty.
        """
        if operator.index(n_slices) < 1:
            raise ValueError(f"n_slices is {n_slices}; it must be at least 1")
        firsts = np.flatnonzero(self.is_first_contact)
        n_so_far = (np.arange(1, n_slices + 1) * len(firsts) + n_slices - 1) // n_slices
        ends: Ints = np.append(firsts, len(self.events))[n_so_far]
        return ends


def edges_after(contacts: Events, removals: Events | None, start: Events | None = None) -> Events:
    """The edges that stand in the end: for each pair the last event decides."""
    if removals:
        events, is_removal = _merged(contacts, removals)
        contacts = events[events[::-1].first_contacts()[::-1] & ~is_removal]
        start = None if start is None else start.without(removals.edges())
    return (contacts if start is None else _joined(start, contacts)).edges()


def effective_removals(
    start: Events, log: Events, is_removal: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """Which rows of a log take away an edge that is there, and leave it so for that moment.

    Of a pair's rows at one moment the last in the log decides. Keeping only these removals
    therefore lets a moment's removals follow its contacts, and the log's order can be forgotten.
    """
    assert log.time is not None
    order = np.lexsort((log.time, log.pairs()))
    pairs, time = log.pairs()[order], log.time[order]
    is_last = np.append((pairs[1:] != pairs[:-1]) | (time[1:] != time[:-1]), True)
    rows = order[is_last | ~is_removal[order]]
    effective = np.zeros(len(log), bool)
    effective[rows] = is_removal[rows] & _finds_edge(start, log[rows], is_removal[rows])
    return effective


def _finds_edge(start: Events, events: Events, is_removal: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Which rows find their edge there, if they are applied to `start` in order."""
    pairs = events.pairs()
    order = np.argsort(pairs, kind="stable")
    follows = pairs[order[1:]] == pairs[order[:-1]]
    is_there = events.among(start)
    is_there[order[1:][follows]] = ~is_removal[order[:-1][follows]]
    return is_there


def _merged(contacts: Events, removals: Events | None) -> tuple[Events, NDArray[np.bool_]]:
    if not removals:
        return contacts, np.zeros(len(contacts), bool)
    assert contacts.time is not None
    assert removals.time is not None
    time, weight, ends = np.append(contacts.time, removals.time), None, _joined(contacts, removals)
    if contacts.weight is not None:
        weight = np.pad(contacts.weight, (0, len(removals)))
    order = np.argsort(time, kind="stable")
    return Events(ends.source, ends.target, time, weight)[order], order >= len(contacts)


def _joined(first: Events, second: Events) -> Events:
    return Events(np.append(first.source, second.source), np.append(first.target, second.target))
