"""AEW, LTN and PGC: metrics of the recommendations rather than of the graph."""

from dataclasses import dataclass, replace
from functools import partial

from contactrec.compiled import Bools, Indices, Int32s, inline
from contactrec.graph.adjacency import Adjacency
from contactrec.metrics.declaring import METRICS, Reads, metric
from contactrec.metrics.gini import gini_complement

_metric = partial(metric, reads=Reads.RECOMMENDATIONS)


@dataclass(frozen=True)
class Recommendations:
    """Totals over some steps. Subtract an earlier one to get those of an interval.

    Attributes:
        times_by_index: How often each user was recommended, even one who has since been deleted.
        accepted: The number of accepted edges.
        weakness: Their summed weakness.
        novelty: Their summed novelty.
        is_minority: A flag for each present user.
        users: The present users' indices.
    """

    times_by_index: Int32s
    accepted: int
    weakness: float
    novelty: float
    is_minority: Bools
    users: Indices

    @property
    def times_recommended(self) -> Int32s:
        """A count for each present user."""
        return self.times_by_index[self.users]

    @property
    def n_recommended(self) -> int:
        return int(self.times_by_index.sum())

    def __sub__(self, earlier: "Recommendations") -> "Recommendations":
        totals = ("times_by_index", "accepted", "weakness", "novelty")
        return replace(self, **{name: vars(self)[name] - vars(earlier)[name] for name in totals})

    def metrics(self) -> dict[str, float]:
        """Before any acceptance, aew and ltn are 0; before any recommendation, pgc is 1."""
        names = ("aew", "ltn", "pgc", "precision", "exposure-share")
        return {name: METRICS[name].value(self) for name in names}


@_metric("aew", "How few neighbours a new edge's ends shared. Higher is more bridging.")
def aew(totals: Recommendations) -> float:
    return totals.weakness / max(totals.accepted, 1)


@_metric("ltn", "How little known the accepted contacts were. Higher is more novel.")
def ltn(totals: Recommendations) -> float:
    return totals.novelty / max(totals.accepted, 1)


@_metric("pgc", "How evenly recommendations are spread over contacts. Higher is more equal.")
def pgc(totals: Recommendations) -> float:
    return gini_complement(totals.times_recommended)


@_metric("precision", "The share of recommendations that were accepted. Higher is better.")
def precision(totals: Recommendations) -> float:
    return totals.accepted / max(totals.n_recommended, 1)


@_metric(
    "exposure-share",
    "The minority's share of recommendations. Its share of users is parity.",
    needs_groups=True,
)
def exposure_share(totals: Recommendations) -> float:
    times = totals.times_recommended
    return times[totals.is_minority].sum() / max(times.sum(), 1)


@inline
def weakness(graph: Adjacency, user: int, contact: int, shared: int) -> float:
    """1 - Jaccard(out(u), in(v)), where `shared` is the size of their intersection."""
    return 1 - shared / max(int(graph.out_degree[user] + graph.in_degree[contact]) - shared, 1)


@inline
def novelty(graph: Adjacency, contact: int) -> float:
    return 1 - int(graph.in_degree[contact]) / len(graph.present)
