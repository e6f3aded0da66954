"""The wrappers that add the mask and a sampled neighbourhood to the observation."""

import copy
import pickle
from collections import Counter

import gymnasium as gym
import networkx as nx
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import check_env, data_equivalence

import contactrec
from churn import Churn
from contactrec.envs.local_graph import LocalGraphObservation
from contactrec.envs.wrappers import ActionMaskObservation
from helpers import make, play, random_network

every_id = pytest.mark.parametrize("id_", ["ContactRec-v0", *contactrec.TASKS])
both_wrappers = pytest.mark.parametrize("wrapper", [ActionMaskObservation, LocalGraphObservation])


def arcs_of(env, seen):
    return [*map(tuple, env.node_users[seen["edges"][:, seen["edges"][0] >= 0]].T.tolist())]


def check_against_networkx(env, seen, counts):
    core, users, arcs = env.unwrapped, env.node_users.tolist(), arcs_of(env, seen)
    graph, user, length = core.graph.to_networkx().to_directed(), core.user, core.layout.candidates
    graph.add_node(user)  # who may have been deleted by the last step
    assert env.observation_space.contains(seen)
    assert np.array_equal(seen["action_mask"], core.action_masks())
    offered = [one if one in graph and one != user else -1 for one in core.candidates[:length]]
    assert users[: length + 1] == [*offered, user]
    sampled = [one for one in users if one >= 0]
    assert len(sampled) == len(set(sampled))
    assert (seen["edges"][:, len(arcs) :] == -1).all()

    # Each pair that is linked has all its edges once, and the user is linked wherever possible.
    pairs = {frozenset(arc) for arc in arcs}
    among = graph.subgraph(sampled).edges
    assert sorted(arcs) == sorted(arc for arc in among if user in arc or frozenset(arc) in pairs)

    # Each hop adds no more than it may, and each node has its share of neighbours.
    whole, sample = graph.to_undirected(as_view=True), nx.Graph(arcs)
    sample.add_nodes_from(sampled)
    first = {user, *offered} - {-1}
    hops = [*nx.bfs_layers(sample, first)]
    assert sum(map(len, hops)) == len(sampled) and len(hops) <= len(counts) + 1
    for one in first if counts else ():
        assert sample.degree[one] >= min(counts[0], whole.degree[one])

    community = core.graph.community
    expected = [
        [
            *np.log1p([graph.in_degree[one], graph.out_degree[one]]),
            *(one == user, one in offered, graph.has_edge(user, one), graph.has_edge(one, user)),
            community[one] == community[user],
        ]
        if one >= 0
        else [0] * 7
        for one in users
    ]
    assert np.allclose(seen["nodes"], expected)


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("counts", [(), (1,), (3, 2)])
def test_samples_are_true_while_edges_and_users_come_and_go(directed, counts):
    network = random_network(0, directed, n_users=20, n_past=70)
    core = make(network, candidates=4, can_pass=True, dynamics=[Churn()], rounds=3)
    env = LocalGraphObservation(core, counts)
    for seed in range(2):
        check_against_networkx(env, env.reset(seed=seed)[0], counts)
        for seen, *_ in play(env):
            check_against_networkx(env, seen, counts)


@every_id
def test_samples_are_true_in_every_task(small, id_):
    env = LocalGraphObservation(gym.make(id_, network=small, rounds=2, turns_per_visit=1), (2,))
    env.reset(seed=0)
    for step, (seen, _, is_over, *_) in enumerate(play(env)):
        if step % 5 == 0 or is_over:
            check_against_networkx(env, seen, (2,))


@pytest.mark.parametrize("directed", [True, False])
def test_enough_neighbours_give_the_whole_neighbourhood(directed):
    network = random_network(1, directed, n_users=60, n_past=90)
    env = LocalGraphObservation(make(network, candidates=2, rounds=1), (20, 20))
    core, _ = env.unwrapped, env.reset(seed=0)
    for seen, *_ in play(env, steps=20):
        graph = core.graph.to_networkx().to_directed()
        hops = [*nx.bfs_layers(graph.to_undirected(), [core.user, *core.candidates.tolist()])]
        inner = {one for hop in hops[:2] for one in hop}
        assert sorted(arcs_of(env, seen)) == sorted(arc for arc in graph.edges if inner & {*arc})


def test_every_set_of_a_hubs_neighbours_is_as_likely():
    """User 1 is offered the hub 2, which has five followers."""
    edges = [(0, 1), *((follower, 2) for follower in range(3, 8))]
    network = contactrec.Network.from_edges(edges, [(1, 2)])
    core = make(network, candidates=1, shortlist={"popular": 1})
    env = LocalGraphObservation(core, (2,))
    next(seed for seed in range(100) if env.reset(seed=seed)[1]["user"] == 1)
    drawn = Counter(
        frozenset(follower for follower, to in arcs_of(env, env.observation(None)) if to == 2)
        for _ in range(3000)
    )
    assert [len(pair) for pair in drawn] == [2] * 10
    assert 240 < min(drawn.values()) <= max(drawn.values()) < 360


