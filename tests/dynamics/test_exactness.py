"""Whatever comes and goes, all that the env keeps up to date equals a computation from scratch."""

import copy
from collections import Counter

import networkx as nx
import numpy as np
import pytest

import contactrec
import contactrec_agents
import reference
from churn import Churn
from helpers import INCREMENTAL, allowed_action, random_network, started

TRACKED = (*INCREMENTAL, "homophily", "degree-gap")
N_COMMUNITIES = 3


def churning(seed, directed, churn, **options):
    network = random_network(seed, directed, **options.pop("size", {}))
    churn.retry_dropped = options.get("retry_dropped", False)
    labels = {"communities": network.labels % N_COMMUNITIES, "groups": network.labels % 4 == 1}
    options = {"candidates": None, "can_pass": True, "rounds": 5} | labels | options
    env = started(network, seed, dynamics=[churn], **options)
    return env, env.dynamics[0]


def of_graph(graph, group, opinions):
    values = reference.incremental_metrics(graph, N_COMMUNITIES)
    values |= reference.group_metrics(graph, group, 1) | reference.distance_metrics(graph)
    values["polarisation"] = reference.polarisation(graph, opinions)
    return {name: float(value) for name, value in values.items()}


def of_everything(graph):
    """A function of the graph to which its edges, users, classes and values all matter."""
    users = graph.present
    about_users = graph.values["mood"] * (2 + graph.community) + 3 * graph.group
    return np.sin(graph.edges() + 1).sum() + about_users[users] @ (1 + graph.in_degree[users])


class Account:
    """A reward that checks `Step.delta` against the dynamic's own account."""

    def reset(self):
        self.times, self.n_accepted = Counter(), 0

    def measure(self, env):
        churn, times = env.dynamics[0], self.times
        values = of_graph(churn.graph, churn.group, env.graph.values["opinion"])
        of_minority = sum(times[user] for user in churn.graph if churn.group[user] == 1)
        return values | {
            "pgc": float(reference.gini_complement(times[user] for user in churn.graph)),
            "precision": self.n_accepted / (times.total() or 1),
            "exposure-share": of_minority / (sum(times[user] for user in churn.graph) or 1),
            of_everything: of_everything(env.graph),
        }

    def __call__(self, step):
        self.times[step.contact] += 1
        self.n_accepted += step.accepted
        after = self.measure(self.env)
        self.changes = {name: after[name] - self.before[name] for name in after}
        assert {name: step.delta(name) for name in after} == pytest.approx(self.changes, abs=1e-9)
        return 0


def check_graph(env, churn):
    graph, expected = env.graph, churn.graph
    assert graph.present.tolist() == sorted(expected)
    assert graph.n_edges == len(expected.edges)
    assert graph.community.tolist() == churn.community.tolist()
    assert graph.group.tolist() == churn.group.tolist()
    arcs = expected.to_directed(as_view=True)
    for user in range(graph.n_users):
        out, into = (set(side.get(user, ())) for side in (arcs.succ, arcs.pred))
        assert graph.successors(user).tolist() == sorted(out)
        assert graph.predecessors(user).tolist() == sorted(into)
        assert graph.neighbours(user).tolist() == sorted(out | into)


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("seed", range(8))
def test_the_graph_mask_metrics_and_rewards_stay_exact(seed, directed):
    options = {
        "growth": 0.4 * (seed % 2),
        "retry_dropped": seed % 4 >= 2,
        "reciprocal": seed % 3 != 0,
        "turns_per_visit": 1 + (seed >= 5),
    }
    name = TRACKED[seed]
    reward = {f"{name}-delta": 2, f"{TRACKED[seed - 1]}-whole-change": 3, "polarisation-fall": 5}
    churn = Churn(wipes_after=seed % 3 + 1)
    env, churn = churning(seed, directed, churn, reward=reward | {Account(): 1}, **options)
    account, n_start_edges = [*env.reward][-1], env.graph.n_edges
    rng, is_over, account.env = np.random.default_rng(seed), False, env
    account.before = account.measure(env)
    while not is_over:
        mask = env.action_masks()
        assert {*np.flatnonzero(mask[:-1])} == churn.allowed(env.user, env.reciprocal)
        account.changes, before, round_before = {name: 0}, account.before, env.round
        _, reward, is_over, _, _ = env.step(allowed_action(env, rng))
        if env.growth and env.round > round_before:
            churn.note_growth(env.graph)
        check_graph(env, churn)
        account.before = after = account.measure(env)
        names = [name for name in after if isinstance(name, str)]
        assert env.metrics(*names) == pytest.approx({n: after[n] for n in names}, abs=1e-9)
        whole = {name: after[name] - before[name] for name in names}
        scaled = 2 * account.changes[name] + 3 * whole[TRACKED[seed - 1]]
        assert reward == pytest.approx(n_start_edges * scaled - 5 * whole["polarisation"], abs=1e-8)
    assert churn.n_edges_after_wipe == 0
    assert sum(map(bool, churn.n_changes.values())) >= 5
    assert account.n_accepted


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("name", TRACKED)
def test_whole_changes_telescope_in_a_compiled_step(name, directed):
    dynamics = [
        contactrec.Opinions(confidence=0.5),
        contactrec.Arrivals(2, strangers=4, chance=0.3),
        contactrec.Unfollow("furthest", limit=4),
        contactrec.Patience(3),
    ]
    network = random_network(0, directed, n_users=20, n_past=60, n_future=300)
    reward = {f"{name}-whole-change": 1, "polarisation-fall": 7}
    options = {"groups": "degree", "growth": 0.3, "can_pass": True, "candidates": 4}
    env = started(network, dynamics=dynamics, reward=reward, **options)
    n_edges, before = env.graph.n_edges, env.metrics(name, "polarisation")
    rng, total, is_over = np.random.default_rng(0), 0, False
    while not is_over:
        _, reward, is_over, _, _ = env.step(allowed_action(env, rng))
        total += reward
    change, rise = (value - before[key] for key, value in env.metrics(*before).items())
    assert total == pytest.approx(n_edges * change - 7 * rise)
    assert change
    assert rise


