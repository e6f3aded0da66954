import copy
import gc
import multiprocessing
import pickle
import subprocess
import sys
import threading
from collections import Counter
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode

from contactrec import ContactRecEnv
from contactrec.compiled import crew
from contactrec_agents.embeddings.walks import random_walks
from helpers import random_network

OPTIONS = [
    {"candidates": 4, "reward": "dgc-delta"},
    {"candidates": None, "growth": 0.3, "fatigue": 0.2},
    {"candidates": 4, "reward": lambda step: step.contact, "acceptance": "homophily"},
]


def make_pair(mode, threads, options):
    options = {"network": random_network(0), "split": "test", "rounds": 12, **options}
    native = gym.make_vec("ContactRec-v0", 5, autoreset_mode=mode, threads=threads, **options)
    return native, gym.make_vec("ContactRec-v0", 5, "sync", {"autoreset_mode": mode}, **options)


@pytest.mark.parametrize("limit", [None, 1, 14, 61])
@pytest.mark.parametrize("options", OPTIONS)
@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("mode", AutoresetMode)
def test_it_matches_separate_envs_step_for_step(mode, threads, options, limit):
    native, separate = make_pair(mode, threads, options | {"max_episode_steps": limit})
    assert type(native.unwrapped).__name__ == "ContactRecVectorEnv"
    assert data_equivalence(native.reset(seed=7), separate.reset(seed=7), exact=True)
    native.action_space.seed(0)
    n_ends = 0
    for number in range(150 if limit else 400):
        actions = native.action_space.sample()
        ours, theirs = native.step(actions), separate.step(actions)
        assert data_equivalence(ours, theirs, exact=True)
        assert np.array_equal(native.action_masks(), separate.call("action_masks"))
        ended = ours[2] | ours[3]
        n_ends += ended.sum()
        if mode == AutoresetMode.DISABLED and ended.any():
            resets = (env.reset(options={"reset_mask": ended}) for env in (native, separate))
            assert data_equivalence(*resets, exact=True)
        if number == 100:
            native = copy.deepcopy(native)
    assert n_ends >= 10
    assert native.call("metrics") == separate.call("metrics")
    assert native.get_attr("user") == separate.get_attr("user")


def test_misuse_is_a_clear_error():
    env = gym.make_vec("ContactRec-v0", 2, network=random_network(0))
    with pytest.raises(gym.error.ResetNeeded):
        env.step([0, 0])
    env.reset()
    for actions in ([0], [0, 32], [-1, 0], [0.5, 0]):
        with pytest.raises(ValueError, match="2 integers from 0 to 31"):
            env.step(actions)
    with pytest.raises(ValueError, match="max_episode_steps is 0"):
        gym.make_vec("ContactRec-v0", 2, max_episode_steps=0)
    with pytest.raises(ValueError, match="3 values for 2 envs"):
        env.set_attr("note", [1, 2, 3])
    env.step([0, 0])
    with pytest.raises(gym.error.ResetNeeded, match="directly follow a reset"):
        env.stagger()


def started_copies(num_envs=6, **options):
    envs = gym.make_vec("ContactRec-v0", num_envs, **{"network": random_network(0), **options})
    envs.reset(seed=0)
    return envs


def history(envs, n_steps=40):
    actions = np.random.default_rng(0).integers(4, size=(n_steps, envs.num_envs))
    return [np.concatenate(envs.step(row)[:4], axis=None).tobytes() for row in actions]


def test_an_episode_can_terminate_and_be_truncated_at_once():
    options = {"rounds": 1, "candidates": 4}
    length = len(started_copies(split="test", **options).envs[0].state.turn.order)
    for envs in make_pair(AutoresetMode.NEXT_STEP, 2, options | {"max_episode_steps": length}):
        envs.reset(seed=0)
        flags = [envs.step(np.zeros(5, int))[2:4] for _ in range(length + 1)]
        assert np.sum(flags, axis=(1, 2)).tolist() == [0] * (length - 1) + [10, 0]


def test_it_offers_what_separate_envs_do():
    options = {"max_episode_steps": -1, "disable_env_checker": True}
    for envs in make_pair(AutoresetMode.NEXT_STEP, 2, options):
        envs.reset(seed=3)
        assert envs.np_random_seed == (3, 4, 5, 6, 7)
        assert envs.np_random == tuple(env.np_random for env in envs.envs)
        envs.set_attr("note", "all")
        assert envs.get_attr("note") == ("all",) * 5
        envs.set_attr("note", [0, 1, 2, 3, 4])
        assert envs.get_attr("note") == (0, 1, 2, 3, 4)
        with pytest.raises(AttributeError):
            envs.set_attr("candidates", 3)
        assert not envs.step(np.zeros(5, int))[3].any()


