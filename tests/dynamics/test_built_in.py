"""Each built-in dynamic does what its docstring says."""

from collections import Counter
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from scipy.special import logit
from scipy.stats import chisquare

import contactrec
import reference
from contactrec import Arrivals, Opinions, Patience, Timeline, Unfollow
from contactrec.network import load_network, split_network
from helpers import allowed_action, play, random_network, started

REMOVALS = Path(__file__).parents[1] / "network/cases/out.removals"
WHOLE = {"candidates": None, "can_pass": True}
both_kinds = pytest.mark.parametrize("directed", [True, False])


def always(graph, user, contact):
    return 1


def edges(env):
    return {*map(tuple, env.graph.edges().tolist())}


def pairs(events):
    return list(zip(events.source.tolist(), events.target.tolist(), strict=True))


def pass_round(env):
    first = env.round
    while env.round == first:
        env.step(env.pass_action)


def pass_all(env):
    while env.round < env.rounds:
        pass_round(env)
    return env


def test_patience_is_spent_and_restored_and_those_who_leave_keep_their_turns():
    env = started(random_network(0), dynamics=[Patience(2)], turns_per_visit=3, rounds=3, **WHOLE)
    patience, turns = dict.fromkeys(env.graph.present.tolist(), 2), []
    for *_, info in play(env):
        turns.append(user := info["user"])
        if info["contact"] >= 0:
            assert patience[user]
            patience[user] = min(patience[user] + 1, 2) if info["accepted"] else patience[user] - 1
        assert env.graph.values["patience"][user] == patience[user]
        assert patience[user] or not len(env.allowed_contacts(user))
    assert set(Counter(turns).values()) == {9}
    assert turns[::3] == turns[1::3] == turns[2::3]
    assert {0, 2} <= set(patience.values())


def test_a_user_who_comes_back_has_full_patience():
    class Comeback:
        def after_step(self, world, step):
            world.delete(step.user)
            world.join(step.user)

    network = contactrec.Network.from_edges([(0, 1), (1, 2)], [])
    env = started(network, dynamics=[Patience(1), Comeback()], can_pass=True)
    assert env.graph.values["patience"][env.step(0)[-1]["user"]] == 1


@both_kinds
@pytest.mark.parametrize("limit", [None, 3])
@pytest.mark.parametrize("drop", ["random", "oldest", "furthest", "unpopular"])
def test_unfollow_drops_whom_its_rule_says(drop, limit, directed):
    past = np.random.default_rng(0).integers(16, size=(60, 2))
    network = contactrec.Network.from_edges(past, [], times=np.arange(60), directed=directed)
    dynamics = [Opinions(rate=0), Unfollow(drop, limit)]
    env = started(network, dynamics=dynamics, acceptance=always, rounds=4, **WHOLE)
    graph = (nx.DiGraph if directed else nx.Graph)(pairs(env.past))  # it keeps the order of edges
    rng, z, n_dropped = np.random.default_rng(0), env.graph.values["opinion"], 0
    while env.round < env.rounds:
        user, contact, round_before = env.user, allowed_action(env, rng), env.round
        earlier = [*graph[user]]
        env.step(contact)
        if contact != env.pass_action:
            graph.add_edge(user, contact)
        gone = [edge for edge in graph.edges if not env.graph.has_edge(*edge)]
        graph.remove_edges_from(gone)
        assert len(graph.edges) == env.graph.n_edges
        if limit and env.round > round_before:
            assert env.graph.out_degree.max() <= limit
            continue
        assert len(gone) == (contact != env.pass_action and len(earlier) >= (limit or 1))
        for (dropped,) in ({*edge} - {user} for edge in gone):
            n_dropped += 1
            assert dropped in earlier
            assert dropped not in env.allowed_contacts(user)
            assert drop != "oldest" or dropped == earlier[0]
            assert (
                drop != "furthest" or abs(z[dropped] - z[user]) == abs(z[earlier] - z[user]).max()
            )
    assert n_dropped > 10


