"""A reward or user model gives the same episode in Python, compiled, or batched."""

import copy

import gymnasium as gym
import numba
import numpy as np
import pytest

import contactrec
from contactrec.rewards import batched


def everything(step):
    graph, user, contact = step.graph, step.user, step.contact
    total = graph.in_degree[contact] + 2 * graph.out_degree[user] + graph.n_edges / graph.n_users
    total += graph.community[user] + 3 * graph.group[contact] + len(graph.present) * graph.directed
    total += graph.has_edge(contact, user) + graph.values["patience"][user]
    for place, other in enumerate(graph.predecessors(contact)):
        total += place * other
    return total + step.accepted + step.delta("dgc")


def in_python(step):
    return step.accepted * step.graph.in_degree[step.contact] + 1000 * step.delta("ccc") - step.user


def in_batches(steps):
    return steps.accepted * steps.in_degree(steps.contact) + 1000 * steps.delta("ccc") - steps.user


def chance(graph, user, contact):
    return 1 / (1 + graph.out_degree[contact] % 3)


def chances(pairs):
    return 1 / (1 + pairs.out_degree(pairs.contact) % 3)


def rewards_of(env, n_steps=300):
    env.reset(seed=0)
    env.action_space.seed(0)
    rewards = []
    for _ in range(n_steps):
        _, reward, is_over, *_ = env.step(env.action_space.sample())
        rewards.append(reward)
        if is_over is True:
            env.reset()
    return np.array(rewards)


def test_a_compiled_reward_sees_what_a_python_one_does(small):
    options = {"network": small, "groups": "degree", "acceptance": chance, "can_pass": True}
    options |= {"dynamics": [contactrec.Patience(3), contactrec.Unfollow()]}
    plain, compiled = (
        gym.make("ContactRec-v0", reward={reward: 0.5, "acceptance": 2}, **options)
        for reward in (everything, numba.njit(everything))
    )
    expected = rewards_of(plain)
    assert len(set(expected)) > 100
    assert rewards_of(compiled) == pytest.approx(expected, rel=1e-12)
    assert rewards_of(copy.deepcopy(compiled)) == pytest.approx(expected, rel=1e-12)


def test_a_compiled_reward_is_paid_for_refusals_whose_delta_is_zero(small):
    plain, compiled = (
        rewards_of(gym.make("ContactRec-v0", network=small, reward=reward))
        for reward in (in_python, numba.njit(in_python))
    )
    assert (plain < 0).any()
    assert np.array_equal(compiled, plain)


@pytest.mark.parametrize(
    ("reward", "error", "message"),
    [
        (lambda step: np.nan, ValueError, "<lambda> returned NaN"),
        (lambda step: step.graph.in_degree[10**8], IndexError, "out of bounds"),
        (lambda step: step.graph.has_edge(-1, 0), IndexError, "outside range"),
        (lambda step: step.graph.group[0], ValueError, "groups="),
        (lambda step: step.graph.values["mood"][0], KeyError, "'mood'"),
        (lambda step: step.delta("rae"), numba.TypingError, "write out one of dgc"),
        (lambda step: step.graph.in_degree.fill(0), numba.TypingError, "readonly"),
    ],
)
def test_a_slip_in_a_compiled_reward_raises(small, reward, error, message):
    with pytest.raises(error, match=message):
        rewards_of(gym.make("ContactRec-v0", network=small, reward=numba.njit(reward)))


@pytest.mark.parametrize("dynamics", [(), [contactrec.Unfollow()]])
@pytest.mark.parametrize("mode", ["single", "sync", "vector_entry_point"])
def test_batched_functions_match_plain_ones(small, mode, dynamics):
    def make(mode, **options):
        options |= {"network": small, "rounds": 2, "can_pass": True, "dynamics": dynamics}
        if mode == "single":
            return gym.make("ContactRec-v0", **options)
        return gym.make_vec("ContactRec-v0", 3, vectorization_mode=mode, **options)

    plain = {"reward": {in_python: 2, "dgc": 1}, "acceptance": chance}
    expected = rewards_of(make("single" if mode == "single" else "sync", **plain))
    assert (expected > 0).any()
    for options in (
        plain,
        plain | {"acceptance": batched(chances)},
        {"reward": {batched(in_batches): 2, "dgc": 1}, "acceptance": batched(chances)},
    ):
        assert np.array_equal(rewards_of(make(mode, **options)), expected)


def test_a_vector_env_makes_one_call_for_the_copies_that_asked(small):
    calls = []
    reward = batched(lambda steps: calls.append(steps) or np.ones(len(steps.user)))
    envs = gym.make_vec("ContactRec-v0", 3, network=small, reward=reward, can_pass=True)
    envs.reset(seed=0)
    _, rewards, _, _, infos = envs.step([0, 32, 0])
    (steps,) = calls
    assert rewards.tolist() == [1, 0, 1]
    assert steps.copy.tolist() == [0, 2]
    assert steps.contact.tolist() == infos["contact"][[0, 2]].tolist()
    assert steps.graphs == [envs.envs[0].graph, envs.envs[2].graph]
    with pytest.raises(RuntimeError, match="are over"):
        steps.delta("dgc")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"reward": batched(lambda steps: 1.0)}, "a number for each of the batch's 2"),
        ({"reward": batched(lambda steps: np.array([0, np.nan]))}, "a finite number"),
        ({"acceptance": batched(lambda pairs: np.array([0, 2]))}, "a chance from 0 to 1"),
        ({"reward": batched(lambda steps: steps.in_degree([0, 10**8]))}, "user indices"),
    ],
)
def test_a_bad_batch_is_an_error(small, options, message):
    envs = gym.make_vec("ContactRec-v0", 2, network=small, **options)
    envs.reset(seed=0)
    with pytest.raises((TypeError, ValueError), match=message):
        envs.step([0, 0])
    with pytest.raises(gym.error.ResetNeeded):
        envs.step([0, 0])
