"""The tasks' reference scores and figures, for docs/tasks.md.

    python benchmarks/tasks.py FOLDER [TASK ...]

Each policy is trained on the train split, and scored on the test split of the plain env. Models
and results are kept in FOLDER, so a stopped run resumes.
"""

import sys
import time
from functools import partial
from pathlib import Path

import gymnasium as gym
import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import contactrec
import contactrec_agents
import task_figures
from common import SETTINGS, available, cached, print_table, setting, shown
from contactrec.experiments.agents import CLASSIC_AGENTS
from contactrec.experiments.averages import margin
from contactrec_agents.bandits.linear import LinUCB

SEEDS = range(5)
WITH_REAL = available(["synthetic", "collegemsg", "email-eu"])
# Each task's networks, its scripted planner, and the one-line rules that suit its reward.
TASKS = {
    "Retention": (WITH_REAL, "retention-planner", ["greedy:column=same-community,lowest=True"]),
    "Introductions": (WITH_REAL, "introductions-planner", ["greedy:column=contact-minority"]),
    "EchoChamber": (
        ["synthetic"],
        None,
        [
            "greedy:column=moderation-change,at_least=0",
            "greedy:column=opinion-distance",
            "greedy:column=opinion-distance,lowest=True",
        ],
    ),
    "Equality": (
        ["synthetic"],
        None,
        ["greedy:column=dgc-change", "greedy:column=dgc-change,at_least=0"],
    ),
    "Timeline": (WITH_REAL, None, ["follows-back-first", "greedy:column=live-attention"]),
}
AGAINST_NONE = ("EchoChamber", "Equality")  # where much of the reward comes under any policy
TRAINED = {"ppo": {}, "ppo-gamma-0": {"gamma": 0.0}, "stock-ppo": None}
STOCK_STEPS = 250_000


def make(task, network, split):
    return gym.make(f"ContactRec-{task}-v0", network=setting(network)["network"], split=split)


def trained(folder, task, network, agent, seed):
    """The policy, with its learning curve and the processor time that it took."""
    import torch
    from stable_baselines3 import PPO

    from contactrec_agents.deep import ModelAgent, train

    torch.set_num_threads(1)
    stem = folder / "models" / f"{task}_{network}_{agent}_{seed}"

    def learn():
        started, curve = time.process_time(), {}
        if agent == "stock-ppo":
            model = PPO("MlpPolicy", make(task, network, "train"), seed=seed).learn(STOCK_STEPS)
        else:
            options = {"env": f"ContactRec-{task}-v0", "seed": seed, "settings": TRAINED[agent]}
            training = train(setting(network)["network"], checkpoints=15, **options)
            model, curve = training.model, training.curve.to_dict("list")
        seconds = time.process_time() - started
        stem.parent.mkdir(exist_ok=True)
        model.save(stem, exclude=["_last_obs"])
        return {"curve": curve, "training": seconds}

    record = cached(stem.with_suffix(".json"), learn)
    return ModelAgent(stem.with_suffix(".zip")), record


class PractisedLinUCB(LinUCB):
    """Keeps what it has learnt when it is reset, so that it can practise on the train split."""

    def forget(self):
        if not hasattr(self, "_model"):
            super().forget()


class ByTurn(gym.Wrapper):
    """For each of a user's turns, the means over users of what the agent did and earned."""

    def reset(self, **arguments):
        self.turns, self.steps = np.zeros(self.unwrapped.graph.n_users, int), []
        return super().reset(**arguments)

    def step(self, action):
        core = self.unwrapped
        user, contact = core.user, core.candidates[action]
        patience = core.graph.values["patience"][user] if "patience" in core.graph.values else -1
        is_unpaid = contact >= 0 and core.foresee(user, [contact])[1][0] <= 0
        self.turns[user] += 1
        result = super().step(action)
        self.steps.append((self.turns[user], patience, is_unpaid, result[1]))
        return result

    def summary(self):
        steps = pd.DataFrame(self.steps, columns=["turn", "patience", "unpaid", "reward"])
        by_turn = steps.assign(stayed=steps["patience"] != 0).groupby("turn").mean()
        by_patience = steps[steps["patience"] > 0].groupby("patience")["unpaid"].mean()
        return by_turn.to_dict("list") | {"unpaid-by-patience": by_patience.tolist()}


def play(folder, task, network, name, split, seed):
    env, record = make(task, network, split), {}
    if name in TRAINED:
        agent, record = trained(folder, task, network, name, seed)
    elif name.startswith("practised-linucb"):
        agent = PractisedLinUCB(float(name.rpartition("=")[2]))
        for episode in range(3):
            contactrec.evaluate(
                agent, make(task, network, "train"), 100 * seed + episode, metrics=[]
            )
    else:
        agent = contactrec_agents.make(name)
    planner = TASKS[task][1]
    is_pictured = planner and network == "synthetic" and name in ("ppo", "myopic-oracle", planner)
    env = ByTurn(env) if is_pictured else env
    metrics = {"EchoChamber": ["polarisation"], "Equality": ["dgc"]}.get(task, [])
    history = contactrec.evaluate(agent, env, seed, every=1000, metrics=metrics).history
    record |= (
        {"start": history[metrics[0]].iloc[0], "end": history[metrics[0]].iloc[-1]}
        if metrics
        else {}
    )
    return record | {"reward": history["reward"].iloc[-1], "by-turn": is_pictured and env.summary()}


