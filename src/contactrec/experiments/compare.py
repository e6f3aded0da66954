"""Compare agents on one network, over several seeds."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from contactrec._utils.arguments import check_count
from contactrec.envs.tasks import reward_of, task_id
from contactrec.experiments import printing
from contactrec.experiments.agents import CLASSIC_AGENTS, Agent
from contactrec.experiments.averages import margin, with_gain
from contactrec.experiments.store import (
    OWN_SETTINGS,
    join_runs,
    read_runs,
    read_settings,
    write_csv,
)
from contactrec.experiments.study import RUN_COLUMNS, Run, Study
from contactrec.network import NetworkLike, load_network
from contactrec.rewards import RewardLike

if TYPE_CHECKING:
    import pandas as pd

Agents = Iterable[str | Agent] | Mapping[str, str | Agent]
STUDY_DEFAULTS = {"split": "test", "candidates": None}


@dataclass(frozen=True)
class Comparison:
    """The results of several runs.

    Attributes:
        history: A row per run and checkpoint. "objective" names the reward function, and
            "reward" is its total so far.

    Examples:
        >>> comparison = compare(["random", "mcn"], seeds=2, rounds=1, metrics=[], workers=1)
        >>> comparison.table[["agent", "seeds"]].to_numpy().tolist()
        [['random', 2], ['mcn', 2]]
        >>> comparison.finals["seed"].tolist()
        [0, 0, 1, 1]
    """

    history: "pd.DataFrame"

    @classmethod
    def load(cls, folder: str | PathLike[str]) -> "Comparison":
        """The finished runs in a folder that `compare` or `reproduce` wrote.

        Examples:
            >>> from tempfile import TemporaryDirectory
            >>> with TemporaryDirectory() as folder:
            ...     _ = compare(["mcn"], seeds=1, rounds=1, out=folder, workers=1)
            ...     Comparison.load(folder).table["agent"].tolist()
            ['mcn']
        """
        read_settings(Path(folder))
        if not (runs := read_runs(Path(folder))):
            raise ValueError(f"{folder} has no finished runs; run the study again to resume it")
        return cls(join_runs(runs))

    @property
    def finals(self) -> "pd.DataFrame":
        """The last checkpoint of each run."""
        return self.history.groupby(RUN_COLUMNS, sort=False).tail(1)

    @property
    def table(self) -> "pd.DataFrame":
        """A row per agent: each final value's mean over seeds, and its 95% margin ("-ci").

        For n seeds with standard deviation s the margin is t s / sqrt(n), where t is the 97.5%
        point of Student's distribution with n - 1 degrees of freedom.

        If the agent `none` earned anything, the world pays by itself. "gain" is then each run's
        reward minus that of `none` with the same seed.
        """
        import pandas as pd

        finals = with_gain(self.finals).drop(columns=["seed", "round"])
        groups = finals.groupby(RUN_COLUMNS[:-1], sort=False)
        numbers = groups[list(finals.select_dtypes("number"))]
        parts: list[Any] = [
            groups.size().rename("seeds"),
            numbers.mean(),
            numbers.agg(margin).add_suffix("-ci"),
        ]
        if OWN_SETTINGS in finals:
            parts.append(groups[OWN_SETTINGS].first())
        return pd.concat(parts, axis=1).reset_index()

    def save(self, folder: Path) -> None:
        """Write summary.csv, history.csv and the plots totals.png and metrics.png to `folder`."""
        from contactrec.experiments import plots

        write_csv(self.table, folder / "summary.csv")
        write_csv(self.history, folder / "history.csv")
        plots.save(plots.totals(self.table), folder / "totals.png")
        plots.save(plots.overview(self.history), folder / "metrics.png")

    def formatted(self) -> "pd.DataFrame":
        """The main columns of `table` as text, best reward first, and then the starting graph."""
        starts = self.history.groupby(RUN_COLUMNS).head(1)  # opinions differ from seed to seed
        return printing.formatted(self.table, starts.mean(numeric_only=True))

    def __str__(self) -> str:
        return printing.with_legend(self.formatted())


def compare(
    agents: Agents = CLASSIC_AGENTS,
    network: NetworkLike = "synthetic",
    *,
    env: str | None = None,
    reward: RewardLike | None = None,
    seeds: int | Iterable[int] = 3,
    every: int | None = None,
    metrics: Sequence[str] | None = None,
    out: str | PathLike[str] | None = None,
    workers: int | None = None,
    backend: str = "processes",
    progress: bool = False,
    **env_options: Any,
) -> Comparison:
    """Run each agent for an episode with each seed.

    Args:
        agents: Names or agents, or a dict of them by label.
        network: As for the env.
        env: The id of a task, whose own settings every agent then gets. By default, ContactRec-v0.
        reward: As for the env. By default, the task's own, or else acceptance.
        seeds: The seeds, or how many of them.
        every: As for `evaluate`.
        metrics: As for `evaluate`.
        out: A folder for the results, CSV files and plots. A stopped comparison resumes from it.
        workers: How many runs go at once. By default, one for each core.
        backend: "processes" or "ray".
        progress: Whether to show a progress bar.
        env_options: The env's other arguments. Here `split` defaults to "test" and `candidates`
            to None. `candidates`, `shortlist` and `features` win over the layout that a
            linear bandit prefers, but not over the `env_options` that an agent needs.

    Examples:
        >>> comparison = compare(["random", "adamic-adar"], seeds=1, metrics=[], workers=1)
        >>> comparison.table.set_index("agent")["accepted"].idxmax()
        'adamic-adar'
    """
    if task := task_id(env):
        env_options["task"] = task
    reward = reward_of(task) if reward is None else reward
    pairs = product(seed_list(seeds), _labelled(agents).items())
    runs = [Run(label, agent, reward, seed) for seed, (label, agent) in pairs]
    study = Study(runs, STUDY_DEFAULTS | env_options, every, metrics)
    comparison = Comparison(
        study.execute(
            load_network(network), out, workers=workers, backend=backend, progress=progress
        )
    )
    if out is not None:
        comparison.save(Path(out))
    return comparison


def seed_list(seeds: int | Iterable[int]) -> list[int]:
    if isinstance(seeds, Iterable):
        return list(dict.fromkeys(map(int, seeds)))
    return list(range(check_count("seeds", seeds, most=10_000)))


def _labelled(agents: Agents) -> dict[str, str | Agent]:
    if isinstance(agents, Mapping):
        return dict(agents)
    labelled: dict[str, str | Agent] = {}
    for agent in [agents] if isinstance(agents, str) else agents:
        label = agent if isinstance(agent, str) else type(agent).__name__
        if label in labelled:
            raise ValueError(f"two agents are called {label!r}; pass a dict of agents by label")
        labelled[label] = agent
    return labelled
