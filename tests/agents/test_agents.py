import pickle
from collections import Counter
from itertools import product

import networkx as nx
import numpy as np
import pytest
from scipy import stats

import contactrec
import contactrec_agents
import reference
from contactrec.experiments.agents import CLASSIC_AGENTS
from helpers import make, play, random_network, started

NEIGHBOURHOOD = ["mcn", "jaccard", "adamic-adar", "resource-allocation"]
both_modes = pytest.mark.parametrize("candidates", [8, None])


def ready(name, env, **options):
    agent = contactrec_agents.make(name, **options)
    agent.reset(env, 0)
    return agent


def offered(env):
    mask = env.action_masks()
    return np.flatnonzero(mask) if env.candidates is None else env.candidates[mask]


def choices(agent, n_draws):
    return Counter(agent.act(None) for _ in range(n_draws))


@both_modes
@pytest.mark.parametrize("name", CLASSIC_AGENTS)
def test_agents_are_reproducible_and_never_waste_a_step(name, candidates):
    env = make(random_network(0), candidates=candidates, rounds=20, reward=lambda step: 1)
    agent = contactrec_agents.make(name)
    first, second = (contactrec.evaluate(agent, env, seed=1) for _ in range(2))
    assert first.history.equals(second.history)
    assert first.total_reward == first.steps > first.accepted > 0


@pytest.mark.parametrize(
    ("name", "theirs"),
    [
        (
            "mcn",
            lambda graph: ((*p, len(nx.common_neighbors(graph, *p))) for p in nx.non_edges(graph)),
        ),
        ("jaccard", nx.jaccard_coefficient),
        ("adamic-adar", nx.adamic_adar_index),
        ("resource-allocation", nx.resource_allocation_index),
    ],
)
def test_scores_equal_networkx_on_undirected_graphs(name, theirs):
    graph = nx.karate_club_graph()
    agent = ready(name, started(contactrec.Network.from_networkx(graph, [])))
    for user, contact, expected in theirs(graph):
        factor = graph.degree[user] if name == "resource-allocation" else 1
        assert factor * agent.scores(user, np.int32([contact]))[0] == pytest.approx(expected, 1e-10)


@pytest.mark.parametrize("name", NEIGHBOURHOOD)
@pytest.mark.parametrize("smoothing", [0, 2])
def test_scores_in_every_orientation_on_a_grown_graph(name, smoothing):
    env = started(random_network(5))
    list(play(env, steps=40))
    graph, everyone = env.graph.to_networkx(), env.graph.present.copy()
    for sides in product(["in", "out", "und"], repeat=3):
        options = dict(zip(("user_side", "contact_side", "common_side"), sides, strict=True))
        agent = ready(name, env, smoothing=smoothing, **options)
        for user in everyone[:4]:
            expected = [reference.score(graph, name, user, v, sides, smoothing) for v in everyone]
            assert agent.scores(user, everyone) == pytest.approx(expected)


@both_modes
@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("name", [*NEIGHBOURHOOD, "popularity", "epsilon-greedy:epsilon=0"])
def test_agents_take_the_best_allowed_contact(name, directed, candidates):
    env = started(random_network(6, directed), candidates=candidates, reward="dgc-delta")
    agent, earned = ready(name, env), {user: [] for user in env.graph.present}

    def score(contact):
        if name in NEIGHBOURHOOD:
            return reference.score(graph, name, user, contact)
        if name == "popularity":
            return len(reference.side(graph, contact, "in"))
        return np.mean(earned[contact] or 0)

    for _ in range(80):
        graph, user = env.graph.to_networkx(), env.user
        best = max(map(score, offered(env)))
        _, reward, _, _, info = env.step(agent.act(None))
        assert score(info["contact"]) == pytest.approx(best)
        agent.update(user, info["contact"], reward)
        earned[info["contact"]].append(reward)


