"""What the three examples share: the task, two small networks, and the final test."""

from statistics import mean

import gymnasium as gym
import torch
from torch import nn

import contactrec
import contactrec_agents

N_COLUMNS = 8  # an observation has a row of these for each of 16 candidates, and one for the pass


def make_env(split="train"):
    """Its observations are dicts with the keys "observation" and "action_mask"."""
    return contactrec.ActionMaskObservation(gym.make("ContactRec-Retention-v0", split=split))


class RowNetwork(nn.Module):
    """Gives a number for each row, with the same weights, so the rows' order does not matter."""

    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(N_COLUMNS, 32), nn.ReLU(), nn.Linear(32, 16), nn.ReLU(), nn.Linear(16, 1)
        )

    def forward(self, rows):
        return self.layers(3 * torch.as_tensor(rows) - 1)[..., 0]


class Critic(RowNetwork):
    """Values a state by its last row, the pass, which holds the user's patience and turns left."""

    def forward(self, rows):
        return super().forward(rows[..., -1:, :])


def masked(logits, mask):
    return logits.masked_fill(torch.as_tensor(mask) == 0, -1e8)


class Greedy:
    """An agent for `contactrec.evaluate` that takes the actor's best allowed action."""

    def __init__(self, actor):
        self.actor = actor

    def reset(self, env, seed): ...

    @torch.inference_mode()
    def act(self, seen):
        return masked(self.actor(seen["observation"]), seen["action_mask"]).argmax().item()

    def update(self, user, contact, reward): ...


def report(actor):
    """Print the mean reward of three episodes of the test split, beside that of two rivals."""
    env = make_env("test")
    players = {"trained policy": (Greedy(actor), env)}
    players |= {
        name: (contactrec_agents.make(name), env.env) for name in ("myopic-oracle", "random")
    }
    for name, player in players.items():
        results = [contactrec.evaluate(*player, seed, metrics=[]) for seed in range(3)]
        print(f"{name}: {mean(result.total_reward for result in results):.0f}")
