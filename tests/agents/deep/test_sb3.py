import gymnasium as gym
import pytest

from contactrec import Opinions
from contactrec.rewards import REWARDS
from helpers import make

pytest.importorskip("sb3_contrib")
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import SubprocVecEnv

ALGORITHMS = [(PPO, {"n_steps": 64}), (MaskablePPO, {"n_steps": 64}), (DQN, {"buffer_size": 500})]


def assert_learns(algorithm, options, env):
    model = algorithm("MlpPolicy", env, seed=0, **options)
    before = model.policy.parameters_to_vector()
    model.learn(256)
    assert (model.policy.parameters_to_vector() != before).any()
    assert model.ep_info_buffer


@pytest.mark.filterwarnings("ignore:.*unconventional shape")
@pytest.mark.parametrize("candidates", [8, None])
@pytest.mark.parametrize("reward", REWARDS)
def test_sb3_accepts_the_env(small, reward, candidates):
    dynamics = [Opinions()] * (reward == "polarisation-fall")
    options = {"candidates": candidates, "groups": "minority", "dynamics": dynamics}
    check_env(make(small, reward=reward, **options))


@pytest.mark.parametrize("candidates", [8, None])
@pytest.mark.parametrize(("algorithm", "options"), ALGORITHMS)
def test_stock_algorithms_train(small, algorithm, options, candidates):
    env = gym.make("ContactRec-v0", network=small, rounds=1, candidates=candidates)
    assert_learns(algorithm, options, env)


def test_stock_algorithms_train_in_subprocesses(small):
    arguments = {"network": small, "rounds": 1, "reward": lambda step: float(step.accepted)}
    env = make_vec_env(
        "contactrec:ContactRec-v0", 2, env_kwargs=arguments, vec_env_cls=SubprocVecEnv
    )
    try:
        for algorithm, options in ALGORITHMS:
            assert_learns(algorithm, options, env)
    finally:
        env.close()
