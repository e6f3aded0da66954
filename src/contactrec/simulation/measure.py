"""The current value of any metric, by name."""

from collections.abc import Sequence

from contactrec._utils.arguments import check_names
from contactrec.metrics.distances import distance_metrics
from contactrec.metrics.groups import GROUP_METRICS
from contactrec.metrics.names import ALL_METRICS, DISTANCES, OF_RECOMMENDATIONS
from contactrec.simulation.step import Simulation


def measure(simulation: Simulation, names: Sequence[str]) -> dict[str, float]:
    """Only the families that `names` touch are worked out."""
    check_names("metric", names, ALL_METRICS)
    state, replay, wanted = simulation.state, simulation.replay, set(names)
    values = state.tracked.metrics()
    values["recall"] = replay.n_found / max(replay.n_edges, 1)
    if wanted & {*DISTANCES}:
        values |= distance_metrics(state.graph)
    if wanted & {*OF_RECOMMENDATIONS, *GROUP_METRICS}:
        totals = state.feedback.totals(state.graph.present)
        values |= totals.metrics()
        if wanted & {*GROUP_METRICS}:
            values |= state.tracked.groups.metrics(state.graph, totals.times_recommended)
    if "shortlist-recall" in wanted:
        has_shortlist = len(simulation.shortlist.contacts) > 0
        values["shortlist-recall"] = (
            replay.offered_share(state.graph.directed) if has_shortlist else 1.0
        )
    return {name: values[name] for name in names}
