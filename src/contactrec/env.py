"""The Gymnasium environment."""

import copy
import operator
from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from contactrec import simulation
from contactrec.acceptance import is_future_edge
from contactrec.arguments import check_count, check_names
from contactrec.compiled import Int32s, entry_point
from contactrec.deltas import Deltas
from contactrec.features import EXTENDED_FEATURES, Features, parse_features
from contactrec.graph import Graph
from contactrec.graph.communities import Communities
from contactrec.metrics.distances import distance_metrics
from contactrec.metrics.names import ALL_METRICS, DISTANCES, METRICS, OF_RECOMMENDATIONS
from contactrec.metrics.recommendations import Recommendations
from contactrec.network import NetworkLike, load_network
from contactrec.rewards import RewardLike, Step, checked_number, parse_reward
from contactrec.shortlist import (
    EXTENDED_SOURCES,
    MAX_CANDIDATES,
    PADDING,
    Shortlist,
    ShortlistLike,
    parse_shortlist,
)
from contactrec.simulation import ACCEPTED, FINISHED, NEEDS_ROOM, NEW_ROUND, Simulation
from contactrec.start import start_of
from contactrec.state import State

Observation = NDArray[np.float32]


class ContactRecEnv(gym.Env[Observation, Any]):
    """Recommend one contact to one user at a time, in a social graph that grows as they accept.

    ## Actions
    `Discrete(candidates)`: a row of the shortlist. With `candidates=None`, `Discrete(n_users)`:
    any user's index. Oneself, an existing contact, a pair already tried and an absent user are
    masked; a masked action is a wasted step, with reward 0.

    ## Observations
    `Box(-1, 1, (candidates, len(features)))`: a row for each candidate. With `candidates=None`,
    a vector about the current user; agents then read `graph`.

    ## Episode end
    It terminates after `rounds` rounds, or earlier if nobody has anyone left. A round visits
    each user who has an edge in the starting graph once, in seeded random order.

    ## Info
    `user`, `contact` and `accepted` describe the step just taken. After a reset they are the
    first user, -1 and False.

    Args:
        network: "synthetic", "collegemsg", a path, a NetworkX graph or a `Network`.
        reward: A name, a function of a `Step`, or a dict of weights over those.
        candidates: The length of the shortlist, or None for the whole network.
        acceptance: "replay" accepts a contact if the edge is among the split's future edges.
        split: "train", "validation" or "test".
        rounds: The number of rounds in an episode.
        reciprocal: False bars recommending a user's own followers.
        communities: A dict from user id to label, a label for each index, or the name of a user
            attribute. By default they are detected on the starting graph.
        features: The names of the observation's columns.
        shortlist: A dict of shares over sources, or a function `(graph, user)` that returns
            user indices, best first.
        render_mode: "rgb_array", "human" or "ansi".

    Attributes:
        user: The index of the user whom the next action is for.
        round: The number of finished rounds.
        graph: A live, read-only view of the graph.
    """

    metadata = {"render_modes": ["rgb_array", "human", "ansi"], "render_fps": 4}  # noqa: RUF012

    def __init__(
        self,
        network: NetworkLike = "synthetic",
        *,
        reward: RewardLike = "acceptance",
        candidates: int | None = 32,
        acceptance: str = "replay",
        split: str = "train",
        rounds: int = 10,
        reciprocal: bool = True,
        communities: Communities | None = None,
        features: Sequence[str] | None = None,
        shortlist: ShortlistLike | None = None,
        render_mode: str | None = None,
    ) -> None:
        length = 0 if candidates is None else check_count("candidates", candidates, MAX_CANDIDATES)
        if shortlist is not None and not length:
            raise ValueError("shortlist= needs a length; set candidates= to a number")
        check_names("acceptance", [acceptance], ["replay"])
        check_names("render_mode", filter(None, [render_mode]), self.metadata["render_modes"])
        self.render_mode = render_mode
        self.rounds = check_count("rounds", rounds)
        self.features = parse_features(features, has_shortlist=length > 0)
        self.shortlist = parse_shortlist(shortlist) if length else None
        self.network = load_network(network)

        start = start_of(self.network, split, reciprocal)
        self.description = start.split.description
        payoff, self._reward_functions = parse_reward(reward, start.graph.n_edges)
        shares = self.shortlist if isinstance(self.shortlist, dict) else None
        is_extended = {*self.features, *(shares or ())} & {*EXTENDED_FEATURES, *EXTENDED_SOURCES}
        structure = start.structure(self.network, communities)
        state = start.state(
            structure, self.rounds, reciprocal, basic=length > 0, extended=bool(is_extended)
        )
        self._start = Simulation(
            state=state,
            replay=start.replay,
            shortlist=Shortlist.of(length, shares, self.network.n_users),
            features=Features.of(self.features, length or 1, state),
            payoff=payoff,
        )
        self._simulation = copy.deepcopy(self._start)
        self._deltas = Deltas(self.state)
        self._is_compiled = not self._reward_functions and not callable(self.shortlist)
        self._has_shortlist = length > 0
        self._n_actions = length or self.network.n_users
        self._is_running = False
        self._last = (PADDING, PADDING, False, 0.0)

        self.graph = Graph(self.state.graph, self.network.labels, structure.mixing.community)
        self.user, self.round = PADDING, 0
        shape = (length, len(self.features)) if length else (len(self.features),)
        self.observation_space = gym.spaces.Box(-1, 1, shape, np.float32)
        self.action_space = gym.spaces.Discrete(self._n_actions)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self._simulation.restore(self._start)
        self._simulation.seed(self.np_random)
        self._deltas.forget()
        self._bind()
        if self._next_user() & FINISHED:
            raise ValueError(
                "nobody can be recommended anyone, as the starting graph is complete; "
                "use a larger network, or declare more users"
            )
        self._is_running = True
        self.user, self.round = self.state.turn.user, 0
        self._last = (self.user, PADDING, False, 0.0)
        if self.render_mode == "human":
            self.render()
        return self._observation.copy(), {"user": self.user, "contact": PADDING, "accepted": False}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if not self._is_running:
            raise gym.error.ResetNeeded("the episode is over or has not begun; call env.reset()")
        try:
            index = operator.index(action)
        except TypeError:
            index = -1
        if not 0 <= index < self._n_actions:
            raise ValueError(
                f"the action {action!r} is outside {self.action_space}; "
                f"use an integer from 0 to {self._n_actions - 1}"
            )
        user = self.user
        reward, outcome, contact, self.user = self._step(self._simulation, index)
        if outcome > ACCEPTED:
            self._follow_up(outcome)
        accepted = outcome & ACCEPTED > 0
        if self.render_mode:
            self._last = (user, contact, accepted, reward)
            if self.render_mode == "human":
                self.render()
        info = {"user": user, "contact": contact, "accepted": accepted}
        return self._observation.copy(), reward, not self._is_running, False, info

    @property
    def candidates(self) -> Int32s | None:
        """The shortlist's user indices, padded with -1; None if there is no shortlist."""
        return self._simulation.shortlist.contacts.copy() if self._has_shortlist else None

    @property
    def state(self) -> State:
        """All that a recommender may know, for agents written as numba kernels."""
        return self._simulation.state

    def action_masks(self) -> NDArray[np.bool_]:
        """True for each action that is allowed now. At least one always is."""
        if self._has_shortlist:
            return np.asarray(self._simulation.shortlist.contacts != PADDING)
        return self.state.turn.allowed.copy()

    def metrics(self, *names: str) -> dict[str, float]:
        """The current values of the named metrics, or of the eight main ones.

        All are quick but "rd" and "rae", which search the whole graph.
        """
        names = names or METRICS
        check_names("metric", names, ALL_METRICS)
        replay = self._simulation.replay
        values = self.state.structure.metrics()
        values["recall"] = replay.n_found / max(replay.n_edges, 1)
        if not set(names).isdisjoint(DISTANCES):
            values |= distance_metrics(self.state.graph)
        if not set(names).isdisjoint(OF_RECOMMENDATIONS):
            values |= self.recommendations().metrics()
        if "shortlist-recall" in names:
            offered = replay.offered_share(self.network.directed) if self._has_shortlist else 1.0
            values["shortlist-recall"] = offered
        return {name: values[name] for name in names}

    def recommendations(self) -> Recommendations:
        """The totals so far. `(later - earlier).metrics()` gives aew, ltn and pgc in between."""
        return self.state.feedback.totals(self.state.graph.present)

    def render(self) -> Any:
        from contactrec.render import render

        return render(self.render_mode, self.graph, *self._last) if self.render_mode else None

    def close(self) -> None:
        if self.render_mode == "human":
            from contactrec.render import close_window

            close_window()

    def __getstate__(self) -> dict[str, Any]:
        return {name: vars(self)[name] for name in vars(self).keys() - {"_step", "_observation"}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._bind()

    def _bind(self) -> None:
        """Set the two shortcuts that `step` uses, which a copy cannot inherit."""
        observation = self._simulation.features.observation
        self._observation = observation if self._has_shortlist else observation[0]
        self._step = self._step_with_callbacks
        if self._is_compiled:
            self._step = entry_point(simulation.step, self._simulation, 0)

    def _follow_up(self, outcome: int) -> None:
        if outcome & NEEDS_ROOM:
            self.state.make_room()
        if outcome & NEW_ROUND:
            self.round = self.state.turn.round
        self._is_running = not outcome & FINISHED

    def _step_with_callbacks(self, live: Simulation, action: int) -> tuple[float, int, int, int]:
        """`simulation.step`, pausing for the user's own functions."""
        self._is_running = False  # if one of them raises, the episode cannot go on
        contact, is_allowed = simulation.resolve(live, action)
        reward, accepted = 0.0, False
        if is_allowed:
            accepted = is_future_edge(live.replay, self.user, contact)
            reward = simulation.recommend(live, contact, accepted)
            step = Step(self.user, contact, accepted, self.graph, self._deltas)
            for function, weight in self._reward_functions:
                reward += weight * checked_number(function(step), function)
        outcome = self._next_user()
        self._is_running = True
        return reward, outcome | ACCEPTED * accepted, contact, live.state.turn.user

    def _next_user(self) -> int:
        live = self._simulation
        outcome = simulation.advance(live)
        if not outcome & FINISHED:
            if callable(self.shortlist):
                live.shortlist.given = self._indices(
                    self.shortlist(self.graph, live.state.turn.user)
                )
            simulation.observe(live)
        return outcome

    def _indices(self, contacts: Any) -> NDArray[np.uint32]:
        indices = np.asarray(contacts if hasattr(contacts, "__array__") else list(contacts))
        n_users = self.network.n_users
        if indices.size and not (
            indices.ndim == 1
            and indices.dtype.kind in "iu"
            and 0 <= indices.min() <= indices.max() < n_users
        ):
            raise ValueError(
                f"the shortlist function returned {indices!r}; "
                f"it must return user indices from 0 to {n_users - 1}"
            )
        return indices.astype(np.uint32)
