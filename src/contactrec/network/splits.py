"""Cut a network into what an episode starts from and what it replays."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from contactrec._utils.arguments import check_names
from contactrec.compiled import Indices, frozen
from contactrec.network.events import Events
from contactrec.network.network import Network

# Where each split starts and stops replaying, in percent of the distinct edges.
SPLITS = {"train": (50, 70), "validation": (70, 80), "test": (80, 100), "latest": (100, 100)}
_RANDOM_SPLIT_SEED = 0


@dataclass(frozen=True, eq=False)
class Split:
    """One split of a network.

    Attributes:
        past: Every event before the cut, repeats included.
        start: The distinct edges of `past`: the starting graph.
        future: The distinct new edges that replay accepts.
        present: The indices of users known at the cut.
        description: How the cut was made.
    """

    past: Events
    start: Events
    future: Events
    present: Indices
    description: str
    is_random: bool


def split_network(network: Network, name: str, *, reciprocal: bool = True) -> Split:
    """The "train", "validation" or "test" split, or "latest": all but separate future edges."""
    check_names("split", [name], SPLITS)
    events = network.events
    if name == "test" and network.future is not None:
        past, later, method = events, network.future, "as given"
    elif name == "latest":
        past, later, method = events, events[:0], "with nothing held out"
    else:
        # With separate future edges, the events are the first 80% of the whole.
        whole = 100 if network.future is None else SPLITS["test"][0]
        moments, first_moments, method = _timeline(events, reciprocal)
        is_past, is_seen = (
            _before(moments, first_moments, percent, whole) for percent in SPLITS[name]
        )
        past, later = events[is_past], events[is_seen & ~is_past]
    if not len(past):
        raise ValueError(
            f"the {name} split would start with no edges, as there are too few edges or distinct "
            "times to cut; give the edges to predict as future= and use split='test'"
        )
    start = past.edges()
    future = later.edges().without(start)
    known = network.declared.copy()
    known[start.source] = known[start.target] = True
    description = (
        f"{name} split, {method}: {len(start):,} starting and {len(future):,} future edges"
    )
    present = frozen(np.flatnonzero(known).astype(np.uint32))
    return Split(
        past.freeze(), start, future, present, description, is_random=method == "at random"
    )


def _timeline(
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


def _before(
    moments: NDArray[np.number], first_moments: NDArray[np.number], percent: int, whole: int
) -> NDArray[np.bool_]:
    """Which events precede the cut. Events at the very moment of the cut all follow it."""
    if percent == whole:
        return np.ones(len(moments), bool)
    return moments < first_moments[len(first_moments) * percent // whole]
