"""Spread calls over worker processes that never outlive their parent."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import as_completed
from multiprocessing import Pipe
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from loky import ProcessPoolExecutor

Returned = TypeVar("Returned")
_shared: list[object] = []  # in a worker, what all its calls get


def map_unordered(
    function: Callable[..., Returned], shared: object, calls: Iterable[Any], workers: int
) -> Iterator[Returned]:
    """Yield `function(shared, *call)` for each call as it finishes, `workers` at a time.

    Each call is pickled on its own, so none sees what another did to its arguments.
    """
    lifeline, held_end = Pipe(duplex=False)
    pool = ProcessPoolExecutor(workers, initializer=_start, initargs=(shared, lifeline))
    with lifeline, held_end:
        try:
            futures = [pool.submit(_call, function, *call) for call in calls]
            yield from (future.result() for future in as_completed(futures))
        except BaseException:
            pool.shutdown(kill_workers=True)
            raise
        pool.shutdown()


def _start(shared: object, lifeline: Connection) -> None:
    _shared.append(shared)
    threading.Thread(target=_exit_with_parent, args=(lifeline,), daemon=True).start()


def _exit_with_parent(lifeline: Connection) -> None:
    """However the parent ends, the system closes its end of the pipe."""
    wait([lifeline])
    os._exit(1)


def _call(function: Callable[..., Returned], *arguments: Any) -> Returned:
    return function(*_shared, *arguments)
