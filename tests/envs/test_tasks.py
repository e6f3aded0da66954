"""Each task's users and rewards are what its story says."""

import copy
import dataclasses
import math

import gymnasium as gym
import numpy as np
import pytest

import contactrec
from helpers import allowed_action, play, play_streams, started_task

RETENTION, INTRODUCTIONS, ECHO_CHAMBER, EQUALITY, TIMELINE = contactrec.TASKS


def true_chance(env, user, contact):
    graph = env.graph
    if env.task == TIMELINE:
        return float(contact in env.future_contacts(user))
    paths = math.log1p(len({*graph.successors(user)} & {*graph.predecessors(contact)}))
    if env.task == RETENTION:
        odds = -2 + 2.5 * (graph.community[user] == graph.community[contact]) + 0.5 * paths
    elif env.task == INTRODUCTIONS:
        odds = 0.5 * paths if graph.group[user] == graph.group[contact] else -6 + 2.5 * paths
    elif env.task == ECHO_CHAMBER:
        odds = -8 * abs(np.subtract(*graph.values["opinion"][[user, contact]])) + 0.5 * paths
    else:
        odds = -3 + 0.5 * math.log1p(graph.in_degree[contact]) + 0.5 * paths
    return 1 / (1 + math.exp(-odds - graph.has_edge(contact, user)))


def recommendations(env, seed=0):
    """For each random recommendation: its chance, its worth, and what the step returns."""
    rng, is_over = np.random.default_rng(seed), False
    while not is_over:
        action, user, before = allowed_action(env, rng), env.user, env.round
        if (contact := env.candidates[action]) < 0:
            is_over = env.step(action)[2]
            continue
        (chance,), (worth,) = env.foresee(user, [contact])
        assert chance == pytest.approx(true_chance(env, user, contact))
        _, reward, is_over, _, info = env.step(action)
        yield chance, worth, reward - env.paid_between_rounds * (env.round > before), info


@pytest.mark.parametrize("id_", contactrec.TASKS)
def test_users_accept_as_often_as_the_formula_says(small, id_):
    steps = [step for seed in (0, 1) for step in recommendations(started_task(id_, small, seed))]
    chances, accepted = np.array([(step[0], step[-1]["accepted"]) for step in steps]).T
    assert accepted.sum() > 10
    for part in np.array_split(np.argsort(chances), 3):
        spread = math.sqrt((chances[part] * (1 - chances[part])).sum())
        assert abs(accepted[part].sum() - chances[part].sum()) <= 4 * spread


@pytest.mark.parametrize("id_", [RETENTION, INTRODUCTIONS, ECHO_CHAMBER, TIMELINE])
def test_an_acceptance_pays_its_foreseen_worth_and_a_refusal_nothing(small, id_):
    env, paid = started_task(id_, small), set()
    for _, worth, reward, info in recommendations(env):
        assert reward == pytest.approx(worth * info["accepted"], abs=1e-9)
        paid.add(reward)
        graph, user, contact = env.graph, info["user"], info["contact"]
        if id_ == RETENTION:
            assert worth == (graph.community[user] != graph.community[contact])
        elif id_ == INTRODUCTIONS:
            assert worth == (
                graph.group[contact] == np.bincount(graph.group[graph.present]).argmin()
            )
        elif id_ == TIMELINE:
            assert worth == 1
    assert len(paid) > 1


def test_equality_pays_its_foreseen_worth_on_average():
    steps = recommendations(started_task(EQUALITY, "synthetic", rounds=6))
    worth, paid = np.array([step[1:3] for step in steps if step[-1]["accepted"]]).T
    slope, intercept = np.polyfit(worth, paid, 1)
    assert slope == pytest.approx(1, abs=0.1)
    assert abs(intercept) < 0.1 * paid.std()


@pytest.mark.parametrize("how", ["env", "slates", "streams", "some streams"])
@pytest.mark.parametrize("id_", [ECHO_CHAMBER, EQUALITY])
def test_the_rewards_sum_to_the_scaled_total_change(small, id_, how):
    env = started_task(id_, small, slate=2 if how == "slates" else None)
    name, scale = ("dgc", env.graph.n_edges) if id_ == EQUALITY else ("polarisation", -100)
    steps = play(env)
    if how == "slates":
        env.action_space.seed(0)
        steps = iter(lambda: env.episode.is_running and env.step(env.action_space.sample()), False)
    elif how != "env":
        streams = contactrec.UserStreams(env, 10 if how == "some streams" else None)
        steps, _ = play_streams(streams), streams.reset(seed=0)
    before, total = env.metrics(name)[name], sum(np.sum(step[1]) for step in steps)
    assert total == pytest.approx(scale * (env.metrics(name)[name] - before))
    assert abs(total) > 0.1


def test_retention_loses_a_user_whose_patience_is_gone(small):
    env, patience = started_task(RETENTION, small), np.full(small.n_users, 4)
    steps = [step[-1] for step in play(env)]
    assert len(steps) == 30 * len(env.state.turn.order)
    for info in (info for info in steps if info["contact"] >= 0):
        assert patience[info["user"]] > 0
        patience[info["user"]] = min(4, patience[info["user"]] + 2 * info["accepted"] - 1)
    assert np.array_equal(env.graph.values["patience"], patience)
    assert 0 in patience


@pytest.mark.parametrize("id_", contactrec.TASKS)
def test_asking_the_oracle_changes_nothing(small, id_):
    env = started_task(id_, small, rounds=3)
    twin = copy.deepcopy(env)
    for step, expected in zip(play(env, steps=200), play(twin, steps=200), strict=True):
        assert (step[0].tobytes(), *step[1:]) == (expected[0].tobytes(), *expected[1:])
        env.foresee(env.graph.present[3], env.graph.present)


def test_a_tasks_worth_is_not_used_for_another_reward(small):
    env = started_task(EQUALITY, small, reward="acceptance")
    assert set(env.foresee(env.user, env.candidates[:4])[1]) == {1}
    env = started_task(ECHO_CHAMBER, small, reward={"polarisation-fall": 1})
    with pytest.raises(ValueError, match="cannot be known beforehand"):
        env.foresee(env.user, [1])


def test_introductions_takes_the_groups_given_or_the_networks_minority(small, caplog):
    is_marked = np.arange(small.n_users) % 4 == 0
    network = dataclasses.replace(small, attributes={"Minority": is_marked})
    env = started_task(INTRODUCTIONS, network)
    contacts = env.allowed_contacts(env.user)
    assert np.array_equal(env.foresee(env.user, contacts)[1], is_marked[contacts])
    assert started_task(INTRODUCTIONS, network, groups="degree").groups == "degree"
    assert "minority" not in caplog.text


def test_introductions_says_once_that_it_groups_by_degree(small, caplog):
    network = dataclasses.replace(small, attributes={})
    for mode in ("sync", "vector_entry_point"):
        envs = gym.make_vec(INTRODUCTIONS, 3, mode, network=network)
        assert envs.get_attr("groups") == ("degree",) * 3
    assert caplog.text.count("no attribute 'minority'") == 1
    env = started_task(INTRODUCTIONS, network)
    contacts = env.allowed_contacts(env.user)
    pays, degrees = env.foresee(env.user, contacts)[1] > 0, env.graph.in_degree[contacts]
    assert degrees[pays].max() <= degrees[~pays].min()
