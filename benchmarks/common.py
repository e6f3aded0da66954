"""Networks and timing shared by the benchmarks."""

import json
import logging
import sys
import time
from functools import cache
from pathlib import Path

import numpy as np

import contactrec
from contactrec.experiments.averages import margin
from contactrec.experiments.store import atomically
from contactrec.rewards import REWARDS

DATA = Path(__file__).parents[2] / "shared" / "data"
FILES = {
    "twitter": ("twitter/train.txt", "twitter/test.txt"),
    "collegemsg": ("CollegeMsg.txt.gz",),
    "email-eu": ("email-Eu-core-temporal.txt.gz",),
}
# Each learner that needs no training takes the best of these on the validation split.
SETTINGS = {
    "epsilon-greedy": ["epsilon=0.02", "epsilon=0.2", "epsilon=0.5"],
    "thompson": ["b0=1", "b0=10", "b0=100"],
    "linucb": ["alpha=0.005", "alpha=0.02", "alpha=0.1"],
}
PLAIN_REWARDS = [name for name, reward in REWARDS.items() if {*reward.requires} <= {"groups"}]
logging.getLogger("contactrec").setLevel(logging.ERROR)


def available(names):
    """Those of `names` whose data is here."""
    missing = [name for name in names if name in FILES and not (DATA / FILES[name][0]).exists()]
    if missing:
        print(f"Skipping {', '.join(missing)}: not in {DATA}", file=sys.stderr)
    return [name for name in names if name not in missing]


@cache
def setting(name):
    """The env's arguments for a network. Twitter's future has no follow-backs."""
    if name not in FILES:
        return {"network": contactrec.load_network(name)}
    network = contactrec.read_network(*(DATA / file for file in FILES[name]))
    return {"network": network, "reciprocal": name != "twitter"}


def cached(path, compute):
    """What `compute` returns, kept as JSON so that a stopped benchmark resumes."""
    if not path.exists():
        text = json.dumps(compute())
        with atomically(path) as draft:
            draft.write_text(text)
    return json.loads(path.read_text())


def shown(values):
    """A mean over seeds, and its 95% margin."""
    return f"{values.mean():,.0f} ± {margin(values):,.0f}"


def seconds(function):
    started = time.perf_counter()
    function()
    return time.perf_counter() - started


def race(functions, repeats=5):
    """The median seconds of each function. They take turns, so that noise hits all alike."""
    for function in functions.values():
        function()
    laps = [[seconds(function) for function in functions.values()] for _ in range(repeats)]
    return dict(zip(functions, np.median(laps, axis=0), strict=True))


def stepping(env, n_steps):
    """A function that takes `n_steps` random actions, resets included."""
    env.reset(seed=0)
    env.action_space.seed(0)
    actions = [env.action_space.sample() for _ in range(n_steps)]
    actions = [action.item() if np.ndim(action) == 0 else action for action in actions]
    return replaying(env, lambda: actions)


def replaying(env, actions):
    def run():
        for action in actions():
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()

    return run


def print_table(title, header, rows):
    print(f"\n### {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
