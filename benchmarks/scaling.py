"""Time and memory of every part, as the network grows."""

import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path

import gymnasium as gym
import networkx as nx
import numpy as np
import pandas as pd
from scipy.io import mmwrite

import contactrec
import contactrec_agents
from common import print_table, replaying, seconds, setting, stepping
from contactrec.metrics import METRICS
from contactrec.metrics.opinions import OPINION_METRICS
from contactrec_agents import rich_layout

SIZES = (1_000, 10_000, 100_000)
MODEL = Path(__file__).parents[1] / "tests" / "stored" / "model-1.zip"
network_of = cache(contactrec.synthetic_network)


def make(n_users, **options):
    defaults = {"split": "test", "candidates": None, "groups": "minority"}
    return gym.make("ContactRec-v0", network=network_of(n_users), **defaults | options)


def by_size(title, measures, slow=()):
    """A row for each function from a number of users to a figure. `slow` ones skip the largest."""
    rows = []
    for name, measure in measures.items():
        measure(200)  # compiles
        figures = [
            f"{float(f'{measure(size):.3g}'):,.10g}"
            for size in SIZES[: -1 if name in slow else None]
        ]
        rows.append((name, *figures, *["not run"] * (name in slow)))
    print_table(title, ["", *(f"{size:,} users" for size in SIZES)], rows)


def steps():
    def per_step(n_users, **options):
        return seconds(stepping(make(n_users, **options), 10_000)) * 100

    settings = {
        "shortlist": {"candidates": 32},
        "shortlist, every column": rich_layout(),
        "whole network": {},
        "reward=ccc-delta": {"reward": "ccc-delta"},
        "reward, a Python function": {"reward": lambda step: 1.0},
        "acceptance=logistic": {"acceptance": "logistic"},
        "slate=10": {"slate": 10},
    }
    by_size(
        "Env step, µs", {name: partial(per_step, **options) for name, options in settings.items()}
    )


def tasks():
    """One episode of random actions, so that the work between rounds counts too."""

    def in_env(n_users, task):
        env = gym.make(task, network=network_of(n_users), split="test", rounds=_rounds(task))
        n_steps = (
            env.unwrapped.rounds * env.unwrapped.turns_per_visit * len(env.unwrapped.graph.present)
        )
        actions = np.random.default_rng(0).integers(env.action_space.n, size=n_steps).tolist()
        env.reset(seed=0)
        return seconds(replaying(env, lambda: actions)) / n_steps * 1e6

    def on_streams(n_users, task):
        streams = contactrec.UserStreams(
            gym.make(task, network=network_of(n_users), split="test", rounds=_rounds(task))
        )
        n_turns = streams.env.rounds * streams.env.turns_per_visit
        size = (n_turns, streams.num_envs)
        actions = np.random.default_rng(0).integers(streams.single_action_space.n, size=size)
        streams.reset(seed=0)
        return seconds(lambda: [streams.step(row)[1] for row in actions]) / actions.size * 1e6

    measures = {}
    for task in contactrec.TASKS:
        name = task.split("-")[1]
        measures |= {
            name: partial(in_env, task=task),
            f"{name}, streams": partial(on_streams, task=task),
        }
    by_size("A turn of a task, µs", measures)


def _rounds(task):
    return min(contactrec.TASKS[task].settings["rounds"], 3)


def agents():
    """A step is act, env.step and update. Embeddings get short walks; no step depends on it."""

    def per_step(n_users, name):
        options = {"walks": 1, "length": 5} if "vec" in name or name == "deepwalk" else {}
        agent = contactrec_agents.make(str(MODEL) if name == "model" else name, **options)
        env = make(n_users, rounds=1000, **getattr(agent, "env_options", {}))
        observation, _ = env.reset(seed=0)
        agent.reset(env, 0)
        observation, *_ = env.step(agent.act(observation))  # the first may draw up lists
        started, n_steps = time.perf_counter(), 0
        while time.perf_counter() < started + (0.3 if n_users > 200 else 0) or not n_steps:
            observation, reward, _, _, info = env.step(agent.act(observation))
            if info["contact"] >= 0:
                agent.update(info["user"], info["contact"], reward)
            n_steps += 1
        return (time.perf_counter() - started) / n_steps * 1e6

    elsewhere = ("imf", "user-knn", "item-knn", "salsa", "money", "katz", "rerank")  # baselines.py
    names = [
        name
        for name, kind in contactrec_agents.AGENTS.items()
        if not hasattr(kind, "task") and name not in elsewhere
    ]
    measures = {name: partial(per_step, name=name) for name in names}
    by_size("Agent step at the start of a long episode, µs", measures)


def metrics():
    def cost(n_users, name):
        return 1000 * seconds(partial(make(n_users).unwrapped.metrics, name))

    names = [name for name in METRICS if name not in ("rae", *OPINION_METRICS)]  # rd has rae too
    by_size("Metric, ms", {name: partial(cost, name=name) for name in names})


