"""`contactrec compare`."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

import contactrec
from contactrec.cli import options
from contactrec.cli.options import EnvOptions, FileOptions, RunOptions, option
from contactrec.cli.parsing import parse_grid, parse_setting
from contactrec.experiments.agents import CLASSIC_AGENTS
from contactrec.experiments.networks import is_generator
from contactrec.network import NetworkLike
from contactrec.simulation.starting_state import starting_state

_study = partial(option, panel="Study")


@dataclass
class Design:
    grid: Annotated[
        list[str] | None,
        _study(
            "A setting and its values, such as fatigue=0,0.2 or Patience.n=2,4. Repeat for more."
        ),
    ] = None
    window: Annotated[
        str | None, _study("The rounds first:stop in which the recommender is on, such as 50:200.")
    ] = None
    share: Annotated[float | None, _study("The share of users for whom it is on.")] = None
    redraw: Annotated[bool, _study("Draw those users anew in each round.", "--redraw")] = False
    versus: options.Versus = None
    keep: Annotated[
        list[str] | None, _study("Store each run's log or its final graph. Repeat for both.")
    ] = None

    def arguments(self) -> dict[str, Any]:
        return vars(self) | {
            "grid": parse_grid(self.grid or ()),
            "window": parse_setting("window", self.window),
            "keep": [word for text in self.keep or () for word in text.split(",")],
        }


@options.command
def compare(
    *,
    agents: Annotated[
        list[str] | None,
        option(
            "A name such as thompson:b0=100, a model.zip, or file.py:name. Repeat for more. "
            "none is the control.",
            "--agent",
        ),
    ] = None,
    out: Annotated[Path | None, option("A folder for the tables, plots and report.")] = None,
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
    design: Design,
    seeds: options.Seeds = 3,
    running: RunOptions,
) -> None:
    """Step agents through the environment, and print and plot how they did."""
    study = design.arguments()
    source: NetworkLike = network
    if is_generator(network) or any(key.partition(".")[0] == "network" for key in study["grid"]):
        file.refuse("a generator or a grid of networks; pass one --network FILE")
    else:
        source = loaded = file.load(network)
        cut = starting_state(loaded, split, env.reciprocal).split
        if not (cut.is_random or "split" in study["grid"]):  # a random one has announced itself
            typer.echo(cut.description)
    comparison = contactrec.compare(
        agents or CLASSIC_AGENTS,
        source,
        reward=parse_setting("reward", reward),
        seeds=seeds,
        out=out,
        env=env_id,
        split=split,
        candidates=candidates,
        slate=slate,
        **env.arguments(env_id, rounds=rounds),
        **study,
        **running.arguments(),
    )
    rewards, lasts = (
        ", ".join(map(str, comparison.finals[name].unique())) for name in ("objective", "round")
    )
    typer.echo(f"\nReward: {rewards}. Rounds: {lasts}. Seeds averaged: {seeds}.")
    typer.echo(f"\n{comparison}\n")
    if out:
        typer.echo(f"Wrote the tables and plots to {out}. Open {out / 'report.html'}")
