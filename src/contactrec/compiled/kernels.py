"""Decorators that compile a function with numba and keep the result on disk."""

import functools
import hashlib
import importlib
import re
import sys
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any, Self, TypeVar, cast

import numba
from numba.core.targetconfig import ConfigStack
from numba.extending import typeof_impl

from contactrec.compiled.linking import HelperCompiler

Function = TypeVar("Function", bound=Callable[..., Any])
_OUR_PACKAGES = ("contactrec", "contactrec_agents")
_MAY_HOLD_KERNELS = re.compile(rb"compiled|Struct|\n@(?!data)")


def kernel(function: Function) -> Function:
    """Compile `function` on its first call, from Python or from another kernel.

    Examples:
        >>> @kernel
        ... def double(number):
        ...     return 2 * number
        >>> double(21)
        42
    """
    dispatcher = _compile(function, nogil=True)
    if Path(function.__code__.co_filename).is_file() and _is_importable(function.__module__):
        _cache_on_disk(dispatcher)
    return cast(Function, dispatcher)


def inline(function: Function) -> Function:
    """Compile a helper into each kernel that calls it, where array views then cost nothing.

    Called from Python, it stays plain Python, with NumPy's checks of every index.

    Examples:
        >>> @inline
        ... def half(number):
        ...     return number / 2
        >>> half(3), kernel(lambda number: half(number))(3)
        (1.5, 1.5)
    """
    vars(function)["_is_inline"] = True
    return function


@typeof_impl.register(FunctionType)
def _type_of_function(function: Any, context: Any) -> Any:
    """A helper checks its indices if its caller does, so a user's kernel is checked throughout."""
    if "_is_inline" not in vars(function):
        return typeof_impl.dispatch(object)(function, context)
    caller = ConfigStack.top_or_none()
    return numba.typeof(_helper(function, bool(caller and caller.boundscheck)))


@functools.cache
def _helper(function: Any, is_checked: bool) -> Any:
    options: dict[str, Any] = {"boundscheck": True} if is_checked else {}
    options |= {"pipeline_class": HelperCompiler} if is_ours(function) else {}
    return _compile(function, forceinline=True, no_cpython_wrapper=True, **options)


@functools.cache
def machine_code(function: Any, argument_types: tuple[Any, ...]) -> int:
    """Compile `function` to return a float, and give the address at which kernels can call it.

    A closure is told from its siblings by its `__qualname__`, which must therefore be unique.
    """
    dispatcher = _compile(function, no_cpython_wrapper=True)
    if is_ours(function):
        name = function.__code__.co_filename, function.__qualname__
        if _cached_names.setdefault(name, function) is not function:
            raise RuntimeError(f"two kernels are called {name[1]}, and would share one cache file")
        _cache_on_disk(dispatcher)
        dispatcher._cache._index_key = lambda signature, codegen: (signature, codegen.magic_tuple())
    dispatcher.compile(numba.float64(*argument_types))
    result = dispatcher.overloads[argument_types]
    _keep_alive.append(dispatcher)
    return int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))


_keep_alive: list[Any] = []
_cached_names: dict[tuple[str, str], Any] = {}


def made_from(function: Any) -> Callable[[Function], Function]:
    """Name a closure after the `function` that it wraps, so that it is compiled apart."""

    def rename(closure: Function) -> Function:
        prefix = f"{function.__module__}."
        name = function.__qualname__.removeprefix(prefix)
        closure.__qualname__ = f"{prefix}{name}.{closure.__name__}"
        closure.__module__ = function.__module__
        return closure

    return rename


def is_ours(function: Any) -> bool:
    """Whether `function` comes with contactrec, rather than from its user."""
    return str(function.__module__).partition(".")[0] in _OUR_PACKAGES


class Bound(functools.partial[Any]):
    """A kernel with its first arguments fixed, without numba's look-up of types on every call.

    The other arguments must have the types of `examples`.

    Examples:
        >>> plus_two = Bound(kernel(lambda first, second: first + second), (2,), (0,))
        >>> plus_two(3)
        5
    """

    def __new__(cls, function: Any, fixed: tuple[Any, ...], examples: tuple[Any, ...] = ()) -> Self:
        signature = tuple(numba.typeof(argument) for argument in (*fixed, *examples))
        bound = super().__new__(cls, function.compile(signature), *fixed)
        vars(bound)["recipe"] = (function, fixed, examples)
        return bound

    def __reduce__(self) -> tuple[Any, ...]:
        function, *arguments = vars(self)["recipe"]
        return _bind_by_name, (function.__module__, function.__name__, *arguments)


def _bind_by_name(module: str, name: str, *arguments: Any) -> Bound:
    return Bound(getattr(importlib.import_module(module), name), *arguments)


def _compile(function: Any, **options: Any) -> Any:
    # A slip in a user's own kernel should raise, not crash. Ours are tested with the checks on.
    checks = {} if is_ours(function) else {"boundscheck": True}
    options |= checks
    dispatcher = numba.njit(error_model="numpy", no_cfunc_wrapper=True, **options)(function)
    # Kernels take any integer as int64, or each width and constant would compile them again.
    find_template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda types, named: find_template([*map(_widen, types)], named)
    return dispatcher


def _is_importable(module: str) -> bool:
    """numba imports a kernel's module to load it, which fails if its file was merely run."""
    return module == "__main__" or getattr(sys.modules.get(module), "__spec__", None) is not None


def _cache_on_disk(dispatcher: Any) -> None:
    dispatcher.enable_caching()
    # numba only watches a kernel's own file, so an upgrade that changed a callee or a struct in
    # another file would leave stale machine code in use.
    cache_file = dispatcher._cache._cache_file
    packages = ("contactrec", dispatcher.__module__.partition(".")[0])
    cache_file._source_stamp = (cache_file._source_stamp, *map(_kernel_sources_digest, packages))


def _widen(argument_type: Any) -> Any:
    return numba.int64 if isinstance(argument_type, numba.types.Integer) else argument_type


@functools.cache
def _kernel_sources_digest(package: str) -> str:
    folders = getattr(sys.modules.get(package), "__path__", ())
    paths = sorted(path for folder in folders for path in Path(folder).rglob("*.py"))
    sources = filter(_MAY_HOLD_KERNELS.search, map(Path.read_bytes, paths))
    return hashlib.sha256(b"".join(sources)).hexdigest()
