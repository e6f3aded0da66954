"""PPO with action masks in TorchRL. Needs the extra `torchrl`.

Usage: train_torchrl.py [STEPS]
"""

import sys

import gymnasium as gym
import torch
from retention import Critic, RowNetwork, make_env, report
from tensordict.nn import TensorDictModule
from torchrl.collectors import Collector
from torchrl.envs import DTypeCastTransform, GymWrapper
from torchrl.modules import MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

steps = int(sys.argv[1]) if sys.argv[1:] else 51_200
torch.manual_seed(0)

copies = gym.vector.SyncVectorEnv([make_env] * 16, autoreset_mode="SameStep")
env = GymWrapper(copies, categorical_action_encoding=True)
env = env.append_transform(DTypeCastTransform(torch.int8, torch.bool, in_keys=["action_mask"]))
env.set_seed(0)

actor = RowNetwork()
policy = ProbabilisticActor(
    TensorDictModule(actor, in_keys=["observation"], out_keys=["logits"]),
    in_keys={"logits": "logits", "mask": "action_mask"},
    distribution_class=MaskedCategorical,
    return_log_prob=True,
)
critic = ValueOperator(Critic(), in_keys=["observation"])
advantage = GAE(gamma=0.97, lmbda=0.8, value_network=critic, average_gae=True)
ppo = ClipPPOLoss(policy, critic, entropy_coeff=0.01)
optimiser = torch.optim.Adam(ppo.parameters(), lr=3e-3)
collector = Collector(
    env, policy, frames_per_batch=1024, total_frames=steps, auto_register_policy_transforms=False
)

for rollout in collector:
    with torch.no_grad():
        turns = advantage(rollout).reshape(-1)
    for _ in range(4):
        for batch in turns[torch.randperm(len(turns))].split(256):
            losses = ppo(batch)
            optimiser.zero_grad()
            (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
            optimiser.step()

report(actor)