@pytest.mark.parametrize(("drop", "odds"), [("random", [1, 1, 1]), ("unpopular", [6, 3, 2])])
def test_unfollow_draws_with_the_right_odds(drop, odds):
    network = contactrec.Network.from_edges(
        [(0, 1), (0, 2), (0, 3), (4, 2), (4, 3), (5, 3)], [(0, 4)]
    )
    env, dropped = started(network, dynamics=[Unfollow(drop)], **WHOLE), []
    for seed in range(600):
        env.reset(seed=seed)
        while env.user != 0:
            env.step(env.pass_action)
        env.step(4)
        dropped += {1, 2, 3} - {*env.graph.successors(0).tolist()}
    assert chisquare(np.bincount(dropped)[1:], np.multiply(odds, 600 / sum(odds))).pvalue > 0.001


@both_kinds
def test_arrivals_meet_strangers_close_triangles_and_get_turns(directed):
    network = random_network(0, directed, n_users=30, n_past=90)
    arrivals = Arrivals(3, strangers=1, chance=1, closure=2, closure_chance=1)
    env = started(network, dynamics=[arrivals], rounds=5, **WHOLE)
    for first in range(30, 45, 3):
        old, round_before, users = env.graph.to_networkx(), env.round, set()
        while env.round == round_before:
            users.add(env.step(env.pass_action)[-1]["user"])
        graph, new = env.graph.to_networkx(), {first, first + 1, first + 2}
        assert users >= set(range(30, first))
        assert users <= set(old)
        assert set(graph) - set(old) == new
        for user in new:
            contacts = set(graph[user]) - new
            assert any(
                env.graph.community[user] == env.graph.community[met]
                and contacts - {met} <= set(old[met])
                and (not directed or len(contacts) == 1 + min(2, len(old[met])))
                for met in contacts
            )


@pytest.mark.parametrize("by_popularity", [False, True])
def test_arrivals_draw_strangers_with_the_right_odds(by_popularity):
    network = contactrec.Network.from_edges([(0, 1), (0, 2), (1, 2)], [])
    arrivals = Arrivals(
        3000, strangers=1, chance=0.5, closure_chance=0, by_popularity=by_popularity
    )
    env = pass_all(started(network, dynamics=[arrivals], rounds=1, **WHOLE))
    met, odds = env.graph.in_degree[:3] - [0, 1, 2], 1 + by_popularity * np.arange(3)
    assert chisquare([*met, 3000 - met.sum()], [*(1500 * odds / odds.sum()), 1500]).pvalue > 0.001


@both_kinds
def test_friedkin_johnsen_settles_at_the_equilibrium(directed):
    dynamics = [Arrivals(2, strangers=10, chance=0.2), Unfollow(), Opinions("friedkin-johnsen")]
    env, n_checked = started(random_network(1, directed), dynamics=dynamics, rounds=4, **WHOLE), 0
    for _ in play(env):
        if env.round > n_checked:
            links, users, n_checked = env.graph.to_scipy().toarray(), env.graph.present, env.round
            system = np.diag(1 + links.sum(axis=1)) - links
            expected = np.linalg.solve(system, env.graph.values["innate-opinion"])
            assert env.graph.values["opinion"][users] == pytest.approx(expected[users], abs=1e-8)
    assert n_checked == 4


@pytest.mark.parametrize("model", ["bounded-confidence", "friedkin-johnsen"])
def test_accepting_moves_the_users_opinion_alone(model):
    opinions = Opinions(model, confidence=0.3, rate=0.4)
    env = started(random_network(0), dynamics=[opinions], rounds=1, turns_per_visit=5, **WHOLE)
    z, innate = env.graph.values["opinion"].copy(), env.graph.values["innate-opinion"]
    start = z.copy()
    for *_, info in play(env, steps=60):
        user, contact, contacts = info["user"], info["contact"], env.graph.successors(info["user"])
        if info["accepted"] and model == "friedkin-johnsen":
            z[user] = (innate[user] + z[contacts].sum()) / (1 + len(contacts))
        elif info["accepted"] and abs(z[contact] - z[user]) < 0.3:
            z[user] += 0.4 * (z[contact] - z[user])
        assert env.graph.values["opinion"] == pytest.approx(z)
    assert (z != start).sum() >= 3


def test_between_rounds_users_listen_to_contacts_within_their_confidence():
    class Given:
        def reset(self, world):
            world.values["opinion"] = [0.5, 0.6, 0.9]

    network = contactrec.Network.from_edges([(0, 1), (2, 1)], [])
    env = pass_all(started(network, dynamics=[Given(), Opinions()], rounds=3, **WHOLE))
    assert env.graph.values["opinion"] == pytest.approx([0.6 - 0.1 * 0.8**6, 0.6, 0.9])


