"""DGC: how evenly the edges are spread over the users."""

from contactrec.compiled import Struct, inline
from contactrec.graph.adjacency import Adjacency
from contactrec.metrics.declaring import Reads, Tracked, metric
from contactrec.metrics.gini import NOBODY, Gini, change_if_raised, raise_count
from contactrec.metrics.ratio import Ratio


class Degrees(Struct):
    incoming: Gini
    outgoing: Gini
    total: Gini

    @classmethod
    def of(cls, graph: Adjacency) -> "Degrees":
        incoming, outgoing = graph.in_degree[graph.present], graph.out_degree[graph.present]
        n_present = len(graph.present)
        return cls(
            incoming=Gini.of(incoming, n_present),
            outgoing=Gini.of(outgoing, n_present),
            total=Gini.of(incoming + outgoing if graph.directed else incoming, 2 * n_present),
        )


@inline
def dgc_change(degrees: Degrees, graph: Adjacency, user: int, contact: int) -> float:
    second = NOBODY if graph.directed else graph.in_degree[user]
    return change_if_raised(degrees.incoming, graph.in_degree[contact], second)


@inline
def count_degrees(degrees: Degrees, graph: Adjacency, user: int, contact: int) -> None:
    """Count an edge that the graph does not hold yet."""
    own, theirs = int(graph.out_degree[user]), int(graph.in_degree[contact])
    raise_count(degrees.incoming, theirs)
    raise_count(degrees.outgoing, own)
    if graph.directed:
        own, theirs = own + graph.in_degree[user], theirs + graph.out_degree[contact]
    else:
        raise_count(degrees.incoming, own)
        raise_count(degrees.outgoing, theirs)
    raise_count(degrees.total, own)
    raise_count(degrees.total, theirs)


@metric("dgc", "How evenly followers are spread. Higher is more equal.", reads=Reads.TRACKED)
def dgc(tracked: Tracked) -> Ratio:
    """The Gini complement of the in-degrees."""
    return tracked.degrees.incoming.ratio


@metric("dgc-out", "How evenly users follow others. Higher is more equal.", reads=Reads.TRACKED)
def dgc_out(tracked: Tracked) -> Ratio:
    """The Gini complement of the out-degrees."""
    return tracked.degrees.outgoing.ratio


@metric("dgc-total", "How evenly all edges are spread. Higher is more equal.", reads=Reads.TRACKED)
def dgc_total(tracked: Tracked) -> Ratio:
    """The Gini complement of the sums of both degrees."""
    return tracked.degrees.total.ratio
