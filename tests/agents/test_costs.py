"""The shortcuts that keep agents cheap on large networks give what the plain ways give."""

import networkx as nx
import numpy as np
import pytest
from scipy import stats

import contactrec
import contactrec_agents
from contactrec.toolkit import top_k
from contactrec_agents.classic.neighbourhood import AdamicAdar
from contactrec_agents.experts import expert_model
from contactrec_agents.userside import FairList, Membership
from helpers import started

SPARSE = ["mcn", "jaccard", "adamic-adar", "bm25", "follows-back-first", "pagerank"]


@pytest.fixture(scope="module")
def thin():
    return contactrec.synthetic_network(400, 1600, seed=3)


@pytest.mark.parametrize("name", SPARSE)
@pytest.mark.parametrize("k", [1, 10, 120, 1000])
def test_a_list_has_the_best_scores_of_all_allowed_contacts(thin, name, k):
    env, agent = started(thin, candidates=None, reciprocal=k != 10), contactrec_agents.make(name)
    agent.reset(env, 0)
    for _ in range(500):
        env.step(agent.act(None))
    mask = env.action_masks()
    for user in env.graph.present[:40].tolist():
        contacts, scores = agent.options_for(user)
        score_of = dict(zip(contacts.tolist(), scores, strict=True))
        listed = agent.top(user, k).tolist()
        assert len({*listed}) == len(listed)
        assert [score_of[one] for one in listed] == pytest.approx(sorted(scores)[::-1][:k])
    assert np.array_equal(mask, env.action_masks())


def test_ties_among_scored_contacts_fall_as_in_a_full_ranking():
    agent = contactrec_agents.make("mcn").fit("synthetic")
    for user in agent.env.graph.present[:50].tolist():
        contacts, scores = agent.options_for(user)
        agent.rng = np.random.default_rng(user)
        if (scores > 0).sum() >= 10:
            expected = contacts[top_k(scores, 10, np.random.default_rng(user))]
            assert agent.top(user, 10).tolist() == expected.tolist()


def test_a_short_list_is_filled_evenly_and_negative_scores_come_last():
    agent = contactrec_agents.make("mcn").fit(nx.path_graph(30))
    lists = np.array([agent.top(0, 3) for _ in range(600)])
    assert (lists[:, 0] == 2).all()
    assert stats.chisquare(np.bincount(lists[:, 1:].ravel(), minlength=30)[3:]).pvalue > 1e-3
    star = nx.disjoint_union(nx.star_graph(20), nx.path_graph(8))  # the hub's idf is negative
    agent = contactrec_agents.make("bm25").fit(star)
    assert agent.scores(1, [2]) < 0
    assert all(min(agent.recommend(1, 5)) > 20 for _ in range(30))


def test_a_subclass_with_its_own_scores_lists_by_them(thin):
    class ByIndex:
        def scores(self, user, contacts):
            return 1.0 * contacts

    class Mixed(ByIndex, AdamicAdar):
        pass

    class Own(AdamicAdar):
        scores = ByIndex.scores

    for agent in (Mixed().fit(thin), Own().fit(thin)):
        user = agent.env.graph.present[0]
        assert agent.top(user, 3).tolist() == agent.env.allowed_contacts(user)[:-4:-1].tolist()


@pytest.mark.parametrize("exploration", [0, 0.05, 2])
@pytest.mark.parametrize("pay", [lambda rng: rng.normal(), lambda rng: float(rng.random() < 0.2)])
def test_ucb1_always_takes_a_highest_bound(small, exploration, pay):
    env = started(small, candidates=None, rounds=25)
    agent, rng = contactrec_agents.make("ucb1", exploration=exploration), np.random.default_rng(0)
    agent.reset(env, 0)
    is_over = False
    while not is_over:
        user, contact = env.user, agent.act(None)
        assert env.action_masks()[contact]
        assert agent.scores(user, [contact]) == pytest.approx(agent.options_for(user)[1].max())
        agent.update(user, contact, pay(rng))
        is_over = env.step(contact)[2]


def test_ucb1_breaks_ties_evenly():
    env = started(_ring(), candidates=None)
    agent, choices = contactrec_agents.make("ucb1"), []
    for seed in range(400):
        agent.reset(env, seed)
        choices.append(agent.act(None))
    counts = np.bincount(choices, minlength=12)[env.action_masks()]
    assert stats.chisquare(counts).pvalue > 1e-3


def _ring():
    return contactrec.Network.from_edges([(user, (user + 1) % 12) for user in range(12)], [])


def test_expert_scores_match_the_matrix_products(thin):
    model = expert_model(thin, n_experts=5)
    trust = (model.trusted + model.trusted @ model.trusted).toarray()
    expected = trust + (model.interests @ model.interests.T).toarray()
    for user in range(60):
        contacts, scores = model.scores(user)
        assert contacts.tolist() == np.union1d(trust[user].nonzero(), model.experts).tolist()
        assert scores == pytest.approx(expected[user, contacts])


@pytest.mark.parametrize("n_excluded", [2, 196])
def test_a_fair_list_draws_evenly_from_the_open_groups(n_excluded):
    membership = Membership([0] * 5 + [1] * 200 + [2] * 6 + [-1])
    rng, excluded, drawn = np.random.default_rng(0), np.arange(5, 5 + n_excluded), []
    for _ in range(2000):
        result = FairList(membership, 2, [0, 1, 1], excluded)
        result.add_random(rng)
        drawn += result.contacts
    counts = np.bincount(drawn, minlength=212)[5 + n_excluded : 211]
    assert counts.sum() == 2000
    assert stats.chisquare(counts).pvalue > 1e-3


def test_the_fair_oracle_finds_the_best_of_a_rare_group():
    graph = contactrec.ContactRecEnv(split="latest").graph
    groups = np.zeros(graph.n_users, int)
    groups[graph.present[graph.in_degree[graph.present].argsort()[:20]]] = 1
    agent = contactrec_agents.make("fair-oracle", provider="popularity", k=4)
    agent.fit("synthetic", groups=groups)
    for user in graph.present[:10].tolist():
        allowed, listed = agent.env.allowed_contacts(user), agent.top(user, 4)
        for group in (0, 1):
            best = np.sort(graph.in_degree[allowed[groups[allowed] == group]])[:-3:-1]
            assert graph.in_degree[listed[groups[listed] == group]].tolist() == best.tolist()
