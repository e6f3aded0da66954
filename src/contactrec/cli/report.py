"""`contactrec report`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from contactrec.cli import options
from contactrec.cli.options import option
from contactrec.experiments.comparison import Comparison


@options.command
def report(
    *,
    folder: Annotated[Path, typer.Argument(help="The folder of a study, finished or not.")],
    versus: options.Versus = None,
    out: Annotated[Path | None, option("Write only the report, to this .html file.")] = None,
) -> None:
    """Print a stored study, and write its tables, plots and report again. No code is run."""
    if out and out.exists() and out.suffix != ".html":
        raise FileExistsError(f"{out} already exists; name a file that ends in .html")
    comparison = replace(Comparison.load(folder), versus=versus)
    typer.echo(f"{comparison}\n")
    if comparison.runs is not None:
        n_finished, n_runs = comparison.runs["run"].nunique(), len(comparison.settings["runs"])
        if n_finished < n_runs:
            typer.echo(f"Only {n_finished:,} of the study's {n_runs:,} runs have finished.")
    if out:
        comparison.report(out)
    typer.echo(f"Open {out or comparison.save(folder)}")