class CountsSteps:
    """A shortlist that depends on how often it has been asked about a graph."""

    def __init__(self):
        self.n_calls = Counter()

    def __call__(self, graph, user):
        self.n_calls[id(graph)] += 1
        return np.roll(np.arange(graph.n_users), self.n_calls[id(graph)])


@pytest.mark.parametrize("limit", [None, 9])
@pytest.mark.parametrize(
    "options",
    [dict, lambda: {"acceptance": "homophily"}, lambda: {"shortlist": CountsSteps()}],
    ids=["compiled", "built-in model", "stateful"],
)
def test_a_staggered_copy_is_one_that_took_the_skipped_steps(options, limit):
    settings = {"network": random_network(0, n_users=40, n_past=90), "rounds": 3, "candidates": 4}
    envs = started_copies(4, max_episode_steps=limit, **settings, **options())
    length = limit or 3 * len(envs.envs[0].state.turn.order)
    observations, skipped = envs.stagger(), [number * (length // 4) for number in range(4)]
    assert envs.episode_steps.tolist() == skipped
    for number, n_steps in enumerate(skipped):
        twin = ContactRecEnv(**settings, **options())
        expected, _ = twin.reset(seed=number if "shortlist" in options() else 0)
        for _ in range(n_steps):
            expected, *_ = twin.step(0)
        env = envs.envs[number]
        assert np.array_equal(observations[number], expected)
        assert (env.user, env.round, env.metrics()) == (twin.user, twin.round, twin.metrics())
        assert np.array_equal(env.action_masks(), twin.action_masks())
    ends = [np.logical_or(*envs.step(np.zeros(4, int))[2:4]) for _ in range(length)]
    assert (np.argmax(ends, axis=0) + 1 + skipped).tolist() == [length] * 4


@pytest.mark.parametrize("threads", [2, 3, 16])
def test_any_number_of_threads_gives_the_same_steps(threads, monkeypatch):
    monkeypatch.setattr(crew, "_LONGEST_REST", 0)  # share every step, however busy the machine
    one, many = (started_copies(16, network="synthetic", threads=n) for n in (1, threads))
    assert history(many, 200) == history(one, 200)


def test_the_caller_works_alone_for_a_while_after_sharing_loses_time(monkeypatch):
    now, shared_steps = [0.0], []

    def thread_time():
        """Only a shared step asks for this, and each question costs it 10 ms."""
        shared_steps.append(now[0])
        now[0] += 0.01
        return 0.0

    clocks = {"perf_counter": lambda: now[0], "thread_time": thread_time, "sleep": crew.time.sleep}
    monkeypatch.setattr(crew, "time", SimpleNamespace(**clocks))
    envs = started_copies(threads=2)
    history(envs)
    assert len(shared_steps) == 2
    now[0] += 1
    history(envs)
    assert len(shared_steps) == 4


def test_a_pickled_env_carries_on_as_the_original_does():
    envs = started_copies(threads=2, max_episode_steps=30)
    history(envs, 20)
    assert history(pickle.loads(pickle.dumps(envs))) == history(envs)


def in_forked_child(function):
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=lambda: sender.send(function()), daemon=True)
    child.start()
    sender.close()
    assert receiver.poll(120)
    result = receiver.recv()
    child.join()
    return result


needs_fork = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")


@needs_fork
def test_a_forked_child_steps_new_and_inherited_envs():
    envs = started_copies(threads=2)
    first = history(envs)
    assert in_forked_child(lambda: history(started_copies(threads=2))) == first
    assert in_forked_child(lambda: (history(envs), envs.close())[0]) == history(envs)


@needs_fork
def test_a_forked_child_takes_the_same_walks_on_another_number_of_threads(monkeypatch):
    walks = random_walks("synthetic", length=5)
    assert np.array_equal(in_forked_child(lambda: random_walks("synthetic", length=5)), walks)
    monkeypatch.setattr("numba.config.NUMBA_NUM_THREADS", 1)
    assert np.array_equal(random_walks("synthetic", length=5), walks)


def test_threads_end_with_the_env():
    before = set(threading.enumerate())
    envs = started_copies(threads=3)
    first = history(envs)
    assert len(set(threading.enumerate()) - before) == 2
    envs.close()
    assert history(copy.deepcopy(envs)) == history(envs) != first
    assert set(threading.enumerate()) <= before

    envs = started_copies(threads=2)
    history(envs)
    (worker,) = set(threading.enumerate()) - before
    del envs
    gc.collect()
    worker.join(60)
    assert not worker.is_alive()


def test_an_open_env_does_not_hold_up_the_exit():
    code = (
        "import gymnasium, contactrec; e = gymnasium.make_vec('ContactRec-v0', 2, threads=2); "
        "e.reset(); e.step([0, 0])"
    )
    ended = subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=300)
    assert (ended.returncode, ended.stderr) == (0, b"")
