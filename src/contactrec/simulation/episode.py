"""The Python side of an episode: whatever the compiled step cannot do itself."""

import copy
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from contactrec.compiled import kernel
from contactrec.compiled.hooks import call_each
from contactrec.dynamics.growth import grow
from contactrec.dynamics.world import World
from contactrec.graph import Graph
from contactrec.graph.values import Values
from contactrec.metrics.tracked import mark_all
from contactrec.network import Split
from contactrec.observations.observer import Observer, look
from contactrec.simulation.own_code import OwnFunctions, OwnParts
from contactrec.simulation.step import (
    FINISHED,
    NEEDS_ROOM,
    NEW_ROUND,
    PAUSED,
    SKIP,
    Simulation,
    Stepper,
    observe,
    step,
)
from contactrec.state.state import State
from contactrec.state.turns import focus


class Episode:
    """Runs `live`, a copy of `start`.

    Attributes:
        world: What the dynamics act on, or None if there are none.
        own: The user's own Python code, or None if a step calls none.
        is_running: False before the first reset, after the end, and after an error in a step.
    """

    def __init__(
        self,
        start: Simulation,
        split: Split,
        labels: NDArray[Any],
        value_names: Sequence[str],
        parts: OwnParts,
    ) -> None:
        self.start, self.live, self.split = start, copy.deepcopy(start), split
        state, tracked = self.live.state, self.live.state.tracked
        group = tracked.groups.group if len(tracked.groups.group) else None
        values = Values(state.values, value_names)
        self.graph = Graph(
            state.graph, labels, tracked.mixing.community, group, values, tracked.groups.minority
        )
        self.world: World | None = None
        if parts.dynamics:
            self.world = World(state, self.graph, values, split, parts.dynamics)
        self.own: OwnFunctions | None = None
        if parts.take_part_in_steps():
            self.own = OwnFunctions(self.live, self.graph, self.world, parts)
        self.is_running = False

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "stepper"}

    @cached_property
    def stepper(self) -> Stepper:
        """What `step` takes. Pass the outcome to `finish_step`."""
        return self.own.stepper(self.live) if self.own else Stepper(simulation=self.live)

    def begin(self) -> None:
        """After `rewind`, go to the first turn."""
        self.finish_step(step(self.stepper, SKIP, True)[1])
        if not self.is_running:
            raise ValueError(
                "nobody can be recommended anyone, as the starting graph is complete; "
                "use a larger network, or declare more users"
            )

    def rewind(self, generator: np.random.Generator) -> None:
        """Go back to before the first turn."""
        self.is_running = False
        if self.own:
            self.own.reset()
        self.live.restore(self.start)
        self.live.seed(generator)
        if self.world:
            self.world.begin_episode(self.live.world_seed.state)

    def finish_step(self, outcome: int) -> float:
        """Do what the bits of a step's outcome ask for. Returns what is paid between rounds."""
        live, paid, self.is_running = self.live, 0.0, False  # until the user's code has returned
        while True:
            if outcome & NEEDS_ROOM:
                live.state.make_room()
            if outcome & FINISHED or not outcome & (NEW_ROUND | PAUSED):
                break
            paid += self.begin_round() if outcome & NEW_ROUND else 0.0
            paid += self.end_round() if outcome & PAUSED else 0.0
            turn = live.state.turn
            if not outcome & PAUSED and (turn.n_allowed or turn.can_pass):
                observe(self.stepper)
                break
            outcome = step(self.stepper, SKIP, True)[1]  # or growth took the user's last option
        self.is_running = not outcome & FINISHED
        return paid

    def end_round(self) -> float:
        """Run the dynamics' `after_round`. Returns what that pays."""
        return self._paying_for(self.world.end_round) if self.world else 0.0

    def begin_round(self) -> float:
        """Let the graph grow, before any round but the first. Returns what that pays."""
        live = self.live
        if not live.growth:
            return 0.0
        return self._paying_for(partial(grow, live.state, live.growth, live.growth_random))

    def _paying_for(self, change: Callable[[], None]) -> float:
        _mark(self.live)
        change()
        if self.own:
            self.own.deltas.forget()
        return _pay_between_rounds(self.live)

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


@kernel
def _mark(simulation: Simulation) -> None:
    mark_all(simulation.state.tracked)


@kernel
def _pay_between_rounds(simulation: Simulation) -> float:
    return call_each(simulation.round_payoff, (simulation.state, -1, -1, False))
