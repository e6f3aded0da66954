import copy

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode

from helpers import random_network

OPTIONS = [
    {"candidates": 4, "reward": "dgc-delta"},
    {"candidates": None, "growth": 0.3, "fatigue": 0.2},
    {"candidates": 4, "reward": lambda step: step.contact, "acceptance": "homophily"},
]


def make_pair(mode, threads, options):
    options = {"network": random_network(0), "split": "test", "rounds": 12, **options}
    native = gym.make_vec("ContactRec-v0", 5, autoreset_mode=mode, threads=threads, **options)
    return native, gym.make_vec("ContactRec-v0", 5, "sync", {"autoreset_mode": mode}, **options)


@pytest.mark.parametrize("options", OPTIONS)
@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("mode", AutoresetMode)
def test_it_matches_separate_envs_step_for_step(mode, threads, options):
    native, separate = make_pair(mode, threads, options)
    assert type(native.unwrapped).__name__ == "ContactRecVectorEnv"
    assert data_equivalence(native.reset(seed=7), separate.reset(seed=7), exact=True)
    native.action_space.seed(0)
    n_ends = 0
    for number in range(400):
        actions = native.action_space.sample()
        ours, theirs = native.step(actions), separate.step(actions)
        assert data_equivalence(ours, theirs, exact=True)
        assert np.array_equal(native.action_masks(), separate.call("action_masks"))
        n_ends += ours[2].sum()
        if mode == AutoresetMode.DISABLED and ours[2].any():
            resets = (env.reset(options={"reset_mask": ours[2]}) for env in (native, separate))
            assert data_equivalence(*resets, exact=True)
        if number == 100:
            native = copy.deepcopy(native)
    assert n_ends >= 10
    assert native.call("metrics") == separate.call("metrics")
    assert native.get_attr("user") == separate.get_attr("user")


def test_misuse_is_a_clear_error():
    env = gym.make_vec("ContactRec-v0", 2, network=random_network(0))
    with pytest.raises(gym.error.ResetNeeded):
        env.step([0, 0])
    env.reset()
    for actions in ([0], [0, 32], [-1, 0], [0.5, 0]):
        with pytest.raises(ValueError, match="2 integers from 0 to 31"):
            env.step(actions)
