"""The state that episodes start from, worked out once for each network and split."""

import copy
import logging
from collections.abc import Collection, Sequence
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from contactrec.compiled.lists import Lists
from contactrec.dynamics.acceptance.replay import Replay
from contactrec.graph.adjacency import Adjacency, fill_lists
from contactrec.graph.communities import assign_communities
from contactrec.graph.labelling import Labelling
from contactrec.graph.values import ValueTable
from contactrec.metrics.clustering import Paths
from contactrec.metrics.degrees import Degrees
from contactrec.metrics.groups import Groups
from contactrec.metrics.mixing import Mixing
from contactrec.metrics.opinions import Spread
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
        self._signals = StartingSignals(cut, self.graph, reciprocal)

    def state(
        self,
        network: Network,
        communities: Labelling | None,
        groups: Labelling | None,
        used: Collection[str],
        value_names: Sequence[str],
        **rules: int,
    ) -> State:
        """`used` names the optional parts that the env needs, and `rules` go to the `Turn`."""
        mixing = self._detected if communities is None else None
        if mixing is None:
            mixing = Mixing.of(self.graph, assign_communities(network, self.split, communities))
        if communities is None:
            self._detected = mixing
        state = State(
            graph=self.graph,
            tracked=TrackedMetrics(
                degrees=self._degrees,
                paths=self._paths,
                mixing=copy.copy(mixing),
                opinions=Spread(),
                groups=Groups.of(network, self.graph, groups),
            ),
            turn=Turn.first(self.graph, reciprocal=self.reciprocal, **rules),
            feedback=Feedback.for_users(len(self.graph.in_degree)),
            signals=self._signals.including(used),
            values=ValueTable.of(value_names, network.n_users),
            follow_order=self._follow_order
            if "follow-order" in used
            else Lists.with_sizes(np.zeros(0, np.int32)),
            n_start_edges=self.graph.n_edges,
        )
        if state.turn.pauses:
            _thaw(state)
        return state

    @cached_property
    def _follow_order(self) -> Lists:
        """Each user's contacts by first contact; without times, in a fixed random order."""
        edges = self.split.past[self.split.past.first_contacts()]
        if edges.time is None:
            edges = edges[np.random.default_rng(0).permutation(len(edges))]
        ends = np.column_stack([edges.source, edges.target]).astype(np.int32)
        owners, others = (ends[:, 0], ends[:, 1]) if self.graph.directed else (ends, ends[:, ::-1])
        lists = Lists.with_sizes(self.graph.out_degree.copy())
        fill_lists(lists.pool, lists.start.copy(), owners.flatten(), others.flatten())
        return lists


def _thaw(state: State) -> None:
    """Dynamics change these arrays, which all envs share otherwise."""
    turn, mixing, groups = state.turn, state.tracked.mixing, state.tracked.groups
    turn.is_present, turn.is_active = turn.is_present.copy(), turn.is_active.copy()
    mixing.community = mixing.community.copy()
    groups.group, groups.on_joining = groups.group.copy(), groups.on_joining.copy()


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
