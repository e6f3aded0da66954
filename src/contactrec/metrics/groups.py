"""How a minority fares, and how much groups keep to themselves."""

import numpy as np

from contactrec.compiled import Bools, Int32s, Struct, inline
from contactrec.graph.adjacency import Adjacency
from contactrec.graph.labelling import Labelling, classify
from contactrec.metrics.ratio import complement_change
from contactrec.network import Network

GROUP_METRICS = ("homophily", "degree-gap", "exposure-share")


class Groups(Struct):
    """Each user's group, or an empty array if there are none.

    Attributes:
        minority: The group that the gap and the exposure share are about.
        n_inside: Edges within a group.
        minority_degree: The minority's summed in-degree.
        gap_slope: How far the gap falls as the minority's share of in-degree goes from 0 to 1.
    """

    group: Int32s
    minority: int = 0
    n_inside: int = 0
    minority_degree: int = 0
    gap_slope: float = 0.0

    @classmethod
    def of(cls, network: Network, graph: Adjacency, given: Labelling | None) -> "Groups":
        if given is None:
            return cls(group=np.zeros(0, np.int32))
        if isinstance(given, str) and given == "degree" and given not in network.attributes:
            given = low_degree(graph)
        names, group = classify(network, graph.present, given, "groups")
        if len(names) < 2:
            raise ValueError("groups= puts everyone in one group; it needs at least two")
        sizes, edges = np.bincount(group[graph.present]), graph.edges()
        minority = 1 if names.dtype == bool else int(sizes.argmin())
        share = sizes[minority] / sizes.sum()
        return cls(
            group=group,
            minority=minority,
            n_inside=int((group[edges.source] == group[edges.target]).sum()),
            minority_degree=int(graph.in_degree[group == minority].sum()),
            gap_slope=1 / (share * (1 - share)),
        )

    def metrics(self, graph: Adjacency, times_recommended: Int32s) -> dict[str, float]:
        """`times_recommended` has a count for each present user."""
        if not len(self.group):
            raise missing_groups()
        is_minority = self.group[graph.present] == self.minority
        degree_share = self.minority_degree / int(graph.in_degree.sum())
        exposure = times_recommended[is_minority].sum() / max(times_recommended.sum(), 1)
        return {
            "homophily": self.n_inside / graph.n_edges,
            "degree-gap": float(self.gap_slope * (is_minority.mean() - degree_share)),
            "exposure-share": float(exposure),
        }


def low_degree(graph: Adjacency) -> Bools:
    """Who has at most the median in-degree."""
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
def count_groups(groups: Groups, graph: Adjacency, user: int, contact: int) -> tuple[float, float]:
    """Count an edge about to be added. Returns the changes of homophily and degree-gap."""
    if not len(groups.group):
        return 0.0, 0.0
    inside, arcs = int(groups.group[user] == groups.group[contact]), 1 if graph.directed else 2
    gained = int(is_minority(groups, contact)) + (arcs - 1) * is_minority(groups, user)
    homophily = -complement_change(groups.n_inside, graph.n_edges, inside, 1)
    gap = complement_change(groups.minority_degree, arcs * graph.n_edges, gained, arcs)
    groups.n_inside += inside
    groups.minority_degree += gained
    return homophily, groups.gap_slope * gap
