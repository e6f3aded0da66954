"""The metrics that are kept up to date edge by edge."""

from contactrec.compiled import Bytes, Indices, Struct, inline, kernel
from contactrec.graph.adjacency import IN, OUT, Adjacency, neighbours, overlaps
from contactrec.metrics.clustering import Paths, count_paths, new_paths
from contactrec.metrics.degrees import Degrees, count_degrees
from contactrec.metrics.gini import add_zeros
from contactrec.metrics.groups import Groups, count_groups, set_group
from contactrec.metrics.mixing import Mixing, count_mixing
from contactrec.metrics.opinions import Spread, spread_of
from contactrec.metrics.ratio import mark
from contactrec.metrics.recommendations import novelty, weakness


class TrackedMetrics(Struct):
    """The counts behind each family of metrics, and the latest edge's weakness and novelty."""

    degrees: Degrees
    paths: Paths
    mixing: Mixing
    groups: Groups
    opinions: Spread
    last_weakness: float = 0.0
    last_novelty: float = 0.0


@inline
def count_edge(
    tracked: TrackedMetrics, graph: Adjacency, relation: Bytes, user: int, contact: int, sign: int
) -> None:
    """Count an edge that is about to be added or, with a `sign` of -1, has just been removed.

    Either way the graph lacks it. `relation` must be marked for `user`.
    """
    ins = overlaps(relation, neighbours(graph, contact, IN))
    outs = overlaps(relation, neighbours(graph, contact, OUT))
    paths = new_paths(graph, user, contact, relation[contact] == IN, ins, outs)
    count_degrees(tracked.degrees, graph, user, contact, sign)
    count_paths(tracked.paths, paths, sign)
    count_mixing(tracked.mixing, user, contact, sign)
    count_groups(tracked.groups, graph, user, contact, sign)
    tracked.last_weakness = weakness(graph, user, contact, ins[0])
    tracked.last_novelty = novelty(graph, contact)


@inline
def place_newcomer(tracked: TrackedMetrics, graph: Adjacency, user: int, contact: int) -> None:
    """If `user` has no community or no group yet, they take that of their first contact."""
    community, groups = tracked.mixing.community, tracked.groups
    if community[user] < 0:
        community[user] = max(community[contact], 0)
        if len(groups.group) and groups.group[user] < 0:
            set_group(groups, graph, user, max(groups.group[contact], 0))


@kernel
def count_users(tracked: TrackedMetrics, graph: Adjacency, users: Indices, sign: int) -> None:
    """Count users without edges who have just joined or, with a `sign` of -1, been deleted."""
    degrees, groups = tracked.degrees, tracked.groups
    for gini in (degrees.incoming, degrees.outgoing, degrees.total):
        add_zeros(gini, sign * len(users))
    for user in users:
        tracked.mixing.community[user] = -1
        if len(groups.group):
            old = groups.group[user]
            set_group(groups, graph, user, groups.on_joining[user] if sign > 0 else -1)
            groups.on_joining[user] = groups.on_joining[user] if sign > 0 else old


@inline
def mark_all(tracked: TrackedMetrics) -> None:
    """Measure each metric's change from here on."""
    degrees, paths, groups = tracked.degrees, tracked.paths, tracked.groups
    for gini in (degrees.incoming, degrees.outgoing, degrees.total, tracked.mixing.gini):
        mark(gini.ratio)
    for ratio in (paths.closed, paths.cyclic, groups.inside, groups.gap):
        mark(ratio)
    tracked.opinions.marked = spread_of(tracked.opinions)
