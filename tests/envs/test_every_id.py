"""What holds for each registered id."""

import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode

import contactrec
from helpers import allowed_action, play, started_task, stream_actions, trajectory

IDS = [id_ for id_ in gym.registry if id_.startswith("ContactRec")]
TIMELINE = "ContactRec-Timeline-v0"
every_id = pytest.mark.parametrize("id_", IDS)


def test_the_registry_has_the_plain_env_and_the_five_tasks():
    names = ["", "Retention-", "Introductions-", "EchoChamber-", "Equality-", "Timeline-"]
    assert [f"ContactRec-{name}v0" for name in names] == IDS


@every_id
@pytest.mark.filterwarnings("error")
def test_gymnasiums_checker_passes(small, id_):
    check_env(gym.make(id_, network=small).unwrapped, skip_render_check=True)


@every_id
@pytest.mark.filterwarnings("ignore:.*unconventional shape")
def test_sb3s_checker_passes(small, id_):
    pytest.importorskip("stable_baselines3.common.env_checker").check_env(
        gym.make(id_, network=small)
    )


@every_id
@pytest.mark.parametrize("split", ["train", "validation", "test"])
def test_a_seed_settles_the_episode_whatever_came_before(small, id_, split):
    env = started_task(id_, small, seed=1, split=split)
    first = trajectory(env)
    assert all(env.observation_space.contains(step[0]) for step in play_again(env, 2))
    env.reset(seed=1)
    assert trajectory(env) == first != trajectory(started_task(id_, small, seed=2, split=split))


def play_again(env, seed):
    env.reset(seed=seed)
    return play(env)


@every_id
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_made_in_mid_episode_goes_on_alike(small, id_, clone):
    env = started_task(id_, small)
    trajectory(env, steps=200)
    twin = clone(env)
    assert np.array_equal(*(one.foresee(one.user, one.graph.present) for one in (env, twin)))
    assert trajectory(twin) == trajectory(env)
    assert twin.metrics() == env.metrics()
    twin.reset(), env.reset()
    assert trajectory(twin) == trajectory(env)


@every_id
@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_the_native_vector_env_matches_the_sync_one(small, id_, mode):
    options = {"network": small, "rounds": 3, "turns_per_visit": 2}
    ours = gym.make_vec(id_, 3, autoreset_mode=mode, **options)
    theirs = gym.make_vec(id_, 3, "sync", {"autoreset_mode": mode}, **options)
    assert type(ours).__name__ == "ContactRecVectorEnv"
    assert data_equivalence(ours.reset(seed=5), theirs.reset(seed=5), exact=True)
    rng, n_ended = np.random.default_rng(0), 0
    for _ in range(450):
        actions = stream_actions(ours, rng)
        result, expected = ours.step(actions), theirs.step(actions)
        assert data_equivalence(result[:4], expected[:4], exact=True)
        assert np.array_equal(result[4]["contact"], expected[4]["contact"])
        n_ended += result[2].sum()
    assert n_ended >= 3
    ours.close()


def test_a_vector_env_needs_a_reset_after_an_error_between_rounds(small):
    class Broken:
        def after_round(self, world):
            raise KeyError("broken")

    envs = gym.make_vec("ContactRec-v0", 2, network=small, dynamics=[Broken()])
    envs.reset(seed=0)
    with pytest.raises(KeyError, match="broken"):
        all(envs.step([0, 0]) for _ in range(100))
    with pytest.raises(gym.error.ResetNeeded):
        envs.step([0, 0])


@every_id
def test_the_spec_goes_through_json(id_):
    env = gym.make(id_, split="test")
    again = gym.make(EnvSpec.from_json(env.spec.to_json()))
    assert (again.unwrapped.task, again.unwrapped.split) == (env.unwrapped.task, "test")
    assert data_equivalence(again.reset(seed=0), env.reset(seed=0), exact=True)


