"""The compiled part of a vector env's step."""

from contactrec.compiled import Bools, Float32Table, Floats, Ints, Struct, kernel
from contactrec.compiled.callbacks import afresh
from contactrec.compiled.crew import ALONE, NO_PART, Board, Crew, begin, claim, finish
from contactrec.compiled.hooks import Hook, Hooks, call_each
from contactrec.compiled.structs import struct_at
from contactrec.simulation.step import ACCEPTED, FINISHED, SKIP, Stepper, resolve, step


class Batch(Struct):
    """The copies' steppers by address, with an entry for each in every array.

    Attributes:
        answers, moves_on: Which halves of a step the next run takes.
        was_asked: Whether the action puts a contact to the user, unlike a pass or a masked one.
        chances: What a batched user model has returned, or else COMPILED_CHANCE.
    """

    example: Stepper
    answers: bool = True
    moves_on: bool = True
    addresses: Ints
    is_over: Bools
    actions: Ints
    observations: Float32Table
    rewards: Floats
    outcomes: Ints
    users: Ints
    contacts: Ints
    accepted: Bools
    was_asked: Bools
    chances: Floats


class _Stepping(Hooks, takes=[int, int]):
    """A worker stays in its kernel from one step to the next, while Python replaces arrays.

    Behind a hook, the compiler cannot carry an array over from the step before.
    """


class _Job(Struct):
    stepping: _Stepping
    n_envs: int
    n_parts: int


def crew_for(batch: Batch, n_threads: int) -> Crew:
    """Threads that step every copy of `batch` once each time that they are run."""
    stepping = _Stepping([Hook(_step_copies, batch)])
    job = _Job(stepping=stepping, n_envs=len(batch.addresses), n_parts=n_threads)
    return Crew(_step_parts, job, n_threads)


@kernel
def _step_parts(job: _Job, board: Board, thread: int) -> int:
    n_envs, n_parts, n_done = job.n_envs, job.n_parts, 0
    if thread == ALONE:
        call_each(job.stepping, (0, n_envs))
        return n_parts
    begin(board, thread)
    part = claim(board, thread)
    while part != NO_PART:
        call_each(job.stepping, (part * n_envs // n_parts, (part + 1) * n_envs // n_parts))
        finish(board, part)
        part, n_done = claim(board, thread), n_done + 1
    return n_done


@kernel
def resolve_all(batch: Batch) -> None:
    """Note whom each action would put to whom, before any is taken."""
    for number in range(len(batch.addresses)):
        live = struct_at(batch.example, batch.addresses[number]).simulation
        contact, is_allowed = resolve(live, batch.actions[number])
        batch.users[number], batch.contacts[number] = live.state.turn.user, contact
        batch.was_asked[number] = is_allowed and not batch.is_over[number]


def _step_copies(batch: Batch, first: int, last: int) -> float:
    for number in range(first, last):
        if batch.is_over[number]:
            batch.rewards[number], batch.outcomes[number] = 0, FINISHED
            continue
        stepper = struct_at(batch.example, batch.addresses[number])
        user, stepper.chance = stepper.simulation.state.turn.user, batch.chances[number]
        action = batch.actions[number] if batch.answers else SKIP
        reward, outcome, contact, _ = step(stepper, action, batch.moves_on)
        batch.outcomes[number] = outcome
        if batch.answers:
            batch.users[number], batch.rewards[number] = user, reward
            batch.contacts[number], batch.accepted[number] = contact, outcome & ACCEPTED
        if batch.moves_on:
            source = afresh(stepper).simulation.observer.columns.observation.reshape(-1)
            target = batch.observations[number]
            for place in range(len(source)):
                target[place] = source[place]
    return 0.0
