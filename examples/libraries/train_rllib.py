"""PPO with action masks in Ray RLlib. Needs the extra `rllib`.

Usage: train_rllib.py [STEPS]
"""

import sys

from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.tune import register_env
from retention import Critic, RowNetwork, make_env, masked, report

from contactrec.experiments.ray_backend import local_ray

steps = int(sys.argv[1]) if sys.argv[1:] else 51_200


class MaskedModule(TorchRLModule, ValueFunctionAPI):
    def setup(self):
        self.actor, self.critic = RowNetwork(), Critic()

    def _forward(self, batch, **kwargs):
        seen = batch[Columns.OBS]
        logits = masked(self.actor(seen["observation"]), seen["action_mask"])
        return {Columns.ACTION_DIST_INPUTS: logits}

    def compute_values(self, batch, embeddings=None):
        return self.critic(batch[Columns.OBS]["observation"])[..., 0]


register_env("retention", lambda options: make_env())
config = (
    PPOConfig()
    .environment("retention")
    .env_runners(num_env_runners=0, num_envs_per_env_runner=16)
    .rl_module(rl_module_spec=RLModuleSpec(module_class=MaskedModule))
    .training(gamma=0.97, lambda_=0.8, lr=3e-3, entropy_coeff=0.01, use_kl_loss=False)
    .training(train_batch_size_per_learner=1024, minibatch_size=256, num_epochs=4)
    .debugging(seed=0)
)

# RLlib always starts Ray, which runs code for whoever connects. This one listens on loopback alone.
with local_ray():
    ppo = config.build_algo()
    for _ in range(steps // 1024):
        ppo.train()
    report(ppo.get_module().actor)
    ppo.stop()
