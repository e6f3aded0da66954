"""How a minority fares, and how much groups keep to themselves."""

import numpy as np

from contactrec.compiled import Bools, Int32s, Struct, inline
from contactrec.graph.adjacency import Adjacency
from contactrec.graph.labelling import Labelling, classify
from contactrec.metrics.declaring import Reads, Tracked, metric
from contactrec.metrics.ratio import Ratio
from contactrec.network import Network


class Groups(Struct):
    """Each user's group, or an empty array if there are none.

    Attributes:
        minority: The group that the gap and the exposure share are about.
        inside: The edges within a group, over all edges.
        gap: The minority's summed in-degree, over everyone's.
    """

    group: Int32s
    minority: int = 0
    inside: Ratio
    gap: Ratio

    @classmethod
    def of(cls, network: Network, graph: Adjacency, given: Labelling | None) -> "Groups":
        if given is None:
            return cls(group=np.zeros(0, np.int32), inside=Ratio(), gap=Ratio())
        if isinstance(given, str) and given == "degree" and given not in network.attributes:
            given = low_degree(graph)
        names, group = classify(network, graph.present, given, "groups")
        if len(names) < 2:
            raise ValueError("groups= puts everyone in one group; it needs at least two")
        sizes, edges = np.bincount(group[graph.present]), graph.edges()
        minority = 1 if names.dtype == bool else int(sizes.argmin())
        share = sizes[minority] / sizes.sum()
        n_inside = int((group[edges.source] == group[edges.target]).sum())
        return cls(
            group=group,
            minority=minority,
            inside=Ratio(numerator=n_inside, denominator=len(edges), level=0, factor=-1),
            gap=Ratio(
                numerator=int(graph.in_degree[group == minority].sum()),
                denominator=int(graph.in_degree.sum()),
                level=share,
                factor=1 / (share * (1 - share)),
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
def count_groups(groups: Groups, graph: Adjacency, user: int, contact: int) -> None:
    """Count a new edge."""
    if len(groups.group):
        is_mutual = not graph.directed
        groups.inside.numerator += groups.group[user] == groups.group[contact]
        groups.inside.denominator += 1
        groups.gap.numerator += is_minority(groups, contact) + is_mutual * is_minority(groups, user)
        groups.gap.denominator += 1 + is_mutual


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
