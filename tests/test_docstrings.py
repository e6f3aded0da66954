"""Every example in a docstring runs, and every public function and class has one."""

import doctest
import importlib
import inspect
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from unittest.mock import patch

import pytest

import contactrec
import contactrec_agents
from contactrec._utils.registry import Declaration


def sources(package):
    """The source file of each module, found without importing any."""
    folder = Path(package.__file__).parent
    return {
        ".".join(path.relative_to(folder.parent).with_suffix("").parts): path
        for path in sorted(folder.rglob("*.py"))
    }


SOURCES = sources(contactrec) | sources(contactrec_agents)
WITH_EXAMPLES = [name for name, path in SOURCES.items() if b">>>" in path.read_bytes()]
PUBLIC_PACKAGES = [
    "contactrec",
    *(name for name in sources(contactrec_agents) if name.endswith(".__init__")),
]


def skip_if_an_extra_is_missing(error):
    if isinstance(error, ModuleNotFoundError) and "from the extra" in str(error):
        pytest.skip(str(error))


def imported(name):
    try:
        return importlib.import_module(name.removesuffix(".__init__"))
    except ModuleNotFoundError as error:
        skip_if_an_extra_is_missing(error)
        raise


def without_an_example(members):
    return [
        name
        for name, member in members.items()
        if (inspect.isclass(member) or inspect.isroutine(member))
        and not doctest.DocTestParser().get_examples(member.__doc__ or "")
    ]


def docstrings_of(module):
    """Those that doctest finds, and those of cached properties, which it may overlook."""
    finder = doctest.DocTestFinder()
    found = {one.name: one for one in finder.find(module)}
    for _, owner in inspect.getmembers(module, inspect.isclass):
        for member in vars(owner).values() if owner.__module__ == module.__name__ else ():
            if isinstance(member, cached_property):
                name = f"{module.__name__}.{member.func.__qualname__}"
                found |= {one.name: one for one in finder.find(member.func, name, module)}
    return [one for one in found.values() if one.examples]


class Runner(doctest.DocTestRunner):
    has_failed = False

    def report_unexpected_exception(self, out, test, example, exc_info):
        if not self.has_failed:  # a skip would hide the failure
            skip_if_an_extra_is_missing(exc_info[1])
        self.has_failed = True
        super().report_unexpected_exception(out, test, example, exc_info)

    def report_failure(self, out, test, example, got):
        self.has_failed = True
        super().report_failure(out, test, example, got)


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_the_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runner = Runner(verbose=False)
    docstrings = docstrings_of(imported(name))
    assert docstrings, "doctest cannot reach this module's examples"
    for docstring in docstrings:
        with ExitStack() as stack:  # what an example declares must not reach other tests
            for kind in Declaration.__subclasses__():
                stack.enter_context(patch.dict(kind.registry))
            runner.run(docstring)
    assert not runner.has_failed


@pytest.mark.parametrize("name", PUBLIC_PACKAGES)
def test_every_public_function_and_class_has_an_example(name):
    package = imported(name)
    public = {one: getattr(package, one) for one in getattr(package, "__all__", ())}
    assert without_an_example(public) == []


def test_every_agent_class_has_an_example():
    # The other factories wrap classes that a subpackage exports.
    agents = contactrec_agents.AGENTS
    assert without_an_example({k: v for k, v in agents.items() if inspect.isclass(v)}) == []
