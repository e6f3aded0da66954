"""The state that episodes start from, worked out once for each network and split."""

import logging
from weakref import WeakKeyDictionary

import numpy as np

from contactrec.acceptance.replay import Replay
from contactrec.feedback import Feedback
from contactrec.graph.adjacency import Adjacency
from contactrec.graph.communities import assign_communities
from contactrec.graph.labelling import Labelling
from contactrec.metrics.clustering import Paths
from contactrec.metrics.degrees import Degrees
from contactrec.metrics.groups import Groups
from contactrec.metrics.mixing import Mixing
from contactrec.metrics.structure import CHANGES, Structure
from contactrec.network import Network, split_network
from contactrec.signals import Detail, Signals
from contactrec.state import State
from contactrec.turns import Turn

logger = logging.getLogger("contactrec")


class Start:
    """The costly parts of a starting state. Environments copy them, and never change them."""

    def __init__(self, network: Network, split: str, reciprocal: bool) -> None:
        self.split = cut = split_network(network, split, reciprocal=reciprocal)
        self.reciprocal = reciprocal
        self.graph = Adjacency.of(cut.start, cut.present, network.n_users, network.directed)
        self.replay = Replay.of(cut.future, network.n_users, network.directed)
        self._degrees, self._paths = Degrees.of(self.graph), Paths.of(self.graph)
        self._detected: Mixing | None = None
        self._signals: dict[Detail, Signals] = {}

    def structure(
        self, network: Network, communities: Labelling | None, groups: Labelling | None
    ) -> Structure:
        mixing = self._detected if communities is None else None
        if mixing is None:
            mixing = Mixing.of(self.graph, assign_communities(network, self.split, communities))
        if communities is None:
            self._detected = mixing
        return Structure(
            degrees=self._degrees,
            paths=self._paths,
            mixing=mixing,
            groups=Groups.of(network, self.graph, groups),
            changes=np.zeros(len(CHANGES)),
        )

    def state(self, structure: Structure, rounds: int, detail: Detail) -> State:
        if detail not in self._signals:
            self._signals[detail] = Signals.of(self.split, self.graph, detail)
        return State(
            graph=self.graph,
            structure=structure,
            turn=Turn.first(self.graph, rounds, self.reciprocal),
            feedback=Feedback.for_users(len(self.graph.in_degree)),
            signals=self._signals[detail],
        )


_starts: WeakKeyDictionary[Network, dict[tuple[str, bool], Start]] = WeakKeyDictionary()


def start_of(network: Network, split: str, reciprocal: bool, *, quiet: bool = False) -> Start:
    starts = _starts.setdefault(network, {})
    if (split, reciprocal) not in starts:
        starts[split, reciprocal] = start = Start(network, split, reciprocal)
        if start.split.is_random and not quiet:
            logger.warning("The edges have no times. Using the %s.", start.split.description)
    return starts[split, reciprocal]
