"""The metrics that are kept up to date edge by edge."""

from contactrec.compiled import Bytes, Struct, inline
from contactrec.graph.adjacency import IN, OUT, Adjacency, neighbours, overlaps
from contactrec.metrics.clustering import Paths, count_paths, new_paths
from contactrec.metrics.degrees import Degrees, count_degrees
from contactrec.metrics.groups import Groups, count_groups
from contactrec.metrics.mixing import Mixing, count_mixing
from contactrec.metrics.ratio import mark
from contactrec.metrics.recommendations import novelty, weakness


class TrackedMetrics(Struct):
    """The counts behind each family of metrics, and the latest edge's weakness and novelty."""

    degrees: Degrees
    paths: Paths
    mixing: Mixing
    groups: Groups
    last_weakness: float = 0.0
    last_novelty: float = 0.0


@inline
def count_edge(
    tracked: TrackedMetrics, graph: Adjacency, relation: Bytes, user: int, contact: int
) -> None:
    """Count an edge just before it is added. `relation` must be marked for `user`."""
    ins = overlaps(relation, neighbours(graph, contact, IN))
    outs = overlaps(relation, neighbours(graph, contact, OUT))
    count_degrees(tracked.degrees, graph, user, contact)
    count_paths(tracked.paths, new_paths(graph, user, contact, relation[contact] == IN, ins, outs))
    count_mixing(tracked.mixing, user, contact)
    count_groups(tracked.groups, graph, user, contact)
    tracked.last_weakness = weakness(graph, user, contact, ins[0])
    tracked.last_novelty = novelty(graph, contact)


@inline
def mark_all(tracked: TrackedMetrics) -> None:
    """Measure each metric's change from here on."""
    degrees, paths, groups = tracked.degrees, tracked.paths, tracked.groups
    for gini in (degrees.incoming, degrees.outgoing, degrees.total, tracked.mixing.gini):
        mark(gini.ratio)
    for ratio in (paths.closed, paths.cyclic, groups.inside, groups.gap):
        mark(ratio)
