"""The report of any study."""

from os import PathLike
from pathlib import Path

from contactrec.experiments import printing
from contactrec.experiments.effects import metric_columns
from contactrec.experiments.shown import CONTROL, Results, finals_of, measured, worth_showing

_MOST_ROWS, _MOST_METRICS = 100, 30


def write_report(comparison: Results, path: str | PathLike[str], versus: str | None) -> None:
    """Write a study's settings, effects, curves, heat maps and networks as one HTML file.

    Users call it as `Comparison.report`.

    Args:
        comparison: What `compare` or `Comparison.load` returned.
        path: The file, which is replaced if it exists.
        versus: The label of the agent that effects are measured against, if there is one.
    """
    # These load matplotlib and Jinja, which `import contactrec` should not wait for.
    from contactrec.experiments import plots
    from contactrec.experiments.report import curves, forests, heat_maps, networks, settings
    from contactrec.experiments.report.page import write_page

    grid, colours = list(comparison.grid), plots.colours_of(comparison.history["agent"])
    recorded = worth_showing(comparison.history, grid)
    names = recorded[:_MOST_METRICS]
    history = measured(comparison.history, names)
    finals, runs = finals_of(history, grid), comparison.runs
    effects = marked = None
    if versus is not None and len(colours) > 1:
        effects = comparison.effects(versus)
        marked = effects.assign(is_clear=effects["p-adjusted"] < printing.LEVEL).dropna(
            subset="effect"
        )
    write_page(
        "report/study.html",
        Path(path),
        colours=colours,
        control=CONTROL,
        most_lines=plots.MOST_LINES,
        most_rows=_MOST_ROWS,
        left_out=recorded[_MOST_METRICS:],
        unmoved=[name for name in metric_columns(history, grid) if name not in recorded],
        grid=grid,
        n_cells=len(finals.drop_duplicates(grid)) if grid else 1,
        n_seeds=history["seed"].nunique(),
        rounds=finals["round"],
        n_missing=0 if runs is None else len(comparison.settings["runs"]) - runs["run"].nunique(),
        versus=versus,
        effects=effects,
        forests=[] if marked is None else forests.by_metric(marked, names, grid),
        heat_maps=heat_maps.by_metric(finals, marked, names, grid) if grid else [],
        curves=curves.by_metric(history, names, grid, colours, comparison.settings),
        networks=networks.drawings(comparison.pictures),
        table=comparison.formatted(),
        meanings=printing.meanings(),
        totals=printing.TOTALS,
        level=printing.LEVEL,
        facts=settings.facts(comparison.settings, finals),
    )
