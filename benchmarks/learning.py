"""Train on the train split and report on the test split, for docs/results.md.

    python benchmarks/learning.py FOLDER

Models and results are kept in FOLDER, so a stopped run resumes.
"""

import json
import sys
import time
from pathlib import Path

import gymnasium as gym
import pandas as pd
from joblib import Parallel, delayed
from matplotlib.figure import Figure

import contactrec
import contactrec_agents
from common import available, print_table, setting
from contactrec.experiments.agents import CLASSIC_AGENTS
from contactrec.experiments.compare import margin

NETWORKS = available(["synthetic", "twitter", "collegemsg", "email-eu"])
SEEDS = range(5)
METRICS = ["dgc", "ccc", "cegc"]
STEPS = {"acceptance": 400_000}  # other rewards level off sooner
OTHER_STEPS = 150_000
BANDITS = ["epsilon-greedy", "thompson"]
TRADE_OFF_WEIGHTS = [0.5, 0.8]


def result(folder, network, reward, agent, seed, candidates=None):
    """One test episode, after training if `agent` is an algorithm or "stock-ppo"."""
    label = (
        reward
        if isinstance(reward, str)
        else "+".join(f"{w:g}{name}" for name, w in reward.items())
    )
    path = folder / f"{network}_{label}_{agent}_{candidates}_{seed}.json"
    if not path.exists():
        options, started = setting(network) | {"reward": reward}, time.perf_counter()
        player = _trained(agent, options, STEPS.get(label, OTHER_STEPS), seed)
        row = {"training": time.perf_counter() - started}
        layout = getattr(player, "env_options", {"candidates": candidates})
        env = gym.make("ContactRec-v0", split="test", **options, **layout)
        history = contactrec.evaluate(
            player, env, seed, every=10, metrics=[*METRICS, "shortlist-recall"]
        ).history
        path.write_text(json.dumps(row | history.iloc[-1].to_dict()))
    keys = {
        "network": network,
        "objective": label,
        "agent": agent,
        "mode": candidates or 0,
        "seed": seed,
    }
    return keys | json.loads(path.read_text())


def _trained(agent, options, steps, seed):
    if agent in contactrec_agents.AGENTS:
        return contactrec_agents.make(agent)
    from stable_baselines3 import PPO

    from contactrec_agents.deep import ModelAgent, train

    if agent == "stock-ppo":
        return ModelAgent(
            PPO("MlpPolicy", gym.make("ContactRec-v0"), seed=seed).learn(100_000 // 2048 * 2048)
        )
    return ModelAgent(train(algorithm=agent, steps=steps, seed=seed, **options).model)


def jobs():
    for seed in SEEDS:
        for network in NETWORKS:
            for reward in ["acceptance", *METRICS]:
                yield network, reward, "ppo", seed
                for agent in CLASSIC_AGENTS:
                    yield from (
                        (network, reward, agent, seed, candidates) for candidates in (None, 32)
                    )
            for agent in ("follows-back-first", "linucb", "oracle"):
                yield network, "acceptance", agent, seed
        yield "synthetic", "acceptance", "stock-ppo", seed
    for seed in SEEDS[:3]:
        for agent in ("maskable-ppo", "dqn"):
            yield "synthetic", "acceptance", agent, seed
        for metric in METRICS:
            for weight in TRADE_OFF_WEIGHTS:
                yield "synthetic", {"acceptance": round(1 - weight, 2), metric: weight}, "ppo", seed


def shown(values, digits=0):
    return f"{values.mean():,.{digits}f} ± {margin(values):,.{digits}f}"


def best(runs, agents):
    """The runs of the agent and action mode with the highest mean reward."""
    groups = runs[runs["agent"].isin(agents)].groupby(["agent", "mode"])
    return groups.get_group(groups["reward"].mean().idxmax())


def named(runs):
    first = runs.iloc[0]
    return f"{shown(runs['reward'])} ({first['agent']}{', shortlist' * bool(first['mode'])})"


def report(results, folder):
    rows = []
    for network, runs in results[results["objective"] == "acceptance"].groupby(
        "network", sort=False
    ):
        ppo, back, linear, oracle = (
            best(runs, [name]) for name in ("ppo", "follows-back-first", "linucb", "oracle")
        )
        classic = best(runs, CLASSIC_AGENTS)
        ratios = (
            f"{ppo['reward'].mean() / other['reward'].mean():.2f}" for other in (classic, back)
        )
        rows.append(
            (
                network,
                shown(ppo["reward"]),
                named(classic),
                *(shown(other["reward"]) for other in (back, linear, oracle)),
                *ratios,
                f"{ppo['shortlist-recall'].mean():.2f}",
                f"{ppo['training'].max():.0f}",
            )
        )
    print_table(
        "Acceptance",
        [
            "Network",
            "PPO",
            "Best classic",
            "Follows-back-first",
            "LinUCB",
            "Oracle (ceiling)",
            "x classic",
            "x follows-back",
            "Shortlist recall",
            "Training, s",
        ],
        rows,
    )

    rows = []
    for (network, metric), runs in results[results["objective"].isin(METRICS)].groupby(
        ["network", "objective"], sort=False
    ):
        ppo, bandit, classic = (best(runs, names) for names in (["ppo"], BANDITS, CLASSIC_AGENTS))
        whole = best(runs[runs["mode"] == 0], BANDITS)
        ratios = (
            f"{ppo['reward'].mean() / other['reward'].mean():.2f}"
            for other in (bandit, whole, classic)
        )
        finals = " / ".join(f"{other[metric].mean():.4f}" for other in (ppo, classic))
        edges = " / ".join(f"{other['accepted'].mean():,.0f}" for other in (ppo, classic))
        rows.append(
            (
                network,
                metric,
                shown(ppo["reward"]),
                named(bandit),
                named(classic),
                *ratios,
                finals,
                edges,
            )
        )
    print_table(
        "Metric rewards",
        [
            "Network",
            "Reward",
            "PPO",
            "Better bandit",
            "Best classic",
            "x bandit",
            "x whole-network bandit",
            "x classic",
            "Final metric, PPO / classic",
            "Accepted, PPO / classic",
        ],
        rows,
    )

    runs = results.query("network == 'synthetic' and objective == 'acceptance'")
    blind = runs.query("agent == 'random' and mode == 32")["reward"]
    rows = [
        (name, shown(values := best(runs, [name])["reward"]), f"{values.mean() / blind.mean():.2f}")
        for name in ("stock-ppo", "ppo", "maskable-ppo", "dqn")
    ]
    print_table(
        "Algorithms", ["Algorithm", "Accepted", f"x random in the shortlist ({shown(blind)})"], rows
    )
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