def loading():
    folder = tempfile.TemporaryDirectory()

    def read(n_users, name, write):
        write(make(n_users).unwrapped.graph, path := Path(folder.name, name))
        return 1000 * seconds(partial(contactrec.read_network, path))

    def frame(graph):
        return pd.DataFrame(graph.edges(), columns=["source", "target"])

    def first_make(n_users, **options):
        network = contactrec.synthetic_network(n_users)
        return 1000 * seconds(
            partial(gym.make, "ContactRec-v0", network=network, split="test", **options)
        )

    writers = {
        "edges.csv": lambda graph, path: frame(graph).to_csv(path, index=False),
        "edges.txt.gz": lambda graph, path: frame(graph).to_csv(
            path, sep=" ", index=False, header=False
        ),
        "edges.parquet": lambda graph, path: frame(graph).to_parquet(path),
        "graph.mtx": lambda graph, path: mmwrite(path, graph.to_scipy()),
    }
    through_networkx = {
        "graph.graphml": nx.write_graphml,
        "graph.gexf": nx.write_gexf,
        "graph.gml": nx.write_gml,
        "graph.net": nx.write_pajek,
    }
    for name, write in through_networkx.items():
        writers[name] = lambda graph, path, write=write: write(
            nx.DiGraph(graph.edges().tolist()), path
        )
    measures = {
        **{
            f"read {name}": partial(read, name=name, write=write) for name, write in writers.items()
        },
        "synthetic_network": lambda size: (
            1000 * seconds(partial(contactrec.synthetic_network, size))
        ),
        "first make": first_make,
        "first make, every column": partial(first_make, **rich_layout()),
        "reset": lambda size: 1000 * seconds(make(size, candidates=32).reset),
    }
    with folder:
        by_size("Loading, ms", measures, slow=[f"read {name}" for name in through_networkx])


def memory():
    """Each row is a new process that reads a CSV file, makes the default env and steps."""
    rows = []
    for n_users, n_edges in ((10_000, 574_049), (100_000, 5_740_490), (1_000_000, 20_000_000)):
        with tempfile.TemporaryDirectory() as folder:
            _in_new_process(_write_network, path := Path(folder, "edges.csv"), n_users, n_edges)
            rows.append((f"{n_users:,}", f"{n_edges:,}", *_in_new_process(_load_and_step, path)))
    print_table(
        "Large networks", ["Users", "Edges", "Read, s", "Make, s", "Step, µs", "Peak GB"], rows
    )


def training_memory():
    """A new process that reads the largest network and trains on user streams, with validation."""
    with tempfile.TemporaryDirectory() as folder:
        _in_new_process(_write_network, path := Path(folder, "edges.csv"), 1_000_000, 20_000_000)
        tasks = ("ContactRec-Retention-v0", "ContactRec-Introductions-v0")
        rows = [(task, *_in_new_process(_load_and_train, path, task)) for task in tasks]
    print_table("Training on a million users", ["Task", "Steps", "Seconds", "Peak GB"], rows)


def _load_and_train(path, task):
    from contactrec_agents.deep import train

    started = time.perf_counter()
    model = train(path, env=task, steps=180_000, checkpoints=2).model
    return f"{model.num_timesteps:,}", f"{time.perf_counter() - started:.0f}", _peak()


def long_run():
    """One agent's 1,000 rounds at the thesis's size, with all metrics every 10."""
    rows = [
        (name, *_in_new_process(_thousand_rounds, name)) for name in ("adamic-adar", "thompson")
    ]
    print_table("A long run", ["Agent", "Steps", "Seconds", "Peak GB"], rows)


def _in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def _peak():
    """ru_maxrss would include the parent's peak."""
    status = Path("/proc/self/status").read_text()
    return f"{int(status.partition('VmHWM:')[2].split()[0]) * 1024 / 1e9:.2f}"


def _write_network(path, n_users, n_edges):
    events = contactrec.synthetic_network(n_users, n_edges, n_future=0).events
    pd.DataFrame({"source": events.source, "target": events.target, "time": events.time}).to_csv(
        path, index=False
    )


def _load_and_step(path):
    started = time.perf_counter()
    network = contactrec.read_network(path)
    read = time.perf_counter()
    env = gym.make("ContactRec-v0", network=network, split="test")
    made = time.perf_counter()
    step = seconds(stepping(env, 100_000)) * 10
    return f"{read - started:.1f}", f"{made - read:.1f}", f"{step:.0f}", _peak()


def _thousand_rounds(name):
    env = gym.make(
        "ContactRec-v0", split="test", candidates=None, rounds=1000, **setting("synthetic-thesis")
    )
    started = time.perf_counter()
    result = contactrec.evaluate(contactrec_agents.make(name), env)
    return f"{result.steps:,}", f"{time.perf_counter() - started:.0f}", _peak()


BENCHMARKS = [steps, tasks, agents, metrics, loading, memory, training_memory, long_run]
