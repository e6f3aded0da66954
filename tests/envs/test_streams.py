"""Every user as a sub-env of one world."""

import copy
import pickle

import gymnasium as gym
import networkx as nx
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.wrappers import vector as wrappers

import contactrec
from contactrec import Arrivals, Patience, Unfollow, UserStreams
from helpers import make, play_streams, stream_actions

both_modes = pytest.mark.parametrize("candidates", [8, None])


def always(graph, user, contact):
    return 1


def begun(network, num_envs=None, mode="NextStep", seed=0, **options):
    env = make(network, **{"rounds": 3, "can_pass": True, **options})
    streams = UserStreams(env, num_envs, autoreset_mode=mode)
    streams.reset(seed=seed)
    return streams


def record(streams):
    return list(play_streams(streams))


@pytest.mark.parametrize("id_", ["ContactRec-v0", *contactrec.TASKS])
def test_a_seed_or_a_copy_repeats_the_episode(small, id_):
    streams = UserStreams(gym.make(id_, network=small))
    streams.reset(seed=0)
    first, core = record(streams), streams.env
    assert len(first) == core.rounds * core.turns_per_visit
    assert all(streams.observation_space.contains(step[0]) for step in first)
    streams.reset(seed=0)
    assert data_equivalence(record(streams), first, exact=True)
    streams.reset(seed=1)
    assert not data_equivalence(record(streams), first, exact=True)
    streams.reset(seed=0)
    streams.step(np.zeros(streams.num_envs, int))
    twins = [copy.deepcopy(streams), pickle.loads(pickle.dumps(streams))]
    rest = record(streams)
    assert all(data_equivalence(record(twin), rest, exact=True) for twin in twins)


@pytest.mark.parametrize("length", [8, 64])
def test_each_stream_sees_and_gets_what_the_env_offers_its_user(small, length):
    options = {"candidates": length, "shortlist": {"adamic-adar": 1}, "acceptance": "homophily"}
    features = ["user-out-degree", "turns-left", "allowed", "mcn", "contact-in-degree"]
    streams = begun(small, features=features, dynamics=[Patience(2)], rounds=5, **options)
    (observations, _), rng, env = streams.reset(seed=0), np.random.default_rng(0), streams.env
    for _ in range(5):
        masks, actions = streams.action_masks(), stream_actions(streams, rng)
        assert np.array_equal(masks[:, :-1], observations[:, :-1, 2] == 1)
        offers = [env.preview(user) for user in streams.users]
        shown, degrees = observations, env.graph.in_degree.copy()
        observations, *_, infos = streams.step(actions)
        for stream, (contacts, rows) in enumerate(offers):
            assert masks[stream].sum() == len(contacts) + 1
            assert np.array_equal(np.sort(shown[stream, : len(rows), 0]), np.sort(rows[:, 0]))
            assert (infos["contact"][stream] < 0) == (actions[stream] == length)
        chosen = np.flatnonzero(infos["contact"] >= 0)
        by_degree = chosen[np.argsort(degrees[infos["contact"][chosen]])]
        assert (np.diff(shown[by_degree, actions[by_degree], 4]) >= 0).all()


@pytest.mark.parametrize("id_", contactrec.TASKS)
def test_a_stream_is_shown_the_rows_that_the_env_would_show(small, id_):
    streams, n_rows = UserStreams(gym.make(id_, network=small)), 0
    (observations, _), rng = streams.reset(seed=0), np.random.default_rng(0)
    for _ in range(6):
        previews = {user: streams.env.preview(user) for user in streams.env.graph.present}
        shown, actions = observations, stream_actions(streams, rng)
        observations, *_, infos = streams.step(actions)
        for stream in np.flatnonzero(infos["contact"] >= 0):
            contacts, rows = previews[streams.users[stream]]
            for row in rows[contacts == infos["contact"][stream]]:  # some places are random
                assert np.array_equal(shown[stream, actions[stream]], row)
                n_rows += 1
    assert n_rows > 100


