"""A user's own columns, sources and metrics work wherever the built-in ones do."""

import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest

import contactrec
from contactrec import toolkit
from contactrec.metrics import METRICS
from contactrec.observations import COLUMNS, SOURCES
from contactrec.toolkit import kernels
from helpers import make, play, started, trajectory

LAYOUT = {"candidates": 4, "features": ["gap", "odd"], "shortlist": "latest", "rounds": 2}


def gap(state, user, contact):
    return state.graph.in_degree[contact] - state.graph.in_degree[user]


def odd(state, user):
    return user % 2


def latest(state, user, contact):
    return contact + 1


def edges(graph):
    return graph.n_edges


def declare():
    kernels.column("gap", scale=3)(gap)
    kernels.user_column("odd")(odd)
    kernels.source("latest", pool=kernels.within_two_hops, needs=[kernels.two_hops])(latest)
    toolkit.metric("edges", "The number of edges.")(edges)


@pytest.fixture(autouse=True)
def declared():
    assert not {"gap", "odd", "latest", "edges"} & {*COLUMNS, *SOURCES, *METRICS}
    declare()


def test_they_work_by_name(small):
    env = started(small, reward=contactrec.metric_reward("edges", scale=2), **LAYOUT)
    n_edges, total = env.graph.n_edges, 0
    for observation, reward, *_ in play(env, steps=80):
        graph, user = env.graph, env.user
        gaps = graph.in_degree[env.candidates] - graph.in_degree[user]
        roots = np.sqrt(abs(gaps) / 3)
        assert observation[:, 0] == pytest.approx(np.sign(gaps) * roots / (1 + roots), rel=1e-5)
        assert observation[:, 1].tolist() == [user % 2] * 4
        near = {int(v) for w in graph.neighbours(user) for v in graph.successors(w)}
        best = sorted(near & set(env.allowed_contacts(user).tolist()), reverse=True)[:4]
        assert env.candidates[: len(best)].tolist() == best
        total += reward
    assert env.metrics("edges") == {"edges": n_edges + total / 2}
    assert total > 0


def test_a_user_column_works_without_a_shortlist(small):
    env = started(small, candidates=None, features=["odd"])
    assert {(env.user % 2, *step[0]) for step in play(env, steps=20)} == {(0, 0), (1, 1)}


@pytest.mark.parametrize("threads", [1, 2])
def test_the_vector_env_matches_the_sync_one(small, threads):
    options = {"num_envs": 4, "network": small, **LAYOUT}
    ours = gym.make_vec("ContactRec-v0", threads=threads, **options)
    sync = gym.make_vec("ContactRec-v0", vectorization_mode="sync", **options)
    assert np.array_equal(ours.reset(seed=0)[0], sync.reset(seed=0)[0])
    for actions in np.random.default_rng(0).integers(4, size=(150, 4)):
        assert np.array_equal(ours.step(actions)[0], sync.step(actions)[0])
    assert ours.call("metrics", "edges") == sync.call("metrics", "edges")
    ours.close()


def test_a_deep_copy_keeps_the_episode(small):
    env = started(small, **LAYOUT)
    env.step(0)
    assert trajectory(copy.deepcopy(env)) == trajectory(env)


def test_a_pickle_brings_its_columns_and_sources(small):
    env = started(small, **LAYOUT)
    env.step(0)
    stored = pickle.dumps(env)
    del COLUMNS["gap"], COLUMNS["odd"], SOURCES["latest"]
    assert trajectory(pickle.loads(stored)) == trajectory(env)
    assert make(small, **LAYOUT).reset(seed=0)[0].any()


def test_declaring_a_name_again_changes_only_later_envs(small):
    envs = []
    for value in (0.25, 0.5):
        kernels.user_column("level")(lambda state, user: value)  # noqa: B023
        envs.append(make(small, candidates=None, features=["level"]))
    assert [env.reset(seed=0)[0].item() for env in envs] == [0.25, 0.5]


def declare_lambdas():
    """These have no importable name, like whatever a script or a notebook defines."""
    pool = kernels.inline(lambda state, user: state.graph.present)
    kernels.column("gap", 1)(lambda state, user, contact: kernels.degree(state.graph, contact, 1))
    kernels.user_column("odd")(lambda state, user: user % 2)
    kernels.source("latest", pool)(lambda state, user, contact: contact + 1)
    toolkit.metric("edges")(lambda graph: graph.n_edges)


@pytest.mark.parametrize("declaring", [declare_lambdas, declare])
def test_they_reach_the_workers_of_compare(small, declaring):
    declaring()
    finals = contactrec.compare(
        ["popularity"], small, seeds=2, workers=2, metrics=["edges"], **LAYOUT
    ).finals
    for seed in range(2):
        agent, env = toolkit.make_agent("popularity"), make(small, **LAYOUT)
        here = contactrec.evaluate(agent, env, seed, metrics=["edges"])
        assert finals["edges"].iloc[seed] == env.unwrapped.graph.n_edges
        assert finals["accepted"].iloc[seed] == here.accepted > 0


@pytest.mark.parametrize(
    ("declaring", "registry", "name"),
    [
        (kernels.column, COLUMNS, "jaccard"),
        (kernels.user_column, COLUMNS, "progress"),
        (kernels.source, SOURCES, "popular"),
        (toolkit.metric, METRICS, "dgc"),
    ],
)
def test_a_built_in_name_is_refused(declaring, registry, name):
    with pytest.raises(ValueError, match=f"'{name}' is a built-in .*choose another name"):
        declaring(name)(lambda *arguments: 0)
    assert registry[name].is_built_in


@pytest.mark.parametrize(("value", "scale"), [(np.nan, 0), (-1.5, 0), (np.nan, 1), (np.inf, 1)])
def test_a_value_outside_the_space_raises(small, value, scale):
    kernels.column("bad", scale)(lambda state, user, contact: value * (state.turn.place > 0))
    with pytest.raises(ValueError, match="the values of the column 'bad' must be"):
        started(small, features=["bad"]).step(0)


def test_a_metric_that_is_no_number_raises(small):
    toolkit.metric("bad")(lambda graph: np.nan)
    with pytest.raises(ValueError, match="finite"):
        started(small).metrics("bad")


def test_a_key_of_nan_raises(small):
    kernels.source("bad", pool=kernels.followers_of)(lambda state, user, contact: np.nan)
    with pytest.raises(ValueError, match="'bad'"):
        trajectory(started(small, shortlist="bad"))


def test_a_vector_env_needs_a_reset_after_an_error(small):
    kernels.user_column("bad")(lambda state, user: np.nan if state.turn.place == 1 else 0.0)
    envs = gym.make_vec("ContactRec-v0", 2, network=small, threads=1, features=["bad"])
    envs.reset(seed=0)
    with pytest.raises(ValueError, match="'bad'"):
        envs.step([0, 0])
    with pytest.raises(gym.error.ResetNeeded):
        envs.step([0, 0])
    assert not envs.reset(seed=0)[0].any()


def test_a_metric_that_a_reward_names_reaches_the_workers(small):
    reward = contactrec.metric_reward("edges")
    finals = contactrec.compare(["mcn"], small, reward=reward, seeds=2, workers=2, rounds=2).finals
    assert finals["reward"].tolist() == finals["accepted"].tolist()
    reward = lambda step: step.delta("edges")  # noqa: E731
    finals = contactrec.compare(["mcn"], small, reward=reward, seeds=2, workers=2, rounds=2).finals
    assert finals["reward"].tolist() == finals["accepted"].tolist()
