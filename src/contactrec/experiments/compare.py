"""Compare agents over several seeds, and over a grid of settings."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import product
from os import PathLike
from typing import Any

from contactrec._utils.arguments import check_count
from contactrec.envs.tasks import reward_of, task_id
from contactrec.experiments.agents import CLASSIC_AGENTS, Agent
from contactrec.experiments.comparison import Comparison
from contactrec.experiments.effects import find_agent
from contactrec.experiments.grid import Grid, GridLike
from contactrec.experiments.networks import NetworkSource
from contactrec.experiments.recording import Metrics
from contactrec.experiments.runs import Run
from contactrec.experiments.study import Study
from contactrec.experiments.treatment import Window
from contactrec.rewards import RewardLike

Agents = Iterable[str | Agent] | Mapping[str, str | Agent]
STUDY_DEFAULTS = {"split": "test", "candidates": None}


def compare(
    agents: Agents = CLASSIC_AGENTS,
    network: NetworkSource = "synthetic",
    *,
    env: str | None = None,
    reward: RewardLike | None = None,
    seeds: int | Iterable[int] = 3,
    grid: GridLike | None = None,
    every: int | None = None,
    metrics: Metrics | None = None,
    window: Window | None = None,
    share: float | None = None,
    redraw: bool = False,
    versus: str | None = None,
    out: str | PathLike[str] | None = None,
    keep: str | Iterable[str] = (),
    workers: int | None = None,
    backend: str = "processes",
    progress: bool = False,
    **env_options: Any,
) -> Comparison:
    """Run each agent for an episode with each seed, in each cell of a grid.

    An agent, generator, metric, reward, user model, shortlist or dynamic may also be named as
    "file.py:name" or "module:name". Unlike a study with Python objects, such a study can resume.

    Args:
        agents: Names or agents, or a dict of them by label. "none" is the control.
        network: As for the env, or a generator: a function that returns a network, or a name with
            options such as "synthetic:n_users=500". One that takes a `seed` gets the run's.
        env: The id of a task, whose own settings every agent then gets. By default, ContactRec-v0.
        reward: As for the env. By default, the task's own, or else acceptance.
        seeds: The seeds, or how many of them.
        grid: For each setting to vary, a list of values or a dict of them by label. A key is an
            argument of the env, "network", "window", "share" or "redraw"; or an argument of a
            dynamic, the generator or an agent, as in "Patience.n", "network.n_users" and
            "epsilon-greedy.epsilon".
        every: As for `evaluate`.
        metrics: As for `evaluate`.
        window: As for `evaluate`.
        share: As for `evaluate`.
        redraw: As for `evaluate`.
        versus: The agent against which effects are printed and saved. By default "none".
        out: A folder for the results, tables, plots and report. A stopped study resumes from it.
        keep: "log", "graph" or both, to store each run's recommendations or final graph in `out`.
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
        >>> swept = compare("mcn", grid={"rounds": [1, 2]}, seeds=1, metrics=[], workers=1)
        >>> swept.table[["rounds", "agent"]].to_numpy().tolist()
        [[1, 'mcn'], [2, 'mcn']]
    """
    if task := task_id(env):
        env_options["task"] = task
    reward = reward_of(task) if reward is None else reward
    treatment = {"window": window, "share": share, "redraw": redraw or None}
    options = STUDY_DEFAULTS | env_options
    options |= {name: value for name, value in treatment.items() if value is not None}
    labelled, swept = _labelled(agents), Grid(grid)
    if redraw and share is None and "share" not in swept.values:
        raise ValueError("redraw draws a share of the users anew each round; give share too")
    if versus is not None:
        find_agent(versus, labelled)
    pairs = product(seed_list(seeds), labelled.items())
    runs = swept.cross([Run(label, agent, reward, seed) for seed, (label, agent) in pairs], options)
    comparison = Study(runs, options, every, metrics, swept.labels).run(
        network, out, keep=keep, workers=workers, backend=backend, progress=progress
    )
    comparison = replace(comparison, versus=versus)
    if out is not None:
        comparison.save(out)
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
