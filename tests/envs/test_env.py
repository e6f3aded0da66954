import copy
import pickle
from collections import Counter

import gymnasium as gym
import networkx as nx
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import contactrec
from contactrec.observations import COLUMNS
from contactrec.rewards import REWARDS
from helpers import TINY, make, play, random_network, started, trajectory

both_modes = pytest.mark.parametrize("candidates", [8, None])


@both_modes
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("reward", REWARDS)
def test_gymnasium_accepts_the_env(small, reward, candidates):
    dynamics = [contactrec.Opinions()] * ("opinion" in REWARDS[reward].requires)
    env = make(small, reward=reward, candidates=candidates, groups="minority", dynamics=dynamics)
    check_env(env.unwrapped, skip_render_check=True)


@both_modes
def test_one_seed_gives_one_trajectory(small, candidates):
    env = started(small, seed=3, candidates=candidates)
    first = trajectory(env)
    env.reset(seed=3)
    assert trajectory(env) == first == trajectory(started(small, seed=3, candidates=candidates))
    env.reset(seed=4)
    assert trajectory(env) != first


@both_modes
@pytest.mark.parametrize("reward", ["dgc-delta", contactrec.metric_reward("rae")])
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_continues_identically(clone, reward, candidates):
    env = make(random_network(0), reward=reward, candidates=candidates)
    env.reset(seed=0)
    trajectory(env, steps=25)
    twin = clone(env)
    assert trajectory(twin) == trajectory(env)
    assert twin.unwrapped.metrics() == env.unwrapped.metrics()
    assert np.array_equal(twin.reset()[0], env.reset()[0])
    assert trajectory(twin) == trajectory(env)


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("reciprocal", [True, False])
def test_masks_and_acceptance_follow_the_rules_until_nobody_is_left(directed, reciprocal):
    network = random_network(1, directed, n_users=40, n_past=50, n_future=1500)
    env = started(network, candidates=None, rounds=10**6, reciprocal=reciprocal)
    graph, tried = env.graph.to_networkx(), set()
    future = type(graph)(zip(network.future.source, network.future.target, strict=True))

    def allowed(user):
        barred = {user, *(graph[user] if reciprocal else nx.all_neighbors(graph, user))}
        return {other for other in graph if other not in barred and (user, other) not in tried}

    for *_, is_over, _, info in play(env):
        pair = info["user"], info["contact"]
        assert info["accepted"] == future.has_edge(*pair)
        tried.add(pair)
        if info["accepted"]:
            graph.add_edge(*pair)
        if not is_over:
            assert set(np.flatnonzero(env.action_masks())) == allowed(env.user) != set()
    assert not any(map(allowed, graph))
    assert env.action_masks().any()
    assert env.graph.to_networkx().edges == graph.edges
    for user in graph:
        assert set(env.graph.neighbours(user)) == set(nx.all_neighbors(graph, user))
        assert set(env.graph.predecessors(user)) == set(graph.to_directed().predecessors(user))


def test_a_round_visits_each_user_with_an_edge_once():
    env = started(contactrec.Network.from_edges(TINY, [(8, 0)], users=range(9)), rounds=3)
    users = [info["user"] for *_, info in play(env)]
    rounds = [users[:8], users[8:16], users[16:]]
    assert [sorted(order) for order in rounds] == [list(range(8))] * 3
    assert rounds[0] != rounds[1]
    with pytest.raises(gym.error.ResetNeeded, match="reset"):
        env.step(0)


def test_a_masked_action_is_a_wasted_step(small):
    env = started(small, candidates=None, reward=lambda step: 1.0)
    user, before = env.user, env.metrics()
    _, reward, _, _, info = env.step(user)
    assert (reward, info) == (0, {"user": user, "contact": user, "accepted": False})
    assert env.metrics() == before
    assert env.user != user


def test_a_shortlist_longer_than_the_network_is_padded():
    env = make(contactrec.Network.from_edges(TINY, []), candidates=50)
    observation, _ = env.reset(seed=0)
    mask = env.unwrapped.action_masks()
    assert 0 < mask.sum() < 8
    assert (env.unwrapped.candidates[~mask] == -1).all()
    assert not observation[~mask].any()
    assert env.step(49)[-1]["contact"] == -1


@both_modes
@pytest.mark.parametrize("action", [-1, 10**6, 0.5, "0", None, [0, 1]])
def test_an_action_outside_the_space_raises(small, candidates, action):
    with pytest.raises(ValueError, match="outside Discrete"):
        started(small, candidates=candidates).step(action)


@both_modes
def test_steps_return_plain_types_and_fresh_arrays(candidates):
    features = [name for name, column in COLUMNS.items() if not column.requires]
    env = make(random_network(0), candidates=candidates, features=candidates and features)
    previous, first_info = env.reset(seed=0)
    for observation, reward, terminated, truncated, info in play(env):
        assert observation in env.observation_space
        assert not np.shares_memory(observation, previous)
        assert [type(value) for value in (reward, terminated, truncated)] == [float, bool, bool]
        for record in (info, first_info):
            types = {key: type(value) for key, value in record.items()}
            assert types == {"user": int, "contact": int, "accepted": bool}
        previous = observation


def test_envs_on_one_network_do_not_affect_each_other():
    network = random_network(0)
    idle = started(network)
    before = idle.metrics()
    trajectory(started(network))
    assert idle.metrics() == before == started(network).metrics()


def test_the_graph_is_read_only(small):
    graph = started(small).graph
    for array in (graph.in_degree, graph.out_degree, graph.community, graph.present, graph.labels):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 1
    with pytest.raises(IndexError):
        graph.successors(graph.n_users)


def test_precision_and_both_recalls():
    network = random_network(2)
    env, offered, outcomes = started(network, candidates=2, rounds=3), set(), Counter()
    future = set(zip(network.future.source, network.future.target, strict=True))
    while env.round < 3:
        offered |= {(env.user, contact) for contact in env.candidates}
        outcomes[env.step(0)[-1]["accepted"]] += 1
    assert env.metrics("precision", "recall", "shortlist-recall") == {
        "precision": outcomes[True] / outcomes.total(),
        "recall": outcomes[True] / len(future),
        "shortlist-recall": len(offered & future) / len(future),
    }


def test_a_complete_graph_is_refused():
    with pytest.raises(ValueError, match="complete"):
        started(contactrec.Network.from_networkx(nx.complete_graph(5), []))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"candidates": 0}, "candidates is 0"),
        ({"rounds": 2.5}, "rounds is 2.5"),
        ({"split": "dev"}, "train, validation, test"),
        ({"acceptance": "always"}, "replay"),
        ({"features": ["age"]}, "unknown feature 'age'"),
        ({"features": ["mcn"], "candidates": None}, "candidates=None"),
        ({"shortlist": {"magic": 1}}, "unknown shortlist source"),
        ({"shortlist": {"popular": -1}}, "share of 'popular'"),
        ({"communities": [0, 1]}, "2 labels for 1,000 users"),
        ({"communities": {0: "a"}}, "no label for user 1"),
        ({"communities": "city"}, "no user attribute 'city'"),
    ],
)
def test_bad_arguments_name_the_cause(options, message):
    with pytest.raises(ValueError, match=message):
        make(**options)
