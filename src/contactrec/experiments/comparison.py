"""The results of a study: its tables, its effects and its files."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import product
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from contactrec._utils.arguments import check_names
from contactrec.experiments import printing
from contactrec.experiments.averages import margin, with_gain
from contactrec.experiments.effects import find_agent, paired_effects
from contactrec.experiments.pictures import Picture
from contactrec.experiments.recording import OWN_SETTINGS, RUN_COLUMNS
from contactrec.experiments.report import to_latex, to_markdown, write_report
from contactrec.experiments.store import (
    read_csv,
    read_pictures,
    read_runs,
    read_settings,
    table_path,
    write_csv,
    write_text,
)

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Comparison:
    """The results of several runs.

    Attributes:
        history: A row per run and checkpoint. "objective" names the reward function, and
            "reward" is its total so far.
        grid: The names of the grid's columns. That of the key "reward" is "objective".
        settings: All that the results depend on, as in settings.json.
        pictures: By agent, a sample of the network before and after its first run.
        runs: A row for each finished run in each grid cell, with its number in the folder.
        folder: Where the runs are stored, if they are.
        versus: The agent against which printing and `save` show effects. By default `none`.

    Examples:
        >>> from contactrec import compare
        >>> comparison = compare(["random", "mcn"], seeds=2, rounds=1, metrics=[], workers=1)
        >>> comparison.table[["agent", "seeds"]].to_numpy().tolist()
        [['random', 2], ['mcn', 2]]
        >>> comparison.finals["seed"].tolist()
        [0, 0, 1, 1]
    """

    history: "pd.DataFrame"
    grid: list[str] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict, repr=False)
    pictures: dict[str, Picture] = field(default_factory=dict, repr=False)
    runs: "pd.DataFrame | None" = field(default=None, repr=False)
    folder: Path | None = None
    versus: str | None = None

    @classmethod
    def load(cls, folder: str | PathLike[str]) -> "Comparison":
        """The finished runs in a folder that `compare` or `reproduce` wrote. No code is run.

        Examples:
            >>> from tempfile import TemporaryDirectory
            >>> from contactrec import compare
            >>> with TemporaryDirectory() as folder:
            ...     _ = compare(["mcn"], seeds=1, rounds=1, metrics=[], out=folder, workers=1)
            ...     Comparison.load(folder).table["agent"].tolist()
            ['mcn']
        """
        settings = read_settings(path := Path(folder))
        if not (histories := read_runs(path)):
            raise ValueError(f"{folder} has no finished runs; run the study again to resume it")
        return joined(settings, histories, read_pictures(path), path)

    @property
    def finals(self) -> "pd.DataFrame":
        """The last checkpoint of each run."""
        return self.history.groupby(self._run_columns, sort=False).tail(1)

    @property
    def table(self) -> "pd.DataFrame":
        """A row per agent and grid cell: each final value's mean, and its 95% margin ("-ci").

        For n seeds with standard deviation s the margin is t s / sqrt(n), where t is the 97.5%
        point of Student's distribution with n - 1 degrees of freedom.

        If the agent `none` earned anything, the world pays by itself. "gain" is then each run's
        reward minus that of `none` with the same seed.
        """
        import pandas as pd

        finals = with_gain(self.finals, self.grid).drop(columns=["seed", "round"])
        groups = finals.groupby(self._run_columns[:-1], sort=False)
        numbers = groups[list(finals.drop(columns=self.grid).select_dtypes("number"))]
        parts = [groups.size().rename("seeds"), numbers.mean(), margin(numbers).add_suffix("-ci")]
        if OWN_SETTINGS in finals:
            parts.append(groups[OWN_SETTINGS].first())
        return pd.concat(parts, axis=1, sort=False).reset_index()

    def effects(
        self, versus: str = "none", metrics: Iterable[Any] | None = None, round: int | None = None
    ) -> "pd.DataFrame":
        """Each agent's final values minus those of `versus` with the same seed and grid cell.

        Args:
            versus: The label of any agent in the study.
            metrics: The names of columns. By default the reward and all that both agents have.
            round: An earlier checkpoint, to use in place of the last.

        Returns:
            A row per cell, agent and metric. "effect" is the mean difference over "seeds" pairs,
            "low" and "high" bound its 95% interval, and "p" is from a two-sided paired t-test.
            "p-adjusted" controls the false discovery rate among all rows of this one table.
            One seed gives NaN for all four. If all differences are equal the interval has no
            width, and "p" is 0, or 1 if they are 0.

        Examples:
            >>> from contactrec import compare
            >>> study = compare(["none", "popularity"], rounds=1, metrics=["dgc"], workers=1)
            >>> effect = study.effects(metrics=["dgc"]).iloc[0]
            >>> effect["agent"], bool(effect["high"] < 0)
            ('popularity', True)

        References:
            Y. Benjamini and Y. Hochberg, "Controlling the false discovery rate", Journal of the
            Royal Statistical Society B 57(1), 1995.
        """
        rounds = self.history["round"]
        rows = self.finals if round is None else self.history[rounds == round]
        if rows.empty:
            known = ", ".join(map(str, sorted(rounds.unique())))
            raise ValueError(f"there is no checkpoint at round {round!r}; choose from {known}")
        return paired_effects(rows, self.grid, versus, metrics)

    def kept(
        self, name: str, agent: str, seed: int = 0, cell: Mapping[str, Any] | None = None
    ) -> "pd.DataFrame":
        """A table that `compare(keep=...)` stored for one run, exactly as it was.

        Args:
            name: "log", or the final graph's "edges" or "users".
            agent: The agent's label.
            seed: The run's seed.
            cell: The run's value in each column of the grid.

        Examples:
            >>> from tempfile import TemporaryDirectory
            >>> from contactrec import compare
            >>> with TemporaryDirectory() as out:
            ...     study = compare("mcn", seeds=1, rounds=1, metrics=[], keep="log", out=out)
            ...     list(study.kept("log", "mcn"))
            ['round', 'user', 'contact', 'accepted', 'reward']
        """
        check_names("table", [name], ("log", "edges", "users"))
        check_names("column of the grid:", cell or (), self.grid)
        if self.runs is None or self.folder is None:
            raise ValueError("the study is in no folder; run it with keep= and out=")
        wanted = {"agent": find_agent(agent, self.runs["agent"]), "seed": seed, **(cell or {})}
        is_match = (self.runs[list(wanted)] == list(wanted.values())).all(axis=1)
        if len(numbers := self.runs.loc[is_match, "run"].unique()) != 1:
            hint = f", and a cell with a value for each of {', '.join(self.grid)}" * bool(self.grid)
            raise ValueError(f"{len(numbers)} runs match {wanted}; give a seed that was run{hint}")
        if not (path := table_path(self.folder, numbers[0], name)).exists():
            raise FileNotFoundError(f"{path} was not kept; run the study again with keep= (--keep)")
        table = read_csv(path)
        return table.astype({"accepted": bool}) if name == "log" else table

    def report(self, path: str | PathLike[str], versus: str | None = None) -> None:
        """Write the settings, effects, curves, heat maps and networks as one HTML file."""
        rival = versus or self._versus
        write_report(self, path, rival and find_agent(rival, self.history["agent"].unique()))

    def to_markdown(self, table: str = "summary", versus: str | None = None) -> str:
        """The "summary" as it is printed, or the "effects", as a Markdown table.

        Examples:
            >>> from contactrec import compare
            >>> study = compare(["none", "mcn"], seeds=1, rounds=1, metrics=[], workers=1)
            >>> study.to_markdown("effects").split()[:6]
            ['|', 'agent', '|', 'versus', '|', 'metric']
        """
        return to_markdown(self._exported(table, versus))

    def to_latex(self, table: str = "summary", versus: str | None = None) -> str:
        """The same tables as `to_markdown`, as a LaTeX `tabular` for the package booktabs."""
        return to_latex(self._exported(table, versus))

    def save(self, folder: str | PathLike[str]) -> Path:
        """Write the tables, the plots and the report to `folder`, and return the report's path."""
        from contactrec.experiments import plots

        folder, shown = Path(folder), {"summary": self.formatted()}
        tables = {"summary": self.table, "history": self.history}
        if self._versus:
            tables["effects"] = shown["effects"] = self.effects(self._versus)
        if self.runs is not None:
            tables["runs"] = self.runs
        for name, table in tables.items():
            write_csv(table, folder / f"{name}.csv")
        for name, table in shown.items():
            write_text(f"{to_markdown(table)}\n", folder / f"{name}.md")
            write_text(f"{to_latex(table)}\n", folder / f"{name}.tex")
        plots.save_figures(self, folder)
        has_own_report = (folder / "findings.csv").exists()  # as the thesis's study does
        self.report(path := folder / ("study.html" if has_own_report else "report.html"))
        return path

    def formatted(self) -> "pd.DataFrame":
        """The main columns of `table` as text, best reward first, and then the starting graph."""
        starts = self.history.groupby(self._run_columns).head(1)  # they differ from seed to seed
        return printing.formatted(self.table, starts, self.grid)

    def __str__(self) -> str:
        text = printing.with_legend(self.formatted())
        if self._versus and len(effects := self.effects(self._versus)):
            text += f"\n\n{printing.effects_text(effects, self.grid)}"
        return text

    def _exported(self, table: str, versus: str | None) -> "pd.DataFrame":
        check_names("table", [table], ("summary", "effects"))
        rival = versus or self._versus or "none"
        return self.formatted() if table == "summary" else self.effects(rival)

    @property
    def _run_columns(self) -> list[str]:
        return list(dict.fromkeys([*self.grid, *RUN_COLUMNS]))

    @property
    def _versus(self) -> str | None:
        agents = set(self.history["agent"].unique())
        return self.versus or ("none" if "none" in agents and len(agents) > 1 else None)


