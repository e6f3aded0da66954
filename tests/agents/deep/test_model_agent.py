import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from typer.testing import CliRunner

import contactrec
from contactrec.cli import app
from contactrec_agents import rich_layout
from helpers import make, play, random_network, started

pytest.importorskip("sb3_contrib")
from sb3_contrib import RecurrentPPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecMonitor, VecNormalize

from contactrec_agents.deep import ModelAgent, RowPolicy, SB3VecEnv
from contactrec_agents.deep.preprocessing import could_be_raw


def trained(env, algorithm=PPO, policy="MlpPolicy"):
    size = {"buffer_size": 500} if algorithm is DQN else {"n_steps": 64, "n_epochs": 1}
    return algorithm(policy, env, seed=0, **size).learn(256)


def share_of_own_actions(agent, network, predict):
    """Among the steps at which the model wants an allowed action."""
    env = started(network, rounds=2, **agent.env_options)
    observation, _ = env.reset(seed=0)
    agent.reset(env, 0)
    matches = []
    for _ in range(80):
        agent.recommend(3, 2)  # asking must not disturb the episode
        wanted, action = predict(observation), agent.act(observation)
        matches += [action == wanted] * int(env.action_masks()[wanted])
        observation = env.step(action)[0]
    assert len(matches) > 20
    return np.mean(matches)


@pytest.mark.parametrize(
    ("algorithm", "policy", "candidates"),
    [
        (PPO, "MlpPolicy", 8),
        (PPO, RowPolicy, 8),
        (PPO, "MlpPolicy", None),
        (DQN, "MlpPolicy", 8),
        (DQN, "MlpPolicy", None),
    ],
)
def test_statistics_are_applied_or_asked_for(small, tmp_path, algorithm, policy, candidates):
    env = VecNormalize(VecMonitor(SB3VecEnv(2, network=small, candidates=candidates)), clip_obs=2)
    model = trained(env, algorithm, policy)
    model.save(path := tmp_path / "model.zip")
    env.save(statistics := tmp_path / "stats.pkl")

    def predict(observation):
        return model.predict(env.normalize_obs(observation), deterministic=True)[0]

    from_files = pickle.loads(pickle.dumps(copy.deepcopy(ModelAgent(path, statistics))))
    for agent in (ModelAgent(model), ModelAgent(path, env), from_files):
        assert share_of_own_actions(agent, small, predict) == 1
    assert share_of_own_actions(ModelAgent(path, check_observations=False), small, predict) < 1
    for bare in (path, algorithm.load(path)):
        with pytest.raises(ValueError, match="vec_normalize="):
            ModelAgent(bare)


def test_the_command_line_takes_statistics_and_refuses_wrong_ones(small, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    trained(env := VecNormalize(SB3VecEnv(2, network=small))).save("m.zip")
    env.save("right.pkl")
    VecNormalize(SB3VecEnv(2, network=small, candidates=3)).save("other.pkl")

    def run(agent):
        return CliRunner().invoke(app, f"compare --agent {agent} --rounds 1 --seeds 1 --workers 1")

    assert run("model:path=m.zip,vec_normalize=right.pkl").exit_code == 0
    assert "vec_normalize=stats.pkl" in run("m.zip").output
    assert "other observations" in run("model:path=m.zip,vec_normalize=other.pkl").output
    with pytest.raises(ValueError, match="holds no statistics"):
        ModelAgent("m.zip", "m.zip")


@pytest.mark.parametrize("algorithm", [PPO, DQN])
def test_normalised_rewards_need_no_statistics(small, tmp_path, algorithm):
    model = trained(VecNormalize(SB3VecEnv(2, network=small), norm_obs=False), algorithm)
    model.save(path := tmp_path / "model.zip")

    def predict(observation):
        return model.predict(observation, deterministic=True)[0]

    for agent in (ModelAgent(model), ModelAgent(path)):
        assert share_of_own_actions(agent, small, predict) == 1


def test_other_wrappers_are_refused(small, tmp_path):
    negated = gym.wrappers.TransformObservation(make(small), np.negative, None)
    trained(negated).save(path := tmp_path / "negated.zip")
    reversed_actions = gym.wrappers.TransformAction(make(small), lambda action: 31 - action, None)
    stacked = VecFrameStack(DummyVecEnv([lambda: make(small)]), 2)
    for model, message in [
        (path, "changed observations"),
        (PPO("MlpPolicy", negated), "behind TransformObservation"),
        (PPO("MlpPolicy", reversed_actions), "behind TransformAction"),
        (PPO("MlpPolicy", stacked), "VecFrameStack"),
    ]:
        with pytest.raises(ValueError, match=message):
            ModelAgent(model)


@pytest.mark.parametrize("directed", [True, False])
def test_the_envs_own_observations_pass_for_raw(small, directed):
    for network in (small, random_network(0, directed)):
        env = started(network, growth=0.2, **rich_layout())
        assert could_be_raw(np.array([step[0] for step in play(env)]), env.features)


@pytest.mark.parametrize("candidates", [8, None])
def test_a_recurrent_models_memory_follows_the_episode(small, tmp_path, candidates):
    model = trained(make(small, candidates=candidates), RecurrentPPO, "MlpLstmPolicy")
    model.save(path := tmp_path / "model.zip")
    agent, memory = ModelAgent(path), [None]

    def predict(observation):
        action, memory[0] = model.predict(observation, memory[0], deterministic=True)
        return action

    for _ in range(2):
        memory[0] = None
        assert share_of_own_actions(agent, small, predict) == 1
    assert share_of_own_actions(agent, small, lambda o: model.predict(o, deterministic=True)[0]) < 1
    assert (
        contactrec.compare([str(path)], small, seeds=1, rounds=1, workers=1).table["steps"].item()
    )
