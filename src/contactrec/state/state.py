"""The state of an episode, as far as a recommender may know it."""

from contactrec.compiled import Struct, inline
from contactrec.compiled.lists import Lists, is_crowded
from contactrec.graph.adjacency import Adjacency
from contactrec.graph.values import ValueTable
from contactrec.metrics.mixing import is_full
from contactrec.metrics.recommendations import Recommendations
from contactrec.metrics.tracked import TrackedMetrics
from contactrec.state.feedback import Feedback
from contactrec.state.signals import Signals
from contactrec.state.turns import Turn


class State(Struct):
    """Shortlists, features and agents get this and nothing more. It holds no future edge.

    Attributes:
        follow_order: Each user's contacts, oldest first; empty unless some dynamic asks for it.
    """

    graph: Adjacency
    tracked: TrackedMetrics
    turn: Turn
    feedback: Feedback
    signals: Signals
    values: ValueTable
    follow_order: Lists
    n_start_edges: int

    def recommendations(self) -> Recommendations:
        groups = self.tracked.groups
        group = groups.group if len(groups.group) else None
        return self.feedback.totals(self.graph.present, group, groups.minority)

    def make_room(self) -> None:
        for part in (
            self.graph.links,
            self.turn.tried,
            self.feedback.accepted,
            self.follow_order,
            self.tracked.mixing,
        ):
            part.make_room()


@inline
def needs_room(state: State) -> bool:
    """Whether Python must call `make_room` before the next recommendation or edge."""
    return (
        is_crowded(state.graph.links)
        or is_crowded(state.turn.tried)
        or is_crowded(state.feedback.accepted)
        or is_crowded(state.follow_order)
        or is_full(state.tracked.mixing)
    )
