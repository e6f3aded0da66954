"""Zhang et al. (2023): the delayed and indirect effects of recommending friends.

Usage: python zhang.py [steps seeds]. The paper has 400 and 5.
"""

import math
import sys
from collections import defaultdict

import matplotlib.pyplot as plt
import numpy as np

import contactrec
from contactrec.toolkit.kernels import kernel

FOUNDERS, ARRIVALS = 100, 5
# A tenth of the users get a recommendation, and half accept. A refusal changes nothing, and the
# pair may be offered again, so that is the same as a twentieth who all accept.
SHARE = 0.1 * 0.5
METRICS = ["group-homophily", "local-clustering", "gini"]


class Society:
    """Users with hidden vectors, who link to strangers like them and then close triangles."""

    def n_newcomers(self, rounds):
        return FOUNDERS - 2 + ARRIVALS * rounds  # a network starts with at least two users

    def reset(self, world):
        # Closure has its own stream, so that every recommender meets the same users and strangers.
        self.rng, self.closure_rng = world.rng.spawn(2)
        founders = np.arange(FOUNDERS)
        self.group = np.append(founders % 2, self.rng.integers(2, size=ARRIVALS * world.rounds))
        self.vectors = self.rng.normal(np.eye(2)[self.group], np.sqrt(0.05))
        world.remove_edge(0, 1)
        world.join(founders[2:], self.group[founders[2:]])
        self.meet(world, *np.triu_indices(FOUNDERS, 1))
        for user in founders:
            self.close_triangles(world, user)

    def after_round(self, world):
        n_users = FOUNDERS + ARRIVALS * world.round
        newcomers = np.arange(n_users, n_users + ARRIVALS)
        world.join(newcomers, self.group[newcomers])
        strangers = [self.rng.choice(n_users, 100, replace=False) for _ in newcomers]
        self.meet(world, newcomers.repeat(100), np.concatenate(strangers))
        for user in newcomers:
            self.close_triangles(world, user)

    def meet(self, world, users, strangers):
        products = np.einsum("ij,ij->i", self.vectors[users], self.vectors[strangers])
        likes = self.rng.random(len(users)) < 1 / (1 + np.exp(5 - 2 * products))
        self.link(world, users[likes], strangers[likes])

    def close_triangles(self, world, user):
        nearby = self.closure_rng.permutation(self.nearby(world, user))
        self.link(world, user, nearby[: self.closure_rng.binomial(min(len(nearby), 10), 0.5)])

    def nearby(self, world, user):
        return world.graph.at_distance_two(user)

    def link(self, world, users, contacts):
        world.add_edge(users, contacts)


class Unmediated(Society):
    """The same, except that no triangle is closed across a recommended edge."""

    def reset(self, world):
        self.organic = defaultdict(set)
        super().reset(world)

    def nearby(self, world, user):
        friends = self.organic[user]
        return sorted(set().union(*map(self.organic.get, friends)) - friends - {user})

    def link(self, world, users, contacts):
        super().link(world, users, contacts)
        for user, contact in np.broadcast(users, contacts):
            self.organic[user].add(contact)
            self.organic[contact].add(user)


class FriendOfFriend:
    """Recommends a random user at distance 2."""

    def reset(self, env, seed):
        self.env, self.rng = env.unwrapped, np.random.default_rng([seed, 1])

    def act(self, observation):
        nearby = self.env.graph.at_distance_two(self.env.user)
        return nearby[int(self.rng.random() * len(nearby))] if len(nearby) else self.env.pass_action

    def update(self, user, contact, reward):
        pass


class Latent(FriendOfFriend):
    """Recommends v to u in proportion to exp(10 x_u · x_v), ignoring the least likely."""

    def reset(self, env, seed):
        super().reset(env, seed)
        vectors = self.env.dynamics[0].vectors
        self.affinity = np.exp(10 * vectors @ vectors.T)

    def act(self, observation):
        return draw_contact(self.env.state, self.affinity, self.rng.random())


@kernel
def draw_contact(state, affinity, draw):
    n_users = len(state.graph.present)
    weights = affinity[state.turn.user, :n_users] * state.turn.allowed[:n_users]
    weights *= weights > 0.1 / n_users * weights.sum()
    totals = weights.cumsum()
    return np.searchsorted(totals, draw * totals[-1], side="right")


def settings(steps):
    """The env of the paper's main experiment."""
    return {
        "network": contactrec.Network.from_edges([(0, 1)], directed=False),
        "split": "latest",
        "groups": [0, 1],
        "dynamics": [Society()],
        "rounds": steps,
        "acceptance": 1,
        "candidates": None,
        "can_pass": True,
        "retry_dropped": True,
    }


if __name__ == "__main__":
    steps, seeds = map(int, sys.argv[1:] or [400, 5])
    start, quarter, half = steps // 8, steps // 4, steps // 4 * 2
    study = contactrec.compare(
        {"none": "none", "latent": Latent(), "FoF": FriendOfFriend()},
        grid={
            "dynamics": {
                "plain": [Society()],
                "dropping": [Society(), contactrec.Unfollow("random")],
                "unmediated": [Unmediated()],
            },
            "window": {"to the end": (start, steps), "to halfway": (start, half)},
        },
        share=SHARE,
        redraw=True,
        seeds=seeds,
        metrics=METRICS,
        every=math.gcd(quarter, 10),
        workers=1,
        **settings(steps),
    )
    plain = study.table.query("dynamics == 'plain'")
    print(plain[["agent", "window", *METRICS]].round(3).to_string(index=False))
    for step in (quarter, half, steps):
        effects = study.effects(metrics=METRICS, round=step).query("window == 'to halfway'")
        print(f"\nEffects at step {step}:\n{effects.round(3).to_string(index=False)}")

    figure, panels = plt.subplots(3, 3, figsize=(11, 8), sharex=True, sharey="row")
    curves = study.history.groupby(["dynamics", "agent", "window", "round"])[METRICS].mean()
    for row, metric in zip(panels, METRICS, strict=True):
        for axes, world in zip(row, ["plain", "dropping", "unmediated"], strict=True):
            for agent, colour in [("none", "grey"), ("latent", "C0"), ("FoF", "C1")]:
                curve = curves.loc[world, agent][metric]
                axes.plot(curve["to the end"], ":", color=colour)
                axes.plot(curve["to halfway"], color=colour, label=agent)
            axes.axvspan(start, half, color="0.93")
            axes.set(title=world if metric == METRICS[0] else "", xlabel="Step", ylabel=metric)
            axes.label_outer()
    panels[1, 0].legend()
    figure.suptitle("Solid: recommending in the grey window. Dotted: recommending to the end.")
    figure.savefig("zhang.png", bbox_inches="tight")