def test_an_action_that_an_earlier_one_made_illegal_becomes_a_pass():
    network, winners = contactrec.Network.from_networkx(nx.path_graph(4)), set()
    for seed in range(8):
        streams = begun(network, seed=seed, split="latest", candidates=None, acceptance=always)
        _, rewards, *_, infos = streams.step(np.array([3, 4, 4, 0]))
        assert infos["contact"].tolist() in ([3, -1, -1, -1], [-1, -1, -1, 0])
        assert rewards.sum() == infos["accepted"].sum() == streams.env.graph.n_edges - 3 == 1
        winners.add(rewards.argmax())
    assert winners == {0, 3}


@both_modes
def test_a_newcomers_stream_can_only_pass_until_the_round_after_they_join(small, candidates):
    streams = begun(small, candidates=candidates, dynamics=[Arrivals(1)], turns_per_visit=2)
    can_act = []
    for _ in range(6):
        can_act.append(streams.action_masks()[-3:, :-1].any(axis=1).tolist())
        infos = streams.step(np.ones(streams.num_envs, int))[-1]
        assert (infos["contact"][-3:][~np.array(can_act[-1])] == -1).all()
    assert can_act == [[round_ > place for place in range(3)] for round_ in (0, 0, 1, 1, 2, 2)]


@both_modes
def test_a_user_who_has_left_can_only_pass(small, candidates):
    streams = begun(small, candidates=candidates, dynamics=[Patience(1)], acceptance=lambda *_: 0)
    actions = streams.action_masks().argmax(axis=1)
    assert (streams.step(actions)[-1]["contact"] >= 0).all()
    assert not streams.action_masks()[:, :-1].any()
    assert (streams.step(actions)[-1]["contact"] == -1).all()


class Diary:
    def reset(self, world):
        self.entries = []

    def after_step(self, world, step):
        self.entries.append(step.user)

    def after_round(self, world):
        self.entries.append("round")


def test_visits_are_interleaved_and_the_dynamics_follow_the_last_turn(small):
    streams = begun(small, dynamics=[Diary()], rounds=2, turns_per_visit=2)
    users = sorted(streams.env.state.turn.order)
    for _ in range(4):
        streams.step(np.zeros(streams.num_envs, int))
    entries, n = streams.env.dynamics[0].entries, len(users)
    assert [place for place, one in enumerate(entries) if one == "round"] == [2 * n, 4 * n + 1]
    assert sorted(entries[:n]) == sorted(entries[n : 2 * n]) == users != entries[:n]


def test_with_num_envs_each_episode_draws_its_users_and_the_others_pass(small):
    streams = begun(small, 5, acceptance=always, dynamics=[Patience(), Unfollow()])
    drawn = streams.users
    assert len(set(drawn)) == 5
    assert all(np.array_equal(step[-1]["user"], drawn) for step in play_streams(streams))
    assert set(np.flatnonzero(streams.env.state.feedback.user_hits)) == set(drawn)
    assert not np.array_equal(streams.reset()[1]["user"], drawn)


def test_the_change_between_rounds_is_shared_equally(small):
    streams = begun(small, 4, reward="dgc-whole-change", dynamics=[Arrivals(3)], growth=0.5)
    rewards = streams.step(np.full(4, streams.env.pass_action))[1]
    assert len(set(rewards)) == 1
    assert rewards[0] != 0


@pytest.mark.parametrize("dynamics", [[], [Unfollow()]])
def test_python_rewards_and_users_match_the_compiled_ones(small, dynamics):
    ours = begun(small, reward="dgc-delta", dynamics=dynamics, growth=0.3)
    n_edges, future = ours.env.graph.n_edges, ours.env.future_contacts
    theirs = begun(
        small,
        reward=lambda step: n_edges * step.delta("dgc"),
        acceptance=lambda graph, user, contact: contact in future(user),
        dynamics=dynamics,
        growth=0.3,
    )
    steps = record(ours)
    assert data_equivalence(record(theirs), steps)
    assert any(step[1].any() for step in steps)


