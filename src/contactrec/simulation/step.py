"""One step of an episode: the order of its events, written once.

The step is always compiled. It calls back into Python for any of the user's own functions.
"""

import numpy as np

from contactrec.compiled import Struct, inline, kernel
from contactrec.compiled.callbacks import afresh, call_python
from contactrec.compiled.hooks import call_each
from contactrec.compiled.lists import append, contains, items
from contactrec.compiled.random import Random
from contactrec.compiled.structs import numba_type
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
from contactrec.state.turns import EPISODE_OVER, ROUND_OVER, next_turn

# Bits of a step's outcome. All but the first ask Python to do something.
ACCEPTED, NEW_ROUND, FINISHED, NEEDS_ROOM, PAUSED = 1, 2, 4, 8, 16
SKIP = -(2**62)  # an action that recommends nobody, even without `can_pass`
COMPILED_CHANCE = -1.0  # stands for replay, or for the compiled user model


class Simulation(Struct):
    """The public state, with the hidden future and the means to observe and reward.

    Attributes:
        user_model: A compiled user model, if there is one.
        dynamics: The built-in dynamics' part of a step, which draws from `world_seed`.
        round_payoff: The terms of `payoff` that also pay for what happens between rounds.
        own_payoff: The user's rewards that numba has compiled, which pay for every answer.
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
    own_payoff: Payoff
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


class Stepper(Struct):
    """A simulation, and the `id` of each Python function that its steps call, or 0 for none.

    Attributes:
        before_answer: Returns the chance that the user accepts, or COMPILED_CHANCE.
        after_step: Runs the `after_step` of the user's own dynamics.
        add_rewards: Adds what the reward functions pay.
        retrieve: Hands the shortlist what the shortlist function finds.
        chance: The chance for the next answer, if a vector env has worked it out in a batch.
    """

    simulation: Simulation
    before_answer: int = 0
    after_step: int = 0
    add_rewards: int = 0
    retrieve: int = 0
    chance: float = COMPILED_CHANCE


@kernel
def step(stepper: Stepper, action: int, ends_turn: bool) -> tuple[float, int, int, int]:
    """Take an action for the current user. Returns the reward, outcome, contact and next user.

    A step that does not end the turn can be followed by a `SKIP` that does.
    """
    reward, accepted, contact = _answer(afresh(stepper), action)
    outcome = _move_on(afresh(stepper)) if ends_turn else 0
    return reward, outcome | ACCEPTED * accepted, contact, stepper.simulation.state.turn.user


def compile_step() -> None:
    """Put `step` in the cache, which takes no env."""
    step.compile((Stepper._numba_type_, *map(numba_type, (int, bool))))  # type: ignore[attr-defined]


@inline
def _answer(stepper: Stepper, action: int) -> tuple[float, bool, int]:
    """Returns the reward, the answer and the contact. A pass or a masked action changes nothing."""
    simulation, user = stepper.simulation, stepper.simulation.state.turn.user
    contact, is_allowed = resolve(simulation, action)
    if not is_allowed:
        return 0.0, False, contact
    chance = stepper.chance
    if stepper.before_answer:
        chance = call_python(stepper.before_answer, (user, contact, chance))
    accepted = _recommend(simulation, contact, chance)
    if stepper.after_step:
        call_python(stepper.after_step, (user, contact, accepted))
    reward = pay(simulation, contact, accepted) if accepted or simulation.state.turn.pauses else 0.0
    reward += call_each(simulation.own_payoff, (simulation.state, user, contact, accepted))
    if stepper.add_rewards:
        reward = call_python(stepper.add_rewards, (user, contact, accepted, reward))
    return reward, accepted, contact


@inline
def _move_on(stepper: Stepper) -> int:
    """Go to the next turn. Between rounds and at the end, the observation is left as it was."""
    state = stepper.simulation.state
    round_before = state.turn.round
    found = next_turn(state.turn, state.graph)
    outcome = FINISHED * (found == EPISODE_OVER) | PAUSED * (found == ROUND_OVER)
    outcome |= NEW_ROUND * (state.turn.round > round_before)
    if not outcome:
        observe(stepper)
    return outcome | NEEDS_ROOM * needs_room(state)


@kernel
def observe(stepper: Stepper) -> None:
    """Draw up the shortlist and the observation for the current user."""
    if stepper.retrieve:
        call_python(stepper.retrieve, ())
    simulation = afresh(stepper).simulation
    observer, state = simulation.observer, simulation.state
    look(observer, state)
    if len(observer.shortlist.contacts):
        note_offers(simulation.replay, state.turn.user, observer.shortlist.is_listed)


@inline
def resolve(simulation: Simulation, action: int) -> tuple[int, bool]:
    """The contact that an action stands for, and whether it is allowed."""
    contacts, turn = simulation.observer.shortlist.contacts, simulation.state.turn
    if action == SKIP or action == (len(contacts) or len(turn.allowed)):
        return PADDING, False
    contact = int(contacts[action]) if len(contacts) else action
    return contact, contact != PADDING and turn.n_allowed > 0 and turn.allowed[contact]


@inline
def _recommend(simulation: Simulation, contact: int, chance: float) -> bool:
    """Ask the user, and run the built-in dynamics. Returns the answer."""
    state, user = simulation.state, simulation.state.turn.user
    feedback = state.feedback
    chance = compiled_chance(simulation, user, contact) if chance == COMPILED_CHANCE else chance
    accepted = accepts(simulation.draws, chance, user, contact, feedback.refusal_streak[user])
    append(state.turn.tried, user, contact)
    if accepted or state.turn.pauses:
        mark_all(state.tracked)
    if accepted:
        simulation.replay.n_found += _is_new_find(simulation, user, contact)
        connect(state, user, contact)
        record_hit(feedback, state.tracked, user, contact)
    else:
        record_miss(feedback, user, contact)
    call_each(simulation.dynamics, (state, simulation.world_seed.state, user, contact, accepted))
    return accepted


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


@inline
def pay(simulation: Simulation, contact: int, accepted: bool) -> float:
    state = simulation.state
    return call_each(simulation.payoff, (state, state.turn.user, contact, accepted))
