"""Threads that share a job of some microseconds, and stand aside when they would slow it.

numba's own threads will not do: a forked child cannot use them, and every call waits for all of
them, which takes milliseconds when other programs are using the cores.
"""

import math
import os
import threading
import time
import weakref
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any

import numpy as np

from contactrec.compiled import Bound, Ints, Struct, inline, kernel
from contactrec.compiled.instructions import compare_and_swap

NO_PART = ALONE = -1
_CLOSED, _OPEN, _WITH_WORKER = range(3)
_STRIDE = 16  # words between the states of two parts, so that they share no cache line
_POLLS = 20_000  # about 0.1 ms, which bridges the Python between two steps of a tight loop
# Sharing may lose _ALLOWANCE seconds, or what it has saved up to _MOST_CREDIT. The caller then
# works alone for _REST_FACTOR times the loss, so trying again costs a few percent at most.
_ALLOWANCE, _MOST_CREDIT, _REST_FACTOR, _LONGEST_REST = 0.002, 0.02, 20, 1.0


class Board(Struct):
    """The state of each part of the job. Part n is meant for thread n, and 0 is the caller."""

    states: Ints


class Crew:
    """Runs a job that has one part for each thread, the calling thread included.

    The caller also takes every part that no worker has begun, so it never waits for one to wake.

    Args:
        job: A kernel `job(subject, board, thread)` that calls `begin`, does each part that `claim`
            gives it, calls `finish` after each, and returns how many it did. If `thread` is
            `ALONE`, it just does the whole job. `run` raises whatever it raises.
        subject: The struct that the job works on.
        n_threads: The number of threads, and of parts.
    """

    def __init__(self, job: Any, subject: Struct, n_threads: int) -> None:
        board = Board(states=np.full(n_threads * _STRIDE, _CLOSED))
        self._job = Bound(job, (subject, board), (0,))
        self._is_done = Bound(_is_done, (board,))
        self._n_threads, self._board = n_threads, board
        self._errors: list[Exception] = []
        self._workers: list[threading.Thread] = []
        self._bells: list[SimpleQueue[bool]] = []
        self._process: int | None = None
        self._credit = _ALLOWANCE
        self._alone_until = -math.inf if n_threads > 1 else math.inf
        weakref.finalize(self, _dismiss, self._bells)

    def run(self) -> None:
        """Do every part once, and return when all are done."""
        if time.perf_counter() < self._alone_until:
            self.run_alone()
            return
        if self._process != os.getpid():
            self._hire()
        self._errors.clear()
        started = time.perf_counter()
        for bell in self._bells:
            if bell.empty():
                bell.put(True)
        # Processor time leaves out the spells in which something else had the caller's core.
        before = time.thread_time()
        try:
            n_parts = self._job(0)
            time_alone = (time.thread_time() - before) * self._n_threads / n_parts
        except Exception:  # a worker that has gone back to sleep would leave its part open
            _withdraw(self._board)
            raise
        finally:  # not even Ctrl-C may leave a worker at work
            while not self._is_done():
                time.sleep(1e-5)  # the worker may need this very core
        if self._errors:
            raise self._errors[0]
        ended = time.perf_counter()
        self._credit = min(self._credit + time_alone - (ended - started), _MOST_CREDIT)
        if self._credit < 0:
            rest = _REST_FACTOR * (_ALLOWANCE - self._credit)
            self._credit, self._alone_until = _ALLOWANCE, ended + min(rest, _LONGEST_REST)

    def run_alone(self) -> None:
        """Do the whole job in order, on the calling thread."""
        self._job(ALONE)

    def close(self) -> None:
        """End the workers. The caller does any later job alone."""
        self._alone_until = math.inf
        _dismiss(self._bells)
        for worker in self._workers:
            if worker is not threading.current_thread():  # the collector may run on any thread
                worker.join()

    def _hire(self) -> None:
        """Start the workers: for the first job, and again in a forked child, which has none."""
        self._process = os.getpid()
        self._bells.clear()
        self._workers.clear()
        for thread in range(1, self._n_threads):
            bell: SimpleQueue[bool] = SimpleQueue()
            self._bells.append(bell)
            arguments = (self._job, thread, bell, self._board, self._errors)
            worker = threading.Thread(target=_serve, args=arguments, name="contactrec", daemon=True)
            worker.start()
            self._workers.append(worker)


def _serve(
    job: Callable[[int], int],
    thread: int,
    bell: SimpleQueue[bool],
    board: Board,
    errors: list[Exception],
) -> None:
    while bell.get():
        try:
            job(thread)
        except Exception as error:
            errors.append(error)
            board.states[thread * _STRIDE] = _CLOSED


def _dismiss(bells: list[SimpleQueue[bool]]) -> None:
    for bell in bells:
        bell.put(False)


@inline
def begin(board: Board, thread: int) -> None:
    """If `thread` is the caller, offer every part."""
    if thread == 0:
        for place in range(0, len(board.states), _STRIDE):
            compare_and_swap(board.states, place, _CLOSED, _OPEN)


@inline
def claim(board: Board, thread: int) -> int:
    """A part for `thread` to do, or `NO_PART`. A worker first waits a moment for the next job."""
    if thread == 0:
        for part in range(len(board.states) // _STRIDE):
            if compare_and_swap(board.states, part * _STRIDE, _OPEN, _CLOSED):
                return part
    elif _swap_soon(board, thread, _OPEN, _WITH_WORKER):
        return thread
    return NO_PART


@inline
def finish(board: Board, part: int) -> None:
    """Report that a claimed part is done."""
    compare_and_swap(board.states, part * _STRIDE, _WITH_WORKER, _CLOSED)


@kernel
def _withdraw(board: Board) -> None:
    for place in range(0, len(board.states), _STRIDE):
        compare_and_swap(board.states, place, _OPEN, _CLOSED)


@kernel
def _is_done(board: Board) -> bool:
    for part in range(1, len(board.states) // _STRIDE):
        if not _swap_soon(board, part, _CLOSED, _CLOSED):
            return False
    return True


@inline
def _swap_soon(board: Board, part: int, expected: int, new: int) -> bool:
    states, n_polls = board.states, 0
    while n_polls < _POLLS and not compare_and_swap(states, part * _STRIDE, expected, new):
        n_polls += 1
    return n_polls < _POLLS
