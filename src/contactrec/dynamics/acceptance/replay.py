"""Replay: a user accepts a contact if that edge really came to be."""

import numpy as np

from contactrec.compiled import Bools, Indices, Ints, Struct, frozen, inline
from contactrec.compiled.lists import contains
from contactrec.network.events import Events


class Replay(Struct):
    """The future edges. Only acceptance and the recall figures may read them.

    `starts` and `contacts` list each user's future contacts; `was_offered` marks those that
    have been in the user's shortlist.
    """

    starts: Ints
    contacts: Indices
    was_offered: Bools
    n_edges: int
    n_found: int = 0

    @classmethod
    def of(cls, future: Events, n_users: int, directed: bool) -> "Replay":
        arcs = future if directed else future.both_ways()
        return cls(
            starts=frozen(np.searchsorted(arcs.source, np.arange(n_users + 1))),
            contacts=frozen(arcs.target.astype(np.uint32)),
            was_offered=np.zeros(len(arcs), bool),
            n_edges=len(future),
        )

    def offered_share(self, directed: bool) -> float:
        """The share of the future edges that a shortlist has offered to either end."""
        source = np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))
        offered = Events(source, self.contacts)[self.was_offered]
        return len(np.unique(offered.pairs(ordered=directed))) / max(self.n_edges, 1)


@inline
def future_contacts(replay: Replay, user: int) -> Indices:
    return replay.contacts[replay.starts[user] : replay.starts[user + 1]]


@inline
def is_future_edge(replay: Replay, user: int, contact: int) -> bool:
    return contains(future_contacts(replay, user), contact)


@inline
def note_offers(replay: Replay, user: int, is_listed: Bools) -> None:
    for row in range(replay.starts[user], replay.starts[user + 1]):
        replay.was_offered[row] |= is_listed[replay.contacts[row]]
