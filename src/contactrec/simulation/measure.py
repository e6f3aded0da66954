"""The current value of any metric, and the two metrics that read the future."""

from collections.abc import Sequence
from typing import Any

from contactrec.graph import Graph
from contactrec.metrics import METRICS, Reads, metric
from contactrec.metrics.groups import missing_groups
from contactrec.simulation.step import Simulation


def measure(simulation: Simulation, graph: Graph, names: Sequence[str]) -> dict[str, float]:
    """Whatever several of the metrics need is worked out once."""
    subjects: dict[Reads, Any] = {
        Reads.GRAPH: graph,
        Reads.TRACKED: simulation.state.tracked,
        Reads.FUTURE: simulation,
    }

    chosen = METRICS.choose(names)
    if graph.group is None and any(one.needs_groups for one in chosen):
        raise missing_groups()
    prepared = {}
    for reads, through in {(one.reads, one.through) for one in chosen}:
        subject = subjects.get(reads) or simulation.state.recommendations()
        prepared[reads, through] = through(subject) if through else subject
    return {one.name: one.finish(prepared[one.reads, one.through]) for one in chosen}


@metric(
    "recall",
    "The share of the real future edges that were found. Higher is better.",
    reads=Reads.FUTURE,
)
def recall(simulation: Simulation) -> float:
    return simulation.replay.n_found / max(simulation.replay.n_edges, 1)


@metric(
    "shortlist-recall",
    "The share of the real future edges that were on offer. Higher is better.",
    reads=Reads.FUTURE,
)
def shortlist_recall(simulation: Simulation) -> float:
    if not len(simulation.observer.shortlist.contacts):
        return 1.0
    return simulation.replay.offered_share(simulation.state.graph.directed)
