"""SB3 policies that score every candidate row with the same weights.

The order of the rows therefore does not matter, and a policy moves between networks. Saved
models name these classes and their layers, so neither may be renamed or reshaped.
"""

from itertools import pairwise
from typing import Any

from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from stable_baselines3.dqn.policies import DQNPolicy, QNetwork
from torch import Tensor, nn

_PADDING_SCORE = -1e4
CENTRE, GAIN = 0.3, 3.0  # bring the columns, most of them in [0, 1], to about unit spread


class RowScorer(nn.Module):
    """Maps flattened observations to a score for each row."""

    def __init__(self, shape: Any, hidden: list[int]) -> None:
        super().__init__()
        if len(shape) != 2:
            raise ValueError("a row policy needs a shortlist; make the env with candidates=32")
        self.shape = shape
        self.layers = _perceptron([shape[1], *hidden, 1])

    def forward(self, flat: Tensor) -> Tensor:
        rows = flat.unflatten(-1, self.shape)
        scores: Tensor = self.layers((rows - CENTRE) * GAIN).squeeze(-1)
        return scores.masked_fill(rows.sum(-1) == 0, _PADDING_SCORE)


class _ActorAndCritic(nn.Module):
    """Stands in for SB3's `MlpExtractor`. The critic sees the mean of each column."""

    def __init__(self, shape: Any, hidden: list[int]) -> None:
        super().__init__()
        self.scorer = RowScorer(shape, hidden)
        self.critic = nn.Sequential(_perceptron([shape[1], *hidden]), nn.ReLU())
        self.latent_dim_pi, self.latent_dim_vf = shape[0], hidden[-1]

    def forward(self, flat: Tensor) -> tuple[Tensor, Tensor]:
        return self.forward_actor(flat), self.forward_critic(flat)

    def forward_actor(self, flat: Tensor) -> Any:
        return self.scorer(flat)

    def forward_critic(self, flat: Tensor) -> Any:
        rows = flat.unflatten(-1, self.scorer.shape)
        return self.critic((rows.mean(-2) - CENTRE) * GAIN)


class _ScoresAsLogits:
    mlp_extractor: Any
    action_net: Any

    def _build(self: Any, lr_schedule: Schedule) -> None:
        hidden = self.net_arch["pi"] if isinstance(self.net_arch, dict) else self.net_arch
        self.mlp_extractor = _ActorAndCritic(self.observation_space.shape, hidden)
        self.action_net = nn.Identity()
        self.value_net = nn.Linear(hidden[-1], 1)
        self.optimizer = self.optimizer_class(
            self.parameters(), lr=lr_schedule(1), **self.optimizer_kwargs
        )


class RowPolicy(_ScoresAsLogits, ActorCriticPolicy):
    """For PPO and A2C."""


class MaskableRowPolicy(_ScoresAsLogits, MaskableActorCriticPolicy):
    """For MaskablePPO."""


class RowQPolicy(DQNPolicy):
    """For DQN."""

    def make_q_net(self) -> QNetwork:
        network = super().make_q_net()
        scorer = RowScorer(self.observation_space.shape, self.net_arch)
        network.q_net = nn.Sequential(scorer)
        return network.to(self.device)


def _perceptron(widths: list[int]) -> nn.Sequential:
    layers = [layer for sizes in pairwise(widths) for layer in (nn.Linear(*sizes), nn.ReLU(True))]
    return nn.Sequential(*layers[:-1])
