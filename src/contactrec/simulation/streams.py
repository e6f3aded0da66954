"""One turn for each of many users of one simulation."""

from contactrec.compiled import (
    Bools,
    Float32Table,
    Floats,
    Indices,
    Ints,
    IntTable,
    Struct,
    inline,
    kernel,
)
from contactrec.compiled.callbacks import afresh
from contactrec.compiled.random import shuffle
from contactrec.observations.shortlist import PADDING, empty
from contactrec.simulation.step import ACCEPTED, Simulation, Stepper, observe, resolve, step
from contactrec.state.state import needs_room
from contactrec.state.turns import focus


class Streams(Struct):
    """An entry for each stream.

    Attributes:
        order: The streams, in the order in which this step's actions are applied.
        has_turn: False while a stream's user waits to join, and so can only pass.
        shortlists: The contacts that each was shown.
    """

    users: Ints
    order: Indices
    has_turn: Bools
    shortlists: IntTable
    observations: Float32Table
    actions: Ints
    rewards: Floats
    contacts: Ints
    accepted: Bools


@kernel
def answer_all(stepper: Stepper, streams: Streams, first: int) -> int:
    """Apply the actions from place `first` on. Returns where it ran out of room, or else -1."""
    for place in range(first, len(streams.order)):
        simulation, stream = afresh(stepper).simulation, streams.order[place]
        if not _take_turn(simulation, streams, place):
            return place
        # An earlier action may have made this one illegal, and then it becomes a pass.
        contact, is_allowed = resolve(simulation, streams.actions[stream])
        streams.contacts[stream] = contact if is_allowed else PADDING
        reward, outcome, _, _ = step(stepper, streams.actions[stream], False)
        streams.rewards[stream], streams.accepted[stream] = reward, outcome & ACCEPTED
    return -1


@kernel
def observe_all(stepper: Stepper, streams: Streams) -> None:
    for stream in range(len(streams.users)):
        _seat(stepper.simulation, streams, stream)
        observe(stepper)
        _keep(stepper.simulation, streams, stream)


@kernel
def shuffle_order(simulation: Simulation, order: Indices) -> None:
    shuffle(simulation.state.turn.random, order)


@inline
def _seat(simulation: Simulation, streams: Streams, stream: int) -> None:
    state = simulation.state
    focus(state.turn, state.graph, streams.users[stream])
    state.turn.n_allowed *= streams.has_turn[stream]


@inline
def _take_turn(simulation: Simulation, streams: Streams, place: int) -> bool:
    """Make a stream's user current, with the shortlist they were shown; False if room is short."""
    stream, shortlist = streams.order[place], simulation.observer.shortlist
    _seat(simulation, streams, stream)
    empty(shortlist)
    for row, contact in enumerate(streams.shortlists[stream]):
        shortlist.contacts[row] = contact
    return not needs_room(simulation.state)


@inline
def _keep(simulation: Simulation, streams: Streams, stream: int) -> None:
    observer = simulation.observer
    for row, contact in enumerate(observer.shortlist.contacts):
        streams.shortlists[stream, row] = contact
    for place, value in enumerate(observer.columns.observation.reshape(-1)):
        streams.observations[stream, place] = value
