"""How a minority fares, and how much groups keep to themselves."""

import numpy as np

from contactrec.compiled import Bools, Int32s, Struct, frozen, inline
from contactrec.graph.adjacency import Adjacency
from contactrec.graph.labelling import Labelling, classify, labels_of
from contactrec.metrics.declaring import Reads, Tracked, metric
from contactrec.metrics.ratio import Ratio, reshape
from contactrec.network import Network


class Groups(Struct):
    """Each user's group, or an empty array if there are none.

    Attributes:
        minority: The group that the gap and the exposure share are about.
        on_joining: The group of each absent user, where it is known, and otherwise -1.
        n_minority: How many users are in the minority.
        inside: The edges within a group, over all edges.
        gap: The minority's summed in-degree, over everyone's.
    """

    group: Int32s
    on_joining: Int32s
    minority: int = 0
    n_minority: int = 0
    inside: Ratio
    gap: Ratio

    @classmethod
    def of(cls, network: Network, graph: Adjacency, given: Labelling | None) -> "Groups":
        if given is None:
            nobody = np.zeros(0, np.int32)
            return cls(group=nobody, on_joining=nobody, inside=Ratio(), gap=Ratio())
        if isinstance(given, str) and given == "degree" and given not in network.attributes:
            given = low_degree(graph)
        names, group = classify(network, graph.present, given, "groups")
        if len(names) < 2:
            raise ValueError("groups= puts everyone in one group; it needs at least two")
        sizes, edges = np.bincount(group[graph.present]), graph.edges()
        minority = 1 if names.dtype == bool else int(sizes.argmin())
        share = sizes[minority] / sizes.sum()
        n_inside = int((group[edges.source] == group[edges.target]).sum())
        absent, place = np.flatnonzero(group < 0).astype(np.uint32), np.full(len(group), -1)
        places = {name: number for number, name in enumerate(names.tolist())}
        place[absent] = [
            places.get(label, -1) for label in labels_of(network, absent, given, "groups")
        ]
        return cls(
            group=group,
            on_joining=frozen(place.astype(np.int32)),
            minority=minority,
            n_minority=int(sizes[minority]),
            inside=Ratio(numerator=n_inside, denominator=len(edges), level=0, factor=-1),
            gap=Ratio(
                numerator=int(graph.in_degree[group == minority].sum()),
                denominator=int(graph.in_degree.sum()),
                level=share,
                factor=1 / (share * (1 - share)),
                is_zero_if_empty=True,
            ),
        )


def low_degree(graph: Adjacency) -> Bools:
    """Who has at most the median in-degree. That is the minority under `groups="degree"`."""
    return graph.in_degree <= np.median(graph.in_degree[graph.present])


def missing_groups() -> ValueError:
    return ValueError(
        "this needs groups of users; set groups= (--groups) to a user attribute's name, "
        "a dict from user id to label, or 'degree'"
    )


@inline
def is_minority(groups: Groups, user: int) -> bool:
    return len(groups.group) > 0 and bool(groups.group[user] == groups.minority)


@inline
def count_groups(groups: Groups, graph: Adjacency, user: int, contact: int, sign: int) -> None:
    if len(groups.group):
        is_mutual = not graph.directed
        gained = is_minority(groups, contact) + is_mutual * is_minority(groups, user)
        groups.inside.numerator += sign * (groups.group[user] == groups.group[contact])
        groups.inside.denominator += sign
        groups.gap.numerator += sign * gained
        groups.gap.denominator += sign * (1 + is_mutual)


@inline
def set_group(groups: Groups, graph: Adjacency, user: int, group: int) -> None:
    """Put a user who has no edge in a group, or with -1 in none."""
    groups.n_minority += (group == groups.minority) - int(is_minority(groups, user))
    groups.group[user] = group
    share = groups.n_minority / len(graph.present)
    reshape(groups.gap, 0, 1, share, 1 / (share * (1 - share)) if 0 < share < 1 else 0.0)


@metric(
    "homophily",
    "The share of edges inside a group. Lower is more mixed.",
    reads=Reads.TRACKED,
    needs_groups=True,
)
def homophily(tracked: Tracked) -> Ratio:
    return tracked.groups.inside


@metric(
    "degree-gap",
    "How far the minority's in-degree lags the others'. Nearer 0 is more equal.",
    reads=Reads.TRACKED,
    needs_groups=True,
)
def degree_gap(tracked: Tracked) -> Ratio:
    """The others' mean in-degree minus the minority's, over everyone's."""
    return tracked.groups.gap
