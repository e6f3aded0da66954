"""Turn rows as they were given into contacts and removals in a fixed order."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from contactrec.network.events import Events
from contactrec.network.timeline import effective_removals


@dataclass(frozen=True)
class Log:
    """Rows in the order in which they were given, and which of them remove an edge, if any do."""

    rows: Events
    is_removal: NDArray[np.bool_] | None = None

    def __getitem__(self, kept: NDArray[np.bool_]) -> "Log":
        return Log(self.rows[kept], None if self.is_removal is None else self.is_removal[kept])

    def without_non_contacts(self, notes: list[str]) -> "Log":
        log = self
        if self.rows.weight is not None:
            negative = self.rows.weight < 0
            if self.is_removal is not None:
                negative &= ~self.is_removal
            if negative.any():
                notes.append(f"dropped rows with a negative weight: {negative.sum():,}")
                log = log[~negative]
        if (loops := log.rows.source == log.rows.target).any():
            notes.append(f"dropped self-loops: {loops.sum():,}")
            log = log[~loops]
        return log

    def between(self, source: NDArray[Any], target: NDArray[Any], directed: bool) -> "Log":
        """The same rows between indices, with the lower one first if they are undirected."""
        if not directed:
            source, target = np.minimum(source, target), np.maximum(source, target)
        return replace(self, rows=replace(self.rows, source=source, target=target))

    def separate(self, start: Events, notes: list[str]) -> tuple[Events, Events | None]:
        """The contacts, and any removals that take effect on a graph with the edges `start`."""
        if self.is_removal is None or not self.is_removal.any():
            return _in_order(self.rows), None
        if self.rows.time is None:
            raise ValueError("removals need times; give every row one, or leave the removals out")
        effective = effective_removals(start, self.rows, self.is_removal)
        if n_idle := self.is_removal.sum() - effective.sum():
            notes.append(f"dropped removals of edges that are absent or back at once: {n_idle:,}")
        removals = _in_order(replace(self.rows, weight=None)[effective])
        return _in_order(self.rows[~self.is_removal]), removals or None


def _in_order(events: Events) -> Events:
    """Sort by time and then by pair, so that the order of a file's rows never matters."""
    if events.time is not None and (np.diff(events.time.astype(np.float64)) > 0).all():
        return events[np.arange(len(events))]
    order = np.argsort(events.pairs(), kind="stable")
    if events.time is not None:
        order = order[np.argsort(events.time[order], kind="stable")]
    return events[order]
