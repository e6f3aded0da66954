"""How much `share=` saves by jumping over idle turns, against passing each of them.

Usage: python benchmarks/studies.py
"""

from functools import partial

import numpy as np

import contactrec
import contactrec_agents
from common import print_table, race

SHARE, TURNS = 0.1, 400_000


class PassingEach:
    """The plain way: an agent that is asked at every turn, and passes for most users."""

    def __init__(self, agent):
        self.agent, self.update = agent, agent.update

    def reset(self, env, seed):
        self.agent.reset(env, seed)
        self.env = env
        self.is_on = (np.random.default_rng(seed).random(env.graph.n_users) < SHARE).tolist()

    def act(self, observation):
        return self.agent.act(observation) if self.is_on[self.env.user] else self.env.pass_action


def row(n_users):
    network = contactrec.synthetic_network(n_users, 5 * n_users)
    rounds, agent = TURNS // n_users, contactrec_agents.make("random")
    env = contactrec.ContactRecEnv(
        network, split="test", candidates=None, can_pass=True, rounds=rounds
    )
    evaluate = partial(contactrec.evaluate, env=env, metrics=[])
    times = race(
        {
            "each": partial(evaluate, PassingEach(agent)),
            "jumping": partial(evaluate, agent, share=SHARE),
        },
        repeats=3,
    )
    ratio = times["each"] / times["jumping"]
    return f"{n_users:,}", rounds, *(f"{one:.3f}" for one in times.values()), f"{ratio:.1f}x"


if __name__ == "__main__":
    header = ["Users", "Rounds", "Passing each (s)", "share=0.1 (s)", "Ratio"]
    print_table("A recommender for a tenth of the users", header, map(row, (1_000, 100_000)))