def result(folder, task, network, agent, seed):
    def episode(name, split, seed):
        path = folder / f"{task}_{network}_{name.replace(':', '-')}_{split}_{seed}.json"
        return cached(path, partial(play, folder, task, network, name, split, seed))

    name = agent
    if options := SETTINGS.get(agent.removeprefix("practised-")):
        names = [f"{agent}:{option}" for option in options]
        name = max(names, key=lambda name: episode(name, "validation", 0)["reward"])
    keys = {"task": task, "network": network, "agent": agent, "seed": seed}
    return keys | episode(name, "test", seed)


def jobs(tasks):
    for seed in SEEDS:
        for task in tasks:
            networks, planner, rules = TASKS[task]
            agents = ["ppo", "ppo-gamma-0", "none", "myopic-oracle", "linucb", "practised-linucb"]
            agents += [*CLASSIC_AGENTS, *rules, *filter(None, [planner])]
            yield from ((task, network, agent, seed) for network in networks for agent in agents)
            if task == "Retention":
                yield task, "synthetic", "stock-ppo", seed


def standings(task, runs):
    """A table's cells for one task and network, by row."""
    _, planner, rules = TASKS[task]
    rewards = runs.pivot(index="seed", columns="agent", values="reward")
    control = rewards["none"]
    if task in AGAINST_NONE:
        rewards = rewards.sub(control, axis=0)
    means = rewards.mean()

    def best(names):
        name = means[names].idxmax()
        return f"{shown(rewards[name])} (`{name.removeprefix('greedy:column=')}`)"

    def ratio(rival):
        """Of the means. The margin is that of the difference, paired by seed."""
        spread = margin(rewards["ppo"] - rewards[rival]) / means[rival]
        return f"{means['ppo'] / means[rival]:.2f} ± {spread:.2f}"

    # Under replay the myopic oracle knows the future edges, so it is a ceiling and no rival.
    not_rivals = ["ppo", "stock-ppo", planner, "myopic-oracle" * (task == "Timeline")]
    strongest = means.drop(not_rivals, errors="ignore").idxmax()
    rows = {
        "**PPO, the recipe**": "ppo",
        "Stock PPO": "stock-ppo",
        "The recipe with gamma 0": "ppo-gamma-0",
        "Scripted planner (oracle)": planner,
        "Myopic oracle": "myopic-oracle",
        "LinUCB": "linucb",
        "LinUCB, after practice": "practised-linucb",
    }
    cells = {row: shown(rewards[name]) for row, name in rows.items() if name in rewards}
    cells |= {"Best classic agent": best(list(CLASSIC_AGENTS)), "Best greedy rule": best(rules)}
    cells |= {"Random": shown(rewards["random"])}
    cells["`none`" + ", its own return" * (task in AGAINST_NONE)] = shown(control)
    cells["PPO / myopic oracle"] = ratio("myopic-oracle")
    cells["PPO / strongest rival that does not plan"] = f"{ratio(strongest)} (`{strongest}`)"
    if planner:
        cells["PPO / scripted planner"] = ratio(planner)
    if task in AGAINST_NONE:
        cells["PPO / best greedy rule"] = ratio(means[rules].idxmax())
        ends = runs.groupby("agent")[["start", "end"]].mean()
        figures = (ends["start"]["none"], ends["end"]["none"], ends["end"]["ppo"])
        cells["The metric at the start / after `none` / after PPO"] = " / ".join(
            f"{x:.3g}" for x in figures
        )
    slowest = runs.query("agent == 'ppo'")["training"].max()
    return cells | {"The recipe's training, s": f"{slowest:.0f}"}


def in_a_row(name):
    env = gym.make("ContactRec-Introductions-v0", split="test", rounds=1, turns_per_visit=30)
    agent = contactrec_agents.make(name)
    return pd.Series(
        contactrec.evaluate(agent, env, seed, metrics=[]).total_reward for seed in SEEDS
    )


def report(results, folder):
    for task, runs in results.groupby("task", sort=False):
        by_network = runs.groupby("network", sort=False)
        table = pd.DataFrame({network: standings(task, rows) for network, rows in by_network})
        print_table(task, ["", *table.columns], table.fillna("").itertuples())
    if "Introductions" in {*results["task"]}:
        rows = [
            (name, shown(in_a_row(name))) for name in ("introductions-planner", "myopic-oracle")
        ]
        print_table("Introductions, with a user's 30 turns in a row", ["Agent", "Reward"], rows)
    on_default = results[results["network"] == "synthetic"]
    task_figures.curves(on_default).savefig(folder / "task-curves.png", dpi=100)
    if {"Retention", "Introductions"} <= {*results["task"]}:
        task_figures.behaviour(on_default).savefig(folder / "task-policies.png", dpi=100)


if __name__ == "__main__":
    out = Path(sys.argv[1])
    out.mkdir(parents=True, exist_ok=True)
    calls = (delayed(result)(out, *job) for job in jobs(sys.argv[2:] or TASKS))
    report(pd.DataFrame(Parallel(-1, batch_size=1)(calls)), out)
