"""One step of an episode, in compiled code."""

import numpy as np

from contactrec.compiled import Struct, inline, kernel
from contactrec.compiled.lists import append
from contactrec.compiled.random import Random
from contactrec.dynamics.acceptance.draws import AnswerDraws, accepts
from contactrec.dynamics.acceptance.replay import Replay, is_future_edge, note_offers
from contactrec.observations.columns import Features, observe_candidates, observe_user
from contactrec.observations.shortlist import PADDING, Shortlist, listed, refill
from contactrec.rewards.payoff import Payoff, payoff_of_edge
from contactrec.state.feedback import record_hit, record_miss
from contactrec.state.signals import gather
from contactrec.state.state import State, connect, needs_room
from contactrec.state.turns import next_turn

# Bits of a step's outcome. All but the first ask Python to do something.
ACCEPTED, NEW_ROUND, FINISHED, NEEDS_ROOM = 1, 2, 4, 8
BY_REPLAY = -1.0


class Simulation(Struct):
    """The public state, with the hidden future and the means to observe and reward."""

    state: State
    replay: Replay
    draws: AnswerDraws
    shortlist: Shortlist
    features: Features
    payoff: Payoff
    growth: float
    growth_random: Random

    def seed(self, generator: np.random.Generator) -> None:
        """Separate streams, so that a seed gives every agent the same users in the same order."""
        turn, shortlist = self.state.turn, self.shortlist
        for random in (turn.random, shortlist.random, self.draws.seed, self.growth_random):
            random.seed(generator)

    def share_scratch(self, other: "Simulation") -> None:
        """Use the working space of `other`, which must never step at the same time."""
        self.state.signals.scores = other.state.signals.scores
        self.shortlist.keys = other.shortlist.keys
        self.features.raw = other.features.raw
        self.features.inverse_scales = other.features.inverse_scales


@kernel
def step(simulation: Simulation, action: int) -> tuple[float, int, int, int]:
    """A whole step under replay. Returns the reward, outcome, contact and next user.

    If it starts a new round or ends the episode, the observation is left as it was.
    """
    contact, is_allowed = resolve(simulation, action)
    reward, accepted = recommend(simulation, contact, BY_REPLAY) if is_allowed else (0.0, False)
    outcome = advance(simulation) | ACCEPTED * accepted
    if not outcome & (NEW_ROUND | FINISHED):
        observe(simulation)
    return reward, outcome, contact, simulation.state.turn.user


@inline
def resolve(simulation: Simulation, action: int) -> tuple[int, bool]:
    """The contact that an action stands for, and whether it is allowed."""
    contacts = simulation.shortlist.contacts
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
    connect(state, contact)
    record_hit(state.feedback, state.tracked, user, contact)
    return payoff_of_edge(simulation.payoff, state.tracked, contact), True


@kernel
def advance(simulation: Simulation) -> int:
    """Move on to the next user, and return the outcome bits that this sets."""
    state, round_before = simulation.state, simulation.state.turn.round
    outcome = 0 if next_turn(state.turn, state.graph) else FINISHED
    return outcome | NEW_ROUND * (state.turn.round > round_before) | NEEDS_ROOM * needs_room(state)


@kernel
def observe(simulation: Simulation) -> None:
    """Draw up the shortlist and the observation for the current user."""
    state, shortlist = simulation.state, simulation.shortlist
    if len(shortlist.contacts):
        describe_candidates(state, shortlist, simulation.features)
        note_offers(simulation.replay, state.turn.user, shortlist.is_listed)
    else:
        observe_user(simulation.features, state)


@kernel
def describe_candidates(state: State, shortlist: Shortlist, features: Features) -> None:
    gather(state.signals, state.graph, state.feedback, state.turn)
    refill(shortlist, state)
    observe_candidates(features, state, listed(shortlist))
