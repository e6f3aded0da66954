"""PPO with action masks in Tianshou. Needs the extra `tianshou`.

Usage: train_tianshou.py [STEPS]
"""

import sys

import numpy as np
import torch
from retention import Critic, RowNetwork, make_env, masked, report
from tianshou.algorithm import PPO
from tianshou.algorithm.modelfree.reinforce import DiscreteActorPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.trainer import OnPolicyTrainerParams

steps = int(sys.argv[1]) if sys.argv[1:] else 51_200
torch.manual_seed(0)
np.random.seed(0)  # noqa: NPY002 (Tianshou shuffles with NumPy's global generator)


class MaskedActor(torch.nn.Module):
    """Tianshou hands over a dict observation as a `Batch`, with an attribute for each key."""

    def __init__(self):
        super().__init__()
        self.rows = RowNetwork()

    def forward(self, seen, state=None, info=None):
        return masked(self.rows(seen.observation), seen.action_mask), state


class BatchCritic(Critic):
    def forward(self, seen):
        return super().forward(seen.observation)


envs = DummyVectorEnv([make_env] * 16)
actor = MaskedActor()
ppo = PPO(
    policy=DiscreteActorPolicy(actor=actor, action_space=envs.action_space[0]),
    critic=BatchCritic(),
    optim=AdamOptimizerFactory(lr=3e-3),
    gamma=0.97,
    gae_lambda=0.8,
    ent_coef=0.01,
)
envs.seed(0)
ppo.run_training(
    OnPolicyTrainerParams(
        training_collector=Collector(ppo, envs, VectorReplayBuffer(1024, len(envs))),
        max_epochs=1,
        epoch_num_steps=steps,
        collection_step_num_env_steps=1024,
        update_step_num_repetitions=4,
        batch_size=256,
        show_progress=False,
        verbose=False,
    )
)

report(actor.rows)
