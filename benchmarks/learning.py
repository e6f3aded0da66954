"""Train on the train split and report on the test split, for docs/results.md.

    python benchmarks/learning.py FOLDER

Results are kept in FOLDER, so a stopped run resumes.
"""

import sys
from pathlib import Path

import gymnasium as gym
import pandas as pd
from joblib import Parallel, delayed
from matplotlib.figure import Figure

import contactrec
import contactrec_agents
from common import SETTINGS, available, cached, print_table, setting, shown
from contactrec.experiments.agents import CLASSIC_AGENTS
from contactrec.experiments.averages import margin
from contactrec_agents import rich_layout

NETWORKS = available(["synthetic", "twitter", "collegemsg", "email-eu"])
SEEDS = range(5)
METRICS = ["dgc", "ccc", "cegc"]
STEPS = {"acceptance": 400_000}  # other rewards level off sooner
OTHER_STEPS = 150_000
ALGORITHMS = ["stock-ppo", "ppo", "maskable-ppo", "dqn"]
BANDITS = ["epsilon-greedy", "thompson"]
FIXED = [name for name in CLASSIC_AGENTS if name not in BANDITS]
TRADE_OFF_WEIGHTS = [0.5, 0.8]


def result(folder, network, reward, agent, seed, mode="shortlist"):
    """One test episode, after any training or tuning. All get the same shortlist and columns."""
    weights = None if isinstance(reward, str) else reward.items()
    label = "+".join(f"{w:g}{name}" for name, w in weights) if weights else reward
    options = setting(network) | {"reward": reward}
    options |= rich_layout(reward) if mode == "shortlist" else {"candidates": None}

    def play(name, split, seed):
        player = _trained(name, options, STEPS.get(label, OTHER_STEPS), seed)
        env = gym.make("ContactRec-v0", split=split, **options)
        metrics = [*METRICS, "shortlist-recall"]
        history = contactrec.evaluate(player, env, seed, every=10, metrics=metrics).history
        return history.iloc[-1].to_dict()

    def episode(name, split, seed):
        path = folder / f"{network}_{label}_{name.replace(':', '-')}_{mode}_{split}_{seed}.json"
        return cached(path, lambda: play(name, split, seed))

    name = agent
    if agent in SETTINGS:
        names = [f"{agent}:{option}" for option in SETTINGS[agent]]
        name = max(names, key=lambda name: episode(name, "validation", 0)["reward"])
    keys = {"network": network, "objective": label, "agent": agent, "mode": mode, "seed": seed}
    return keys | episode(name, "test", seed)


