"""One step of an episode, in compiled code."""

import numpy as np

from contactrec.acceptance import Replay, is_future_edge, note_offers
from contactrec.compiled import Struct, inline, kernel
from contactrec.compiled.lists import append
from contactrec.features import Features, observe_candidates, observe_user
from contactrec.feedback import record_hit, record_miss
from contactrec.rewards import Payoff, payoff_of_edge
from contactrec.shortlist import PADDING, Shortlist, listed, refill
from contactrec.signals import gather
from contactrec.state import State, connect, needs_room
from contactrec.turns import next_turn

# Bits of a step's outcome.
ACCEPTED, NEW_ROUND, FINISHED, NEEDS_ROOM = 1, 2, 4, 8


class Simulation(Struct):
    """The public state, with the hidden future and the means to observe and reward."""

    state: State
    replay: Replay
    shortlist: Shortlist
    features: Features
    payoff: Payoff

    def seed(self, generator: np.random.Generator) -> None:
        """Separate streams, so that a seed gives every agent the same order of users."""
        self.state.turn.random.seed(generator)
        self.shortlist.random.seed(generator)


@kernel
def step(simulation: Simulation, action: int) -> tuple[float, int, int, int]:
    """A whole step under replay. Returns the reward, outcome, contact and next user."""
    contact, is_allowed = resolve(simulation, action)
    reward, outcome = 0.0, 0
    if is_allowed:
        accepted = is_future_edge(simulation.replay, simulation.state.turn.user, contact)
        reward, outcome = recommend(simulation, contact, accepted), ACCEPTED * accepted
    outcome |= advance(simulation)
    if not outcome & FINISHED:
        observe(simulation)
    return reward, outcome, contact, simulation.state.turn.user


@inline
def resolve(simulation: Simulation, action: int) -> tuple[int, bool]:
    """The contact that an action stands for, and whether it is allowed."""
    contacts = simulation.shortlist.contacts
    if len(contacts):
        return int(contacts[action]), contacts[action] != PADDING
    return action, simulation.state.turn.allowed[action]


@kernel
def recommend(simulation: Simulation, contact: int, accepted: bool) -> float:
    """Record the user's answer, and return the compiled part of the reward."""
    state, user = simulation.state, simulation.state.turn.user
    append(state.turn.tried, user, contact)
    if not accepted:
        record_miss(state.feedback, user, contact)
        return 0.0
    simulation.replay.n_found += is_future_edge(simulation.replay, user, contact)
    connect(state, contact)
    record_hit(state.feedback, state.structure, user, contact)
    return payoff_of_edge(simulation.payoff, state.structure.changes)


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
    if not len(shortlist.contacts):
        observe_user(simulation.features, state)
        return
    gather(state.signals, state.graph, state.feedback, state.turn.user)
    refill(shortlist, state)
    observe_candidates(simulation.features, state, listed(shortlist))
    note_offers(simulation.replay, state.turn.user, shortlist.is_listed)
