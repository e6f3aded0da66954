from pathlib import Path

import pytest

import contactrec

DATA = Path(__file__).parents[2] / "shared" / "data"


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
