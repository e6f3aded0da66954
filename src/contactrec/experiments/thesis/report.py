"""The report on the thesis's findings."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from contactrec.experiments.comparison import Comparison
from contactrec.experiments.report.page import embedded, write_page
from contactrec.experiments.thesis.findings import Finding


def write_report(
    path: Path,
    facts: Mapping[str, object],
    findings: Sequence[Finding],
    comparison: Comparison,
    figures: Mapping[str, Path],
) -> None:
    write_page(
        "thesis/report.html",
        path,
        facts=facts,
        findings=findings,
        n_seeds=comparison.history["seed"].nunique(),
        table=comparison.formatted(),
        figures={name: embedded(file.read_bytes(), "png") for name, file in figures.items()},
    )