@both_kinds
@pytest.mark.parametrize("n_past", [1, 40, 150])
def test_opinion_metrics_match_plain_versions(n_past, directed):
    network = random_network(0, directed, n_users=40, n_past=n_past)
    env = started(network, dynamics=[Opinions(homophily=0.5), Arrivals(2)], rounds=2, **WHOLE)
    for _ in range(2):
        expected = reference.opinion_metrics(env.graph.to_networkx(), env.graph.values["opinion"])
        assert env.metrics(*expected) == pytest.approx(expected, abs=1e-7)
        pass_all(env)


def test_agents_meet_the_same_world():
    arrivals = Arrivals(3, strangers=10, chance=0.3, closure_chance=0)
    dynamics, seen = [Opinions(), arrivals, Unfollow(), Patience(2)], []
    for passes in (True, False):
        env = started(random_network(0), dynamics=dynamics, rounds=4, **WHOLE)
        rng, users, met = np.random.default_rng(0), [], []
        while env.round < env.rounds:
            round_before = env.round
            users.append(env.user)
            env.step(env.pass_action if passes else allowed_action(env, rng))
            if env.round > round_before:
                met += [env.graph.successors(user).tolist() for user in env.graph.present[-3:]]
        seen.append((users, met, env.graph.values["innate-opinion"].tolist(), edges(env)))
    assert seen[0][:3] == seen[1][:3]
    assert seen[0][3] != seen[1][3]


