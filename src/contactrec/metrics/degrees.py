"""DGC and the Gini index: how evenly the edges are spread over the users."""

from contactrec.compiled import Struct, inline
from contactrec.graph import Graph
from contactrec.graph.adjacency import Adjacency
from contactrec.metrics.declaring import Reads, Tracked, metric
from contactrec.metrics.gini import (
    NOBODY,
    Gini,
    change_if_lowered,
    change_if_raised,
    gini_index,
    shift_count,
)
from contactrec.metrics.ratio import Ratio


class Degrees(Struct):
    incoming: Gini
    outgoing: Gini
    total: Gini

    @classmethod
    def of(cls, graph: Adjacency) -> "Degrees":
        incoming, outgoing = graph.in_degree[graph.present], graph.out_degree[graph.present]
        n_users = len(graph.in_degree)
        return cls(
            incoming=Gini.of(incoming, n_users),
            outgoing=Gini.of(outgoing, n_users),
            total=Gini.of(incoming + outgoing if graph.directed else incoming, 2 * n_users),
        )


@inline
def dgc_change(degrees: Degrees, graph: Adjacency, user: int, contact: int) -> float:
    second = NOBODY if graph.directed else graph.in_degree[user]
    return change_if_raised(degrees.incoming, graph.in_degree[contact], second)


@inline
def dgc_change_if_removed(degrees: Degrees, graph: Adjacency, user: int, contact: int) -> float:
    second = NOBODY if graph.directed else graph.in_degree[user]
    return change_if_lowered(degrees.incoming, graph.in_degree[contact], second)


@inline
def count_degrees(degrees: Degrees, graph: Adjacency, user: int, contact: int, sign: int) -> None:
    own, theirs = int(graph.out_degree[user]), int(graph.in_degree[contact])
    shift_count(degrees.incoming, theirs, sign)
    shift_count(degrees.outgoing, own, sign)
    if graph.directed:
        own, theirs = own + graph.in_degree[user], theirs + graph.out_degree[contact]
    else:
        shift_count(degrees.incoming, own, sign)
        shift_count(degrees.outgoing, theirs, sign)
    shift_count(degrees.total, own, sign)
    shift_count(degrees.total, theirs, sign)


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


@metric("gini", "How unevenly followers are spread. Lower is more equal.")
def gini(graph: Graph) -> float:
    """The usual Gini index of the in-degrees, which is (1 - dgc)(m - 1) / m for m users."""
    return gini_index(graph.in_degree[graph.present])
