"""A small graph neural network, trained by REINFORCE. Needs torch. Usage: gnn.py [STEPS]"""

import sys

import gymnasium as gym
import torch
from torch import nn

import contactrec

steps = int(sys.argv[1]) if sys.argv[1:] else 20_000
torch.manual_seed(0)
torch.set_num_threads(1)
network = contactrec.synthetic_network(150, 3000)


class Policy(nn.Module):
    """Two rounds of messages carry the "is-user" flag to the candidates, which are then scored."""

    def __init__(self, width: int = 16) -> None:
        super().__init__()
        self.layers = nn.ModuleList([nn.Linear(3 * 5, width), nn.Linear(3 * width, width)])
        self.score = nn.Linear(width, 1)

    def forward(self, graph: gym.spaces.GraphInstance) -> tuple[torch.Tensor, torch.Tensor]:
        nodes = torch.as_tensor(graph.nodes)
        hidden, actions = nodes[:, :5], nodes[:, 5].long()
        follows = torch.zeros(len(nodes), len(nodes))
        follows[*torch.as_tensor(graph.edge_links).T] = 1
        for layer in self.layers:
            messages = [hidden, (follows @ hidden).asinh(), (follows.T @ hidden).asinh()]
            hidden = layer(torch.cat(messages, dim=1)).relu()
        return actions[actions >= 0], self.score(hidden)[actions >= 0, 0]


def make(split: str) -> gym.Env:
    return contactrec.GraphObservation(
        gym.make("ContactRec-v0", network=network, split=split, rounds=3)
    )


def accepted_on_test(policy: Policy) -> int:
    env, total, terminated = make("test"), 0, False
    graph, _ = env.reset(seed=0)
    while not terminated:
        actions, logits = policy(graph)
        graph, _, terminated, _, info = env.step(actions[logits.argmax()].item())
        total += info["accepted"]
    return total


policy, env, baseline = Policy(), make("train"), 0.0
optimiser = torch.optim.Adam(policy.parameters(), lr=3e-3)
print("Accepted before training:", accepted_on_test(policy))
graph, _ = env.reset(seed=0)
for step in range(1, steps + 1):
    actions, logits = policy(graph)
    choices = torch.distributions.Categorical(logits=logits)
    choice = choices.sample()
    graph, reward, terminated, _, _ = env.step(actions[choice].item())
    (-(reward - baseline) * choices.log_prob(choice) - 0.01 * choices.entropy()).backward()
    baseline += 0.01 * (reward - baseline)
    if step % 32 == 0:
        optimiser.step()
        optimiser.zero_grad()
    if terminated:
        graph, _ = env.reset()
print("Accepted after training:", accepted_on_test(policy))
