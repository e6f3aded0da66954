"""One HTML file with everything in it."""

import base64
from collections.abc import Mapping, Sequence
from pathlib import Path

import jinja2

from contactrec.experiments.compare import Comparison
from contactrec.experiments.store import atomically
from contactrec.experiments.thesis.findings import Finding


def write_report(
    path: Path,
    facts: Mapping[str, object],
    findings: Sequence[Finding],
    comparison: Comparison,
    figures: Mapping[str, Path],
) -> None:
    template = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
    page = jinja2.Template(template, autoescape=True).render(
        facts=facts,
        findings=findings,
        n_seeds=comparison.history["seed"].nunique(),
        table=comparison.formatted(),
        figures={
            name: base64.b64encode(file.read_bytes()).decode() for name, file in figures.items()
        },
    )
    with atomically(path) as draft:
        draft.write_text(page, encoding="utf-8")
