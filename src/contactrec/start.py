"""The state that episodes start from, worked out once for each network and split."""

from weakref import WeakKeyDictionary

from contactrec.acceptance import Replay
from contactrec.feedback import Feedback
from contactrec.graph.adjacency import Adjacency
from contactrec.graph.communities import Communities, assign_communities
from contactrec.metrics.structure import Structure
from contactrec.network import Network, Split, split_network
from contactrec.signals import Signals
from contactrec.state import State
from contactrec.turns import Turn


class Start:
    """The costly parts of a starting state. Environments copy them, and never change them."""

    def __init__(self, network: Network, split: Split) -> None:
        self.split = split
        self.graph = Adjacency.of(split.start, split.present, network.n_users, network.directed)
        self.replay = Replay.of(split.future, network.n_users, network.directed)
        self._detected: Structure | None = None
        self._signals: dict[tuple[bool, bool], Signals] = {}

    def structure(self, network: Network, communities: Communities | None) -> Structure:
        if communities is None and self._detected is not None:
            return self._detected
        structure = Structure.of(self.graph, assign_communities(network, self.split, communities))
        if communities is None:
            self._detected = structure
        return structure

    def state(
        self, structure: Structure, rounds: int, reciprocal: bool, *, basic: bool, extended: bool
    ) -> State:
        if (basic, extended) not in self._signals:
            signals = Signals.of(self.split, self.graph, basic=basic, extended=extended)
            self._signals[basic, extended] = signals
        return State(
            graph=self.graph,
            structure=structure,
            turn=Turn.first(self.graph, rounds, reciprocal),
            feedback=Feedback.for_users(len(self.graph.in_degree)),
            signals=self._signals[basic, extended],
        )


_starts: WeakKeyDictionary[Network, dict[tuple[str, bool], Start]] = WeakKeyDictionary()


def start_of(network: Network, split: str, reciprocal: bool) -> Start:
    starts = _starts.setdefault(network, {})
    if (split, reciprocal) not in starts:
        cut = split_network(network, split, reciprocal=reciprocal)
        starts[split, reciprocal] = Start(network, cut)
    return starts[split, reciprocal]
