"""Run many episodes, in parallel and resumably."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from contactrec._utils.arguments import check_count, check_names
from contactrec._utils.extras import require
from contactrec._utils.quiet import Quietly
from contactrec._utils.registry import Declaration
from contactrec._utils.user_code import Loader, Source
from contactrec.envs.env import ContactRecEnv
from contactrec.envs.tasks import make_env
from contactrec.experiments.agents import Agent, files_named
from contactrec.experiments.comparison import Comparison, joined
from contactrec.experiments.evaluate import run_episode
from contactrec.experiments.kept import graph_tables, tables_to_keep
from contactrec.experiments.networks import Networks, NetworkSource, is_generator, portable
from contactrec.experiments.pictures import Picture, Sketch
from contactrec.experiments.recording import (
    OWN_SETTINGS,
    RUN_COLUMNS,
    Metrics,
    by_column,
    default_metrics,
    loaded_metrics,
)
from contactrec.experiments.runs import Run
from contactrec.experiments.settings import described, has_python_objects
from contactrec.experiments.store import Store, read_pictures, table_path
from contactrec.experiments.terms import Options, Preferences, departures, options_for_agent
from contactrec.experiments.treatment import TREATMENT_OPTIONS, Treatment
from contactrec.metrics import METRICS
from contactrec.network import Network
from contactrec.rewards.declaring import portable_reward, reward_label

if TYPE_CHECKING:
    import pandas as pd

BACKENDS = ("processes", "ray")


class Finished(NamedTuple):
    number: int
    history: "pd.DataFrame"
    picture: Picture | None
    tables: "dict[str, pd.DataFrame]"


class Setup(NamedTuple):
    """A run, ready to begin. `chosen` are the caller's arguments, and `options` the env's."""

    agent: Agent
    network: Network
    env: ContactRecEnv
    treatment: Treatment
    chosen: Options
    options: Options


@dataclass(frozen=True)
class Study:
    """Runs that share the env's other arguments, the treatment and their checkpoints.

    Attributes:
        grid: The labels in each column of the grid.
        layouts: By label, the env's arguments for each agent whose preferences came out as
            something other than its `env_options`.
        declarations: The user's own columns, sources and metrics, which so reach the workers.
        sources: The files of the user's code, likewise.
    """

    runs: Sequence[Run]
    env_options: Options = field(default_factory=dict)
    every: int | None = None
    metrics: Metrics | None = None
    grid: Mapping[str, list[Any]] = field(default_factory=dict)
    layouts: Options = field(default_factory=dict)
    declarations: Sequence[Declaration] = ()
    sources: Mapping[str, Source] = field(default_factory=dict)

    def run(
        self,
        network: NetworkSource,
        out: str | PathLike[str] | None = None,
        *,
        keep: str | Iterable[str] = (),
        workers: int | None = None,
        backend: str = "processes",
        progress: bool = False,
    ) -> Comparison:
        """With `out`, finished runs are stored and reused."""
        from tqdm import tqdm

        check_names("backend", [backend], BACKENDS)
        workers = None if workers is None else check_count("workers", workers)
        if (tables := tables_to_keep(keep)) and out is None:
            raise ValueError("keep= writes files, so it needs a folder; add out= (--out)")
        networks = Networks(network)
        study, met = self._checked(networks)
        settings = study._settings(networks, met)
        store = None if out is None else Store(Path(out), settings)
        histories, pictures = (store.load(), read_pictures(store.folder)) if store else ({}, {})
        pending = [
            number
            for number in range(len(study.runs))
            if not (store and number in histories)
            or not all(table_path(store.folder, number, name).exists() for name in tables)
        ]
        n_runs = len(study.runs)
        with tqdm(
            total=n_runs, initial=n_runs - len(pending), unit="run", disable=not progress
        ) as bar:
            for finished in study._spread(networks, pending, tables, workers, backend):
                histories[finished.number] = finished.history
                if finished.picture:
                    pictures[finished.number] = finished.picture
                if store:
                    store.save(*finished)
                bar.update()
        return joined(described(settings)[0], histories, pictures, store.folder if store else None)

    def set_up(self, run: Run, networks: Networks, loader: Loader) -> Setup:
        agent, network = run.new_agent(loader), networks.get(*run.network(), run.seed, loader)
        chosen, treatment = run.terms(self.env_options, loader)
        options = options_for_agent(agent, chosen)
        if (task := getattr(agent, "task", None)) and task != options.get("task"):
            raise ValueError(f"{run.label} is for the task {task}; pass env={task!r} (--env)")
        env = make_env(network, **options)
        treatment.rounds_of(env)
        # The control's turns need not be taken, unless shortlist-recall is to count its offers.
        if run.agent == "none" and (self.is_treated or not env.layout.candidates):
            treatment = Treatment(window=(0, 0))
        return Setup(agent, network, env, treatment, chosen, options)

    @property
    def is_treated(self) -> bool:
        return any(name in self.env_options or name in self.grid for name in TREATMENT_OPTIONS)

    def _settings(self, networks: Networks, met: Sequence[Network]) -> dict[str, Any]:
        """All that the results depend on. `met` are the networks that `_checked` came across."""
        options = [self.env_options, *(run.changes for run in self.runs)]
        has_dynamics = any(one.get(name) for one in options for name in ("task", "dynamics"))
        digests = [network.digest(with_future_times=has_dynamics) for network in met]
        is_generated = is_generator(networks.source, any(run.network()[1] for run in self.runs))
        paths = (path for run in self.runs for path in files_named(run.agent, run.changes))
        columns = by_column(self.metrics or ())
        additions = {
            "generator": portable(networks.source) if is_generated else None,
            "grid": self.grid,
            "code": {name: source.digest for name, source in self.sources.items()},
        }
        return {
            "about": {"network": repr(met[0])},
            "network": digests[0] if len(digests) == 1 else _digest("".join(digests).encode()),
            **self.env_options,
            "every": self.every,
            "metrics": list(columns) if list(columns) == list(columns.values()) else columns,
            "models": {path: _digest(Path(path).read_bytes()) for path in dict.fromkeys(paths)},
            "layouts": self.layouts or None,
            "declarations": list(self.declarations) or None,
            **{name: value for name, value in additions.items() if value},
            "runs": [run.settings() for run in self.runs],
        }

    def _checked(self, networks: Networks) -> tuple["Study", list[Network]]:
        """Meet bad arguments now rather than hours in, and compile once for all workers."""
        if not self.runs:
            raise ValueError("there is nothing to run; give at least one agent and one seed")
        if self.every is not None:
            check_count("every", self.every)
        loader, layouts, declared, met = Loader(), dict[str, Any](), dict[Declaration, None](), {}
        defaults: dict[str, list[str]] = {}
        columns = by_column(() if self.metrics is None else self.metrics, self.grid)
        for run in _one_of_each(self.runs):
            agent, network, env, _, _, options = self.set_up(run, networks, loader)
            met[run.network()[0]] = network
            declared |= dict.fromkeys(env.layout.declarations)
            usual = getattr(agent, "env_options", None)
            if isinstance(usual, Preferences) and not env.task:
                layout = {name: options[name] for name in usual}
                label = f"{run.label} {run.cell}" if run.cell else run.label
                layouts |= {label: layout} if repr(layout) != repr(usual) else {}
            if (cell := repr(run.cell)) not in defaults:
                if not callable(env.shortlist):  # or the call would leave its mark on a closure
                    env.reset()
                defaults[cell] = default_metrics(env) if self.metrics is None else []
        for key, changes in dict(run.network() for run in self.runs).items():
            networks.share(key, changes, loader)
        first, *others = defaults.values()
        columns |= {name: name for name in first if all(name in other for other in others)}
        names = (one for one in loaded_metrics(columns, loader).values() if isinstance(one, str))
        declared |= dict.fromkeys(METRICS.choose(names))
        runs = [
            replace(
                run,
                reward=portable_reward(run.reward),
                objective=run.objective or reward_label(run.reward),
            )
            for run in self.runs
        ]
        if has_python_objects([run.reward for run in runs]):
            declared |= dict.fromkeys(METRICS.values())  # a reward function may name any of them
        rerun = {module.__name__ for module in loader.modules.values()}  # and so declared again
        own = [
            one for one in declared if not one.is_built_in and one.function.__module__ not in rerun
        ]
        found = {"layouts": layouts, "declarations": own, "sources": loader.sources}
        return replace(self, runs=runs, metrics=columns, **found), list(met.values())  # type: ignore[arg-type]

    def _spread(
        self,
        networks: Networks,
        numbers: list[int],
        tables: list[str],
        workers: int | None,
        backend: str,
    ) -> Iterator[Finished]:
        from loky import cpu_count

        from contactrec.experiments import processes

        firsts = {run.label: number for number, run in reversed([*enumerate(self.runs)])}
        calls = [
            (replace(self, runs=[self.runs[number]]), number, number in firsts.values(), tables)
            for number in numbers
        ]
        if backend == "ray" and calls:
            require("ray", extra="ray")
            from contactrec.experiments import ray_backend

            return ray_backend.map_unordered(_execute, networks, calls, workers)
        workers = min(workers or cpu_count(), len(calls))
        # Only pickling gives each run its own copy of a closure, so the user's code always travels.
        given = [self.env_options, self.metrics, self.declarations, [*map(Run.settings, self.runs)]]
        if workers > 1 or (calls and has_python_objects(given)):
            return processes.map_unordered(_execute, networks, calls, workers)
        return (_execute(networks, *call) for call in calls)


def _one_of_each(runs: Sequence[Run]) -> Iterator[Run]:
    """Enough runs to try each agent with each reward, and each of the grid's values."""
    seen: set[tuple[Any, ...]] = set()
    for run in runs:
        if new := {(run.label, reward_label(run.reward), None), *run.cell.items()} - seen:
            seen |= new
            yield run


