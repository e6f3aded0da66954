"""Switch a recommender on for some rounds or some users alone."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from contactrec._utils.arguments import check_range
from contactrec.envs.env import ContactRecEnv
from contactrec.simulation.step import SKIP

Window = Sequence[int | None]
TREATMENT_OPTIONS = ("window", "share", "redraw")
_STREAM = 0x7EA7  # keeps the draw apart from those of the env and the agent, which share its seed


@dataclass(frozen=True)
class Treatment:
    """When and for whom the recommender is on. `evaluate` explains the three fields."""

    window: Window | None = None
    share: float | None = None
    redraw: bool = False

    def __post_init__(self) -> None:
        if self.share is not None:
            check_range("share", self.share, high=1)

    def rounds_of(self, env: ContactRecEnv) -> range:
        """The rounds in which it is on."""
        window: Any = (0, None) if self.window is None else self.window
        ends: Any = window if np.shape(window) == (2,) else (None, None)
        first, stop = ends
        stop = env.rounds if stop is None else stop
        is_whole = isinstance(first, Integral) and isinstance(stop, Integral)
        if is_whole and first >= env.rounds:
            raise ValueError(
                f"the window opens in round {first}, but the last round is {env.rounds - 1}; "
                "open it earlier, or raise rounds"
            )
        if not is_whole or not 0 <= first <= stop:
            raise ValueError(
                f"window is {window!r}; it must be two whole numbers (first, stop) "
                "with 0 <= first <= stop"
            )
        return range(first, stop)


class Gate:
    """Stands in for an agent's `act`, and passes wherever the treatment is off.

    A pass changes nothing in the world, so most are not even taken: the gate moves the env's
    place in the round to just before the next turn that matters.

    Attributes:
        n_skipped: How many turns were jumped over in that way.
    """

    def __init__(
        self, treatment: Treatment, env: ContactRecEnv, seed: int | None, act: Callable[[Any], Any]
    ) -> None:
        self.n_skipped = 0
        self._treatment, self._env, self._act = treatment, env, act
        self._rounds, self._turn = treatment.rounds_of(env), env.state.turn
        self._entropy: Any = np.random.SeedSequence(seed).entropy
        self._pass = [SKIP] * env.slate if env.slate else SKIP  # it needs no `can_pass`
        self._visit = env.turns_per_visit
        is_present = np.isin(np.arange(env.graph.n_users), env.graph.present)
        self._cohorts = np.flatnonzero(is_present), np.flatnonzero(~is_present)
        self._group, self._round = self._draw(0), -1

    def act(self, observation: Any) -> Any:
        env, turn, visit = self._env, self._turn, self._visit
        if env.round != self._round:
            self._begin_round()
        is_on = self._is_on[env.user]
        action = self._act(observation) if is_on else self._pass
        if visit > 1 and (n_left := visit - 1 - turn.visit_turn):
            if is_on:
                return action
            self.n_skipped += n_left
            turn.visit_turn = visit - 1
        place = turn.place
        turn.place = before_next = self._stops[bisect_right(self._stops, place)] - 1
        self.n_skipped += (before_next - place) * visit
        return action

    def _begin_round(self) -> None:
        self._round, order = self._env.round, self._turn.order
        is_open = self._round in self._rounds
        if is_open and self._treatment.redraw:
            self._group = self._draw(self._round)
        self._is_on = self._group & is_open
        self._stops: list[int] = [*np.flatnonzero(self._is_on[order]).tolist(), len(order)]

    def _draw(self, round_: int) -> NDArray[np.bool_]:
        """The share of the starting users, and of those who may come. A larger one contains it."""
        is_treated = np.ones(self._env.graph.n_users, bool)
        if (share := self._treatment.share) is not None:
            rng = np.random.default_rng([_STREAM, round_, self._entropy])
            for users in self._cohorts:
                ranks = rng.permutation(len(users)) + rng.random()  # rounds the count at random
                is_treated[users] = ranks < share * len(users)
        return is_treated