def _trained(agent, options, steps, seed):
    if agent not in ALGORITHMS:
        return contactrec_agents.make(agent)
    from stable_baselines3 import PPO

    from contactrec_agents.deep import ModelAgent, train

    if agent == "stock-ppo":
        env = gym.make("ContactRec-v0", **options)
        return ModelAgent(PPO("MlpPolicy", env, seed=seed).learn(100_000 // 2048 * 2048))
    return ModelAgent(train(algorithm=agent, steps=steps, seed=seed, **options).model)


def jobs():
    for seed in SEEDS:
        for network in NETWORKS:
            for reward in ["acceptance", *METRICS]:
                rule = "follows-back-first" if reward == "acceptance" else "raises-first"
                for agent in ("ppo", "linucb", rule, *CLASSIC_AGENTS):
                    yield network, reward, agent, seed
                for agent in CLASSIC_AGENTS:
                    yield network, reward, agent, seed, "whole network"
            yield network, "acceptance", "follows-back-first", seed, "whole network"
            yield network, "acceptance", "oracle", seed
        yield "synthetic", "acceptance", "stock-ppo", seed
    for seed in SEEDS[:3]:
        for agent in ("maskable-ppo", "dqn"):
            yield "synthetic", "acceptance", agent, seed
        for metric in METRICS:
            for weight in TRADE_OFF_WEIGHTS:
                yield "synthetic", {"acceptance": round(1 - weight, 2), metric: weight}, "ppo", seed


def best(runs, agents, mode="shortlist"):
    """The rewards of whichever of `agents` has the highest mean."""
    groups = runs[runs["agent"].isin(agents) & (runs["mode"] == mode)].groupby("agent")["reward"]
    name = groups.mean().idxmax()
    return groups.get_group(name).rename(name if len(agents) > 1 else None)


def standings(runs, rule):
    """A table's cells for one network and reward, by column."""
    rivals = {
        "LinUCB": best(runs, ["linucb"]),
        rule: best(runs, [rule]),
        "Better bandit": best(runs, BANDITS),
        "Best fixed score": best(runs, FIXED),
        "Best on the whole network": best(runs, [*CLASSIC_AGENTS, rule], "whole network"),
    }
    ppo, strongest = best(runs, ["ppo"]), max(rewards.mean() for rewards in rivals.values())
    cells = {
        column: shown(rewards) + f" ({rewards.name})" * bool(rewards.name)
        for column, rewards in ({"PPO": ppo} | rivals).items()
    }
    return cells | {"PPO / strongest rival": f"{ppo.mean() / strongest:.2f}"}


def report(results, folder):
    tables = {"Accepted edges": [], "Metric rewards": []}
    for (network, reward), runs in results.groupby(["network", "objective"], sort=False):
        if reward == "acceptance":
            recall = runs.query("agent == 'ppo'")["shortlist-recall"].mean()
            tables["Accepted edges"].append(
                {"Network": network}
                | standings(runs, "follows-back-first")
                | {"Oracle (ceiling)": shown(best(runs, ["oracle"]))}
                | {"Shortlist recall": f"{recall:.2f}"}
            )
        elif reward in METRICS:
            cells = standings(runs, "raises-first")
            tables["Metric rewards"].append({"Network": network, "Reward": reward} | cells)
    for title, rows in tables.items():
        print_table(title, list(rows[0]), [row.values() for row in rows])

    runs = results.query("network == 'synthetic' and objective == 'acceptance'")
    linear = best(runs, ["linucb"]).mean()
    rows = [
        (name, shown(rewards := best(runs, [name])), f"{rewards.mean() / linear:.2f}")
        for name in ("random", *ALGORITHMS, "linucb")
    ]
    print_table("Algorithms", ["Agent", "Accepted", "x LinUCB"], rows)
    trade_off(results.query("network == 'synthetic' and agent == 'ppo'")).savefig(
        folder / "trade-off.png", dpi=100
    )


def trade_off(runs):
    figure = Figure((11, 3.5), layout="constrained")
    for axes, metric in zip(figure.subplots(1, 3), METRICS, strict=True):
        labels = [
            "acceptance",
            *(f"{1 - w:.2g}acceptance+{w:g}{metric}" for w in TRADE_OFF_WEIGHTS),
            metric,
        ]
        groups = runs.groupby("objective")[["accepted", metric]]
        means, margins = groups.mean().loc[labels], groups.agg(margin).loc[labels]
        axes.plot(means["accepted"], means[metric], color="0.75")
        for weight, label in zip([0, *TRADE_OFF_WEIGHTS, 1], labels, strict=True):
            (x, y), (across, up) = means.loc[label], margins.loc[label]
            axes.errorbar(x, y, up, across, "o", elinewidth=0.8, label=f"w = {weight}")
        axes.legend(frameon=False, loc="lower left")
        axes.set(
            xlabel="Accepted edges", ylabel=f"Final {metric.upper()}", xmargin=0.2, ymargin=0.15
        )
        axes.spines[["top", "right"]].set_visible(False)
    figure.suptitle("PPO paid (1 - w) for an accepted edge and w for a rise in the metric", size=11)
    return figure


if __name__ == "__main__":
    out = Path(sys.argv[1])
    out.mkdir(parents=True, exist_ok=True)
    report(
        pd.DataFrame(Parallel(-1, batch_size=1)(delayed(result)(out, *job) for job in jobs())), out
    )