@pytest.mark.parametrize("directed", [True, False])
def test_lists_grow_shrink_and_start_afresh(directed):
    class Flood:
        """Makes the graph complete in one call, and empties it in the next."""

        def after_round(self, world):
            missing = np.array([*nx.non_edges(world.graph.to_networkx())])
            if world.round % 2:
                world.remove_edge(*world.graph.edges().T)
            else:
                world.add_edge(*world.rng.permutation(missing).T)

    network = random_network(0, directed, n_users=70, n_past=120)
    dynamics = [Flood(), contactrec.Unfollow("oldest", limit=60)]
    env = started(
        network, dynamics=dynamics, can_pass=True, rounds=3, communities=[0] * len(network.labels)
    )
    start, n_slots = env.graph.edges(), len(env.state.graph.links.pool)
    for _ in range(2):
        while not env.step(0)[2]:
            pass
        graph = env.graph.to_networkx()
        assert env.graph.out_degree.max() == 60
        assert env.metrics(*INCREMENTAL) == pytest.approx(reference.incremental_metrics(graph))
        assert len(env.state.graph.links.pool) > 3 * n_slots
        env.reset(seed=1)
        assert np.array_equal(env.graph.edges(), start)


def test_a_dynamic_can_measure_its_own_step_as_it_goes():
    class Watcher:
        def reset(self, world):
            world.values["mood"], self.seen = np.zeros(world.graph.n_users), []

        def after_step(self, world, step):
            for _ in range(2):
                world.values["mood"] += 1
                self.seen.append(step.delta(mean_mood))

    def mean_mood(graph):
        return graph.values["mood"].mean()

    env = started(random_network(0), dynamics=[Watcher()])
    env.step(0), env.step(0)
    assert env.dynamics[0].seen == [1, 2, 1, 2]


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize(
    "odds", [(6, 0, 2, 0.1, 0, 0), (20, 2, 3, 0.1, 1, 0)], ids=["grows", "all"]
)
@pytest.mark.parametrize(
    "name", ["mcn", "jaccard", "adamic-adar", "resource-allocation", "popularity"]
)
def test_kept_lists_always_give_the_best_contact(name, odds, directed):
    """Removals are rare here, as each one discards every list."""
    size = {"n_users": 70, "n_past": 300, "n_future": 200}
    churn = Churn(odds, per_step=0.02, per_round=2)
    env, churn = churning(1, directed, churn, size=size, rounds=30, retry_dropped=directed)
    agent, checker, is_over = contactrec_agents.make(name), contactrec_agents.make(name), False
    agent.reset(env, 0), checker.reset(env, 0)
    while not is_over:
        allowed, action = np.flatnonzero(env.action_masks()[:-1]), agent.act(None)
        if len(allowed):
            scores = checker.scores(env.user, allowed)
            assert scores[allowed == action].item() >= scores.max() * (1 - 1e-9)
        is_over = env.step(action)[2]
    assert churn.n_changes["join"]
    assert bool(churn.n_changes["remove"]) == bool(odds[1])


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("name", ["random", "popularity", "epsilon-greedy", "thompson", "ucb1"])
def test_agents_choose_among_those_who_are_there(name, directed):
    env, churn = churning(2, directed, Churn((6, 6, 4, 0.1, 2, 0), wipes_after=3), rounds=12)
    agent, at_start, chosen, is_over = contactrec_agents.make(name), {*churn.graph}, set(), False
    agent.reset(env, 0)
    while not is_over:
        allowed, action = churn.allowed(env.user, True), agent.act(None)
        assert action in (allowed or {env.pass_action})
        _, reward, is_over, _, info = env.step(action)
        if allowed:
            agent.update(info["user"], action, reward)
            chosen.add(action)
    assert chosen - at_start


def test_an_interval_counts_its_own_recommendations_whoever_comes_and_goes():
    env, _ = churning(0, True, Churn((6, 2, 4, 0, 4, 0)))
    rng, totals, contacts = np.random.default_rng(0), [], []
    while env.round < env.rounds:
        totals.append(env.recommendations())
        contacts.append(env.step(allowed_action(env, rng))[-1]["contact"])
    for first, earlier in enumerate(totals):
        expected = [contacts[first:].count(user) for user in env.graph.present]
        assert (env.recommendations() - earlier).times_recommended.tolist() == expected


def test_a_copy_goes_on_as_the_original_does():
    env, _ = churning(3, True, Churn(), candidates=5)
    for _ in range(30):
        env.step(0)
    twin, is_over = copy.deepcopy(env), False
    while not is_over:
        (seen, *rest), (twins_seen, *twins_rest) = env.step(0), twin.step(0)
        assert (seen.tobytes(), rest) == (twins_seen.tobytes(), twins_rest)
        is_over = rest[1]
    assert env.metrics() == twin.metrics()
