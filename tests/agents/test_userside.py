import numpy as np
import pytest
from scipy.spatial import KDTree

import contactrec
import contactrec_agents
from contactrec_agents.userside import (
    FairList,
    alignment_error,
    consul,
    fair_top,
    private_rank,
    private_walk,
    recover_embedding,
)
from helpers import started

PAGES = [[1, 2, 3], [2, 4, 0], [5, 1, 0], [7, 0, 1], [7, 1, 2], [6, 2, 0], [5, 7, 3], [4, 6, 5]]
GROUPS = [0, 0, 0, 0, 0, 0, 1, 1]
METHODS = {
    "consul": lambda pages, result: consul(pages.__getitem__, 0, result, page_limit=5),
    "private-walk": lambda pages, result: private_walk(pages.__getitem__, 0, result),
    "private-rank": lambda pages, result: private_rank(pages, 0, result),
    "oracle": lambda pages, result: fair_top(np.arange(len(pages)) % 5.0, result),
}


def random_case(seed):
    rng = np.random.default_rng(seed)
    n_users, n_groups, k = rng.integers(40, 200), rng.integers(1, 5), int(rng.integers(4, 12))
    pages = [rng.choice(n_users, k, replace=False).tolist() for _ in range(n_users)]
    groups = np.where(np.arange(n_users) < 30, np.arange(n_users) % n_groups, 0)
    return pages, groups, k, int(rng.integers(k // n_groups + 1)), [0, *rng.choice(n_users, 2)]


@pytest.mark.parametrize(
    ("quota", "excluded", "limit", "contacts", "accesses"),
    [(0, [0], 100, [1, 2, 3], 1), (1, [0], 100, [1, 2, 6], 4), (1, [0, 7], 1, [1, 2, 6], 1)],
)
def test_the_authors_worked_values(quota, excluded, limit, contacts, accesses):
    result = consul(PAGES.__getitem__, 0, FairList(GROUPS, 3, quota, excluded), page_limit=limit)
    assert (result.contacts, result.accesses) == (contacts, accesses)


@pytest.mark.parametrize("seed", range(30))
def test_consistency(seed):
    pages, groups, k, _, excluded = random_case(seed)
    result = consul(pages.__getitem__, 0, FairList(groups, k, 0, [*{*excluded} - {*pages[0]}]))
    assert (result.contacts, result.accesses) == (pages[0], 1)


@pytest.mark.parametrize("method", METHODS)
def test_soundness(method):
    for seed in range(50):
        pages, groups, k, quota, excluded = random_case(seed)
        contacts = METHODS[method](pages, FairList(groups, k, quota, excluded)).contacts
        assert len({*contacts} - {*excluded}) == len(contacts) == k
        assert np.bincount(groups[contacts], minlength=groups.max() + 1).min() >= quota


def test_locality():
    for seed in range(50):
        pages, groups, k, quota, excluded = random_case(seed)
        read, limit = [], 1 + seed % 7
        result = FairList(groups, k, quota, excluded)
        consul(lambda user, p=pages, r=read: r.append(user) or p[user], 0, result, page_limit=limit)
        assert len(read) == len(set(read)) == result.accesses <= limit


def test_private_rank_follows_its_formula():
    weights = np.zeros((8, 8))
    np.put_along_axis(weights, np.array(PAGES), 1 / np.log2([2, 3, 4]), axis=1)
    steps = (0.01 * weights / weights.sum(axis=1, keepdims=True)).T
    scores = sum(np.linalg.matrix_power(steps, t)[:, 0] for t in range(11))
    result = private_rank(PAGES, 0, FairList(GROUPS, 7, 0, [0]))
    assert (result.contacts, result.accesses) == (np.argsort(-scores)[1:].tolist(), 8)


@pytest.mark.parametrize(
    ("k", "quota", "excluded", "message"),
    [
        (3, 2, [], "need 4 places"),
        (4, 2, [7], "group 1 has 1 users"),
        (8, 0, [0], "only 7 users"),
        (3, -1, [], "whole number"),
    ],
)
def test_an_impossible_quota_is_a_clear_error(k, quota, excluded, message):
    with pytest.raises(ValueError, match=message):
        FairList(GROUPS, k, quota, excluded)


@pytest.mark.parametrize("name", ["consul", "private-rank", "private-walk", "fair-oracle"])
@pytest.mark.parametrize("source", ["user", "contact"])
def test_agents_serve_whole_lists_that_meet_the_quota(name, source):
    env = started(candidates=None, groups="minority", rounds=4)
    agent = contactrec_agents.make(name, k=4, source=source)
    result = contactrec.evaluate(agent, env, metrics=["exposure-share"])
    assert result.history["exposure-share"].iloc[-1] == 0.5
    assert len(agent.accesses) == result.steps / 4
    with pytest.raises(ValueError, match="need 6 places"):
        contactrec_agents.make(name, k=4, quota=3).reset(env, 0)


def test_without_a_quota_consul_repeats_its_provider(small):
    agent = contactrec_agents.make("consul", provider="resource-allocation", quota=0).fit(small)
    for user in range(20):
        scores = agent.provider.scores(user, agent.top(user, 10))
        assert scores.tolist() == sorted(agent.provider.options_for(user)[1], reverse=True)[:10]
    assert set(agent.accesses) == {1}


def test_a_hidden_embedding_is_recovered_from_pages():
    hidden = np.random.default_rng(0).random((300, 2))
    pages = KDTree(hidden).query(hidden, 16)[1][:, 1:]
    assert alignment_error(recover_embedding(pages), hidden) < 0.01
    assert alignment_error(recover_embedding(pages, iterations=1), hidden) > 0.02
