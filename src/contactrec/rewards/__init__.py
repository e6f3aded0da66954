"""What a recommendation pays. Importing `built_in` declares the compiled rewards."""

from contactrec.rewards import built_in
from contactrec.rewards.batches import Pairs, Steps, batched
from contactrec.rewards.declaring import REWARDS, register_reward
from contactrec.rewards.step import RewardLike, Step, metric_reward

__all__ = [
    "REWARDS",
    "Pairs",
    "RewardLike",
    "Step",
    "Steps",
    "batched",
    "built_in",
    "metric_reward",
    "register_reward",
]
