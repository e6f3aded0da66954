import copy
import pickle

import pytest

from contactrec.compiled import Struct, kernel
from contactrec.compiled.hooks import Hook, Hooks, call_each
from contactrec.compiled.kernels import made_from


class Factor(Struct):
    size: float


class Terms(Hooks, takes=[int]):
    pass


def times(settings, number):
    return settings.size * number


def refuse(settings, number):
    raise ValueError("not this one")


@kernel
def total(terms, number):
    return call_each(terms, (number,))


def test_each_hook_gets_its_own_settings_and_survives_copying():
    terms = Terms([Hook(times, Factor(size=2)), Hook(times, Factor(size=0.5))])
    for version in (terms, copy.deepcopy(terms), pickle.loads(pickle.dumps(terms))):
        assert total(version, 4) == 10
    assert total(Terms(), 4) == 0


def test_an_error_in_a_hook_reaches_python():
    with pytest.raises(ValueError, match="not this one"):
        total(Terms([Hook(refuse)]), 1)


def test_closures_of_namesakes_in_two_modules_are_cached_apart():
    names = set()
    for module in ("contactrec.one", "contactrec.other"):
        namesake = lambda: 0  # noqa: E731
        namesake.__module__ = module
        names.add(made_from(namesake)(lambda: 0).__qualname__)
    assert len(names) == 2
