"""What holds for each registered agent, however it is called."""

import hashlib

import numpy as np
import pytest

import contactrec
import contactrec_agents
from contactrec_agents import rich_layout
from helpers import make, started, started_task

every_agent = pytest.mark.parametrize("name", sorted(contactrec_agents.AGENTS.keys() - {"model"}))
LEARNERS = ["epsilon-greedy", "thompson", "ucb1", "linucb", "logistic-ucb", "linear-thompson"]


@every_agent
def test_an_index_out_of_range_is_an_error(small, name):
    agent = contactrec_agents.make(name).fit(small)
    good = np.int32([1, 2])
    for user in (10**8, -1, 60, 1.5):
        for call in (agent.options_for, agent.best_of_all, lambda user: agent.top(user, 10)):
            with pytest.raises(ValueError, match="index, 0 to 59"):
                call(user)
        with pytest.raises(ValueError, match="index, 0 to 59"):
            agent.scores(user, good)
        with pytest.raises(ValueError, match="indices from 0 to 59"):
            agent.scores(3, np.array([1, user]))
    for contacts in ([1, 2], good.astype(np.uint64), np.array([1, 0, 2])[::2]):
        assert agent.scores(3, contacts).shape == (2,)
    assert agent.scores(3, []).shape == (0,)


@pytest.mark.parametrize("name", LEARNERS)
def test_a_learner_refuses_a_bad_outcome(small, name):
    agent = contactrec_agents.make(name)
    env = started(small, **getattr(agent, "env_options", {}))
    agent.reset(env)
    agent.act(env.reset()[0])
    for contact, reward in ((10**8, 1.0), (-1, 1.0), (env.candidates[0], np.nan)):
        with pytest.raises(ValueError, match="cannot learn"):
            agent.update(0, contact, reward)


def test_the_envs_own_calls_check_their_indices(small):
    env = started(small)
    for call in (env.preview, env.allowed_contacts):
        with pytest.raises(ValueError, match="index, 0 to 59"):
            call(10**8)
    agent = contactrec_agents.make("linucb")
    agent.reset(env)
    with pytest.raises(ValueError, match="remove the observation wrapper"):
        agent.act(np.zeros((32, 500), np.float32))


@pytest.mark.parametrize("name", ["mcn", "jaccard", "adamic-adar", "resource-allocation"])
def test_kept_lists_follow_the_envs_reset(small, name):
    env, agent = make(small, candidates=None, rounds=30).unwrapped, contactrec_agents.make(name)
    agent.reset(env, 0)
    for _ in range(2):
        env.reset(seed=0)
        for _ in range(600):
            allowed, contact = agent.listed(), agent.act(None)
            scores = agent.scores(env.user, allowed)
            assert scores[allowed == contact] >= scores.max() * (1 - 1e-9)
            env.step(contact)


@every_agent
def test_an_agent_prepares_again_for_each_episode(small, name, monkeypatch):
    agent = contactrec_agents.make(name)
    id_ = getattr(agent, "task", None) or "ContactRec-v0"
    env = started_task(id_, small, **getattr(agent, "env_options", {}))
    agent.reset(env, 0)
    prepare, calls = agent.prepare, []
    monkeypatch.setattr(agent, "prepare", lambda: calls.append(env.n_episodes) or prepare())
    agent.act(env.reset()[0])
    agent.act(env.step(0)[0])
    env.reset()
    agent.scores(3, [1])
    assert calls == [2, 3]


def test_a_bandit_starts_untaught_and_keeps_what_it_learnt_over_the_envs_reset(small):
    env, agent = started(small), contactrec_agents.make("epsilon-greedy:epsilon=0").fit(small)
    agent.reset(env)
    assert not agent.scores(0, env.graph.present).any()
    agent.update(0, 5, 1.0)
    env.reset()
    assert agent.scores(0, [4, 5]).tolist() == [0, 1]


@pytest.mark.parametrize("name", [*LEARNERS, "consul:provider=thompson"])
def test_bandits_learn_from_the_past_before_they_list(name):
    taught, blind = (contactrec.evaluate_static(one, max_users=300) for one in (name, "random"))
    assert taught["ndcg"] > 2 * blind["ndcg"]


