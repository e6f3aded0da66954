"""Run many episodes, in parallel and resumably."""

import copy
import hashlib
import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from contactrec._utils.arguments import check_count, check_names
from contactrec._utils.extras import require
from contactrec._utils.registry import Declaration
from contactrec.envs.tasks import make_env
from contactrec.experiments.agents import Agent, files_named, make_agent
from contactrec.experiments.evaluate import default_metrics, evaluate
from contactrec.experiments.store import OWN_SETTINGS, Store, has_python_objects, join_runs
from contactrec.experiments.terms import Options, Preferences, departures, options_for_agent
from contactrec.metrics import METRICS
from contactrec.network import Network
from contactrec.rewards import RewardLike
from contactrec.rewards.declaring import portable_reward, reward_label

if TYPE_CHECKING:
    import pandas as pd

BACKENDS = ("processes", "ray")
RUN_COLUMNS = ["agent", "mode", "objective", "seed"]
Finished = tuple[int, "pd.DataFrame"]


@dataclass(frozen=True)
class Run:
    """One episode of a study. `agent` is a name or an agent to copy."""

    label: str
    agent: str | Agent
    reward: RewardLike
    seed: int
    objective: str = ""  # the reward's label

    def new_agent(self) -> Agent:
        return make_agent(self.agent) if isinstance(self.agent, str) else copy.deepcopy(self.agent)


@dataclass(frozen=True)
class Study:
    """Runs that share the env's other arguments, and their checkpoints.

    Attributes:
        layouts: By label, the env's arguments for each agent whose preferences came out as
            something other than its `env_options`.
        declarations: The user's own columns, sources and metrics, which so reach the workers.
    """

    runs: Sequence[Run]
    env_options: Options = field(default_factory=dict)
    every: int | None = None
    metrics: Sequence[str] | None = None
    layouts: Options = field(default_factory=dict)
    declarations: Sequence[Declaration] = ()

    def execute(
        self,
        network: Network,
        out: str | PathLike[str] | None = None,
        *,
        workers: int | None = None,
        backend: str = "processes",
        progress: bool = False,
    ) -> "pd.DataFrame":
        """Every run's history in one table. With `out`, finished runs are kept and reused."""
        from tqdm import tqdm

        check_names("backend", [backend], BACKENDS)
        workers = None if workers is None else check_count("workers", workers)
        study = self._checked(network)
        store = None if out is None else Store(Path(out), study.settings(network))
        histories = store.load() if store else {}
        pending = [number for number in range(len(study.runs)) if number not in histories]
        with tqdm(
            total=len(self.runs), initial=len(histories), unit="run", disable=not progress
        ) as bar:
            for number, history in study._spread(network, pending, workers, backend):
                histories[number] = history
                if store:
                    store.save(number, history)
                bar.update()
        return join_runs(histories)

    def settings(self, network: Network) -> dict[str, Any]:
        """All that the results depend on."""
        has_dynamics = any(self.env_options.get(name) for name in ("task", "dynamics"))
        paths = (path for run in self.runs for path in files_named(run.agent))
        return {
            "network": network.digest(with_future_times=has_dynamics),
            **self.env_options,
            "every": self.every,
            "metrics": self.metrics,
            "models": {path: _digest(path) for path in dict.fromkeys(paths)},
            "layouts": self.layouts or None,
            "declarations": list(self.declarations) or None,
            "runs": [vars(run) for run in self.runs],
        }

    def chosen(self, run: Run) -> Options:
        return {**self.env_options, "reward": run.reward}

    def _has_own_code(self) -> bool:
        return has_python_objects(
            [self.env_options, self.declarations, [vars(run) for run in self.runs]]
        )

    def _checked(self, network: Network) -> "Study":
        """Meet bad arguments now rather than hours in, and compile once for all workers."""
        if not self.runs:
            raise ValueError("there is nothing to run; give at least one agent and one seed")
        layouts: dict[str, Any] = {}
        declared: dict[Declaration, None] = {}
        for run in {(run.label, reward_label(run.reward)): run for run in self.runs}.values():
            agent = run.new_agent()
            options = options_for_agent(agent, self.chosen(run))
            if (task := getattr(agent, "task", None)) and task != options.get("task"):
                raise ValueError(f"{run.label} is for the task {task}; pass env={task!r} (--env)")
            env = make_env(network, **options)
            declared |= dict.fromkeys(env.layout.declarations)
            if (
                isinstance(usual := getattr(agent, "env_options", None), Preferences)
                and not env.task
            ):
                layout = {name: options[name] for name in usual}
                layouts |= {run.label: layout} if repr(layout) != repr(usual) else {}
        if not callable(env.shortlist):  # or the call would leave its mark on a closure
            env.reset()
        metrics = default_metrics(env) if self.metrics is None else list(self.metrics)
        declared |= dict.fromkeys(METRICS.choose(metrics))
        if has_python_objects([portable_reward(run.reward) for run in self.runs]):
            declared |= dict.fromkeys(METRICS.values())  # a reward function may name any of them
        if self.every is not None:
            check_count("every", self.every)
        runs = [
            replace(run, reward=portable_reward(run.reward), objective=reward_label(run.reward))
            for run in self.runs
        ]
        own = [one for one in declared if not one.is_built_in]
        return replace(self, runs=runs, metrics=metrics, layouts=layouts, declarations=own)

    def _spread(
        self, network: Network, numbers: list[int], workers: int | None, backend: str
    ) -> Iterator[Finished]:
        from loky import cpu_count

        from contactrec.experiments import processes

        calls = [(replace(self, runs=[self.runs[number]]), number) for number in numbers]
        if backend == "ray" and calls:
            require("ray", extra="ray")
            from contactrec.experiments import ray_backend

            return ray_backend.map_unordered(_execute, network, calls, workers)
        workers = min(workers or cpu_count(), len(calls))
        # Only pickling gives each run its own copy of a closure, so the user's code always travels.
        if workers > 1 or (calls and self._has_own_code()):
            return processes.map_unordered(_execute, network, calls, workers)
        return (_execute(network, *call) for call in calls)


def _digest(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def _execute(network: Network, study: Study, number: int) -> Finished:
    from threadpoolctl import threadpool_limits

    (run,) = study.runs
    agent, logger = run.new_agent(), logging.getLogger("contactrec")
    with threadpool_limits(1):  # a sum over several threads would depend on their number
        was_disabled, logger.disabled = logger.disabled, True  # `_checked` has said all this once
        try:
            env = make_env(network, **options_for_agent(agent, study.chosen(run)))
        finally:
            logger.disabled = was_disabled
        history = evaluate(agent, env, run.seed, every=study.every, metrics=study.metrics).history
    mode = f"shortlist of {env.layout.candidates}" if env.layout.candidates else "whole network"
    label = run.label + " (ceiling)" * getattr(agent, "is_ceiling", False)
    label += " (oracle)" * (getattr(agent, "is_oracle", False) and "oracle" not in label)
    values: tuple[Any, ...] = (label, mode, run.objective, run.seed)
    for position, (column, value) in enumerate(zip(RUN_COLUMNS, values, strict=True)):
        history.insert(position, column, value)
    if own := departures(agent, study.chosen(run)):
        history[OWN_SETTINGS] = ", ".join(own)
    return number, history
