import gc
import importlib
import os

import pytest

from contactrec.compiled.ahead import compiled_meanwhile

MODULE = """
from contactrec.compiled import kernel

@kernel
def double(number):
    return 2 * number

def prepare():
    double(1)

def fail():
    raise RuntimeError
"""


@pytest.mark.skipif(os.cpu_count() == 1, reason="one core compiles everything itself")
@pytest.mark.parametrize(("preparing", "n_from_cache"), [("prepare", 1), ("fail", 0)])
def test_a_kernel_arrives_through_the_cache_or_is_compiled_here(
    tmp_path, monkeypatch, preparing, n_from_cache
):
    (tmp_path / f"ahead_{preparing}.py").write_text(MODULE)
    monkeypatch.syspath_prepend(tmp_path)
    module = importlib.import_module(f"ahead_{preparing}")
    with compiled_meanwhile(module.double, getattr(module, preparing)):
        pass
    assert module.double(21) == 42
    assert module.double.stats.cache_hits.total() == n_from_cache
    assert gc.isenabled()