@pytest.mark.parametrize("reward", ["acceptance", "dgc"])
@pytest.mark.parametrize("name", LEARNERS)
def test_bandits_learn_nothing_from_after_the_cut(name, reward):
    pairs = np.random.default_rng(0).permutation(np.argwhere(1 - np.eye(30)))[:400]
    networks = [
        contactrec.Network.from_edges([*pairs[:150], *later], times=np.arange(300))
        for later in (pairs[150:300], pairs[250:400])
    ]
    agents = [
        contactrec_agents.make(name).fit(one, split="train", reward=reward) for one in networks
    ]
    first, second = ([agent.recommend(user) for user in range(30)] for agent in agents)
    assert first == second


class Holey(contactrec_agents.ScoringAgent):
    def scores(self, user, contacts):
        return np.where(contacts % 2, np.nan, 1.0)


class HoleyRows(contactrec_agents.RowAgent):
    env_options = {"candidates": 8}  # noqa: RUF012

    def score_rows(self, rows):
        return np.where(np.arange(len(rows)) % 2, np.nan, 1.0)


@pytest.mark.parametrize("agent", [Holey(), HoleyRows()])
def test_a_nan_score_is_an_error_that_names_the_agent(small, agent):
    options = getattr(agent, "env_options", {"candidates": None})
    for call in (
        lambda: contactrec.evaluate(agent, make(small, **options)),
        lambda: contactrec.evaluate(agent, make(small, slate=2, **options)),
        lambda: agent.fit(small).recommend(3),
        lambda: contactrec.evaluate_static(agent, small),
    ):
        with pytest.raises(ValueError, match=f"{type(agent).__name__} gave .* NaN"):
            call()


@pytest.mark.parametrize(
    ("reward", "aimed"),
    [
        ("ccc-delta", {"raises-ccc": 32}),
        ({"ccc-delta": -1}, {}),
        ({"ccc": 0, "dgc": 1}, {"raises-dgc": 32}),
        ({"acceptance": 1, "cegc": 2}, {"raises-cegc": 16}),
    ],
)
def test_the_rich_shortlist_aims_only_at_what_pays(reward, aimed):
    assert rich_layout(reward)["shortlist"] == rich_layout()["shortlist"] | aimed


@pytest.mark.parametrize("sign", [1, -1])
def test_raises_first_follows_the_sign_of_the_reward_and_then_adamic_adar(small, sign):
    env = started(small, reward={"ccc": sign}, features=["adamic-adar", "raises-ccc"])
    agent, (rows, _) = contactrec_agents.make("raises-first"), env.reset(seed=0)
    agent.reset(env, 0)
    for _ in range(50):
        keys = [(sign * raises, score) for score, raises in rows]
        action = agent.act(rows)
        assert keys[action] == max(keys)
        rows, *_ = env.step(action)


@pytest.mark.parametrize(("imf", "digest"), [(False, "ed899a63a20d"), (True, "6f018fb5b33d")])
def test_the_rich_layouts_never_change(imf, digest):
    """A stored study records only departures from them, so it would resume under another."""
    layouts = [rich_layout(reward, imf=imf) for reward in ("acceptance", "ccc")]
    assert hashlib.sha256(repr(layouts).encode()).hexdigest()[:12] == digest
    assert contactrec_agents.make("linucb", imf=imf).env_options == layouts[0]


def test_logistic_ucb_recovers_the_true_log_odds(small):
    env, rng = started(small, features=["allowed", "mcn"]), np.random.default_rng(0)
    agent, truth = contactrec_agents.make("logistic-ucb:alpha=0"), np.array([-2.0, 3.0])
    agent.reset(env, 0)
    for value in rng.uniform(-1, 1, 5000):
        rows = np.tile(np.float32([1, value]), (32, 1))
        contact = env.candidates[agent.act(rows)]
        is_hit = rng.random() < 1 / (1 + np.exp(-rows[0] @ truth))
        agent.update(env.user, contact, 7.0 if is_hit else -7.0)  # both are clipped
    assert agent.score_rows(np.eye(2)) == pytest.approx(truth, abs=0.2)
