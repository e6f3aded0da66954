"""AEW, LTN and PGC: metrics of the recommendations rather than of the graph."""

from dataclasses import dataclass

from contactrec.compiled import Int32s, inline
from contactrec.graph.adjacency import Adjacency
from contactrec.metrics.gini import gini_complement


@dataclass(frozen=True)
class Recommendations:
    """Totals over some steps. Subtract an earlier one to get those of an interval.

    Attributes:
        times_recommended: A count for each present user.
        accepted: The number of accepted edges.
        weakness: Their summed weakness.
        novelty: Their summed novelty.
    """

    times_recommended: Int32s
    accepted: int
    weakness: float
    novelty: float

    def __sub__(self, earlier: "Recommendations") -> "Recommendations":
        return Recommendations(*(now - vars(earlier)[name] for name, now in vars(self).items()))

    def metrics(self) -> dict[str, float]:
        """Before any acceptance, aew and ltn are 0; before any recommendation, pgc is 1."""
        return {
            "aew": self.weakness / max(self.accepted, 1),
            "ltn": self.novelty / max(self.accepted, 1),
            "pgc": gini_complement(self.times_recommended),
            "precision": self.accepted / max(int(self.times_recommended.sum()), 1),
        }


@inline
def weakness(graph: Adjacency, user: int, contact: int, shared: int) -> float:
    """1 - Jaccard(out(u), in(v)), where `shared` is the size of their intersection."""
    return 1 - shared / max(int(graph.out_degree[user] + graph.in_degree[contact]) - shared, 1)


@inline
def novelty(graph: Adjacency, contact: int) -> float:
    return 1 - int(graph.in_degree[contact]) / len(graph.present)
