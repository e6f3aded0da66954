"""The measures by group of the papers on minorities, each worked out from the whole graph."""

import math
from functools import partial

import numpy as np

from contactrec.compiled import Bools
from contactrec.graph import Graph
from contactrec.metrics.declaring import metric
from contactrec.metrics.gini import gini_index
from contactrec.metrics.walks import walk_mass

_metric = partial(metric, needs_groups=True)


@_metric("gini-minority", "How unevenly followers are spread in the minority. Lower is more equal.")
def gini_minority(graph: Graph) -> float:
    """The Gini index of the minority's in-degrees (Fabbri et al., 2022)."""
    return gini_index(graph.in_degree[graph.is_minority])


@_metric("gini-majority", "How unevenly followers are spread in the majority. Lower is more equal.")
def gini_majority(graph: Graph) -> float:
    """The Gini index of everyone else's in-degrees (Fabbri et al., 2022)."""
    return gini_index(graph.in_degree[_majority(graph)])


@_metric("visibility", "The minority's excess share of the top tenth by PageRank. 0 is parity.")
def visibility(graph: Graph) -> float:
    """The minority's share of the top 10% by PageRank, minus its share of users.

    From Ferrara et al. (2022). Users who tie for the last places share them equally, so that the
    order of the users' ids does not count.
    """
    starts = np.zeros((graph.n_users, 1))
    starts[graph.present] = 1
    scores = walk_mass(graph, starts)[graph.present, 0]
    is_minority = graph.is_minority[graph.present]
    n_places = math.ceil(len(scores) / 10)
    last = np.partition(scores, -n_places)[-n_places]
    is_tied = np.isclose(scores, last, rtol=1e-7, atol=0)
    is_above = (scores > last) & ~is_tied
    held = is_minority[is_above].sum() + (n_places - is_above.sum()) * is_minority[is_tied].mean()
    return float(held / n_places - is_minority.mean())


@_metric("group-homophily", "How far a group's edges stay inside it. Lower is more mixed.")
def group_homophily(graph: Graph) -> float:
    """Edges inside a group / edges touching it - its share of users (Zhang et al., 2023).

    It is the mean over the groups that an edge touches.
    """
    assert graph.group is not None
    groups = graph.group[graph.present]
    sizes, ends = np.bincount(groups[groups >= 0]), graph.group[graph.edges()]
    inside = np.bincount(ends[ends[:, 0] == ends[:, 1], 0], minlength=len(sizes))
    touching = np.bincount(ends.ravel(), minlength=len(sizes)) - inside
    excess = inside / np.maximum(touching, 1) - sizes / len(groups)
    return float(excess[touching > 0].mean()) if touching.any() else 0.0


@_metric("homophily-minority", "How far the minority follows its own. 0 is blind to groups.")
def homophily_minority(graph: Graph) -> float:
    """The share of its out-edges that stay inside, minus its share of users (Fabbri's h)."""
    return _excess_inside(graph, graph.is_minority)


@_metric("homophily-majority", "How far the majority follows its own. 0 is blind to groups.")
def homophily_majority(graph: Graph) -> float:
    """The same for everyone outside the minority."""
    return _excess_inside(graph, _majority(graph))


def _excess_inside(graph: Graph, is_member: Bools) -> float:
    n_edges = graph.out_degree[is_member].sum()
    n_inside = is_member[graph.edges()].all(axis=1).sum() * (1 if graph.directed else 2)
    return float(n_inside / n_edges - is_member[graph.present].mean()) if n_edges else 0.0


def _majority(graph: Graph) -> Bools:
    is_member = np.zeros(graph.n_users, bool)
    is_member[graph.present] = True
    return is_member & ~graph.is_minority
