"""The network's real history, replayed while the agent recommends."""

from dataclasses import dataclass

import numpy as np

from contactrec.dynamics.base import BuiltIn
from contactrec.dynamics.world import World
from contactrec.graph.affinity import RECENT, Weighted
from contactrec.network import Split
from contactrec.network.events import Events
from contactrec.state.changes import change_edges
from contactrec.state.signals import activity_of, per_mean_user, sent_and_received

_HALF_LIVES_KEPT = 8  # an older event counts for under 0.4%, and leaves `live-attention`


@dataclass
class Timeline(BuiltIn):
    """Each round is a slice of the split's real future, which joins the graph when it ends.

    The slices hold equal numbers of first contacts, and bring their edges, removals and new
    users. Under replay, a contact is therefore accepted if that edge really forms later in this
    split. If the agent always passes, the graph ends as the real one did.

    It keeps the values "live-activity", "live-received", "live-new-contacts" and
    "live-new-followers", and the column `live-attention`, up to date with the slices so far.

    Examples:
        >>> import contactrec
        >>> env = contactrec.ContactRecEnv(dynamics=[Timeline()], can_pass=True, split="test")
        >>> _ = env.reset(seed=0)
        >>> while not env.step(env.pass_action)[2]:
        ...     pass
        >>> env.graph
        Graph(1,000 users, 15,000 edges)
    """

    sets = ("live-activity", "live-received", "live-new-contacts", "live-new-followers")
    adds_users = True

    def prepare(self, split: Split, n_users: int, directed: bool) -> None:
        if split.timeline is None:
            raise ValueError(
                "Timeline needs to know when each future edge formed, but this network has no "
                "such times; give it a time column, in its future too if that is a separate file"
            )
        self._start = activity_of(split.past, n_users, directed)
        weights = split.past.weight
        self._unit = (
            1.0 if weights is None or not weights.any() else np.median(weights[weights > 0])
        )

    def reset(self, world: World) -> None:
        self._activity = self._start.copy()
        self._was_seen = world.state.turn.is_present.copy()
        self._ends = np.append(0, world.split.timeline.slice_ends(world.rounds))  # type: ignore[union-attr]
        self._publish(world)

    def after_round(self, world: World) -> None:
        timeline, (first, end) = world.split.timeline, self._ends[world.round :][:2]
        assert timeline is not None
        events, is_removal = timeline.events[first:end], timeline.is_removal[first:end]
        users = np.union1d(events.source, events.target)
        self._was_seen |= world.state.turn.is_present
        world.join(users[~self._was_seen[users]])
        self._was_seen[users] = True  # so that a user whom another dynamic deletes stays absent
        changes = is_removal | timeline.is_first_contact[first:end]
        change_edges(
            world.state, events.source[changes], events.target[changes], is_removal[changes]
        )
        self._update_activity(world, events, ~is_removal, timeline.is_first_contact[first:end])
        self._update_attention(world, timeline.events[:end], ~timeline.is_removal[:end])

    def _update_activity(
        self, world: World, events: Events, is_contact: np.ndarray, is_first: np.ndarray
    ) -> None:
        """The half-lives stay as many events as they were at the start."""
        firsts, graph = Events(events.source, events.target)[is_first], world.graph
        parts = (events[is_contact], len(world.split.past)), (firsts, len(world.split.start))
        for columns, (rows, n_past) in zip(np.hsplit(self._activity, 2), parts, strict=True):
            columns *= 0.5 ** (len(rows) / (RECENT * n_past))
            columns += sent_and_received(
                rows, self._faded(rows, n_past), graph.n_users, graph.directed
            )
        self._publish(world)

    def _update_attention(self, world: World, events: Events, is_contact: np.ndarray) -> None:
        n_past = len(world.split.past)
        kept = slice(-int(_HALF_LIVES_KEPT * RECENT * n_past + 1), None)
        events = events[kept][is_contact[kept]]
        world.state.signals.received_live = Weighted.of_received(
            events, self._faded(events, n_past), world.graph.n_users, world.graph.directed
        )

    def _faded(self, events: Events, n_past: int) -> np.ndarray:
        amounts = 0.5 ** (np.arange(len(events))[::-1] / (RECENT * n_past))
        return amounts if events.weight is None else amounts * events.weight / self._unit

    def _publish(self, world: World) -> None:
        columns = per_mean_user(self._activity, world.state.graph.present).T
        world.values.update(zip(self.sets, columns, strict=True))
