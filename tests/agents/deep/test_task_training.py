"""Training on user streams, and the models that come of it."""

import gymnasium as gym
import numpy as np
import pytest

import contactrec
from helpers import STORED, started, started_task

pytest.importorskip("sb3_contrib")
from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy

from contactrec_agents.deep import ModelAgent, RowPolicy, SB3Streams, train

RETENTION, INTRODUCTIONS, *_ = contactrec.TASKS


def test_sb3_streams_repeat_the_streams_and_log_each_users_return(small):
    plain, ours = (
        kind(gym.make(RETENTION, network=small), 7) for kind in (contactrec.UserStreams, SB3Streams)
    )
    ours.seed(3)
    assert np.array_equal(ours.reset(), plain.reset(seed=3)[0])
    actions, returns = np.arange(7), 0
    for _ in range(30):
        assert np.array_equal(ours.env_method("action_masks"), plain.action_masks())
        observations, rewards, terminated, *_ = plain.step(actions)
        seen, paid, dones, infos = ours.step(actions)
        assert (paid.tolist(), dones.tolist()) == (rewards.tolist(), terminated.tolist())
        returns += rewards
    assert np.array_equal([info["terminal_observation"] for info in infos], observations)
    assert [info["episode"]["r"] for info in infos] == returns.tolist()
    assert np.array_equal(seen, plain.reset()[0])
    lengths = evaluate_policy(PPO(RowPolicy, ours), ours, 7, return_episode_rewards=True)[1]
    assert lengths == [30] * 7


@pytest.mark.parametrize("id_", contactrec.TASKS)
def test_a_tasks_model_records_its_task(small, tmp_path, id_):
    algorithm = "maskable-ppo" if id_ == RETENTION else "ppo"
    options = {"algorithm": algorithm, "steps": 500, "checkpoints": 1, "out": tmp_path / "m"}
    path = str(train(small, env=id_, **options).path)
    agent = ModelAgent(path)
    assert agent.task == id_
    table = contactrec.compare([path], small, env=id_, seeds=1, rounds=1, workers=1).table
    assert "own-settings" not in table
    assert len(agent.fit(small).recommend(7, k=3)) == 3
    other = RETENTION if id_ != RETENTION else INTRODUCTIONS
    for env in (None, other):
        with pytest.raises(ValueError, match=f"pass env='{id_}'"):
            contactrec.compare([path], small, env=env)
    for env in (started(small), started_task(other, small)):
        with pytest.raises(ValueError, match=f"trained on {id_}"):
            agent.reset(env)


def test_a_task_refuses_dqn_and_leaves_no_folder(small, tmp_path):
    with pytest.raises(ValueError, match="maskable-ppo"):
        train(small, env=RETENTION, algorithm="dqn", out=tmp_path / "m")
    assert not any(tmp_path.iterdir())


def test_a_tasks_training_resumes_for_that_task_alone(small, tmp_path):
    options = {"steps": 500, "checkpoints": 1, "out": tmp_path / "m.zip"}
    first = train(small, env=RETENTION, **options)
    first.path.unlink()
    with pytest.raises(FileExistsError, match="task"):
        train(small, env=INTRODUCTIONS, **options)
    assert train(small, env=RETENTION, **options).curve.equals(first.curve)


@pytest.mark.parametrize("id_", contactrec.TASKS)
def test_a_stock_policy_lists_contacts_as_it_rates_them_in_a_step(small, id_):
    env = started_task(id_, small)
    model = PPO("MlpPolicy", env, seed=0)
    agent, (observation, _) = ModelAgent(model), env.reset(seed=0)
    agent.reset(env, 0)
    logits = model.policy.get_distribution(model.policy.obs_to_tensor(observation)[0])
    expected = logits.distribution.logits[0, : len(agent.listed())].detach().numpy()
    assert np.allclose(agent.score_rows(observation[: len(expected)]), expected, rtol=0, atol=1e-6)
    assert len(agent.recommend(7, k=3)) == 3


def test_a_model_without_the_pass_is_refused_in_a_task(small):
    with pytest.raises(ValueError, match="can_pass than this env has"):
        contactrec.compare([str(STORED / "model-1.zip")], small, env=RETENTION, workers=1)


def test_the_stored_model_of_a_task_still_plays(small):
    agent = ModelAgent(STORED / "model-2-retention.zip")
    assert (agent.task, agent.env_options["can_pass"]) == (RETENTION, True)
    result = contactrec.evaluate(agent, started_task(RETENTION, small), metrics=[])
    assert (result.total_reward, result.accepted) == (103, 241)
