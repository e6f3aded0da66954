"""When the factorisations are fitted, and who shares them. test_values.py checks their values."""

import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest

from contactrec.state import factorisations
from contactrec_agents import rich_layout
from helpers import random_network, started, trajectory


@pytest.fixture
def fits(monkeypatch):
    """A list that gains an entry with each fit."""
    calls, factorise = [], factorisations.factorise
    monkeypatch.setattr(
        factorisations, "factorise", lambda *arguments: calls.append(1) or factorise(*arguments)
    )
    return calls


def test_only_what_is_chosen_is_built(fits):
    network = random_network(0)
    started(network, **rich_layout())
    assert not fits
    signals = started(network, features=["imf"]).state.signals
    assert len(fits) == 1
    assert signals.imf.factors.users.size
    assert not signals.imf.best.others.size
    assert not signals.imf_ties.factors.users.size


def test_envs_and_their_copies_share_one_fit_for_each_split(fits):
    network, layout = random_network(0), {"features": ["imf"], "shortlist": "imf"}
    first = started(network, **layout)
    vector = gym.make_vec("ContactRec-v0", 2, network=network, split="test", **layout)
    vector.reset(seed=0)
    for other in (started(network, reward="dgc", **layout), copy.deepcopy(first), *vector.envs):
        ours, theirs = (env.unwrapped.state.signals.imf for env in (first, other))
        assert np.shares_memory(ours.factors.users, theirs.factors.users)
        assert np.shares_memory(ours.best.others, theirs.best.others)
    vector.close()
    assert len(fits) == 1
    started(network, split="train", **layout)
    assert len(fits) == 2


def test_a_pickled_env_plays_on_alike(small):
    env = started(small, **rich_layout(imf=True))
    assert trajectory(pickle.loads(pickle.dumps(env)), steps=50) == trajectory(env, steps=50)


def test_the_source_offers_no_more_than_its_list():
    env = started(features=["imf"], shortlist={"imf": 1, "popular": 0}, candidates=200)
    user = int(env.graph.out_degree.argmax())
    factors, allowed = env.state.signals.imf.factors, env.allowed_contacts(user)
    best = allowed[np.argsort(-factors.contacts[allowed] @ factors.users[user])]
    listed = env.preview(user)[0]
    assert set(listed[:128]) == set(best[:128])
    assert set(listed[128:132]) != set(best[128:132])
