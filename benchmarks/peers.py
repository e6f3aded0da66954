"""Speed beside the fastest peers. Every ratio comes from one run."""

import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from unittest import mock

import gymnasium as gym
import numpy as np

import contactrec
import contactrec_agents
from common import (
    PLAIN_REWARDS,
    available,
    print_table,
    race,
    replaying,
    seconds,
    setting,
    stepping,
)

STEPS = 20_000
FIRST_RELEASE = "0aa7c98"
FIRST_STEP = (
    "import gymnasium, contactrec; e = gymnasium.make('ContactRec-v0'); e.reset(); e.step(0)"
)
make = partial(gym.make, "ContactRec-v0")


def env():
    """Steps through gym.make, beside CartPole and SARDINE."""
    import sardine  # noqa: F401

    envs = {
        "CartPole-v1": gym.make("CartPole-v1"),
        "SARDINE SingleItem-Static-v0": gym.make("sardine/SingleItem-Static-v0"),
        "default": make(),
        **{task: gym.make(task) for task in contactrec.TASKS},
    }
    hubs = contactrec.synthetic_network(25_000, 600_000)
    envs["25,000 users with hubs, shortlist"] = make(network=hubs, split="test")
    for name in available(["twitter"]):
        options = setting(name) | {"split": "test"}
        envs["Twitter, shortlist"] = make(**options)
        envs["Twitter, candidates=None"] = make(candidates=None, **options)
    times = race({name: stepping(env, STEPS) for name, env in envs.items()})
    cartpole, simulator = list(times.values())[:2]
    rows = [
        (name, f"{STEPS / time:,.0f}", f"{cartpole / time:.2f}", f"{simulator / time:.1f}")
        for name, time in times.items()
    ]
    print_table("Env steps", ["Env", "Steps/s", "x CartPole", "x SARDINE"], rows)


def rewards():
    """The oracle's actions, so that as many steps as possible are accepted and pay for a metric."""
    options = setting((available(["twitter"]) or ["synthetic"])[0]) | {"split": "test", "rounds": 2}
    envs = {
        name: make(candidates=None, reward=name, groups="degree", **options)
        for name in PLAIN_REWARDS
    }
    scout, oracle, actions = envs["acceptance"], contactrec_agents.make("oracle"), []
    scout.reset(seed=0)
    oracle.reset(scout, 0)
    while not (actions.append(oracle.act(None)) or scout.step(actions[-1])[2]):
        pass
    times = race(
        {
            name: replaying(env, lambda env=env: env.reset(seed=0) and actions)
            for name, env in envs.items()
        }
    )
    base = times.pop("acceptance")
    dearest = max(times, key=times.get)
    print_table(
        "Rewards",
        ["Dearest metric reward", "x acceptance"],
        [(dearest, f"{times[dearest] / base:.2f}")],
    )


