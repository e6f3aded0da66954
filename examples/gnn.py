"""Train a graph neural network with PyTorch Geometric. Needs the extra `gnn`."""

import argparse
import copy

import gymnasium as gym
import torch
from torch import nn
from torch_geometric.nn import DirGNNConv, SAGEConv

import contactrec
import contactrec_agents
from contactrec import LocalGraphObservation

LAYOUT = contactrec_agents.rich_layout()  # a shortlist of 32, with 49 columns for each candidate


class Policy(nn.Module):
    """Gives the log-odds that each candidate is accepted, from its row and its neighbourhood."""

    def __init__(self, width=16):
        super().__init__()
        self.encoder = nn.Linear(len(LocalGraphObservation.NODE_FEATURES), width)
        self.conv = DirGNNConv(SAGEConv(width, width))  # messages pass both ways along an edge
        self.head = nn.Sequential(
            nn.Linear(len(LAYOUT["features"]) + width, 32), nn.ReLU(), nn.Linear(32, 1)
        )
        nn.init.constant_(self.head[-1].bias, -3)  # most recommendations are refused

    def forward(self, seen):
        rows, nodes = torch.as_tensor(seen["observation"]), torch.as_tensor(seen["nodes"])
        # Join the batch's graphs into one, by numbering each graph's nodes after those before it.
        edges = torch.as_tensor(seen["edges"]).transpose(0, 1)
        edge_index = (edges + nodes.shape[1] * torch.arange(len(nodes))[:, None])[:, edges[0] >= 0]

        x = self.conv(self.encoder(nodes.flatten(0, 1)).relu(), edge_index).relu()
        candidates = x.unflatten(0, nodes.shape[:2])[:, : rows.shape[1]]  # node i is action i
        log_odds = self.head(torch.cat([3 * (rows - 0.3), candidates], dim=2))[..., 0]
        return log_odds.masked_fill(torch.as_tensor(seen["action_mask"]) == 0, -1e4)


def train(policy, env, steps, seed):
    """There is nothing to plan in this env, so learn to predict each step's own reward."""
    # An episode can outlast the training, so learn from 32 copies of the env, spread over one.
    copies, _, core = [], env.reset(seed=seed), env.unwrapped
    for _ in range(32):
        copies.append(copy.deepcopy(env))
        for _ in range(core.rounds * len(core.graph.present) // 32):
            if core.step(0)[2]:
                env.reset()
    envs = gym.vector.SyncVectorEnv([copies.pop] * 32, autoreset_mode="SameStep")
    seen, *_ = envs.step([0] * envs.num_envs)

    n_updates = max(steps // envs.num_envs, 1)
    optimiser = torch.optim.Adam(policy.parameters(), lr=1e-2, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0.02, n_updates)
    for _ in range(n_updates):
        log_odds = policy(seen)
        actions = torch.multinomial((2 * log_odds.detach()).softmax(dim=1), 1)  # explore a little
        seen, rewards, *_ = envs.step(actions[:, 0].numpy())
        chosen, accepted = log_odds.gather(1, actions)[:, 0], torch.as_tensor(rewards).float()
        optimiser.zero_grad()
        nn.functional.binary_cross_entropy_with_logits(chosen, accepted).backward()
        optimiser.step()
        schedule.step()


@torch.inference_mode()
def score(policy, env, seed):
    """The total reward of an episode of the policy's best actions."""
    (seen, _), total, is_over = env.reset(seed=seed), 0.0, False
    while not is_over:
        action = policy({key: value[None] for key, value in seen.items()}).argmax()
        seen, reward, is_over, *_ = env.step(action.item())
        total += reward
    return total


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", nargs="?", type=int, default=100_000)
    parser.add_argument("--network", default="synthetic", help="a name or a file")
    parser.add_argument("--future", help="a file of the network's later edges")
    parser.add_argument("--reciprocal", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--rounds", type=int, default=3)
    given = parser.parse_args()
    network = (
        contactrec.read_network(given.network, given.future) if given.future else given.network
    )
    options = {"network": network, "reciprocal": given.reciprocal, "rounds": given.rounds}
    torch.manual_seed(0)
    torch.set_num_threads(1)

    def make(split):
        return LocalGraphObservation(gym.make("ContactRec-v0", split=split, **options, **LAYOUT))

    policy = Policy()
    train(policy, make("train"), given.steps, seed=0)
    chance = contactrec.evaluate(contactrec_agents.make("random"), make("test").env, metrics=[])
    print(f"Accepted at random: {chance.total_reward:.0f}")
    print(f"Accepted after training: {score(policy, make('test'), seed=0):.0f}")
