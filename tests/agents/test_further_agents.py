import math
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from scipy import stats

import contactrec
import contactrec_agents
import reference
from contactrec.experiments.static import entropy_diversity, intra_list_similarity
from helpers import make, random_network, started, trajectory

EVERY_AGENT = sorted(contactrec_agents.AGENTS.keys() - {"model"})
REFUSALS = {  # of the plain env with a Python reward; test_task_agents.py plays them
    "none": "can_pass=True",
    "myopic-oracle": "cannot be known beforehand",
    "retention-planner": "for the task ContactRec-Retention-v0",
    "introductions-planner": "for the task ContactRec-Introductions-v0",
}


def ready(name, env, **options):
    agent = contactrec_agents.make(name, **options)
    agent.reset(env, 0)
    return agent


@pytest.mark.parametrize("candidates", [8, None])
@pytest.mark.parametrize("name", EVERY_AGENT)
def test_every_agent_is_reproducible_and_plays_until_nobody_is_left(name, candidates):
    agent = contactrec_agents.make(name)
    env = make(
        random_network(0, n_users=24, n_past=70),
        candidates=candidates,
        rounds=30,
        reward=lambda step: 1,
    )
    if name in REFUSALS or (candidates is None and isinstance(agent, contactrec_agents.RowAgent)):
        with pytest.raises(ValueError, match=REFUSALS.get(name, "env_options")):
            contactrec.evaluate(agent, env)
        return
    first, second = (contactrec.evaluate(agent, env, seed=1, metrics=["dgc"]) for _ in range(2))
    assert first.history.equals(second.history)
    assert first.total_reward == first.steps == 24 * 23 - len(env.unwrapped.network.events.edges())


@pytest.mark.parametrize("name", EVERY_AGENT)
def test_every_agent_recommends_in_the_users_own_ids(name):
    graph = nx.les_miserables_graph()
    contacts = contactrec_agents.make(name).fit(graph).recommend("Cosette", 10)
    assert len(set(contacts)) == (0 if name == "none" else 10)
    assert set(contacts) <= set(nx.non_neighbors(graph, "Cosette"))


@pytest.mark.parametrize("name", ["adamic-adar", "linucb", "consul"])
def test_recommending_leaves_the_episode_alone(small, name):
    disturbed, quiet = started(small), started(small)
    ready(name, disturbed).recommend(5, 10)
    assert trajectory(disturbed) == trajectory(quiet)


def test_recommend_explains_misuse(small):
    with pytest.raises(ValueError, match=r"fit\(network\)"):
        contactrec_agents.make("mcn").recommend(1)
    with pytest.raises(KeyError, match="no user has the id '1'"):
        contactrec_agents.make("mcn").fit(small).recommend("1")


def test_bm25_follows_its_formula(small):
    env = started(small)
    graph, everyone = env.graph.to_networkx(), env.graph.present.copy()
    n, degree = len(graph), graph.out_degree
    expected = [
        sum(
            math.log((n - degree[w] + 0.5) / (degree[w] + 0.5))
            * 2.2
            / (1.2 * (0.25 + 0.75 * degree[v] * n / graph.size()) + 1)
            for w in reference.side(graph, 3, "und") & reference.side(graph, v, "in")
        )
        for v in everyone
    ]
    assert ready("bm25", env, b=0.75, k=1.2).scores(3, everyone) == pytest.approx(expected)


def test_pagerank_converges_to_networkx():
    env = started(random_network(2, n_past=22))
    graph, agent = env.graph.to_networkx(), ready("pagerank", env, tolerance=1e-10)
    for user in graph:
        expected = nx.pagerank(graph, 0.7, {user: 1}, tol=1e-12)
        assert agent.scores(user, np.int32([*graph])) == pytest.approx(
            [*expected.values()], abs=1e-5
        )


@pytest.mark.parametrize(
    "name", ["follows-back-first", "pagerank", "ucb1", "bm25", "oracle", "expert-authority"]
)
def test_the_quick_choice_is_a_best_scoring_one(small, name):
    env = started(small, candidates=None)
    agent = ready(name, env)
    for _ in range(200):
        allowed, contact = agent.listed(), agent.act(None)
        scores = agent.scores(env.user, allowed)
        assert scores[allowed == contact] == scores.max()
        _, reward, _, _, info = env.step(contact)
        agent.update(info["user"], contact, reward)


def test_follows_back_first_puts_followers_first(small):
    env = started(small)
    user = env.graph.in_degree.argmax()
    followers = set(env.graph.predecessors(user)) - set(env.graph.successors(user))
    assert set(ready("follows-back-first", env).top(user, len(followers))) == followers != set()


