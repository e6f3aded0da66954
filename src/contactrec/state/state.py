"""The state of an episode, as far as a recommender may know it."""

from contactrec.compiled import Struct, inline
from contactrec.compiled.lists import is_crowded
from contactrec.graph.adjacency import IN, Adjacency, add_edge
from contactrec.metrics.mixing import is_full
from contactrec.metrics.recommendations import Recommendations
from contactrec.metrics.tracked import TrackedMetrics, count_edge
from contactrec.state.feedback import Feedback
from contactrec.state.signals import Signals, note_new_follower
from contactrec.state.turns import Turn


class State(Struct):
    """Shortlists, features and agents get this and nothing more. It holds no future edge."""

    graph: Adjacency
    tracked: TrackedMetrics
    turn: Turn
    feedback: Feedback
    signals: Signals
    n_start_edges: int

    def recommendations(self) -> Recommendations:
        return self.feedback.totals(self.graph.present, self.tracked.groups)

    def make_room(self) -> None:
        for part in (
            self.graph.links,
            self.turn.tried,
            self.feedback.accepted,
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
        or is_full(state.tracked.mixing)
    )


@inline
def connect(state: State, contact: int) -> None:
    """Add the edge from the current user to `contact`, and update all that depends on it."""
    graph, turn, user = state.graph, state.turn, state.turn.user
    count_edge(state.tracked, graph, turn.relation, user, contact)
    add_edge(graph, user, contact, turn.relation[contact] == IN)
    note_new_follower(state.signals, graph, contact, turn.clock)
    if not graph.directed:
        note_new_follower(state.signals, graph, user, turn.clock)