def vector():
    """64 copies of the default env beside one, on idle cores and then with every core busy."""

    actions = np.random.default_rng(0).integers(32, size=(STEPS // 64 * 2, 64))

    def run(batch):
        for row in actions:
            batch.step(row)

    runs = {"one env": stepping(make(), actions.size)}
    for name, threads in {"one thread": 1, "default threads": None}.items():
        batch = gym.make_vec("ContactRec-v0", 64, threads=threads)
        batch.reset(seed=0)
        runs[f"64 copies, {name}"] = partial(run, batch)

    # A spinner ends with its parent, so that even a killed benchmark leaves no load behind.
    spin = f"import os; print(flush=True)\nwhile os.getppid() == {os.getpid()}: sum(range(10**5))"
    for cores, n_spinners in {"idle": 0, "busy": os.cpu_count()}.items():
        with ExitStack() as load:
            for _ in range(n_spinners):
                spinner = subprocess.Popen([sys.executable, "-c", spin], stdout=subprocess.PIPE)
                load.enter_context(spinner)
                load.callback(spinner.kill)
                spinner.stdout.readline()
            times = race(runs, repeats=15)
        single, one_thread, _ = times.values()
        rows = [
            (
                name,
                f"{actions.size / time:,.0f}",
                f"{single / time:.2f}",
                f"{one_thread / time:.2f}",
            )
            for name, time in times.items()
        ]
        header = ["Env", "Steps/s", "x one env", "x one thread"]
        print_table(f"Vector env, {cores} cores", header, rows)


def neighbourhood():
    """One round on Twitter: ours through the env, the peers' on the unchanging graph."""
    import networkit
    from scipy import sparse

    for name in available(["twitter"]):
        environment = make(candidates=None, rounds=1, split="test", **setting(name))
        environment.reset()
        graph = environment.unwrapped.graph
        arcs = graph.to_scipy().astype(np.float32)
        links = graph.to_scipy(undirected=True).astype(np.float32)
        barred, sizes = links + sparse.eye_array(graph.n_users, dtype=np.float32), links.sum(axis=1)
        weights = {
            "adamic-adar": 1 / np.log(np.maximum(sizes, 2)),
            "resource-allocation": 1 / sizes,
        }
        predictors = networkit.linkprediction
        kit_graph = networkit.GraphFromCoo(sparse.triu(links).nonzero(), n=graph.n_users)
        indices = {
            "mcn": predictors.CommonNeighborsIndex,
            "jaccard": predictors.JaccardIndex,
            "adamic-adar": predictors.AdamicAdarIndex,
            "resource-allocation": predictors.ResourceAllocationIndex,
        }
        # NetworKit scores listed pairs. It is given them for free, and timed on every 50th user.
        sample = (links @ arcs)[::50].tocoo()
        pairs = list(zip((50 * sample.row).tolist(), sample.col.tolist(), strict=True))
        scale = (links @ arcs).nnz / len(pairs)
        rows = []
        for agent, index in indices.items():
            times = race(
                {
                    "ours": partial(_one_round, contactrec_agents.make(agent), environment),
                    "scipy": partial(
                        _sparse_top_1, links, arcs, barred, weights.get(agent), agent == "jaccard"
                    ),
                }
            )
            times["kit"] = scale * seconds(partial(index(kit_graph).runOn, pairs))
            ratio = min(times["scipy"], times["kit"]) / times["ours"]
            rows.append(
                (agent, *(f"{1000 * time:,.0f}" for time in times.values()), f"{ratio:.1f}")
            )
        print_table(
            "A round of recommendations",
            ["Agent", "Ours, ms", "SciPy, ms", "NetworKit, ms", "x the faster"],
            rows,
        )


def _one_round(agent, environment):
    contactrec.evaluate(agent, environment, metrics=())


def _sparse_top_1(links, arcs, barred, weights, is_jaccard):
    scores = (links if weights is None else (links * weights).tocsr()) @ arcs
    counts = np.diff(scores.indptr)
    if is_jaccard:
        unions = np.repeat(links.sum(axis=1), counts) + arcs.sum(axis=0)[scores.indices]
        scores.data /= unions - scores.data
    scores = scores - barred * 1e9
    # SciPy's own argmax loops over the rows in Python, and is slower than this.
    best = np.maximum.reduceat(scores.data, scores.indptr[:-1])
    return scores.indices[scores.data == np.repeat(best, np.diff(scores.indptr))]


def thompson():
    """Choices and updates at 10,000 arms, in rounds 1 and 301 of a run at the thesis's size."""
    environment = make(candidates=None, rounds=1000, split="test", **setting("synthetic-thesis"))
    core, agent, rng = (
        environment.unwrapped,
        contactrec_agents.make("thompson"),
        np.random.default_rng(0),
    )
    environment.reset(seed=0)
    agent.reset(environment, 0)
    posterior, rows = np.ones((2, core.graph.n_users)), []

    def step():
        """Take a step, and return the seconds that the agent spent on it."""
        spent = seconds(lambda: chosen.append(agent.act(None)))
        _, reward, _, _, info = environment.step(contact := chosen.pop())
        posterior[int(reward == 0), contact] += 1
        return spent + seconds(lambda: agent.update(info["user"], contact, reward))

    def draw_all():
        return np.where(core.action_masks(), rng.beta(*posterior), -1).argmax()

    chosen = []
    step()
    for late in (0, 300):
        while core.round < late:
            step()
        ours = np.mean([step() for _ in range(10_000)])
        theirs = np.mean([seconds(draw_all) for _ in range(500)])
        rows.append((late + 1, f"{1e6 * ours:.1f}", f"{1e6 * theirs:.0f}", f"{theirs / ours:.0f}"))
    print_table("Thompson sampling", ["Round", "Ours, µs", "NumPy, µs", "x NumPy"], rows)


def distances():
    """Exact RD and RAE on Twitter."""
    import igraph

    for name in available(["twitter"]):
        core = make(split="test", candidates=None, **setting(name)).unwrapped
        graph = igraph.Graph(core.graph.n_users, core.graph.edges().tolist(), directed=True)
        assert 1 / max(graph.eccentricity(mode="out")) == core.metrics("rd")["rd"]
        ours = race({"ours": lambda core=core: core.metrics("rd", "rae")})["ours"]
        theirs = seconds(partial(graph.eccentricity, mode="out"))
        print_table(
            "RD and RAE",
            ["Ours, ms", "igraph, ms", "x igraph"],
            [(f"{1000 * ours:.0f}", f"{1000 * theirs:,.0f}", f"{theirs / ours:.0f}")],
        )


def walks():
    """Ten walks of 80 from each user of Twitter, without PecanPy's compiling and id look-ups."""
    # PecanPy annotates its arrays with nptyping, which cannot be imported under NumPy 2.
    sys.modules["nptyping"] = mock.MagicMock(Bool=bool, UInt32=int)
    from pecanpy import pecanpy

    from contactrec_agents.embeddings import random_walks

    for name in available(["twitter"]):
        graph = make(split="test", candidates=None, **setting(name)).unwrapped.graph
        links, rows = graph.to_scipy(undirected=True), []
        for label, mode, p, q in (
            ("DeepWalk", pecanpy.FirstOrderUnweighted, 1, 1),
            ("node2vec", pecanpy.SparseOTF, 1, 0.5),
        ):
            theirs = mode(p=p, q=q, workers=2)
            theirs.set_node_ids(list(map(str, range(graph.n_users))))
            theirs.indptr, theirs.indices = (
                links.indptr.astype(np.uint32),
                links.indices.astype(np.uint32),
            )
            theirs.data = links.data.astype(np.float32)
            ours = partial(random_walks, graph, walks=10, length=80, p=p, q=q)
            times = race({"ours": ours, "theirs": _pecanpy_kernel(theirs)}, repeats=3)
            rows.append(
                (
                    label,
                    *(f"{1000 * time:,.0f}" for time in times.values()),
                    f"{times['theirs'] / times['ours']:.1f}",
                )
            )
        print_table("Random walks", ["Walk", "Ours, ms", "PecanPy, ms", "x PecanPy"], rows)


def _pecanpy_kernel(walker):
    from numba_progress import ProgressBar

    origins = np.tile(np.arange(walker.num_nodes, dtype=np.uint32), 10)
    parts = walker.get_has_nbrs(), walker.get_move_forward()

    def run():
        with ProgressBar(total=len(origins), disable=True) as progress:
            walker._random_walks(len(origins), 79, None, origins, *parts, progress)

    return run


def training():
    """Training steps on the default network, validation included."""
    from stable_baselines3 import PPO

    from contactrec_agents.deep import train

    train(steps=5000, checkpoints=1)
    stock = 20_480 / seconds(lambda: PPO("MlpPolicy", make(), seed=0).learn(20_480))
    recipe = 204_800 / seconds(lambda: train(steps=204_800))
    print_table(
        "Training",
        ["Stock PPO, steps/s", "Recipe, steps/s", "x stock"],
        [(f"{stock:,.0f}", f"{recipe:,.0f}", f"{recipe / stock:.1f}")],
    )


def start():
    """From a new interpreter to the first step."""
    codes = {
        "import gymnasium, numba": "import gymnasium, numba",
        "import, make, reset, step": FIRST_STEP,
        "contactrec --help": "from contactrec.cli import app; app(['--help'])",
    }
    python = partial(subprocess.run, check=True, capture_output=True)
    times = race(
        {name: partial(python, [sys.executable, "-c", code]) for name, code in codes.items()}
    )
    base = times["import gymnasium, numba"]
    print_table(
        "Start",
        ["Program", "Seconds", "x the imports"],
        [(name, f"{time:.2f}", f"{time / base:.1f}") for name, time in times.items()],
    )


def first_run():
    """With nothing compiled yet, beside version 0.1.0, which is taken from git."""
    programs = {
        "import, make, reset, step": FIRST_STEP,
        "contactrec compare --reward dgc --out runs": "from contactrec.cli import app; "
        "app('compare --reward dgc --out runs'.split())",
    }
    checkout, rows = Path(__file__).parents[1], []
    with tempfile.TemporaryDirectory() as release:
        archive = subprocess.check_output(["git", "archive", FIRST_RELEASE], cwd=checkout)
        subprocess.run(["tar", "-x"], input=archive, cwd=release, check=True)
        for name, code in programs.items():
            before, now = (_cold_seconds(Path(root), code) for root in (release, checkout))
            rows.append((name, f"{now:.1f}", f"{before:.1f}", f"{now / before:.2f}"))
    print_table("The first run", ["Program", "Seconds", "Version 0.1.0", "x 0.1.0"], rows)


def _cold_seconds(root, code):
    with tempfile.TemporaryDirectory() as empty:
        path = os.pathsep.join(str(root / folder) for folder in ("src", "agents"))
        variables = os.environ | {"NUMBA_CACHE_DIR": empty, "PYTHONPATH": path}
        run = partial(subprocess.run, cwd=empty, env=variables, check=True, capture_output=True)
        return seconds(partial(run, [sys.executable, "-c", code]))


BENCHMARKS = [
    *(env, rewards, vector, neighbourhood, thompson, distances, walks),
    *(training, start, first_run),
]
