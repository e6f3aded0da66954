"""`can_pass` and `turns_per_visit`, with and without a shortlist or slates."""

from itertools import groupby

import networkx as nx
import numpy as np
import pytest

import contactrec
from helpers import started

every_mode = pytest.mark.parametrize(
    "mode", [{"candidates": length, "slate": slate} for length in (8, None) for slate in (None, 3)]
)


def passing(env):
    return [env.pass_action] * env.slate if env.slate else env.pass_action


@every_mode
def test_a_pass_is_the_last_action_and_changes_nothing(small, mode):
    env = started(small, can_pass=True, dynamics=[contactrec.Patience(1)], rounds=2, **mode)
    assert env.pass_action == (mode["candidates"] or 60)
    before, is_over = env.metrics(), False
    while not is_over:
        masks = env.action_masks().reshape(env.slate or 1, -1)
        assert masks.shape[1] == env.pass_action + 1
        assert masks[:, -1].all()
        _, reward, is_over, _, info = env.step(passing(env))
        assert (reward, info["contact"], info["accepted"]) == (0, -1, False)
    assert env.metrics() == before
    assert env.graph.values["patience"].all()
    assert not env.state.feedback.user_misses.any()


def test_the_pass_has_a_row_of_the_users_columns(small):
    env = started(small, can_pass=True, candidates=4, features=["user-in-degree", "mcn"])
    rows, _ = env.reset(seed=0)
    assert env.features == ("user-in-degree", "mcn", "pass")
    assert rows[:, -1].tolist() == [0, 0, 0, 0, 1]
    assert rows[-1, :2].tolist() == [rows[0, 0], 0]


@every_mode
@pytest.mark.parametrize("can_pass", [True, False])
def test_a_visit_is_so_many_turns_in_a_row(small, mode, can_pass):
    env = started(
        small, rounds=2, turns_per_visit=3, can_pass=can_pass, features=["turns-left"], **mode
    )
    (observation, _), turns, is_over = env.reset(seed=0), [], False
    env.action_space.seed(0)
    while not is_over:
        turns.append((env.round, env.user, observation.flat[0]))
        observation, _, is_over, *_ = env.step(env.action_space.sample())
    visits = [[turn[2] for turn in visit] for _, visit in groupby(turns, lambda turn: turn[:2])]
    n_users = len(env.state.turn.order)
    shown = np.array(visits)
    counts = 4 * (shown / (1 - shown)) ** 2  # undo the squashing
    assert np.allclose(counts, [[6, 5, 4]] * n_users + [[3, 2, 1]] * n_users, atol=1e-3)


@every_mode
def test_only_without_the_pass_is_a_user_with_nobody_left_skipped(mode):
    network, counts = contactrec.Network.from_networkx(nx.star_graph(4)), []
    for can_pass in (True, False):
        options = {"split": "latest", "rounds": 1, "turns_per_visit": 2, "can_pass": can_pass}
        env, users = started(network, **options, **mode), []
        while env.round < 1:
            users.append(env.step([0] * 3 if env.slate else 0)[-1]["user"])
        counts.append(users.count(0))
    assert counts == [2, 0]
