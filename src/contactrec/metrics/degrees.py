"""DGC: how evenly the edges are spread over the users."""

from contactrec.compiled import Struct, inline
from contactrec.graph.adjacency import Adjacency
from contactrec.metrics.gini import NOBODY, Gini, change_if_raised, raise_counts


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
def count_degrees(
    degrees: Degrees, graph: Adjacency, user: int, contact: int
) -> tuple[float, float, float]:
    """Count an edge about to be added. Returns the changes of dgc, dgc-out and dgc-total."""
    own, theirs = int(graph.out_degree[user]), int(graph.in_degree[contact])
    if not graph.directed:
        return (
            raise_counts(degrees.incoming, own, theirs),
            raise_counts(degrees.outgoing, own, theirs),
            raise_counts(degrees.total, own, theirs),
        )
    return (
        raise_counts(degrees.incoming, theirs, NOBODY),
        raise_counts(degrees.outgoing, own, NOBODY),
        raise_counts(
            degrees.total, own + graph.in_degree[user], theirs + graph.out_degree[contact]
        ),
    )
