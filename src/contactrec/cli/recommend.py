"""`contactrec recommend`."""

from pathlib import Path
from typing import Annotated

import typer

from contactrec.cli import options
from contactrec.cli.options import EnvOptions, FileOptions, option
from contactrec.experiments.agents import make_agent
from contactrec.experiments.store import write_csv


@options.command
def recommend(
    *,
    out: Annotated[Path, option("The CSV file to write.")] = Path("recommendations.csv"),
    agent: Annotated[str, option("A name, or the path of a model.")] = "adamic-adar",
    k: Annotated[int, option("The length of each list.", "-k", "--top")] = 10,
    chosen: Annotated[
        list[str] | None, option("An id; repeat for more. Default: all.", "--user")
    ] = None,
    seed: Annotated[int, option("For the agent and its ties.")] = 0,
    network: options.NetworkName = "synthetic",
    file: FileOptions,
    env: EnvOptions,
) -> None:
    """Write each user's top contacts, in the users' own ids, from all the edges known."""
    import pandas as pd
    from tqdm import tqdm

    if out.exists():
        raise FileExistsError(f"{out} already exists; choose another name or delete it")
    recommender = make_agent(agent)
    recommender.fit(file.load(network), seed, **env.arguments(getattr(recommender, "task", None)))
    graph = recommender.env.graph
    ids = {str(id_): id_ for id_ in graph.labels[graph.present].tolist()}
    for unknown in {*(chosen or ())} - ids.keys():
        raise ValueError(f"no user has the id {unknown!r}; ids look like {next(iter(ids))!r}")
    rows = [
        (ids[user], rank, contact)
        for user in tqdm(chosen or ids, unit="user")
        for rank, contact in enumerate(recommender.recommend(ids[user], k), 1)
    ]
    write_csv(pd.DataFrame(rows, columns=["user", "rank", "contact"]), out)
    typer.echo(f"Wrote {len(rows):,} recommendations to {out}")
