from pathlib import Path

import pytest

import contactrec
from contactrec._utils.registry import Declaration
from contactrec.rewards.declaring import PYTHON_REWARDS

DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(autouse=True)
def forget_own_declarations():
    """Names are known throughout a process, so one test's would reach the next."""
    yield
    PYTHON_REWARDS.clear()
    for kind in Declaration.__subclasses__():
        for name in [name for name, one in kind.registry.items() if not one.is_built_in]:
            del kind.registry[name]


@pytest.fixture(scope="session")
def data():
    if not DATA.exists():
        pytest.skip("the real networks are not here")
    return DATA


@pytest.fixture(scope="session")
def twitter(data):
    return contactrec.read_network(data / "twitter/train.txt", data / "twitter/test.txt")


@pytest.fixture(scope="session")
def small():
    return contactrec.synthetic_network(60, 600, seed=1)
