"""Fabbri et al. (2022): the exposure that recommenders give a minority, round after round.

Usage: python fabbri.py [users seeds]. We lack the paper's network, Tuenti, so this grows one.
"""

import sys

import matplotlib.pyplot as plt

import contactrec
from contactrec_agents import ScoringAgent, make

N_USERS, N_SEEDS = map(int, sys.argv[1:] or [2000, 5])
RECOMMENDERS = {
    "Adamic-Adar": "adamic-adar:user_side=out,common_side=out,smoothing=1",
    "ALS": "imf:factors=32,sweeps=10,refit_every=1",
    "random": "random",
}
# The minority's share, its homophily and the majority's. The paper's table has the first five.
GROUPS = [(0.3, 0.42, 0.14), (0.1, 0.4, 0), (0.45, 0.5, 0), (0.3, -0.25, 0), (0.3, 0.5, 0.2)]
GROUPS += [(0.1, 0.2, 0), (0.3, 0.2, 0), (0.3, 0.4, 0)]


def network(groups, seed):
    """As sparse as Tuenti, to which the recommendations add 64% more edges."""
    grown = contactrec.synthetic_network(N_USERS, int(6.25 * N_USERS), n_future=0, seed=seed)
    names = "minority_share", "minority_homophily", "majority_homophily"
    return contactrec.rewired_network(grown, seed=seed, **dict(zip(names, groups, strict=True)))


class Nearby(ScoringAgent):
    """Another agent's choice among the users at distance 2."""

    def __init__(self, name):
        self.scorer = make(name)

    def prepare(self):
        self.scorer.reset(self.env, int(self.rng.integers(2**32)))

    def listed(self):
        nearby = self.env.graph.at_distance_two(self.env.user)
        return nearby[self.env.action_masks()[nearby]]

    def scores(self, user, contacts):
        return self.scorer.scores(user, contacts)


study = contactrec.compare(
    {label: Nearby(name) for label, name in RECOMMENDERS.items()},
    network,
    grid={"network.groups": GROUPS},
    groups="minority",
    rounds=20,
    share=0.2,
    redraw=True,
    can_pass=True,
    slate=3,
    acceptance=[0.469, 0.296, 0.235],
    metrics=["exposure-share", "gini-minority", "gini-majority"],
    every=1,
    seeds=N_SEEDS,
    workers=1,
)
history = study.history.rename(columns={"exposure-share-interval": "exposure"})
runs = history.set_index(["network.groups", "agent", "seed", "round"])
exposure = runs["exposure"].unstack("round", sort=False)
ginis = runs[["gini-minority", "gini-majority"]]
changes = ginis.xs(20, level="round") - ginis.xs(0, level="round")
changes = changes.assign(first=exposure[1], last=exposure[20], rise=exposure[20] - exposure[1])
summary = changes.groupby(["network.groups", "agent"], sort=False).agg(["mean", "sem"])
print(
    f"Exposure in the first and last rounds, and changes in Gini:\n{summary.round(3).to_string()}"
)

figure, panels = plt.subplots(2, 4, figsize=(12, 6), sharex=True, layout="constrained")
cells = history.query("round > 0").groupby("network.groups", sort=False)
for axes, groups, (_, cell) in zip(panels.flat, GROUPS, cells, strict=True):
    cell.pivot_table("exposure", "round", "agent").plot(ax=axes, legend=False)
    axes.axhline(groups[0], color="grey", linestyle="--")
    axes.set(title="s = {}, h = {} and {}".format(*groups), xticks=[1, 10, 20])
figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=3)
figure.supylabel("The minority's exposure (dashed: its share s)")
figure.savefig("fabbri.png")
