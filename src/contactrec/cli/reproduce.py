"""`contactrec reproduce`."""

from pathlib import Path
from typing import Annotated

import typer

from contactrec.cli import options
from contactrec.cli.options import EnvOptions, FileOptions, RunOptions, option


@options.command
def reproduce(
    *,
    out: Annotated[Path, option("A folder for the results. A stopped study resumes from it.")],
    network: options.NetworkName = "synthetic",
    file: FileOptions,
    rounds: options.Rounds = 1000,
    env: EnvOptions,
    seeds: options.Seeds = 3,
    running: RunOptions,
) -> None:
    """Run both experiments of Amor Mourelle's thesis, and write CSV, figures and a report."""
    from contactrec.experiments import thesis

    findings = thesis.reproduce(
        file.load(network),
        out=out,
        rounds=rounds,
        seeds=seeds,
        **env.arguments(),
        **running.arguments(),
    )
    for finding in findings:
        typer.echo(f"{finding.verdict:>13}: {finding.claim}")
    typer.echo(f"\nOpen {out / 'report.html'}")
