"""The compiled part of a vector env's step."""

from contactrec.compiled import Bools, Float32Table, Floats, Ints, Struct, kernel
from contactrec.compiled.crew import ALONE, NO_PART, Board, Crew, begin, claim, finish
from contactrec.compiled.hooks import Hook, Hooks, call_each
from contactrec.compiled.structs import struct_at
from contactrec.simulation.step import ACCEPTED, FINISHED, Simulation, compiled_step


class Batch(Struct):
    """The copies' simulations by address, with an entry for each in every array."""

    example: Simulation
    addresses: Ints
    is_over: Bools
    actions: Ints
    observations: Float32Table
    rewards: Floats
    outcomes: Ints
    users: Ints
    contacts: Ints
    accepted: Bools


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


def _step_copies(batch: Batch, first: int, last: int) -> float:
    for number in range(first, last):
        if batch.is_over[number]:
            batch.rewards[number], batch.outcomes[number] = 0, FINISHED
            continue
        live = struct_at(batch.example, batch.addresses[number])
        batch.users[number] = live.state.turn.user
        reward, outcome, contact, _ = compiled_step(live, batch.actions[number], True)
        batch.rewards[number], batch.outcomes[number] = reward, outcome
        batch.contacts[number], batch.accepted[number] = contact, outcome & ACCEPTED
        source, target = live.observer.columns.observation.reshape(-1), batch.observations[number]
        for place in range(len(source)):
            target[place] = source[place]
    return 0.0
