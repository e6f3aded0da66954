"""One step of an episode: the order of its events, written once.

`step` runs in two ways. With `own=None` numba compiles it whole, and drops the branches that
call the user's own functions. Otherwise it runs as plain Python, and calls the same kernels.
"""

from typing import Protocol

import numpy as np

from contactrec.compiled import Struct, inline, kernel
from contactrec.compiled.hooks import call_each
from contactrec.compiled.lists import append, contains, items
from contactrec.compiled.random import Random
from contactrec.dynamics.acceptance.declaring import PairHooks
from contactrec.dynamics.acceptance.draws import AnswerDraws, accepts
from contactrec.dynamics.acceptance.replay import Replay, is_future_edge, note_offers
from contactrec.dynamics.base import StepHooks
from contactrec.metrics.tracked import mark_all
from contactrec.observations.observer import Observer, look
from contactrec.observations.shortlist import PADDING
from contactrec.rewards.payoff import Payoff
from contactrec.state.changes import connect
from contactrec.state.feedback import record_hit, record_miss
from contactrec.state.state import State, needs_room
from contactrec.state.turns import EPISODE_OVER, ROUND_OVER, focus, next_turn

# Bits of a step's outcome. All but the first ask Python to do something.
ACCEPTED, NEW_ROUND, FINISHED, NEEDS_ROOM, PAUSED = 1, 2, 4, 8, 16
COMPILED_CHANCE = -1.0  # stands for replay, or for the compiled user model


class Simulation(Struct):
    """The public state, with the hidden future and the means to observe and reward.

    Attributes:
        user_model: A compiled user model, if there is one.
        dynamics: The built-in dynamics' part of a step, which draws from `world_seed`.
        round_payoff: The terms of `payoff` that also pay for what happens between rounds.
    """

    state: State
    replay: Replay
    user_model: PairHooks
    draws: AnswerDraws
    dynamics: StepHooks
    world_seed: Random
    observer: Observer
    payoff: Payoff
    round_payoff: Payoff
    growth: float
    growth_random: Random

    def seed(self, generator: np.random.Generator) -> None:
        """Separate streams, so that a seed gives every agent the same users in the same order."""
        turn, shortlist = self.state.turn, self.observer.shortlist
        streams = [turn.random, shortlist.random, self.draws.seed, self.growth_random]
        for random in streams + [self.world_seed] * turn.pauses:
            random.seed(generator)

    def share_scratch(self, other: "Simulation") -> None:
        """Use the working space of `other`, which must never step at the same time."""
        self.state.signals.scores = other.state.signals.scores


class OwnCode(Protocol):
    """Where the user's own Python code comes in."""

    def chance(self, contact: int) -> float:
        """That the current user accepts, or COMPILED_CHANCE. It begins the step."""

    def after_step(self, contact: int, accepted: bool) -> bool:
        """Run the dynamics' `after_step`, and say whether there are any."""

    def add_rewards(self, reward: float, contact: int, accepted: bool) -> float:
        """`reward`, plus what the reward functions pay."""

    def retrieve(self) -> None:
        """Hand the shortlist what the shortlist function finds."""


@inline
def step(
    simulation: Simulation, own: OwnCode | None, action: int, ends_turn: bool
) -> tuple[float, int, int, int]:
    """Take an action for the current user. Returns the reward, outcome, contact and next user.

    A slate is several steps, of which only the last `ends_turn`.
    """
    reward, accepted, contact = answer(simulation, own, action)
    outcome, user = move_on(simulation, own) if ends_turn else stay(simulation)
    return reward, outcome | ACCEPTED * accepted, contact, user


@inline
def answer(simulation: Simulation, own: OwnCode | None, action: int) -> tuple[float, bool, int]:
    """Returns the reward, the answer and the contact. A pass or a masked action changes nothing."""
    contact, is_allowed = resolve(simulation, action)
    if not is_allowed:
        return 0.0, False, contact
    chance = COMPILED_CHANCE if own is None else own.chance(contact)
    reward, accepted = recommend(simulation, contact, chance)
    if own is not None:
        if own.after_step(contact, accepted):
            reward = pay(simulation, contact, accepted)  # again, net of what they have done
        reward = own.add_rewards(reward, contact, accepted)
    return reward, accepted, contact


@inline
def move_on(simulation: Simulation, own: OwnCode | None) -> tuple[int, int]:
    """Go to the next turn. Between rounds and at the end, the observation is left as it was."""
    outcome, user = advance(simulation)
    if not outcome & (PAUSED | NEW_ROUND | FINISHED):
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
    contacts, turn = simulation.observer.shortlist.contacts, simulation.state.turn
    if action == (len(contacts) or len(turn.allowed)):  # the pass
        return PADDING, False
    contact = int(contacts[action]) if len(contacts) else action
    return contact, contact != PADDING and turn.n_allowed > 0 and turn.allowed[contact]


@kernel
def recommend(simulation: Simulation, contact: int, chance: float) -> tuple[float, bool]:
    """Ask the user, and run the built-in dynamics. Returns the compiled reward and the answer."""
    state, user = simulation.state, simulation.state.turn.user
    feedback, has_dynamics = state.feedback, state.turn.pauses
    chance = compiled_chance(simulation, user, contact) if chance == COMPILED_CHANCE else chance
    accepted = accepts(simulation.draws, chance, user, contact, feedback.refusal_streak[user])
    append(state.turn.tried, user, contact)
    if accepted or has_dynamics:
        mark_all(state.tracked)
    if accepted:
        simulation.replay.n_found += _is_new_find(simulation, user, contact)
        connect(state, user, contact)
        record_hit(feedback, state.tracked, user, contact)
    else:
        record_miss(feedback, user, contact)
    if not (accepted or has_dynamics):
        return 0.0, False
    call_each(simulation.dynamics, (state, simulation.world_seed.state, user, contact, accepted))
    return pay(simulation, contact, accepted), accepted


@inline
def compiled_chance(simulation: Simulation, user: int, contact: int) -> float:
    if len(simulation.user_model.addresses):
        return call_each(simulation.user_model, (simulation.state, user, contact))
    return 1.0 * is_future_edge(simulation.replay, user, contact)


@inline
def _is_new_find(simulation: Simulation, user: int, contact: int) -> bool:
    """Whether this is a real future edge, accepted for the first time."""
    state = simulation.state
    if state.turn.retry_dropped:
        accepted = state.feedback.accepted
        is_reverse_known = not state.graph.directed and contains(items(accepted, contact), user)
        if is_reverse_known or contains(items(accepted, user), contact):
            return False
    return is_future_edge(simulation.replay, user, contact)


@kernel
def pay(simulation: Simulation, contact: int, accepted: bool) -> float:
    state = simulation.state
    return call_each(simulation.payoff, (state, state.turn.user, contact, accepted))


@kernel
def advance(simulation: Simulation) -> tuple[int, int]:
    """Move on to the next turn. Returns the outcome bits that this sets, and its user."""
    state, round_before = simulation.state, simulation.state.turn.round
    found = next_turn(state.turn, state.graph)
    outcome = FINISHED * (found == EPISODE_OVER) | PAUSED * (found == ROUND_OVER)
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