def test_a_hubs_degree_is_told_in_full():
    network = contactrec.Network.from_edges([(one, 0) for one in range(1, 2001)], [(1, 2)])
    env = LocalGraphObservation(make(network, candidates=2))
    seen, _ = env.reset(seed=0)
    assert seen["nodes"][:, 0].max() == pytest.approx(np.log(2001))


@both_wrappers
@every_id
@pytest.mark.filterwarnings("error", "ignore:.*different from the unwrapped")
def test_gymnasiums_checker_passes(small, id_, wrapper):
    check_env(wrapper(gym.make(id_, network=small)), skip_render_check=True)


@every_id
def test_the_envs_own_trajectory_is_unchanged(small, id_):
    plain, other = (gym.make(id_, network=small, rounds=2, turns_per_visit=1) for _ in range(2))
    env = LocalGraphObservation(other)
    for seed in (3, None):
        assert np.array_equal(env.reset(seed=seed)[0]["observation"], plain.reset(seed=seed)[0])
        for (seen, *rest), expected in zip(play(env), play(plain), strict=True):
            assert data_equivalence((seen["observation"], *rest), expected, exact=True)


def test_the_seed_settles_the_samples(small):
    env = LocalGraphObservation(make(small, rounds=1), (2,))
    episodes = [(env.reset(seed=seed), *play(env)) for seed in (1, 2, 1)]
    assert data_equivalence(episodes[0], episodes[2], exact=True)
    assert not np.array_equal(episodes[0][1][0]["edges"], episodes[0][2][0]["edges"])


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_alike(small, clone):
    env = LocalGraphObservation(gym.make("ContactRec-Equality-v0", network=small, rounds=3), (3, 2))
    env.reset(seed=0), [*play(env, steps=70)]
    twin = clone(env)
    first, second = ((*play(one), one.reset()) for one in (twin, env))
    assert data_equivalence(first, second, exact=True)


def test_the_spec_goes_through_json():
    env = LocalGraphObservation(gym.make("ContactRec-v0"), np.array([3, 2]))
    again = gym.make(EnvSpec.from_json(env.spec.to_json()))
    assert data_equivalence(again.reset(seed=0), env.reset(seed=0), exact=True)


@both_wrappers
def test_a_vector_env_stacks_the_observations(small, wrapper):
    envs = gym.make_vec("ContactRec-v0", 2, "sync", wrappers=[wrapper], network=small)
    batch, _ = envs.reset(seed=4)
    alone, _ = wrapper(gym.make("ContactRec-v0", network=small)).reset(seed=5)
    assert data_equivalence({key: batch[key][1] for key in batch}, alone, exact=True)


def test_a_slate_has_a_mask_for_each_place(small):
    env = LocalGraphObservation(make(small, candidates=5, slate=3))
    env.reset(seed=0)
    seen, *_ = env.step([0, 1, 2])
    assert seen["action_mask"].shape == (15,)
    check_against_networkx(env, seen, (8,))


def test_the_mask_covers_the_whole_network_without_a_shortlist(small):
    env = ActionMaskObservation(make(small, candidates=None))
    seen, info = env.reset(seed=0)
    assert env.observation_space.contains(seen)
    allowed = env.unwrapped.allowed_contacts(info["user"])
    assert np.array_equal(np.flatnonzero(seen["action_mask"]), allowed)


@pytest.mark.parametrize("directed", [True, False])
def test_other_future_edges_and_users_change_nothing(directed):
    rng = np.random.default_rng(0)
    pairs = 2 * rng.permuted(rng.permutation(np.transpose(np.triu_indices(40, 1))), axis=1)
    futures = pairs[200:400], [*pairs[200:380], *pairs[400:420], (1, 2), (4, 33), (-5, 999)]
    networks = [contactrec.Network.from_edges(pairs[:200], f, directed=directed) for f in futures]
    envs = [LocalGraphObservation(make(network, candidates=6), (3, 2)) for network in networks]
    n_accepted = 0
    for seed in range(20):
        assert data_equivalence(*(env.reset(seed=seed)[0] for env in envs), exact=True)
        for first, second in zip(*map(play, envs), strict=True):
            if first[-1]["accepted"] != second[-1]["accepted"]:
                break  # an answer rightly tells of the future
            assert data_equivalence(first[0], second[0], exact=True)
            n_accepted += first[-1]["accepted"]
    assert n_accepted > 10


@pytest.mark.parametrize(
    ("options", "neighbours", "message"),
    [
        ({"candidates": None}, (8,), "candidates=32"),
        ({}, 8, "a count for each hop"),
        ({}, "8", "a count for each hop"),
        ({}, (8, -1), "from 1 to 1,000"),
        ({}, (2.5,), "whole number"),
        ({}, (100,) * 50, "over 1,000,000 nodes"),
    ],
)
def test_bad_arguments_are_refused(small, options, neighbours, message):
    with pytest.raises(ValueError, match=message):
        LocalGraphObservation(make(small, **options), neighbours)


@pytest.mark.parametrize("wrapper", [LocalGraphObservation, contactrec.GraphObservation])
def test_other_envs_are_refused(small, wrapper):
    for env in (gym.make("CartPole-v1"), gym.make_vec("ContactRec-v0", 2, network=small)):
        with pytest.raises(TypeError, match="single contactrec env"):
            wrapper(env)
