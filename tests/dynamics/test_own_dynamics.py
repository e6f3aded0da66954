"""A user's own dynamic: its values, its copies and its mistakes."""

import gymnasium as gym
import numpy as np
import pytest

import contactrec
from helpers import TINY, play, started, trajectory

NETWORK = contactrec.Network.from_edges(TINY, [(8, 0)])


class Drift:
    def reset(self, world):
        world.values["mood"] = world.rng.random(world.graph.n_users)
        self.n_steps = 0

    def after_step(self, world, step):
        self.n_steps += 1

    def after_round(self, world):
        world.remove_edge(*world.graph.edges()[0])


def test_each_env_runs_its_own_copy():
    drift = Drift()
    options = {"can_pass": True, "turns_per_visit": 10, "rounds": 2, "candidates": 4}
    options |= {
        "features": ["user-mood", "contact-mood"],
        "dynamics": [contactrec.Patience(4), drift],
    }
    first, second = (started(NETWORK, **options) for _ in range(2))
    steps = trajectory(first)
    assert not vars(drift)
    assert second.dynamics[1].n_steps == 0
    assert first.dynamics[1].n_steps == first.recommendations().n_recommended > 0
    assert (first.graph.n_edges, len(steps)) == (len(TINY) - 2, 8 * 10 * 2)
    first.reset(seed=0)
    assert trajectory(second) == trajectory(first) == steps


@pytest.mark.parametrize("method", ["reset", "after_step", "after_round"])
@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda world: world.add_edge(0, 99), "unknown user"),
        (lambda world: world.leave(-1), "unknown user"),
        (lambda world: world.delete("ann"), "unknown user"),
        (lambda world: world.join(8.0), "unknown user"),
        (lambda world: world.join(None), "unknown user"),
        (lambda world: world.add_edge(0, 8), "user 8 is absent"),
        (lambda world: world.join(0), "present already"),
        (lambda world: world.add_edge(3, 3), "is a loop"),
        (lambda world: world.add_edge([6, 6], [0, 0]), "there already"),
        (lambda world: world.add_edge([6, 6], [0]), "give as many"),
        (lambda world: world.remove_edge(7, 0), "7 > 0 is not there"),
        (lambda world: world.delete(world.graph.present), "every user"),
        (lambda world: world.values.update(mood=[1, 2]), r"shape \(2,\)"),
        (lambda world: world.values.update(mood=[1, [2]]), "no array"),
        (lambda world: world.values.update(mood=["glad"] * 9), "finite number"),
        (lambda world: world.values["opinion"].fill(np.nan), "NaN or infinity"),
    ],
)
def test_a_bad_call_names_the_class(call, message, method):
    slip = type("Slip", (), {method: lambda self, world, *_: call(world)})()
    dynamics = [contactrec.Opinions(), contactrec.Unfollow("furthest"), slip]
    env = contactrec.ContactRecEnv(NETWORK, split="test", dynamics=dynamics, can_pass=True)
    with pytest.raises(ValueError, match=rf"Slip\.{method}: .*{message}"):
        _ = env.reset(seed=0), [*play(env)]
    with pytest.raises(gym.error.ResetNeeded):
        env.step(0)


def test_the_world_cannot_be_changed_in_the_middle_of_a_step():
    class Meddler:
        def reset(self, world=None):
            self.world = world

        def __call__(self, graph, user, contact):
            self.world.add_edge(user, contact)
            return 1

    meddler = Meddler()
    env = started(NETWORK, dynamics=[meddler], acceptance=meddler)
    with pytest.raises(RuntimeError, match="only in a dynamic's reset"):
        env.step(0)


@pytest.mark.parametrize("size", [1e15, 1e308])
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_huge_opinions_neither_hang_nor_crash(size):
    class Zealots:
        def reset(self, world):
            world.values["opinion"] = size * world.rng.uniform(-1, 1, world.graph.n_users)

    dynamics = [Zealots(), contactrec.Opinions("friedkin-johnsen"), contactrec.Unfollow("furthest")]
    env = started(NETWORK, dynamics=dynamics, acceptance=lambda *_: 1, can_pass=True, rounds=3)
    assert len([*play(env)]) == 8 * 3


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"dynamics": [Drift]}, TypeError, r"write Drift\(\)"),
        ({"dynamics": [object()]}, TypeError, "object is no dynamic"),
        ({"dynamics": [contactrec.Patience()]}, ValueError, "can_pass=True"),
        ({"dynamics": [contactrec.Unfollow()] * 2}, ValueError, "twice"),
        ({"dynamics": [contactrec.Unfollow("furthest")]}, ValueError, "'opinion'"),
        ({"dynamics": [Drift()], "features": ["user-mod"]}, ValueError, "'mod'"),
    ],
)
def test_bad_arguments_are_refused(options, error, message):
    with pytest.raises(error, match=message):
        started(NETWORK, **options)


def with_reset(reset, network=NETWORK, **options):
    return started(network, dynamics=[type("Own", (), {"reset": staticmethod(reset)})()], **options)


def test_one_user_goes_with_each_of_an_array():
    def reset(world):
        world.add_edge(7, [0, 1])
        world.add_edge([3, 5], 7)
        world.add_edge(6, [])
        world.remove_edge(0, [1, 2])

    edges = {*map(tuple, with_reset(reset).graph.edges().tolist())}
    assert edges == {*TINY, (7, 0), (7, 1), (3, 7), (5, 7)} - {(0, 1), (0, 2)}


@pytest.mark.parametrize("group", [0, 1])
def test_a_newcomer_joins_the_group_that_is_named(group):
    graph = with_reset(lambda world: world.join(8, group), groups=[True] * 3 + [False] * 6).graph
    assert graph.group[8] == group


@pytest.mark.parametrize("group", [2, -1, 0.5, "red", [0, 1]])
def test_a_newcomer_cannot_join_an_unknown_group(group):
    with pytest.raises(ValueError, match=r"Own\.reset: group is .* from 0 to 1"):
        with_reset(lambda world: world.join(8, group), groups=[True] * 3 + [False] * 6)
    with pytest.raises(ValueError, match="only if the env has groups="):
        with_reset(lambda world: world.join(8, group))


def test_a_dynamic_reads_the_networks_attributes():
    def read(name):
        return with_reset(lambda world: world.values.update(x=world.attribute(name)), network)

    network = NETWORK.with_attributes(age=[*range(8), None], team=["a"] * 9, gap=[None, *range(8)])
    assert read("age").graph.values["x"].tolist() == [*range(8), 0]
    for name, message in [("team", "numbers"), ("gap", "user 0 lacks"), ("x", "has age, team")]:
        with pytest.raises(ValueError, match=message):
            read(name)
