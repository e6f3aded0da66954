"""One step of an episode: the order of its events, written once.

`step` runs in two ways. With `own=None` numba compiles it whole, and drops the branches that
call the user's own functions. Otherwise it runs as plain Python, and calls the same kernels.
"""

from typing import Protocol

import numpy as np

from contactrec.compiled import Struct, inline, kernel
from contactrec.compiled.hooks import call_each
from contactrec.compiled.lists import append
from contactrec.compiled.random import Random
from contactrec.dynamics.acceptance.draws import AnswerDraws, accepts
from contactrec.dynamics.acceptance.replay import Replay, is_future_edge, note_offers
from contactrec.metrics.tracked import mark_all
from contactrec.observations.observer import Observer, look
from contactrec.observations.shortlist import PADDING
from contactrec.rewards.payoff import Payoff
from contactrec.state.feedback import record_hit, record_miss
from contactrec.state.state import State, connect, needs_room
from contactrec.state.turns import focus, next_turn

# Bits of a step's outcome. All but the first ask Python to do something.
ACCEPTED, NEW_ROUND, FINISHED, NEEDS_ROOM = 1, 2, 4, 8
BY_REPLAY = -1.0


class Simulation(Struct):
    """The public state, with the hidden future and the means to observe and reward."""

    state: State
    replay: Replay
    draws: AnswerDraws
    observer: Observer
    payoff: Payoff
    growth: float
    growth_random: Random

    def seed(self, generator: np.random.Generator) -> None:
        """Separate streams, so that a seed gives every agent the same users in the same order."""
        turn, shortlist = self.state.turn, self.observer.shortlist
        for random in (turn.random, shortlist.random, self.draws.seed, self.growth_random):
            random.seed(generator)

    def share_scratch(self, other: "Simulation") -> None:
        """Use the working space of `other`, which must never step at the same time."""
        self.state.signals.scores = other.state.signals.scores


class OwnCode(Protocol):
    """Where the user's own Python functions come in."""

    def chance(self, contact: int) -> float:
        """That the current user accepts, or BY_REPLAY."""

    def add_rewards(self, reward: float, contact: int, accepted: bool) -> float:
        """`reward`, plus what the reward functions pay."""

    def retrieve(self) -> None:
        """Hand the shortlist what the shortlist function finds."""


@inline
def step(
    simulation: Simulation, own: OwnCode | None, action: int, ends_turn: bool
) -> tuple[float, int, int, int]:
    """Put one contact to the current user. Returns the reward, outcome, contact and next user.

    A slate is several steps, of which only the last `ends_turn`.
    """
    contact, is_allowed = resolve(simulation, action)
    reward, accepted = 0.0, False
    if is_allowed:
        chance = BY_REPLAY if own is None else own.chance(contact)
        reward, accepted = recommend(simulation, contact, chance)
        if own is not None:
            reward = own.add_rewards(reward, contact, accepted)
    outcome, user = move_on(simulation, own) if ends_turn else stay(simulation)
    return reward, outcome | ACCEPTED * accepted, contact, user


@inline
def move_on(simulation: Simulation, own: OwnCode | None) -> tuple[int, int]:
    """Go to the next user. At a new round or at the end, the observation is left as it was."""
    outcome, user = advance(simulation)
    if not outcome & (NEW_ROUND | FINISHED):
        observe(simulation, own)
    return outcome, user


@inline
def observe(simulation: Simulation, own: OwnCode | None) -> None:
    """Draw up the shortlist and the observation for the current user."""
    if own is not None:
        own.retrieve()
    show(simulation)


@kernel
def compiled_step(
    simulation: Simulation, action: int, ends_turn: bool
) -> tuple[float, int, int, int]:
    return step(simulation, None, action, ends_turn)


@kernel
def resolve(simulation: Simulation, action: int) -> tuple[int, bool]:
    """The contact that an action stands for, and whether it is allowed."""
    contacts = simulation.observer.shortlist.contacts
    contact = int(contacts[action]) if len(contacts) else action
    return contact, contact != PADDING and simulation.state.turn.allowed[contact]


@kernel
def recommend(simulation: Simulation, contact: int, chance: float) -> tuple[float, bool]:
    """Ask the user, who accepts with `chance`. Returns the compiled reward and the answer."""
    state, user = simulation.state, simulation.state.turn.user
    append(state.turn.tried, user, contact)
    is_real = is_future_edge(simulation.replay, user, contact)
    chance = 1.0 * is_real if chance == BY_REPLAY else chance
    if not accepts(simulation.draws, chance, user, contact, state.feedback.refusal_streak[user]):
        record_miss(state.feedback, user, contact)
        return 0.0, False
    simulation.replay.n_found += is_real
    mark_all(state.tracked)
    connect(state, contact)
    record_hit(state.feedback, state.tracked, user, contact)
    return call_each(simulation.payoff, (state, user, contact)), True


@kernel
def advance(simulation: Simulation) -> tuple[int, int]:
    """Move on to the next user. Returns the outcome bits that this sets, and that user."""
    state, round_before = simulation.state, simulation.state.turn.round
    outcome = 0 if next_turn(state.turn, state.graph) else FINISHED
    outcome |= NEW_ROUND * (state.turn.round > round_before) | NEEDS_ROOM * needs_room(state)
    return outcome, state.turn.user


@kernel
def stay(simulation: Simulation) -> tuple[int, int]:
    """Get ready to recommend another contact to the same user."""
    state = simulation.state
    focus(state.turn, state.graph, state.turn.user)
    return NEEDS_ROOM * needs_room(state), state.turn.user


@kernel
def show(simulation: Simulation) -> None:
    observer, state = simulation.observer, simulation.state
    look(observer, state)
    if len(observer.shortlist.contacts):
        note_offers(simulation.replay, state.turn.user, observer.shortlist.is_listed)
