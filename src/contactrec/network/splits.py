"""Cut a network into what an episode starts from and what it replays."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from contactrec._utils.arguments import check_names
from contactrec.compiled import Indices, frozen
from contactrec.network.events import Events
from contactrec.network.network import Network
from contactrec.network.timeline import Timeline, edges_after

# Where each split starts and stops replaying, in percent of the distinct edges.
SPLITS = {"train": (50, 70), "validation": (70, 80), "test": (80, 100), "latest": (100, 100)}
_RANDOM_SPLIT_SEED = 0


@dataclass(frozen=True, eq=False)
class Split:
    """One split of a network.

    Attributes:
        past: Every contact before the cut along an edge of `start`, repeats included.
        start: The starting graph: the edges that stood at the cut.
        future: The distinct edges outside `start` that the window adds, which replay accepts.
        present: The indices of users known at the cut, even if their edges are gone.
        description: How the cut was made.
        attributes: The network's user attributes.
    """

    past: Events
    start: Events
    future: Events
    present: Indices
    description: str
    is_random: bool
    # The window's contacts and removals, as views of the network's.
    _window: tuple[Events, Events | None] | None = field(default=None, repr=False)
    attributes: Mapping[str, NDArray[Any]] = field(default_factory=dict, repr=False)
    _can_replay: bool = field(default=True, repr=False)

    def check_replay(self) -> None:
        """Refuse to replay the future of a network that has none."""
        if not self._can_replay:
            raise ValueError(
                "this network was generated without a future, so under replay nobody would "
                "accept anything; choose a user model, such as acceptance=0.5 or "
                "acceptance='homophily' (--acceptance)"
            )

    @cached_property
    def timeline(self) -> Timeline | None:
        """Every event from the cut to the end of this split, or None if they have no times.

        Examples:
            >>> network = Network.from_edges([(0, 1)], [(1, 2), (0, 1)], future_times=[9, 8])
            >>> split_network(network, "test").timeline.events.time.tolist()
            [8, 9]
        """
        return None if self._window is None else Timeline.of(self.start, *self._window)


def split_network(network: Network, name: str, *, reciprocal: bool = True) -> Split:
    """The "train", "validation" or "test" split, or "latest": all but separate future edges."""
    check_names("split", [name], SPLITS)
    events, removals = network.events, network.removals
    if name == "test" and network.future is not None:
        past, later, method = events, network.future, "as given"
        timed, later_removals = network.future_events, network.future_removals
    elif name == "latest" or not network.has_future:
        past, later, method = events, events[:0], "with nothing held out"
        timed, later_removals = None if events.time is None else later, None
    else:
        # With separate future edges, the events are the first 80% of the whole.
        whole = 100 if network.future is None else SPLITS["test"][0]
        moments, first_moments, method = _moments(events, reciprocal)
        cuts = [
            None if percent == whole else first_moments[len(first_moments) * percent // whole]
            for percent in SPLITS[name]
        ]
        is_past, is_seen = (_before(moments, cut) for cut in cuts)
        past, timed, later_removals = events[is_past], None, None
        if events.time is None:
            later = events[is_seen & ~is_past]
        else:
            later = timed = events[len(past) : is_seen.sum()]
        if removals is not None and removals.time is not None:
            n_past, n_seen = (_before(removals.time, cut).sum() for cut in cuts)
            removals, later_removals = removals[:n_past], removals[n_past:n_seen]
    if not len(past):
        raise ValueError(
            f"the {name} split would start with no edges, as there are too few edges or distinct "
            "times to cut; give the edges to predict as future= and use split='test'"
        )
    start = edges_after(past, removals)
    if not len(start):
        raise ValueError(
            f"the {name} split would start with no edges, as all are removed by then; "
            "use another split"
        )
    future = later.edges().without(start)
    known, met = network.declared.copy(), past if removals else start
    known[met.source] = known[met.target] = True
    if removals:
        past = past[past.among(start)]
    description = (
        f"{name} split, {method}: {len(start):,} starting and {len(future):,} future edges"
    )
    present = frozen(np.flatnonzero(known).astype(np.uint32))
    window = None if timed is None else (timed, later_removals)
    return Split(
        past.freeze(),
        start,
        future,
        present,
        description,
        is_random=method == "at random",
        _window=window,
        attributes=network.attributes,
        _can_replay=network.has_future or name == "latest",  # top-k lists need no answers
    )


def _moments(
    events: Events, reciprocal: bool
) -> tuple[NDArray[np.number], NDArray[np.number], str]:
    """When each event happens, the sorted moments of first contacts, and what kind they are."""
    if events.time is not None:
        return events.time, events.time[events.first_contacts()], "by time of first contact"
    # If every edge is there both ways, one in the past would give away its reverse in the future.
    is_ordered = reciprocal and not _is_all_mutual(events)
    pairs, pair_of_event = np.unique(events.pairs(ordered=is_ordered), return_inverse=True)
    moments = np.random.default_rng(_RANDOM_SPLIT_SEED).permutation(len(pairs))
    return moments[pair_of_event], np.arange(len(pairs)), "at random"


def _is_all_mutual(events: Events) -> bool:
    return np.array_equal(
        events.edges().pairs(), Events(events.target, events.source).edges().pairs()
    )


def _before(moments: NDArray[np.number], cut: np.number | None) -> NDArray[np.bool_]:
    """Which events precede the cut, or all without one. Those at its very moment follow it."""
    return np.ones(len(moments), bool) if cut is None else moments < cut