def test_a_python_shortlist_is_asked_for_each_stream(small):
    streams = begun(small, candidates=1, shortlist=lambda graph, user: [(user + 7) % 50])
    allowed = [(user + 7) % 50 in streams.env.allowed_contacts(user) for user in streams.users]
    contacts = streams.step(np.zeros(streams.num_envs, int))[-1]["contact"]
    assert np.array_equal(contacts[allowed], (streams.users[allowed] + 7) % 50)


@both_modes
@pytest.mark.parametrize("can_pass", [True, False])
def test_the_graph_can_fill_up(small, candidates, can_pass):
    streams = begun(small, candidates=candidates, can_pass=can_pass, acceptance=always, rounds=120)
    start, n_users = streams.env.graph.n_edges, len(streams.env.graph.present)
    total = sum(step[1].sum() for step in play_streams(streams))
    assert start + total == streams.env.graph.n_edges == n_users * (n_users - 1)
    assert (streams.action_masks().sum(axis=1) == 1).all()


def test_the_three_autoreset_modes(small):
    later, same, never = (begun(small, 5, mode) for mode in ("NextStep", "SameStep", "Disabled"))
    last, final, actions = record(later)[-1], record(same)[-1], np.zeros(5, int)
    assert data_equivalence(record(never)[-1], last, exact=True)
    assert np.array_equal(np.stack(final[-1]["final_obs"]), last[0])
    assert data_equivalence((final[1:4], final[-1]["final_info"]), (last[1:4], last[-1]))
    observations, rewards, terminated, truncated, infos = later.step(actions)
    assert not (rewards.any() or terminated.any() or truncated.any())
    assert np.array_equal(observations, final[0])
    assert np.array_equal(infos["user"], final[-1]["user"])
    with pytest.raises(ResetNeeded):
        never.step(actions)
    assert np.array_equal(never.reset(options={"reset_mask": last[2]})[0], observations)


def test_gymnasiums_vector_wrappers_work(small):
    streams = begun(small, acceptance="homophily")
    env = wrappers.RecordEpisodeStatistics(streams)
    env = wrappers.NormalizeReward(wrappers.FlattenObservation(env))
    env.reset(seed=0)
    observations, *_, infos = record(env)[-1]
    assert observations.ndim == 2
    returns = infos["episode"]["r"]
    assert np.array_equal(returns, streams.env.state.feedback.user_hits[streams.users])
    # Gymnasium 1.1 cannot list its own episode statistics, so this wrapper goes on alone.
    _, listed = wrappers.DictInfoToList(streams).reset(seed=0)
    assert [info["user"] for info in listed] == streams.users.tolist()
    env.close()


def test_bad_use_gets_a_clear_error(small):
    with pytest.raises(TypeError, match="would bypass TimeLimit"):
        UserStreams(make(small, max_episode_steps=5))
    with pytest.raises(ValueError, match="slate=None"):
        UserStreams(make(small, slate=2))
    for num_envs in (0, 61, 2.5):
        with pytest.raises(ValueError, match="num_envs"):
            UserStreams(make(small), num_envs)
    streams, good = UserStreams(make(small), 2), np.zeros(2, int)
    with pytest.raises(ResetNeeded):
        streams.step(good)
    streams.reset()
    for actions in ([0], [0, 32], [0, -1], [0.0, 1.0]):
        with pytest.raises(ValueError, match="2 integers from 0 to 31"):
            streams.step(actions)
    with pytest.raises(ValueError, match="all of them or none"):
        streams.reset(options={"reset_mask": np.array([True, False])})
    streams.step(good)
    with pytest.raises(ResetNeeded):
        streams.env.step(0)
    streams.env.reset()
    with pytest.raises(ResetNeeded):
        streams.step(good)


def test_an_error_in_the_users_own_code_ends_the_episode(small):
    streams = begun(small, 2, reward=lambda step: 1 / 0)
    for error in (ZeroDivisionError, ResetNeeded):
        with pytest.raises(error):
            streams.step(np.zeros(2, int))
