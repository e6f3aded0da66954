"""Fill in a template, and write it as one HTML file that loads nothing else."""

import base64
from pathlib import Path

import jinja2

from contactrec.experiments.report.tables import as_cells, number, to_latex, to_markdown
from contactrec.experiments.shown import title
from contactrec.experiments.store import atomically

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parents[1]),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {
    "cells": as_cells,
    "number": number,
    "in_words": title,
    "latex": to_latex,
    "markdown": to_markdown,
}


def write_page(template: str, path: Path, **context: object) -> None:
    """`template` is a path within the folder `experiments`. Everything in `context` is escaped."""
    page = _TEMPLATES.get_template(template).render(context)
    with atomically(path) as draft:
        draft.write_text(page, encoding="utf-8")


def embedded(image: bytes, kind: str) -> str:
    """An address that holds the image itself. `kind` is "png" or "svg+xml"."""
    return f"data:image/{kind};base64,{base64.b64encode(image).decode()}"
