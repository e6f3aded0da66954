"""The metrics that are kept up to date edge by edge."""

from contactrec.compiled import Bytes, Floats, Struct, kernel
from contactrec.graph.adjacency import IN, OUT, Adjacency, neighbours, overlaps
from contactrec.metrics.clustering import Paths, count_paths, new_paths
from contactrec.metrics.degrees import Degrees, count_degrees
from contactrec.metrics.groups import Groups, count_groups
from contactrec.metrics.mixing import Mixing, count_mixing
from contactrec.metrics.ratio import complement
from contactrec.metrics.recommendations import novelty, weakness

INCREMENTAL = ("dgc", "dgc-out", "dgc-total", "ccc", "ccc-cyclic", "cegc")
CHANGES = (*INCREMENTAL, "homophily", "degree-gap")


class TrackedMetrics(Struct):
    """The incremental metrics, and what the latest edge did.

    `changes` follows the order of `CHANGES`.
    """

    degrees: Degrees
    paths: Paths
    mixing: Mixing
    groups: Groups
    changes: Floats
    last_weakness: float = 0.0
    last_novelty: float = 0.0

    def metrics(self) -> dict[str, float]:
        degrees, paths = self.degrees, self.paths
        values = (
            degrees.incoming.value(),
            degrees.outgoing.value(),
            degrees.total.value(),
            complement(paths.closed, paths.total),
            complement(paths.cyclic, paths.total),
            self.mixing.gini.value(),
        )
        return dict(zip(INCREMENTAL, values, strict=True))


@kernel
def count_edge(
    tracked: TrackedMetrics, graph: Adjacency, relation: Bytes, user: int, contact: int
) -> None:
    """Count an edge just before it is added. `relation` must be marked for `user`."""
    ins = overlaps(relation, neighbours(graph, contact, IN))
    outs = overlaps(relation, neighbours(graph, contact, OUT))
    new = new_paths(graph, user, contact, relation[contact] == IN, ins, outs)
    changes = tracked.changes
    changes[0], changes[1], changes[2] = count_degrees(tracked.degrees, graph, user, contact)
    changes[3], changes[4] = count_paths(tracked.paths, new)
    changes[5] = count_mixing(tracked.mixing, user, contact)
    changes[6], changes[7] = count_groups(tracked.groups, graph, user, contact)
    tracked.last_weakness = weakness(graph, user, contact, ins[0])
    tracked.last_novelty = novelty(graph, contact)
