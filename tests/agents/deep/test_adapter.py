import numpy as np
import pytest

pytest.importorskip("stable_baselines3")

from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor, VecNormalize

from contactrec_agents.deep import SB3VecEnv
from helpers import make, random_network

OPTIONS = {"network": random_network(0), "split": "test", "rounds": 2, "candidates": 4}


def episodes(envs, n_steps):
    """The return and length of each logged episode, copy by copy."""
    logged = [[] for _ in range(envs.num_envs)]
    for _ in range(n_steps):
        for log, info in zip(logged, envs.step(np.zeros(envs.num_envs, int))[3], strict=True):
            if "episode" in info:
                log.append((info["episode"]["r"], info["episode"]["l"]))
    return logged


@pytest.mark.parametrize("limit", [None, 9, 28])  # an episode has 28 steps
def test_the_adapter_matches_sb3s_own_vector_env(limit):
    options = OPTIONS | {"max_episode_steps": limit, "reward": "dgc-delta"}
    ours, theirs = SB3VecEnv(3, **options), DummyVecEnv([lambda: Monitor(make(**options))] * 3)
    assert ours.seed(5) == theirs.seed(5)
    assert np.array_equal(ours.reset(), theirs.reset())
    lengths = set()
    for actions in np.random.default_rng(0).integers(4, size=(70, 3)):
        (*arrays, infos), (*expected, expected_infos) = ours.step(actions), theirs.step(actions)
        for info in (*infos, *expected_infos):
            if "episode" in info:
                assert info["episode"].pop("t") >= 0
                lengths.add(info["episode"]["l"])
        np.testing.assert_equal((arrays, infos), (expected, expected_infos))
        np.testing.assert_equal(*(env.env_method("action_masks") for env in (ours, theirs)))
        assert ours.get_attr("user", 1) == theirs.get_attr("user", 1)
        assert ours.reset_infos == theirs.reset_infos
    assert lengths == {limit or 28}


def test_sb3_logs_episode_returns(capsys):
    envs = SB3VecEnv(2, **OPTIONS | {"reward": lambda step: 0.5, "max_episode_steps": 4})
    model = PPO("MlpPolicy", envs, n_steps=8, batch_size=16, n_epochs=1, verbose=1).learn(16)
    assert [(episode["r"], episode["l"]) for episode in model.ep_info_buffer] == [(2, 4)] * 4
    assert "ep_rew_mean" in capsys.readouterr().out
    assert evaluate_policy(model, VecNormalize(envs), 4) == (2, 0)


def test_a_vec_monitor_counts_each_episode_once():
    bare = SB3VecEnv(3, **OPTIONS)
    with pytest.warns(UserWarning, match="overwritten"):
        monitored = VecMonitor(SB3VecEnv(3, **OPTIONS))
    for envs in (bare, monitored):
        envs.seed(0)
        envs.reset()
    assert episodes(monitored, 60) == episodes(bare, 60)
    assert monitored.episode_count == 6


def test_episodes_joined_part_of_the_way_through_are_not_logged():
    envs = SB3VecEnv(4, stagger=True, max_episode_steps=8, reward=lambda step: 1, **OPTIONS)
    for _ in range(2):
        envs.reset()
        assert [info["user"] for info in envs.reset_infos] == envs.get_attr("user")
        assert episodes(envs, 17) == [[(8, 8)] * 2, [(8, 8)], [(8, 8)], [(8, 8)]]
