"""`contactrec compare`."""

from pathlib import Path
from typing import Annotated

import typer

import contactrec
from contactrec.cli import options
from contactrec.cli.options import EnvOptions, FileOptions, RunOptions, option
from contactrec.experiments.agents import CLASSIC_AGENTS
from contactrec.simulation.starting_state import starting_state


@options.command
def compare(
    *,
    agents: Annotated[
        list[str] | None,
        option(
            "A name, such as thompson:b0=100, or a model.zip. Repeat for more.",
            "--agent",
        ),
    ] = None,
    out: Annotated[Path | None, option("A folder for CSV files and plots.")] = None,
    network: options.NetworkName = "synthetic",
    file: FileOptions,
    env_id: options.EnvId = None,
    reward: options.Reward = None,
    rounds: options.EpisodeRounds = None,
    split: options.Split = "test",
    candidates: Annotated[
        int | None,
        option("A shortlist's length. Default: 32 with --shortlist, else none.", panel="Episode"),
    ] = None,
    slate: Annotated[int | None, option("Contacts a step. Default: one.", panel="Episode")] = None,
    env: EnvOptions,
    seeds: options.Seeds = 3,
    running: RunOptions,
) -> None:
    """Step agents through the environment, and print and plot how they did."""
    loaded = file.load(network)
    cut = starting_state(loaded, split, env.reciprocal).split
    if not cut.is_random:  # a random one has announced itself
        typer.echo(cut.description)
    comparison = contactrec.compare(
        agents or CLASSIC_AGENTS,
        loaded,
        reward=options.parse_reward(reward),
        seeds=seeds,
        out=out,
        env=env_id,
        split=split,
        candidates=candidates,
        slate=slate,
        **env.arguments(env_id, rounds=rounds),
        **running.arguments(),
    )
    last = comparison.history.iloc[-1]
    typer.echo(f"\nReward: {last['objective']}. Rounds: {last['round']}. Seeds averaged: {seeds}.")
    typer.echo(f"\n{comparison}\n")
    if out:
        typer.echo(f"Wrote summary.csv, history.csv, totals.png and metrics.png to {out}")
