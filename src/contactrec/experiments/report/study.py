"""The report of any study."""

from os import PathLike
from pathlib import Path

from contactrec.experiments import printing
from contactrec.experiments.effects import metric_columns
from contactrec.experiments.shown import CONTROL, Results, finals_of, measured, worth_showing

_MOST_ROWS, _MOST_METRICS = 100, 30
_LEVEL = 0.05  # an adjusted p below it marks an effect as clear


def write_report(comparison: Results, path: str | PathLike[str], versus: str | None = None) -> None:
    """Write a study's settings, effects, curves, heat maps and networks as one HTML file.

    Args:
        comparison: What `compare` or `Comparison.load` returned.
        path: The file, which is replaced if it exists.
        versus: The agent that effects are measured against. By default it is the study's own
            `versus`, or else the control `none`. A study without either has no effects.

    Examples:
        >>> from tempfile import TemporaryDirectory
        >>> from contactrec import compare
        >>> comparison = compare(["none", "mcn"], seeds=2, rounds=1, metrics=["gini"], workers=1)
        >>> with TemporaryDirectory() as folder:
        ...     write_report(comparison, path := Path(folder, "report.html"))
        ...     "Gini index of in-degree" in path.read_text(encoding="utf-8")
        True
    """
    # These load matplotlib and Jinja, which `import contactrec` should not wait for.
    from contactrec.experiments import plots
    from contactrec.experiments.report import curves, forests, heat_maps, networks, settings
    from contactrec.experiments.report.page import write_page

    grid, colours = list(comparison.grid), plots.colours_of(comparison.history["agent"])
    recorded = worth_showing(comparison.history, grid)
    names = recorded[:_MOST_METRICS]
    history = measured(comparison.history, names)
    finals = finals_of(history, grid)
    versus = versus or comparison.versus or (CONTROL if CONTROL in colours else None)
    effects = marked = None
    if versus is not None and len(colours) > 1:
        effects = comparison.effects(versus)
        marked = effects[effects["effect"].notna()].assign(
            is_clear=lambda one: one["p-adjusted"] < _LEVEL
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
        n_rounds=history["round"].max(),
        versus=versus,
        effects=effects,
        forests=[] if marked is None else forests.by_metric(marked, names, grid),
        heat_maps=heat_maps.by_metric(finals, marked, names, grid) if grid else [],
        curves=curves.by_metric(history, names, grid, colours, comparison.settings),
        networks=networks.drawings(comparison.pictures),
        table=comparison.formatted(),
        meanings=printing.meanings(),
        totals=printing.TOTALS,
        level=_LEVEL,
        facts=settings.facts(comparison.settings, finals),
    )
