"""The Python side of an episode: whatever the compiled step cannot do itself."""

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from contactrec.compiled import Bound, kernel
from contactrec.dynamics.acceptance import UserModel
from contactrec.dynamics.growth import grow
from contactrec.graph import Graph
from contactrec.observations.observer import Observer, look
from contactrec.observations.sources import Retriever
from contactrec.rewards.payoff import WeightedFunctions
from contactrec.simulation.own_code import OwnFunctions
from contactrec.simulation.step import (
    FINISHED,
    NEEDS_ROOM,
    NEW_ROUND,
    Simulation,
    compiled_step,
    move_on,
    observe,
    step,
)
from contactrec.state.state import State
from contactrec.state.turns import focus

Stepper = Callable[[int, bool], tuple[float, int, int, int]]


class Episode:
    """Runs `live`, a copy of `start`.

    Attributes:
        own: The user's own Python functions, or None if the whole step is compiled.
        is_running: False before the first reset, after the end, and after an error in a step.
    """

    def __init__(
        self,
        start: Simulation,
        labels: NDArray[Any],
        rewards: WeightedFunctions,
        user_model: UserModel | None,
        retriever: Retriever | None,
    ) -> None:
        self.start, self.live = start, copy.deepcopy(start)
        tracked = self.live.state.tracked
        group = tracked.groups.group if len(tracked.groups.group) else None
        self.graph = Graph(self.live.state.graph, labels, tracked.mixing.community, group)
        self.own: OwnFunctions | None = None
        if rewards or user_model is not None or retriever is not None:
            self.own = OwnFunctions(self.live, self.graph, rewards, user_model, retriever)
        self.is_running = False

    def reset(self, generator: np.random.Generator) -> None:
        self.is_running = False
        if self.own:
            self.own.reset()
        self.live.restore(self.start)
        self.live.seed(generator)
        if move_on(self.live, self.own)[0] & FINISHED:
            raise ValueError(
                "nobody can be recommended anyone, as the starting graph is complete; "
                "use a larger network, or declare more users"
            )
        self.is_running = True

    def stepper(self) -> Stepper:
        """The quickest form of `step`. Pass its outcome to `finish_step`."""
        if self.own:
            return partial(step, self.live, self.own)
        return Bound(compiled_step, (self.live,), (0, True))

    def finish_step(self, outcome: int) -> None:
        """Do what the bits of a step's outcome ask for."""
        live = self.live
        if outcome & NEEDS_ROOM:
            live.state.make_room()
        if outcome & FINISHED:
            self.is_running = False
        elif outcome & NEW_ROUND:
            self.is_running = False  # until the user's shortlist function has returned
            if live.growth:
                grow(live.state, live.growth, live.growth_random)
            outcome = 0
            if live.state.turn.n_allowed:
                observe(live, self.own)
            else:  # growth took the user's last option
                outcome, _ = move_on(live, self.own)
            self.is_running = True
            self.finish_step(outcome)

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

    def preview(self, user: int) -> Observer:
        """A spare observer, holding what `user` would be shown now."""
        spare = self._spare_observer
        spare.shortlist.random.restore(self.live.observer.shortlist.random)
        with self.visiting(user):
            if self.own:
                self.own.retrieve(spare.shortlist)
            _look(spare, self.live.state)
        return spare

    @cached_property
    def _spare_observer(self) -> Observer:
        return copy.deepcopy(self.start.observer)


@kernel
def _look(observer: Observer, state: State) -> None:
    look(observer, state)
