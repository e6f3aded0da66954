"""Compile a kernel in a second process, while this one compiles the rest of a first run."""

import gc
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_PROGRAM = "import gc; gc.disable(); from {0.__module__} import {0.__name__}; {0.__name__}()"


@contextmanager
def compiled_meanwhile(function: Any, compile_it: Any) -> Iterator[None]:
    """If the kernel `function` has never been cached, run `compile_it()` beside this block.

    The result arrives through the cache on disk. If it does not, for whatever reason, the kernel
    is compiled here on its first call, like any other.
    """
    is_known = function.signatures or function._cache._cache_file._load_index()
    if is_known or os.cpu_count() == 1 or getattr(sys, "frozen", False) or not sys.executable:
        yield
        return
    # -P and the same path, so that the child imports this very package and nothing else.
    command = [sys.executable, "-P", "-c", _PROGRAM.format(compile_it)]
    path = {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    with subprocess.Popen(command, env=os.environ | path, **quiet) as child:  # type: ignore[call-overload]
        was_collecting = gc.isenabled()
        gc.disable()  # the compiler keeps nearly all that it makes
        try:
            yield
        except BaseException:
            child.kill()
            raise
        finally:
            if was_collecting:
                gc.enable()