@every_id
def test_it_renders_from_start_to_end(small, id_):
    text, picture = (
        started_task(id_, small, rounds=2, turns_per_visit=1, render_mode=mode)
        for mode in ("ansi", "rgb_array")
    )
    texts = {text.render() for _ in play(text)}
    assert len(texts) > 50
    assert not any("-1" in line.split() for line in texts)
    first, _ = picture.render(), trajectory(picture)
    assert first.dtype == np.uint8
    assert first.shape == picture.render().shape


@every_id
def test_graph_observations_follow_the_graph(small, id_):
    env = contactrec.GraphObservation(gym.make(id_, network=small, rounds=3, turns_per_visit=2))
    core, _ = env.unwrapped, env.reset(seed=0)
    for seen, *_ in play(env):
        graph = core.graph
        assert len(seen.nodes) == len(graph.present)
        links = graph.present[seen.edge_links].tolist()
        assert sorted(links) == sorted(graph.edges().tolist())
        actions = seen.nodes[:, -1].astype(int)
        assert np.array_equal(core.candidates[actions[actions >= 0]], graph.present[actions >= 0])
    assert env.observation_space.contains(seen)


def two_histories(id_, first_change):
    """400 events. From `first_change` on, they differ in their edges and in who joins.

    A simulated user's luck is drawn by index, so there both must end with the same users.
    """
    rng = np.random.default_rng(0)
    pairs = 2 * rng.permutation(np.argwhere(1 - np.eye(40)))[:800]
    other = np.concatenate([pairs[:first_change], pairs[400 + first_change :]])
    other[first_change:][::3, 1] += 1  # newcomers, whose ids lie between the others'
    histories = [pairs[:400], other[:400]]
    if id_ not in ("ContactRec-v0", TIMELINE):
        for history in histories:
            history[-20:] = np.arange(1, 80, 2).reshape(-1, 2)
    return [contactrec.Network.from_edges(one, times=range(400)) for one in histories]


def seen(env, observation):
    labels, contacts = env.graph.labels, env.candidates
    edges = sorted(labels[env.graph.edges()].tolist()) if env.state.turn.place == 0 else None
    offered = labels[contacts[contacts >= 0]].tolist()
    return labels[env.user], observation.tobytes(), offered, env.action_masks().tolist(), edges


def steps_alike(id_, networks, split, choose):
    """How many steps and rounds pass before anything seen or paid differs."""
    envs = [started_task(id_, network, split=split) for network in networks]
    results, n_steps = [(env.reset(seed=0)[0], 0, False) for env in envs], 0
    while not results[0][2]:
        views = [(seen(env, one[0]), one[1]) for env, one in zip(envs, results, strict=True)]
        if views[0] != views[1]:
            break
        action = choose(envs)
        results, n_steps = [env.step(action) for env in envs], n_steps + 1
    return n_steps, envs[0].round


@every_id
@pytest.mark.parametrize(("split", "end"), [("train", 280), ("validation", 320)])
def test_a_later_split_changes_nothing(id_, split, end):
    rng = np.random.default_rng(0)
    _, n_rounds = steps_alike(
        id_, two_histories(id_, end), split, lambda envs: allowed_action(envs[0], rng)
    )
    assert n_rounds == gym.make(id_).unwrapped.rounds


@every_id
def test_the_splits_own_future_changes_nothing_before_its_time(id_):
    """The test split is the last 80 events, so event 368 opens the seventh of ten slices."""
    rng = np.random.default_rng(0)

    def choose(envs):
        """Under replay, an answer rightly tells of the future; ask only where both agree."""
        allowed = np.flatnonzero(envs[0].action_masks())
        chances = [env.foresee(env.user, env.candidates.clip(0))[0][allowed] for env in envs]
        is_pass = allowed == envs[0].pass_action
        return rng.choice(allowed[(chances[0] == chances[1]) | is_pass])

    _, n_rounds = steps_alike(id_, two_histories(id_, 368), "test", choose)
    assert n_rounds == (7 if id_ == TIMELINE else gym.make(id_).unwrapped.rounds)