def _digest(contents: bytes) -> str:
    return hashlib.sha256(contents).hexdigest()


def _execute(
    networks: Networks, study: Study, number: int, is_pictured: bool, tables: list[str]
) -> Finished:
    from threadpoolctl import threadpool_limits

    (run,), loader = study.runs, Loader(study.sources)
    # `_checked` has said all this once, and a sum over several threads depends on their number.
    with Quietly(), threadpool_limits(1):
        agent, _, env, treatment, chosen, _ = study.set_up(run, networks, loader)
    metrics, sketch = loaded_metrics(by_column(study.metrics or ()), loader), Sketch(env.graph)
    with threadpool_limits(1):  # again, for the libraries that the agent has loaded
        at_start = sketch.begin if is_pictured else None
        result = run_episode(
            agent, env, run.seed, study.every, metrics, treatment, "log" in tables, at_start
        )
    history = result.history
    mode = f"shortlist of {env.layout.candidates}" if env.layout.candidates else "whole network"
    label = run.label + " (ceiling)" * getattr(agent, "is_ceiling", False)
    label += " (oracle)" * (getattr(agent, "is_oracle", False) and "oracle" not in label)
    values: tuple[Any, ...] = (label, mode, run.objective, run.seed)
    for position, (column, value) in enumerate(zip(RUN_COLUMNS, values, strict=True)):
        history.insert(position, column, value)
    # To pass is all that the control does, so that is no advantage.
    if own := departures(agent, {**chosen, "can_pass": True} if run.agent == "none" else chosen):
        history[OWN_SETTINGS] = ", ".join(own)
    kept = graph_tables(env.graph) if "edges" in tables else {}
    kept |= {} if result.log is None else {"log": result.log}
    return Finished(number, history, sketch.finish() if is_pictured else None, kept)
