import numpy as np
import pytest

from helpers import STORED, started

pytest.importorskip("sb3_contrib")
import torch
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor, FlattenExtractor
from torch import nn

from contactrec_agents.deep import ModelAgent, SB3VecEnv, build_model

ALGORITHMS = ["ppo", "maskable-ppo", "dqn"]
ROWS = torch.linspace(0, 1, 12).reshape(1, 4, 3)
# What the stored models, which ask for Tanh but ran ReLU, gave for ROWS when they were saved.
LOGITS, VALUE = [-1.3223147, -1.3403949, -1.3911862, -1.5007629], -0.1220236
Q_VALUES = [0.4110305, 0.4400521, 0.6310661, 0.8544999]


class Squared(FlattenExtractor):
    def forward(self, observations):
        return super().forward(observations) ** 2


class Narrow(BaseFeaturesExtractor):
    def __init__(self, space):
        super().__init__(space, features_dim=7)


def built(network, algorithm, **arguments):
    return build_model(SB3VecEnv(8, network=network), algorithm, seed=0, policy_kwargs=arguments)


def widths(module):
    return [part.out_features for part in module.modules() if isinstance(part, nn.Linear)]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"activation_fn": nn.Tanh},
        {"activation_fn": nn.PReLU},
        {"net_arch": []},
        {"features_extractor_class": Squared},
    ],
)
def test_arguments_take_effect_in_the_model_its_file_and_its_agent(
    small, tmp_path, algorithm, arguments
):
    model = built(small, algorithm, **arguments)
    model.save(path := tmp_path / "model.zip")
    rows = started(small).reset(seed=0)[0]
    rows[5] = 0

    def values(model):
        tensor = torch.from_numpy(rows)[None]
        if algorithm == "dqn":
            return np.diff(model.q_net(tensor)[0].detach().numpy())
        return np.diff(model.policy.get_distribution(tensor).distribution.logits[0].detach())

    assert np.array_equal(values(type(model).load(path, device="cpu")), values(model))
    assert np.diff(ModelAgent(path).score_rows(rows)) == pytest.approx(
        values(model), rel=1e-6, abs=1e-5
    )
    assert np.array_equal(values(built(small, algorithm)), values(model)) == (not arguments)


@pytest.mark.parametrize("algorithm", ALGORITHMS[:2])
def test_the_critic_and_the_starting_weights_follow_their_arguments(small, algorithm):
    arguments = {"net_arch": {"pi": [8], "vf": [5, 6]}, "activation_fn": nn.ELU, "ortho_init": True}
    parts = built(small, algorithm, **arguments).policy.mlp_extractor
    assert (widths(parts.scorer), widths(parts.critic)) == ([8, 1], [5, 6])
    assert sum(isinstance(part, nn.ELU) for part in parts.critic.modules()) == 2
    first, _, last = parts.scorer.layers
    assert torch.allclose(first.weight @ first.weight.T, 2 * torch.eye(8), atol=1e-5)
    assert last.weight.norm().item() == pytest.approx(0.01)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_an_extractor_that_loses_the_rows_is_refused(small, algorithm):
    with pytest.raises(ValueError, match="features extractor gives 7"):
        built(small, algorithm, features_extractor_class=Narrow)


@pytest.mark.parametrize(
    ("algorithm", "name", "wanted"),
    [(PPO, "model-1-tanh.zip", LOGITS), (DQN, "model-1-tanh-dqn.zip", Q_VALUES)],
)
def test_version_1_keeps_the_layers_that_it_ran(small, tmp_path, algorithm, name, wanted):
    algorithm.load(STORED / name).save(again := tmp_path / "again.zip")
    for path in (STORED / name, again):
        model = algorithm.load(path, device="cpu")
        assert model.policy_kwargs["activation_fn"] is nn.Tanh
        if algorithm is PPO:
            values = model.policy.get_distribution(ROWS).distribution.logits
            assert model.policy.predict_values(ROWS).item() == pytest.approx(VALUE, abs=1e-6)
        else:
            values = model.q_net(ROWS)
        assert values[0].tolist() == pytest.approx(wanted, abs=1e-6)
        for agent in (ModelAgent(path), ModelAgent(model)):
            scores = agent.score_rows(ROWS[0].numpy())
            assert np.diff(scores) == pytest.approx(np.diff(wanted), abs=1e-6)

    model = algorithm.load(again, SB3VecEnv(2, network=small, **agent.env_options))
    before = model.policy.parameters_to_vector()
    assert np.abs(model.learn(256).policy.parameters_to_vector() - before).max() > 1e-5


def test_weights_of_a_later_version_are_refused(small):
    policy = built(small, "ppo").policy
    with pytest.raises(ValueError, match="newer contactrec"):
        policy.load_state_dict(policy.state_dict() | {"version": torch.tensor(3)})
