"""Spread calls over a Ray cluster."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from itertools import islice
from typing import Any, TypeVar
from unittest import mock

import ray

Returned = TypeVar("Returned")


def map_unordered(
    function: Callable[..., Returned], shared: object, calls: Iterable[Any], workers: int | None
) -> Iterator[Returned]:
    """Yield `function(shared, *call)` for each call as it finishes, `workers` at a time.

    It uses the cluster that is already connected or named in RAY_ADDRESS, or else a local one.
    """
    # Given RAY_ADDRESS, Ray connects by itself on first use.
    with nullcontext() if ray.is_initialized() or "RAY_ADDRESS" in os.environ else local_ray():
        remote, reference, waiting = ray.remote(function), ray.put(shared), iter(calls)
        running = [remote.remote(reference, *call) for call in islice(waiting, workers)]
        while running:
            (done,), running = ray.wait(running)
            running += [remote.remote(reference, *call) for call in islice(waiting, 1)]
            yield ray.get(done)


@contextmanager
def local_ray() -> Iterator[None]:
    """A Ray instance that listens on loopback alone, and does not start Ray's API server.

    Ray runs code for whoever connects, and `ray.init` swaps 127.0.0.1 for the machine's address
    unless clusters are switched off. Its API server queries cloud metadata services even with
    the dashboard and usage reports off, and has no switch.
    """
    with (
        mock.patch.dict(os.environ, RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0"),
        mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
        mock.patch("ray._private.node.Node.start_api_server"),
    ):
        ray.init("local", include_dashboard=False)
        try:
            yield
        finally:
            ray.shutdown()
