"""Run many episodes, in parallel and resumably."""

import copy
import hashlib
import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeGuard

from contactrec.arguments import check_count, check_names
from contactrec.env import ContactRecEnv
from contactrec.experiments.agents import Agent, make_agent
from contactrec.experiments.evaluate import default_metrics, evaluate
from contactrec.experiments.store import Store, join_runs
from contactrec.extras import require
from contactrec.metrics.names import ALL_METRICS
from contactrec.network import Network
from contactrec.rewards import RewardLike, portable_reward, reward_label

if TYPE_CHECKING:
    import pandas as pd

BACKENDS = ("processes", "ray")
RUN_COLUMNS = ["agent", "mode", "objective", "seed"]


@dataclass(frozen=True)
class Run:
    """One episode of a study. `agent` is a name or an agent to copy."""

    label: str
    agent: str | Agent
    reward: RewardLike
    seed: int
    objective: str = ""  # the reward's label


@dataclass(frozen=True)
class Study:
    """Runs that share a network, the env's other arguments, and their checkpoints."""

    network: Network
    runs: Sequence[Run]
    env_options: Mapping[str, Any] = field(default_factory=dict)
    every: int | None = None
    metrics: Sequence[str] | None = None

    def execute(
        self,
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
        study = self._checked()
        store = None if out is None else Store(Path(out), study.settings())
        histories = store.load() if store else {}
        pending = {number: run for number, run in enumerate(study.runs) if number not in histories}
        shared = replace(study, runs=())
        execute = _on_ray if backend == "ray" else _in_processes
        with tqdm(
            total=len(self.runs), initial=len(histories), unit="run", disable=not progress
        ) as bar:
            for number, history in execute(shared, pending, workers) if pending else ():
                histories[number] = history
                if store:
                    store.save(number, history)
                bar.update()
        return join_runs(histories)

    def settings(self) -> dict[str, Any]:
        """All that the results depend on."""
        return {
            "network": self.network.digest(),
            **self.env_options,
            "every": self.every,
            "metrics": self.metrics,
            "models": {run.agent: _digest(run.agent) for run in self.runs if _is_model(run.agent)},
            "runs": [vars(run) for run in self.runs],
        }

    def set_up(self, run: Run) -> tuple[Agent, ContactRecEnv]:
        agent = make_agent(run.agent) if isinstance(run.agent, str) else copy.deepcopy(run.agent)
        options = {**self.env_options, **getattr(agent, "env_options", {})}
        return agent, ContactRecEnv(self.network, reward=run.reward, **options)

    def _checked(self) -> "Study":
        """Meet bad arguments now rather than hours in, and compile once for all workers."""
        if not self.runs:
            raise ValueError("there is nothing to run; give at least one agent and one seed")
        for run in {(run.label, reward_label(run.reward)): run for run in self.runs}.values():
            _, env = self.set_up(run)
        env.reset()
        metrics = default_metrics(env) if self.metrics is None else list(self.metrics)
        check_names("metric", metrics, ALL_METRICS)
        if self.every is not None:
            check_count("every", self.every)
        runs = [
            replace(run, reward=portable_reward(run.reward), objective=reward_label(run.reward))
            for run in self.runs
        ]
        return replace(self, runs=runs, metrics=metrics)


def _is_model(agent: object) -> TypeGuard[str]:
    return isinstance(agent, str) and agent.endswith(".zip")


def _digest(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


Finished = tuple[int, "pd.DataFrame"]


def _execute(study: Study, number: int, run: Run) -> Finished:
    logger = logging.getLogger("contactrec")
    was_disabled, logger.disabled = logger.disabled, True  # `_checked` has said all this once
    try:
        agent, env = study.set_up(run)
    finally:
        logger.disabled = was_disabled
    history = evaluate(agent, env, run.seed, every=study.every, metrics=study.metrics).history
    mode = "whole network" if env.candidates is None else f"shortlist of {len(env.candidates)}"
    label = run.label + " (ceiling)" * getattr(agent, "is_ceiling", False)
    values: tuple[Any, ...] = (label, mode, run.objective, run.seed)
    for position, (column, value) in enumerate(zip(RUN_COLUMNS, values, strict=True)):
        history.insert(position, column, value)
    return number, history


def _in_processes(study: Study, runs: dict[int, Run], workers: int | None) -> Iterator[Finished]:
    from joblib import Parallel, cpu_count, delayed

    pool = Parallel(
        min(workers or cpu_count(), len(runs)), return_as="generator_unordered", max_nbytes=None
    )
    yield from pool(delayed(_execute)(study, *item) for item in runs.items())


def _on_ray(study: Study, runs: dict[int, Run], workers: int | None) -> Iterator[Finished]:
    require("ray", extra="ray")
    from contactrec.experiments.ray_backend import map_unordered

    yield from map_unordered(_execute, study, runs.items(), workers)
