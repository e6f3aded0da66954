"""Cinus et al. (2022): when recommenders strengthen echo chambers.

Usage: python cinus.py [users graphs steps]. The paper is said to use 400, 500 and 5000.
"""

import sys

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import contactrec
from contactrec_agents import ScoringAgent, make

N_USERS, N_GRAPHS, N_STEPS = map(int, sys.argv[1:] or [200, 8, 500])
STEPS = {"bounded-confidence": N_STEPS, "epistemic": 100}
GRID = {"network.homophily": [0.2, 0.8], "network.mixing": [0.05, 0.5, 0.95]}
MEAN_DEGREE, REWIRED = 12, 0.4


class OpinionBias(ScoringAgent):
    """Prefers users whose opinion is close."""

    def scores(self, user, contacts):
        opinions = self.env.graph.values["opinion"]
        weights = np.maximum(abs(opinions[contacts] - opinions[user]), 1e-4) ** -1.6
        return weights / weights.sum()


class Budgeted:
    """Another agent's best contact, whom the user takes with the chance of their score's quantile.

    It stops once it has made as many new edges as 40% of the starting ones.
    """

    def __init__(self, scorer):
        self.scorer = scorer

    def reset(self, env, seed):
        self.env, self.rng = env.unwrapped, np.random.default_rng([seed, 1])
        self.scorer.reset(env, seed)
        users = self.rng.choice(self.env.graph.n_users, self.env.graph.n_users // 4, replace=False)
        self.usual = np.sort(np.concatenate([self.scorer.options_for(one)[1] for one in users]))
        self.budget = int(REWIRED * self.env.graph.n_edges)

    def act(self, observation):
        if self.budget:
            contacts, scores = self.scorer.options_for(self.env.user)
            if self.rng.random() < self.usual.searchsorted(scores.max(), "right") / len(self.usual):
                return contacts[self.scorer.choose(scores)]
        return self.env.pass_action

    def update(self, user, contact, reward):
        self.budget -= 1


agents = {
    "none": "none",
    "Jaccard": Budgeted(make("jaccard:user_side=out")),
    "PageRank": Budgeted(make("pagerank:restart=0.15")),
    "Money": Budgeted(make("money:restart=0.15,circle_restart=0.15", circle=N_USERS // 10)),
    "opinion bias": Budgeted(OpinionBias()),
}
tables = []
for model, steps in STEPS.items():
    study = contactrec.compare(
        agents,
        f"lfr:n_users={N_USERS},mean_degree={MEAN_DEGREE}",
        grid=GRID,
        dynamics=[contactrec.Opinions(model), contactrec.Unfollow("random")],
        rounds=steps,
        share=2 * REWIRED * MEAN_DEGREE / steps,  # a user seeks two partners in each step
        redraw=True,
        acceptance=1,
        can_pass=True,
        retry_dropped=True,
        metrics=["nci", "rwc"],
        every=steps,
        seeds=N_GRAPHS,
        workers=1,
    )
    control = study.table.query("agent == 'none'")[[*GRID, "nci", "rwc"]]
    tables.append(study.effects(metrics=["nci", "rwc"]).assign(model=model))
    print(f"\n{model}, without a recommender:\n{control.round(3).to_string(index=False)}")
    print(f"\nEffects:\n{tables[-1].round(3).to_string(index=False)}")

figure, panels = plt.subplots(2, 2, figsize=(11, 7), sharex=True, layout="constrained")
effects = pd.concat(tables).eval("margin = high - effect").groupby(["metric", "model"])
for axes, ((metric, model), rows) in zip(panels.flat, effects, strict=True):
    bars = rows.pivot(index=[*GRID], columns="agent")
    bars["effect"].plot.bar(ax=axes, yerr=bars["margin"], rot=0, legend=False)
    axes.axhline(0, color="grey", linewidth=0.8)
    axes.set(title=model, xlabel="(homophily, mixing)", ylabel=f"Effect on {metric.upper()}")
figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=4)
figure.savefig("cinus.png")