def joined(
    settings: dict[str, Any],
    histories: "Mapping[int, pd.DataFrame]",
    pictures: Mapping[int, Picture],
    folder: Path | None,
) -> Comparison:
    """Runs by their numbers, put in the order of the study rather than of their finishing."""
    import pandas as pd

    grid, numbers = settings.get("grid", {}), sorted(histories)
    rows = pd.concat([histories[number] for number in numbers], keys=numbers, names=["run"])
    cells = _cells(settings, numbers).drop(columns="objective", errors="ignore")  # runs have it
    history = cells.merge(rows.reset_index("run"), on="run")
    history = history[list(dict.fromkeys([*grid, *history]))]
    if OWN_SETTINGS in history:  # only some runs have it
        own = history.pop(OWN_SETTINGS).fillna("")
        history[OWN_SETTINGS] = own.groupby([history[key] for key in (*grid, "agent")]).transform(
            "max"
        )
    runs = history[list(dict.fromkeys(["run", *grid, *RUN_COLUMNS]))].drop_duplicates(
        ignore_index=True
    )
    agents = dict(zip(runs["run"], runs["agent"], strict=True))
    by_agent = {agents[number]: pictures[number] for number in numbers if number in pictures}
    return Comparison(history.drop(columns="run"), list(grid), settings, by_agent, runs, folder)


def _cells(settings: Mapping[str, Any], numbers: list[int]) -> "pd.DataFrame":
    """Each cell of the grid with its runs. A run is in every cell that agrees with its own."""
    import pandas as pd

    grid, rows = settings.get("grid", {}), list[tuple[Any, ...]]()
    labels = dict.fromkeys(run["label"] for run in settings["runs"])
    seeds = dict.fromkeys(run["seed"] for run in settings["runs"])
    ranks = {pair: rank for rank, pair in enumerate(product(seeds, labels))}
    for number in numbers:
        run = settings["runs"][number]
        places = (
            [values.index(run["cell"][key])] if key in run.get("cell", ()) else range(len(values))
            for key, values in grid.items()
        )
        rows += [(place, ranks[run["seed"], run["label"]], number) for place in product(*places)]
    cells = [
        (*(values[one] for values, one in zip(grid.values(), place, strict=True)), number)
        for place, _, number in sorted(rows)
    ]
    return pd.DataFrame(cells, columns=[*grid, "run"])
