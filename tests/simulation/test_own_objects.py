"""Nothing that belongs to one episode, env or run reaches another."""

import threading
from collections import Counter
from functools import partial

import gymnasium as gym
import numpy as np
import pytest

import contactrec
from helpers import make, play, random_network, started


class Counting:
    """Works as a reward, a user model and a shortlist, and remembers its calls."""

    def __init__(self):
        self.seen, self.n_resets = Counter(), 0

    def reset(self):
        self.seen.clear()
        self.n_resets += 1

    def __call__(self, step):
        self.seen[step.contact] += 1
        return 1 / self.seen[step.contact]

    def chance(self, graph, user, contact):
        self.seen[contact] += 1
        return 1 / self.seen[contact]

    def offers(self, graph, user):
        self.seen["lists"] += 1
        return np.roll(graph.present, self.seen["lists"])

    def metric(self, graph):
        self.seen["metric"] += 1
        return self.seen["metric"] ** 2


def registered(thing):
    contactrec.register_reward("counting", thing)
    return {"reward": "counting"}


ROLES = {
    "reward": lambda thing: {"reward": thing},
    "mix": lambda thing: {"reward": {thing: 2, "acceptance": 1}},
    "registered": registered,
    "partial": lambda thing: {"reward": partial(thing)},
    "metric": lambda thing: {"reward": contactrec.metric_reward(thing.metric, scale=1)},
    "user model": lambda thing: {"acceptance": thing.chance},
    "shortlist": lambda thing: {"shortlist": thing.offers, "candidates": 3},
}


def episode(env):
    env.reset(seed=0)
    return [(reward, info["contact"]) for _, reward, *_, info in play(env, steps=60)]


@pytest.mark.parametrize("role", ROLES)
def test_each_env_has_its_own_copy_and_resets_it(role):
    thing = Counting()
    env = make(random_network(0), **ROLES[role](thing))
    assert episode(env) == episode(env)
    assert (thing.seen, thing.n_resets) == ({}, 0)


def test_the_caller_can_reach_the_copy_which_is_one_for_all_its_roles():
    thing = Counting()
    env = started(random_network(0), reward=thing, acceptance=thing.chance, shortlist=thing.offers)
    assert env.reward is env.acceptance.__self__ is env.shortlist.__self__ is not thing
    assert (env.reward.n_resets, env.reward.seen) == (1, {"lists": 1})


@pytest.mark.parametrize("mode", ["sync", "vector_entry_point"])
def test_sub_envs_share_nothing(mode):
    options = {"network": random_network(0), "reward": Counting()}
    envs = gym.make_vec("ContactRec-v0", 3, mode, **options)
    envs.reset(seed=[0, 0, 0])
    assert envs.step(np.zeros(3, int))[1].tolist() == [1, 1, 1]


def test_an_object_that_cannot_be_copied_or_reset_names_the_fix():
    thing = Counting()
    thing.lock = threading.Lock()
    with pytest.raises(TypeError, match="wrap it in a function"):
        make(reward=thing)

    class Demanding(Counting):
        def reset(self, seed): ...

    with pytest.raises(TypeError, match=r"Demanding\.reset .* no arguments"):
        make(reward=Demanding())


def test_a_study_does_not_depend_on_the_number_of_workers(small):
    seen = Counter()

    class Shared:
        lists = Counter()  # noqa: RUF012

        def __call__(self, graph, user):
            self.lists["made"] += 1
            return np.roll(graph.present, self.lists["made"])

    def novelty(step):
        seen[step.contact] += 1
        return 1 / seen[step.contact]

    options = {"reward": {novelty: 1, Counting(): 1}, "shortlist": Shared(), "rounds": 1}
    one, two = (contactrec.compare("random", small, workers=n, **options) for n in (1, 2))
    assert one.history.equals(two.history)
    assert not seen
    assert not Shared.lists
    alone = contactrec.compare("random", small, seeds=[2], workers=1, **options)
    assert alone.finals["reward"].item() == one.finals["reward"].iloc[2]


def test_a_kept_step_refuses_to_answer_for_a_later_edge():
    kept = []
    env = started(random_network(0), reward=lambda step: kept.append(step) or kept[0].delta("dgc"))
    env.step(0)
    with pytest.raises(RuntimeError, match="inside the reward function"):
        kept[0].delta("dgc")
    with pytest.raises(RuntimeError, match="inside the reward function"):
        env.step(0)
    env.reset()
    with pytest.raises(RuntimeError, match="inside the reward function"):
        kept[1].delta("dgc")


ARGUMENTS = [
    name for name in contactrec.ContactRecEnv.__init__.__kwdefaults__ if name != "render_mode"
]


@pytest.mark.parametrize("name", [*ARGUMENTS, "network", "user", "round", "graph", "past"])
def test_a_setting_can_be_read_but_not_assigned(small, name):
    env = started(small)
    value = getattr(env, name)
    with pytest.raises(AttributeError):
        setattr(env, name, value)
