"""The state that episodes start from, worked out once for each network and split."""

import logging
from collections.abc import Collection
from weakref import WeakKeyDictionary

from contactrec.dynamics.acceptance.replay import Replay
from contactrec.graph.adjacency import Adjacency
from contactrec.graph.communities import assign_communities
from contactrec.graph.labelling import Labelling
from contactrec.metrics.clustering import Paths
from contactrec.metrics.degrees import Degrees
from contactrec.metrics.groups import Groups
from contactrec.metrics.mixing import Mixing
from contactrec.metrics.tracked import TrackedMetrics
from contactrec.network import Network, split_network
from contactrec.state.feedback import Feedback
from contactrec.state.signals import StartingSignals
from contactrec.state.state import State
from contactrec.state.turns import Turn

logger = logging.getLogger("contactrec")


class StartingState:
    """The costly parts of a starting state. Environments copy them, and never change them."""

    def __init__(self, network: Network, split: str, reciprocal: bool) -> None:
        self.split = cut = split_network(network, split, reciprocal=reciprocal)
        self.reciprocal = reciprocal
        self.graph = Adjacency.of(cut.start, cut.present, network.n_users, network.directed)
        self.replay = Replay.of(cut.future, network.n_users, network.directed)
        self._degrees, self._paths = Degrees.of(self.graph), Paths.of(self.graph)
        self._detected: Mixing | None = None
        self._signals = StartingSignals(cut, self.graph)

    def state(
        self,
        network: Network,
        communities: Labelling | None,
        groups: Labelling | None,
        rounds: int,
        used: Collection[str],
    ) -> State:
        """`used` names the optional signals that the env's layout needs."""
        mixing = self._detected if communities is None else None
        if mixing is None:
            mixing = Mixing.of(self.graph, assign_communities(network, self.split, communities))
        if communities is None:
            self._detected = mixing
        return State(
            graph=self.graph,
            tracked=TrackedMetrics(
                degrees=self._degrees,
                paths=self._paths,
                mixing=mixing,
                groups=Groups.of(network, self.graph, groups),
            ),
            turn=Turn.first(self.graph, rounds, self.reciprocal),
            feedback=Feedback.for_users(len(self.graph.in_degree)),
            signals=self._signals.including(used),
            n_start_edges=self.graph.n_edges,
        )


_starts: WeakKeyDictionary[Network, dict[tuple[str, bool], StartingState]] = WeakKeyDictionary()


def starting_state(
    network: Network, split: str, reciprocal: bool, *, quiet: bool = False
) -> StartingState:
    starts = _starts.setdefault(network, {})
    if (split, reciprocal) not in starts:
        starts[split, reciprocal] = start = StartingState(network, split, reciprocal)
        if start.split.is_random and not quiet:
            logger.warning("The edges have no times. Using the %s.", start.split.description)
    return starts[split, reciprocal]
