import runpy

SCRIPT = """
from contactrec.compiled import kernel

@kernel
def double(number):
    return 2 * number
"""


def test_a_kernel_whose_file_is_run_rather_than_imported_is_not_cached(tmp_path):
    """A later process could not load it, as it has no module to import."""
    (path := tmp_path / "script.py").write_text(SCRIPT)
    double = runpy.run_path(str(path))["double"]
    assert double(21) == 42
    assert double.stats.cache_path is None
