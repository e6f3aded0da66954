"""Spread calls over a Ray cluster."""

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

import ray

Returned = TypeVar("Returned")


def map_unordered(
    function: Callable[..., Returned], shared: object, calls: Iterable[Any], workers: int | None
) -> Iterator[Returned]:
    """Yield `function(shared, *call)` for each call as it finishes, `workers` at a time.

    It uses the cluster that is already connected or named in RAY_ADDRESS. Failing that it starts
    one that listens on loopback alone, since Ray runs code for whoever connects.
    """
    is_ours = not ray.is_initialized()
    if is_ours and "RAY_ADDRESS" in os.environ:
        ray.init()
    elif is_ours:
        ray.init("local", include_dashboard=False, _node_ip_address="127.0.0.1")
    try:
        remote, reference, waiting = ray.remote(function), ray.put(shared), iter(calls)
        running = [remote.remote(reference, *call) for call in islice(waiting, workers)]
        while running:
            (done,), running = ray.wait(running)
            running += [remote.remote(reference, *call) for call in islice(waiting, 1)]
            yield ray.get(done)
    finally:
        if is_ours:
            ray.shutdown()
