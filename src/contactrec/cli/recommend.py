"""`contactrec recommend`."""

from pathlib import Path
from typing import Annotated

import typer

from contactrec._utils.user_code import Loader
from contactrec.cli import options
from contactrec.cli.options import EnvOptions, FileOptions, option
from contactrec.experiments.agents import load_agent
from contactrec.experiments.parts import with_parts
from contactrec.experiments.store import write_csv


@options.command
def recommend(
    *,
    out: Annotated[Path, option("The CSV file to write.")] = Path("recommendations.csv"),
    agent: Annotated[str, option("A name, a model.zip, or file.py:name.")] = "adamic-adar",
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
    recommender = load_agent(agent, {}, loader := Loader())
    if not (hasattr(recommender, "fit") and hasattr(recommender, "recommend")):
        raise ValueError(f"{agent} makes no lists; derive it from contactrec_agents.ScoringAgent")
    arguments = with_parts(env.arguments(getattr(recommender, "task", None)), loader)
    recommender.fit(file.load(network), seed, **arguments)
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
