"""Run both experiments, and write their tables, figures and report."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from contactrec.experiments import plots
from contactrec.experiments.compare import STUDY_DEFAULTS, seed_list
from contactrec.experiments.comparison import Comparison
from contactrec.experiments.runs import Run
from contactrec.experiments.store import write_csv
from contactrec.experiments.study import Study
from contactrec.experiments.thesis.design import (
    BANDITS,
    PLAIN,
    REWARDED_METRICS,
    contenders,
    rewarded,
)
from contactrec.experiments.thesis.findings import Finding, judge
from contactrec.experiments.thesis.report import write_report
from contactrec.network import NetworkLike, load_network

_PLOTTED = ("accepted", "dgc", "ccc", "cegc", "rd", "rae", "aew", "ltn-interval", "pgc")


def reproduce(
    network: NetworkLike = "synthetic",
    *,
    out: str | PathLike[str],
    rounds: int = 1000,
    seeds: int | Iterable[int] = 3,
    every: int | None = None,
    metrics: Sequence[str] | None = None,
    workers: int | None = None,
    backend: str = "processes",
    progress: bool = False,
    **env_options: Any,
) -> list[Finding]:
    """Run six agents for acceptance, and both bandits for DGC, CCC and CEGC.

    The arguments are those of `compare`. Returns the verdict on each of the thesis's findings.
    """
    folder, loaded = Path(out), load_network(network)
    runs = []
    for seed in seed_list(seeds):
        runs += [Run(name, name, "acceptance", seed) for name in PLAIN]
        runs += [
            Run(rewarded(bandit, metric), bandit, metric, seed)
            for metric in REWARDED_METRICS
            for bandit in BANDITS
        ]
    options = STUDY_DEFAULTS | env_options | {"rounds": rounds}
    study = Study(runs, options, every, metrics)
    comparison = study.run(loaded, folder, workers=workers, backend=backend, progress=progress)

    findings = judge(comparison)
    write_csv(comparison.table, folder / "summary.csv")
    write_csv(comparison.history, folder / "history.csv")
    write_csv(pd.DataFrame(map(asdict, findings)), folder / "findings.csv")
    figures = _draw(comparison, folder)
    facts = {
        "network": repr(loaded),
        "read": "; ".join(loaded.notes),
        "hash": loaded.digest(),
        **options,
    }
    write_report(folder / "report.html", facts, findings, comparison, figures)
    return findings


def _draw(comparison: Comparison, folder: Path) -> dict[str, Path]:
    history = comparison.history
    plain = history[history["agent"].isin(PLAIN)]
    figures = {name: plots.overview(plain, [name]) for name in _PLOTTED if name in history}
    for metric in (name for name in REWARDED_METRICS if name in history):
        runs = [
            history[history["agent"] == label] for label in contenders(comparison.table, metric)
        ]
        figures[f"rewarded-{metric}"] = plots.overview(pd.concat(runs), [metric, "accepted"])
    for name, figure in figures.items():
        plots.save(figure, folder / f"{name}.png")
    return {name: folder / f"{name}.png" for name in figures}
