"""The metric reranker, against metrics that are measured afresh for each edge."""

import numpy as np
import pytest
from scipy.stats import rankdata, zscore

import contactrec
import contactrec_agents
import reference
from churn import Churn
from contactrec.toolkit import EDGE_METRICS, edge_effects
from helpers import make, random_network, started

NORMS = {
    "min-max": lambda values: (values - values.min()) / (values.max() - values.min()),
    "z-score": zscore,
    "rank": lambda values: 1 - (rankdata(-values, "min") - 1) / len(values),
}


def measured(env, metric, edges):
    if metric == "dgc":
        return reference.gini_complement(edges.sum(axis=0)[env.graph.present].astype(int).tolist())
    if metric == "ccc":
        paths = edges @ edges * (1 - np.eye(len(edges)))
        return 1 - (paths * edges).sum() / paths.sum()
    members = env.graph.community == np.arange(3)[:, None]
    counts = (members @ edges @ members.T).astype(int)
    if env.graph.directed:
        return reference.gini_complement([counts.trace(), *counts[~np.eye(3, dtype=bool)]])
    return reference.gini_complement([counts.trace() // 2, *counts[np.triu_indices(3, 1)]])


def effect(env, metric, user, contact):
    before = env.graph.to_scipy().toarray()
    if metric == "aew":
        both = before[user] + before[:, contact]
        return 1 - (both == 2).sum() / max((both > 0).sum(), 1)
    after = before.copy()
    after[user, contact] = 1
    after = after if env.graph.directed else np.maximum(after, after.T)
    return float(measured(env, metric, after) - measured(env, metric, before))


def world(directed=True, **options):
    network = random_network(1, directed, n_users=20, n_past=70, n_future=200)
    return started(network, communities=np.arange(20) % 3, **options)


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("metric", EDGE_METRICS)
def test_an_edges_effect_is_exact_for_any_user_as_edges_come_and_go(metric, directed):
    env = world(directed, dynamics=[Churn(odds=(1, 1, 0, 0, 0, 0))], can_pass=True)
    for user in env.graph.present.tolist():
        contacts = env.allowed_contacts(user)
        expected = [effect(env, metric, user, contact) for contact in contacts]
        assert edge_effects(env.state, metric, user, contacts) == pytest.approx(expected, abs=1e-12)
        env.step(0)


class Fixed(contactrec_agents.ScoringAgent):
    """No two contacts tie."""

    def scores(self, user, contacts):
        return np.sin(contacts + 0.1 * user)


@pytest.mark.parametrize("norm", NORMS)
@pytest.mark.parametrize("metric", EDGE_METRICS)
def test_the_pool_is_valued_by_score_and_metric(metric, norm):
    env = world(candidates=None)
    agent = contactrec_agents.make("rerank", agent=Fixed(), metric=metric, weight=0.3, pool=8)
    agent.norm = norm
    agent.reset(env, 0)
    for _ in range(10):
        user, allowed = env.user, env.allowed_contacts(env.user)
        pool = np.sort(allowed[np.argsort(-np.sin(allowed + 0.1 * user))[:8]])
        effects = np.round([effect(env, metric, user, contact) for contact in pool], 13)
        expected = 0.7 * NORMS[norm](np.sin(pool + 0.1 * user))
        expected += 0.3 * NORMS[norm](effects) if np.ptp(effects) else 0
        contacts, values = agent.options_for(user)
        assert contacts.tolist() == pool.tolist()
        assert values == pytest.approx(expected)
        value_of, action = dict(zip(pool, values, strict=True)), agent.act(None)
        assert [value_of[one] for one in agent.top(user, 20)] == sorted(values, reverse=True)
        assert value_of[action] == values.max()
        env.step(action)


@pytest.mark.parametrize("options", [{"candidates": None}, {"candidates": 8}, {"slate": 3}])
def test_a_weight_of_zero_plays_as_the_agent_does(small, options):
    plain, reranked = (
        contactrec.evaluate(agent, make(small, rounds=3, **options)).history
        for agent in (Fixed(), contactrec_agents.make("rerank", agent=Fixed(), weight=0))
    )
    assert plain.equals(reranked)


@pytest.mark.parametrize("metric", EDGE_METRICS)
def test_more_weight_raises_the_metric(metric):
    env = make(candidates=None, rounds=1, acceptance=lambda *_: 1)
    agents = (contactrec_agents.make(f"rerank:metric={metric},weight={w}") for w in (0, 0.5, 1))
    low, middle, high = (
        contactrec.evaluate(agent, env, metrics=[metric]).history[metric].iloc[-1]
        for agent in agents
    )
    assert low < middle < high


@pytest.mark.parametrize("name", ["thompson", "ucb1", "linucb", "imf", "salsa", "consul", "oracle"])
def test_any_scoring_agent_can_be_reranked(small, name):
    table = contactrec.compare(f"rerank:agent={name}", small, seeds=1, rounds=3, workers=1).table
    assert table["accepted"].item() > 0
    assert contactrec_agents.make(f"rerank:agent={name}").is_oracle == (name == "oracle")


def test_the_agent_learns_and_gets_its_own_options(small):
    agent = contactrec_agents.make("rerank:agent=epsilon-greedy,epsilon=0,metric=ccc")
    agent.reset(started(small), 0)
    agent.update(0, 5, 1.0)
    assert agent.agent.scores(0, [4, 5]).tolist() == [0, 1]


def test_it_passes_where_the_agent_would(small):
    inner, env = Fixed(), started(small, candidates=2, can_pass=True)
    inner.pass_score, passes = 0.5, []
    agent = contactrec_agents.make("rerank", agent=inner, weight=1)
    agent.reset(env, 0)
    for _ in range(60):
        passes.append((action := agent.act(None)) == env.pass_action)
        assert passes[-1] == (inner.act(None) == env.pass_action)
        env.step(action)
    assert 0 < sum(passes) < 60


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metric": "rd"}, "choose from dgc, ccc, cegc, aew"),
        ({"weight": 2}, "weight is 2"),
        ({"norm": "l2"}, "unknown norm"),
        ({"wieght": 1}, "wieght"),
        ({"agent": Fixed(), "k": 3}, "give k to the agent itself"),
        ({"agent": object()}, "subclass ScoringAgent"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        contactrec_agents.make("rerank", **options)
