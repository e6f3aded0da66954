"""The Python side of an episode: whatever the compiled step cannot do itself."""

import copy
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from contactrec._utils.arguments import check_indices
from contactrec._utils.plugins import reset_methods
from contactrec.compiled import Bound
from contactrec.dynamics.acceptance import UserModel
from contactrec.dynamics.growth import grow
from contactrec.graph import Graph
from contactrec.observations.shortlist import Retriever, Shortlist
from contactrec.rewards.deltas import Deltas
from contactrec.rewards.payoff import RewardFunction, Step, checked_number
from contactrec.simulation import step as simulation
from contactrec.simulation.step import (
    ACCEPTED,
    BY_REPLAY,
    FINISHED,
    NEEDS_ROOM,
    NEW_ROUND,
    Simulation,
)
from contactrec.state.turns import focus

Stepper = Callable[[int], tuple[float, int, int, int]]


class Episode:
    """Runs `live`, a copy of `start`, and calls the user's own functions where they belong."""

    def __init__(
        self,
        start: Simulation,
        labels: NDArray[Any],
        reward_functions: Sequence[tuple[RewardFunction, float]],
        user_model: UserModel | None,
        retriever: Retriever | None,
    ) -> None:
        self.start, self.live = start, copy.deepcopy(start)
        tracked = self.live.state.tracked
        group = tracked.groups.group if len(tracked.groups.group) else None
        self.graph = Graph(self.live.state.graph, labels, tracked.mixing.community, group)
        self.is_compiled = not (reward_functions or user_model or retriever)
        self.is_running = False
        self._reward_functions = reward_functions
        self._user_model = user_model
        self._retriever = retriever
        self._deltas = Deltas(self.live.state)
        plugins = [*(function for function, _ in reward_functions), user_model, retriever]
        self._reset_methods = reset_methods(plugins)

    def reset(self, generator: np.random.Generator) -> None:
        self.is_running = False
        for reset in self._reset_methods:
            reset()
        self.live.restore(self.start)
        self.live.seed(generator)
        self._deltas.forget()
        if simulation.advance(self.live) & FINISHED:
            raise ValueError(
                "nobody can be recommended anyone, as the starting graph is complete; "
                "use a larger network, or declare more users"
            )
        self._observe()
        self.is_running = True

    def stepper(self) -> Stepper:
        """The quickest function that takes a step. Pass its outcome to `finish_step`."""
        return Bound(simulation.step, (self.live,), (0,)) if self.is_compiled else self._step

    def finish_step(self, outcome: int) -> None:
        """Do what the bits of a step's outcome ask for."""
        live = self.live
        if outcome & NEEDS_ROOM:
            live.state.make_room()
        if outcome & FINISHED:
            self.is_running = False
        elif outcome & NEW_ROUND:
            if live.growth:
                grow(live.state, live.growth, live.growth_random)
            if live.state.turn.n_allowed:
                self._observe()
            else:  # growth took the user's last option
                self.finish_step(self.next_user())

    def recommend(self, action: int, user: int) -> tuple[float, bool, int]:
        """Put one contact to the current user. Returns the reward, the answer and the contact."""
        contact, is_allowed = simulation.resolve(self.live, action)
        if not is_allowed:
            return 0.0, False, contact
        self.is_running = False  # if one of the user's functions raises, the episode cannot go on
        chance = BY_REPLAY
        if model := self._user_model:
            chance = checked_number(model(self.graph, user, contact), model, is_chance=True)
        reward, accepted = simulation.recommend(self.live, contact, chance)
        step = self._deltas.current = Step(user, contact, accepted, self.graph, self._deltas)
        for function, weight in self._reward_functions:
            reward += weight * checked_number(function(step), function)
        self._deltas.current, self.is_running = None, True
        return reward, accepted, contact

    def stay(self) -> None:
        """Get ready to recommend another contact to the same user."""
        state = self.live.state
        state.make_room()
        focus(state.turn, state.graph, state.turn.user)

    def next_user(self) -> int:
        outcome = simulation.advance(self.live)
        if not outcome & (NEW_ROUND | FINISHED):
            self._observe()
        return outcome

    @contextmanager
    def visiting(self, user: int) -> Iterator[None]:
        """Make `user` current for a moment, leaving the episode as it was."""
        state = self.live.state
        if (current := state.turn.user) < 0:
            raise ResetNeeded("the episode has not begun; call env.reset()")
        focus(state.turn, state.graph, user)
        try:
            yield
        finally:
            focus(state.turn, state.graph, current)

    def retrieve(self, shortlist: Shortlist) -> None:
        """Hand `shortlist` what the user's own function finds for the current user, if any."""
        if self._retriever:
            found = self._retriever(self.graph, self.live.state.turn.user)
            indices = check_indices("the shortlist returned", found, self.graph.n_users)
            shortlist.given = indices.view(np.uint32)

    def _step(self, action: int) -> tuple[float, int, int, int]:
        turn = self.live.state.turn
        reward, accepted, contact = self.recommend(action, turn.user)
        return reward, self.next_user() | ACCEPTED * accepted, contact, turn.user

    def _observe(self) -> None:
        was_running, self.is_running = self.is_running, False
        self.retrieve(self.live.shortlist)
        simulation.observe(self.live)
        self.is_running = was_running