def logged(directed, is_weighted=False):
    """A network with repeats, removals and latecomers, and its rows."""
    rng = np.random.default_rng(0)
    ends = rng.integers(8 + np.arange(500)[:, None] // 30, size=(500, 2))
    ends = ends[ends[:, 0] != ends[:, 1]]
    is_removal, times = rng.random(len(ends)) < 0.3, np.arange(len(ends))
    weights = rng.integers(1, 5, len(ends)) if is_weighted else None
    network = contactrec.Network.from_edges(
        ends, times=times, is_removal=is_removal, directed=directed, weights=weights
    )
    return network, [*zip(ends.tolist(), is_removal, strict=True)]


def check_real_ends(network, rows):
    """`rows` are ((source id, target id), is_removal), oldest first."""
    real = (nx.DiGraph if network.directed else nx.Graph)()
    for edge, is_removal in rows:
        (real.remove_edges_from if is_removal else real.add_edges_from)([edge])
    for split, following in (("train", "validation"), ("validation", "test"), ("test", None)):
        env = pass_all(started(network, split=split, dynamics=[Timeline()], rounds=4, **WHOLE))
        if following:
            later = split_network(network, following)
            assert edges(env) == set(pairs(later.start))
            assert env.graph.present.tolist() == later.present.tolist()
    graph = env.graph.to_networkx(labels=True)
    assert len(graph.edges) == len(real.edges) - nx.number_of_selfloops(real)
    assert all(real.has_edge(*edge) for edge in graph.edges)


@both_kinds
def test_under_passes_the_graph_ends_as_the_real_one_did(directed):
    check_real_ends(*logged(directed))


def test_a_file_that_logs_removals_is_replayed():
    rows = sorted(np.loadtxt(REMOVALS, int, comments="%").tolist(), key=lambda row: row[3])
    check_real_ends(load_network(REMOVALS), [(row[:2], row[2] < 0) for row in rows])


@pytest.mark.parametrize("name", ["CollegeMsg.txt.gz", "email-Eu-core-temporal.txt.gz"])
def test_real_networks_end_as_they_did(data, name):
    rows = np.unique(np.loadtxt(data / name, int)[:, :2], axis=0).tolist()
    check_real_ends(load_network(data / name), [(row, False) for row in rows])


@both_kinds
def test_only_this_splits_edges_are_accepted(directed):
    network, _ = logged(directed)
    options = {"split": "train", "dynamics": [Timeline()], "turns_per_visit": 4, "rounds": 3}
    env, n_later = started(network, **options, **WHOLE), 0
    own, later = (set(pairs(split_network(network, name).future)) for name in ("train", "test"))
    for *_, info in play(env):
        edge = tuple((list if directed else sorted)((info["user"], info["contact"])))
        assert info["accepted"] == (edge in own)
        n_later += edge in later - own
    assert n_later
    assert env.recommendations().accepted


def test_timeline_leaves_a_deleted_user_absent():
    class Purge:
        def after_round(self, world):
            if 3 in world.graph.present:
                world.delete(3)
                self.n_deleted = getattr(self, "n_deleted", 0) + 1

    network = contactrec.Network.from_edges([(0, 1), (1, 2)], [(3, 0), (3, 1)], future_times=[1, 2])
    env = pass_all(started(network, dynamics=[Timeline(), Purge()], rounds=2, **WHOLE))
    assert env.dynamics[1].n_deleted == 1


@pytest.mark.parametrize("future", [[], [(0, 1)], [(0, 2)]], ids=["empty", "repeat", "one edge"])
def test_timeline_takes_a_future_with_fewer_edges_than_rounds(future):
    network = contactrec.Network.from_edges(
        [(0, 1), (1, 2)], future, future_times=[1] * len(future)
    )
    env = started(network, dynamics=[Timeline()], features=["live-attention"], can_pass=True)
    assert edges(pass_all(env)) == {(0, 1), (1, 2), *future}


def test_timeline_refuses_a_network_without_times():
    with pytest.raises(ValueError, match="Timeline needs to know when"):
        started(random_network(0), dynamics=[Timeline()])


@both_kinds
@pytest.mark.parametrize("is_weighted", [False, True])
def test_live_values_follow_the_slices(is_weighted, directed):
    network, _ = logged(directed, is_weighted)
    env = started(network, dynamics=[Timeline()], rounds=3, **WHOLE)
    split, n_users = split_network(network, "test"), env.graph.n_users
    past, timeline = split.past, split.timeline
    unit = np.median(past.weight) if is_weighted else 1

    def amounts(events, rows, is_weighted):
        return [
            (pairs(events)[row], events.weight[row] / unit if is_weighted else 1) for row in rows
        ]

    contacts = amounts(past, range(len(past)), is_weighted)
    firsts = amounts(past, np.flatnonzero(past.first_contacts()), False)
    for end in (0, *timeline.slice_ends(3)):
        rows, events = np.arange(end), timeline.events
        histories = (
            (contacts, amounts(events, rows[~timeline.is_removal[:end]], is_weighted)),
            (firsts, amounts(events, rows[timeline.is_first_contact[:end]], False)),
        )
        for names, (old, new) in zip(np.reshape(Timeline.sets, (2, 2)), histories, strict=True):
            totals = np.zeros((2, n_users))
            for age, (edge, amount) in enumerate(reversed(old + new)):
                totals[[0, 1], edge] += amount * 0.5 ** (age / (0.04 * len(old)))
            for name, total in zip(names, totals if directed else [totals.sum(0)] * 2, strict=True):
                expected = total / total[env.graph.present].mean()
                assert env.graph.values[name] == pytest.approx(expected, rel=1e-9), name
        if env.round < env.rounds:
            pass_round(env)


def test_epistemic_users_update_their_odds_on_shared_experiments():
    # Sceptics make no experiment, so all that each of them hears is the one believer's.
    star = contactrec.Network.from_edges([(user, 0) for user in range(1, 6)], [])
    start = np.array([0.99, 0.01, 0.02, 0.03, 0.04, 0.05])
    star = star.with_attributes(**{"innate-opinion": start})
    env = started(star, dynamics=[Opinions("epistemic", partners=2)], rounds=1, **WHOLE)
    counts = []
    for seed in range(400):
        env.reset(seed=seed)
        pass_all(env)
        steps = (logit(env.graph.values["opinion"]) - logit(start)) / np.log(0.505 / 0.495)
        assert steps[1:] == pytest.approx(2 * steps[0])
        counts.append((steps[0] + 15) / 2)
    assert counts == pytest.approx(np.round(counts), abs=1e-6)
    assert np.mean(counts) == pytest.approx(15 * 0.505, abs=0.3)
    assert np.var(counts) == pytest.approx(15 * 0.505 * 0.495, rel=0.2)


def test_opinions_from_the_network_must_lie_from_0_to_1():
    network = contactrec.Network.from_edges([(0, 1), (1, 2)], [])
    with pytest.raises(ValueError, match="from 0 to 1; rescale"):
        started(network.with_attributes(**{"innate-opinion": [-1, 0, 1]}), dynamics=[Opinions()])
