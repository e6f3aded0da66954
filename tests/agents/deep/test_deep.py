import numpy as np
import pytest

import contactrec
import contactrec_agents
from helpers import STORED, make, started

pytest.importorskip("sb3_contrib")
import torch
from sb3_contrib import ARS, QRDQN, TRPO, MaskablePPO
from stable_baselines3 import A2C, DQN, PPO

from contactrec_agents.deep import ModelAgent, SB3VecEnv, build_model, train

ALGORITHMS = ["ppo", "maskable-ppo", "dqn"]


def test_staggered_copies_cover_the_episode(small):
    env = SB3VecEnv(5, network=small, stagger=True)
    env.reset()
    assert env.get_attr("round") == [0, 2, 4, 6, 8]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_row_policies_ignore_order_and_padding(small, algorithm):
    agent = ModelAgent(build_model(SB3VecEnv(64, network=small), algorithm, seed=0))
    env = started(small)
    agent.reset(env)
    rows, order = env.reset(seed=0)[0], np.random.default_rng(0).permutation(32)
    rows[-3:] = 0
    values = agent._action_values(rows)
    assert agent._action_values(rows[order]) == pytest.approx(values[order], abs=1e-5)
    assert values[-3:].max() < values[:-3].min() - 100
    assert np.diff(agent.score_rows(rows[:-3])) == pytest.approx(np.diff(values[:-3]), abs=1e-5)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_recipes_learn_and_move_to_another_network(algorithm):
    torch.set_num_threads(1)
    agent = ModelAgent(train(algorithm=algorithm, steps=40_000, checkpoints=1).model)
    env = make(contactrec.synthetic_network(500, seed=9), **agent.env_options)
    trained, blind = (
        contactrec.evaluate(a, env, metrics=[]) for a in (agent, contactrec_agents.make("random"))
    )
    assert trained.accepted > 1.3 * blind.accepted


def test_training_saves_checkpoints_and_keeps_the_best(small, tmp_path):
    training = train(small, steps=9000, checkpoints=3, out=tmp_path / "model")
    saved = {path.name for path in (tmp_path / "model-training").iterdir()}
    assert saved == {
        "curve.csv",
        "curve.png",
        "progress.json",
        "settings.json",
        *(f"{steps}.zip" for steps in training.curve["steps"]),
    }
    for agent in (contactrec_agents.make(str(tmp_path / "model.zip")), ModelAgent(training.model)):
        result = contactrec.evaluate(agent, make(small, split="validation", **agent.env_options))
        assert result.total_reward / result.steps == training.curve["validation"].max()
    with pytest.raises(FileExistsError, match="already exists"):
        train(small, out=tmp_path / "model.zip")


@pytest.mark.parametrize("candidates", [5, None])
@pytest.mark.parametrize("algorithm", [PPO, A2C, MaskablePPO, DQN, QRDQN, TRPO, ARS])
def test_any_saved_model_is_an_agent_that_brings_its_own_env(
    small, tmp_path, algorithm, candidates
):
    options = {"candidates": candidates, "features": ["user-out-degree", "user-in-degree"]}
    untied = {"zero_policy": False} if algorithm is ARS else {}  # the agent breaks ties at random
    model = algorithm("MlpPolicy", make(small, **options), seed=0, **untied)
    model.save(path := str(tmp_path / "stock.zip"))
    table = contactrec.compare([path], small, seeds=1, reward=lambda step: 1, workers=1).table
    assert table["mode"].item() == ("shortlist of 5" if candidates else "whole network")
    assert table["reward"].item() == table["steps"].item()

    agent, env = ModelAgent(path), started(small, **options)
    agent.reset(env)
    observation, _ = env.reset(seed=0)
    wanted, _ = model.predict(observation, deterministic=True)
    assert agent.act(observation) == wanted or not env.action_masks()[wanted]
    assert len(agent.recommend(3, 4)) == 4
    with pytest.raises(ValueError, match="trained with other"):
        agent.reset(started(small))


def test_a_model_of_format_1_still_plays():
    agent = ModelAgent(STORED / "model-1.zip")
    env = make(**agent.env_options)
    classic = contactrec.evaluate(contactrec_agents.make("adamic-adar"), env, metrics=[])
    assert contactrec.evaluate(agent, env, metrics=[]).accepted > 1.1 * classic.accepted
