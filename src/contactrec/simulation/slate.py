"""Several recommendations to one user, in one turn."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from contactrec.compiled import Bools, Floats, Ints, Struct, kernel
from contactrec.compiled.callbacks import afresh
from contactrec.simulation.step import ACCEPTED, SKIP, Stepper, step
from contactrec.state.state import needs_room
from contactrec.state.turns import focus

BAD_ACTION = -1


class Slate(Struct):
    """An entry for each place of a slate."""

    n_actions: int
    actions: Ints
    rewards: Floats
    accepted: Bools
    contacts: Ints

    @classmethod
    def of(cls, size: int, n_actions: int) -> "Slate":
        return cls(
            n_actions=n_actions,
            actions=np.zeros(size, np.int64),
            rewards=np.zeros(size),
            accepted=np.zeros(size, bool),
            contacts=np.zeros(size, np.int64),
        )

    def answers(self) -> Iterator[float]:
        """The reward, the answer and the contact of the first place, then of the second, ..."""
        columns = self.rewards.tolist(), self.accepted.tolist(), self.contacts.tolist()
        return chain.from_iterable(zip(*columns, strict=False))


@kernel
def step_slate(stepper: Stepper, slate: Slate, first: int) -> tuple[int, float, int, int, int]:
    """Take the actions from place `first` on.

    Returns how many places are done, and then what `step` does: the whole reward, the outcome,
    the first contact who was accepted or else the first, and the next user. It stops early if the
    state needs room, and takes no action at all, with `BAD_ACTION`, if one is outside the space.
    """
    size, outcome, user = len(slate.actions), 0, 0
    for action in slate.actions:
        if not 0 <= action < slate.n_actions and action != SKIP:
            return BAD_ACTION, 0.0, 0, 0, 0
    for place in range(first, size):
        is_last, stepper.simulation.state.turn.slate_place = place == size - 1, place
        reward, outcome, contact, user = step(stepper, slate.actions[place], is_last)
        slate.rewards[place], slate.contacts[place] = reward, contact
        slate.accepted[place] = outcome & ACCEPTED
        if not is_last:
            state = afresh(stepper).simulation.state
            focus(state.turn, state.graph, user)
            if needs_room(state):
                return place + 1, 0.0, 0, 0, 0
    total, shown, stepper.simulation.state.turn.slate_place = 0.0, 0, 0
    for place in range(size):
        total += slate.rewards[place]
        shown = place if slate.accepted[place] and not slate.accepted[shown] else shown
    return size, total, outcome & ~ACCEPTED | slate.accepted[shown], slate.contacts[shown], user