@both_modes
@pytest.mark.parametrize("name", CLASSIC_AGENTS)
def test_ties_are_broken_uniformly(name, candidates):
    pairs = [(n, n + 1) for n in range(0, 10, 2)]
    env = started(contactrec.Network.from_edges(pairs, [], directed=False), candidates=candidates)
    counts = choices(ready(name, env), 2000)
    assert len(counts) == 8
    assert stats.chisquare(list(counts.values())).pvalue > 1e-3


@both_modes
def test_epsilon_greedy_explores_a_fifth_of_the_time(small, candidates):
    env = started(small, candidates=candidates)
    agent = ready("epsilon-greedy", env)
    agent.update(0, offered(env)[0], 1.0)
    best = np.flatnonzero(env.action_masks())[0]
    expected = 0.8 + 0.2 / len(offered(env))
    assert stats.binomtest(choices(agent, 5000)[best], 5000, expected).pvalue > 1e-3


@pytest.mark.parametrize(
    ("a0", "b0", "tries", "threshold"),
    [(1, 1, 1, None), (1, 100, 30, None), (0.5, 0.5, 5, None), (2, 3, 400, None), (1, 1, 20, 0.6)],
)
def test_thompson_chooses_as_if_it_drew_every_arm(a0, b0, tries, threshold):
    env = started(contactrec.synthetic_network(200), candidates=None)
    agent, rng = ready("thompson", env, a0=a0, b0=b0), np.random.default_rng(0)
    agent.act(None)
    arms = offered(env)
    if threshold:  # one so high that often no arm passes
        agent._arms.threshold = threshold
    a, b = np.full(len(arms), float(a0)), np.full(len(arms), float(b0))
    for place, arm in enumerate(arms):
        for reward in rng.choice(
            [-1, 0.5, 2], rng.poisson(tries) + 20 * bool(threshold), p=[0.8, 0.1, 0.1]
        ):
            agent.update(0, arm, reward)
            a[place] += np.clip(reward, 0, 1)
            b[place] += 1 - np.clip(reward, 0, 1)
    ours = Counter()
    for _ in range(20_000):
        ours[agent.act(None)] += 1
        if threshold:
            agent._arms.waste = 0
    theirs = Counter(arms[rng.beta(a, b, (20_000, len(arms))).argmax(axis=1)])
    assert set(ours) <= set(arms)
    table = np.array([[ours[arm], theirs[arm]] for arm in arms])
    common = table.sum(axis=1) >= 20
    table = np.vstack([table[common], table[~common].sum(axis=0) + 1])
    assert stats.chi2_contingency(table).pvalue > 1e-3


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("adamic", "unknown agent 'adamic'.*adamic-adar"),
        ("thompson:c0=1", "it takes a0, b0"),
        ("epsilon-greedy:epsilon=2", "from 0 to 1"),
        ("mcn:user_side=both", "out, in, und"),
    ],
)
def test_bad_names_and_options_name_the_fix(name, message):
    with pytest.raises(ValueError, match=message):
        contactrec_agents.make(name)


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("name", NEIGHBOURHOOD)
@pytest.mark.parametrize(
    "sides", [("und", "in", "und"), ("out", "out", "in"), ("in", "und", "out")]
)
def test_kept_lists_always_give_the_best_contact_in_long_episodes(name, sides, directed):
    network = random_network(0, directed, n_users=120, n_past=900, n_future=400)
    env = started(network, candidates=None, rounds=100, growth=0.01)
    agent = ready(name, env, user_side=sides[0], contact_side=sides[1], common_side=sides[2])
    checker = pickle.loads(pickle.dumps(agent))
    checker.reset(env, 0)
    for _ in range(9000):
        allowed, contact = offered(env).astype(np.int32), agent.act(None)
        scores = checker.scores(env.user, allowed)
        assert scores[allowed == contact].item() >= scores.max() * (1 - 1e-9)
        env.step(contact)