def test_ucb1_bounds(small):
    agent = ready("ucb1", started(small))
    for contact, reward in ((1, 1), (1, 0), (2, 0.25)):
        agent.update(0, contact, reward)
    expected = [0.5 + math.sqrt(math.log(3)), 0.25 + math.sqrt(2 * math.log(3)), math.inf]
    assert agent.scores(0, np.int32([1, 2, 3])) == pytest.approx(expected)


def test_the_knn_bandit_chooses_as_if_it_drew_every_neighbour():
    env = started(random_network(3, n_users=25, n_past=45), candidates=None)
    graph, allowed, rng = env.graph.to_networkx(), env.action_masks(), np.random.default_rng(0)
    peers = [x for x in graph if allowed[[*graph[x]]].any()]
    shared = np.array([len({*graph[x]} & {*graph[env.user]}) for x in peers])
    sizes = np.array([len(graph[x]) for x in peers])
    winners = rng.beta(1 + shared, 5 + sizes - shared, (10_000, len(peers))).argmax(axis=1)
    theirs = Counter(rng.choice([v for v in graph[peers[w]] if allowed[v]]) for w in winners)
    agent = ready("knn-bandit", env, b0=5)
    for choose in (lambda: agent.act(None), lambda: agent.top(env.user, 1)[0]):
        ours = Counter(choose() for _ in range(10_000))
        table = [[ours[v], theirs[v]] for v in ours | theirs]
        assert stats.chi2_contingency(table).pvalue > 1e-3


def test_linear_bandits_do_ridge_regression(small):
    env, rows, rewards = started(small, reward="dgc-delta"), [], []
    agent = ready("linucb", env, alpha=0.5)
    observation, _ = env.reset(seed=0)
    for _ in range(300):
        rows.append(observation[action := agent.act(observation)].astype(float))
        observation, reward, _, _, info = env.step(action)
        agent.update(info["user"], info["contact"], reward)
        rewards.append(reward)
    inverse = np.linalg.inv(np.transpose(rows) @ rows + np.eye(len(rows[0])))
    spread = np.sqrt(np.diag(observation @ inverse @ observation.T))
    expected = observation @ inverse @ np.transpose(rows) @ rewards + 0.5 * spread
    assert agent.score_rows(observation) == pytest.approx(expected, abs=1e-6)


def test_linear_bandits_learn_and_the_oracle_is_a_labelled_ceiling():
    names = ["random", "linucb", "linear-thompson", "oracle"]
    table = contactrec.compare(names, seeds=1, rounds=4, candidates=32, metrics=[], workers=1).table
    accepted = dict(zip(table["agent"], table["accepted"], strict=True))
    for name in ("linucb", "linear-thompson"):
        assert 1.5 * accepted["random"] < accepted[name] < accepted["oracle (ceiling)"]


def test_static_metrics_on_a_worked_case():
    network = contactrec.Network.from_edges(
        [(1, 2), (3, 2), (4, 2), (1, 3), (4, 3), (0, 1), (2, 4)], [(0, 3), (0, 4)]
    )
    # Popularity gives user 0 the list 2, 3, of which only the second is a future edge.
    found = contactrec.evaluate_static("popularity", network, k=2)
    assert found == pytest.approx(
        {
            **dict.fromkeys(["precision", "recall", "f1"], 0.5),
            "ndcg": (1 / math.log2(3)) / (1 + 1 / math.log2(3)),
            "auc": 0,
            "coverage": 2,
            "entropy": math.log(2),
            "intra-list-similarity": 2 / 3,
        }
    )
    assert contactrec.evaluate_static("oracle", network, k=2)["auc"] == 1


def test_diversity_of_lists():
    from scipy.sparse import csr_array

    assert entropy_diversity([[0, 1], [0, 1]]) == pytest.approx(math.log(2))
    assert entropy_diversity([[0, 1], [2, 3]]) == pytest.approx(math.log(4))
    features = csr_array([[2.0, 0], [1, 0], [0, 1], [0, 0]])
    assert intra_list_similarity([[0, 1, 2], [2, 3]], features) == pytest.approx((1 / 3 + 0) / 2)


@pytest.mark.parametrize(
    ("name", "ndcg", "precision"),
    [
        ("mcn", 0.09184, 0.06333),
        ("jaccard", 0.03175, 0.02250),
        ("adamic-adar:smoothing=2", 0.09810, 0.06714),
        ("resource-allocation:smoothing=2", 0.08796, 0.06047),
        ("bm25", 0.09288, 0.06511),
    ],
)
def test_static_lists_match_relison_on_twitter(twitter, name, ndcg, precision):
    found = contactrec.evaluate_static(name, twitter, ties="larger-id", reciprocal=False)
    assert (found["ndcg"], found["precision"]) == pytest.approx((ndcg, precision), abs=5e-5)
