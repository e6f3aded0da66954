"""Decorators that compile a function with numba and keep the result on disk."""

import functools
import hashlib
import importlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile `function` on its first call."""
    return _compile(function)


def inline(function: Function) -> Function:
    """Compile a helper into each of its callers, where array views then cost nothing."""
    return _compile(function, forceinline=True)


class Bound(functools.partial[Any]):
    """A kernel with its first arguments fixed, without numba's look-up of types on every call.

    The other arguments must have the types of `examples`.
    """

    def __new__(cls, function: Any, fixed: tuple[Any, ...], examples: tuple[Any, ...] = ()) -> Self:
        signature = tuple(numba.typeof(argument) for argument in (*fixed, *examples))
        bound = super().__new__(cls, function.compile(signature), *fixed)
        vars(bound)["recipe"] = (function.__module__, function.__name__, fixed, examples)
        return bound

    def __reduce__(self) -> tuple[Any, ...]:
        return _bind_by_name, vars(self)["recipe"]


def _bind_by_name(module: str, name: str, *arguments: Any) -> Bound:
    return Bound(getattr(importlib.import_module(module), name), *arguments)


def _compile(function: Function, *, forceinline: bool = False) -> Function:
    dispatcher = numba.njit(
        cache=True,
        nogil=not forceinline,
        forceinline=forceinline,
        error_model="numpy",
        no_cfunc_wrapper=True,
    )(function)
    # numba only watches a kernel's own file, so an upgrade that changed a callee or a struct in
    # another file would leave stale machine code in use.
    cache_file = dispatcher._cache._cache_file
    packages = ("contactrec", function.__module__.partition(".")[0])
    cache_file._source_stamp = (cache_file._source_stamp, *map(_kernel_sources_digest, packages))
    # Kernels take any integer as int64, or each width and constant would compile them again.
    find_template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda types, named: find_template([*map(_widen, types)], named)
    return cast(Function, dispatcher)


def _widen(argument_type: Any) -> Any:
    return numba.int64 if isinstance(argument_type, numba.types.Integer) else argument_type


@functools.cache
def _kernel_sources_digest(package: str) -> str:
    folders = getattr(sys.modules[package], "__path__", ())
    paths = sorted(path for folder in folders for path in Path(folder).rglob("*.py"))
    sources = (source for source in map(Path.read_bytes, paths) if b"compiled" in source)
    return hashlib.sha256(b"".join(sources)).hexdigest()
