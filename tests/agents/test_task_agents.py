"""The control, the greedy rule and the oracles, and every agent in every task."""

import numpy as np
import pytest

import contactrec
import contactrec_agents
from helpers import make, started, started_task

RETENTION, INTRODUCTIONS, ECHO_CHAMBER, EQUALITY, TIMELINE = contactrec.TASKS
REFUSALS = {  # the only tasks in which each works, and what it says in the others
    "retention-planner": ([RETENTION], "is for the task ContactRec-Retention-v0"),
    "introductions-planner": ([INTRODUCTIONS], "is for the task ContactRec-Introductions-v0"),
    "oracle": ([TIMELINE], "use myopic-oracle"),
    "greedy": ([TIMELINE], "reads adamic-adar; add that to features="),
    "raises-first": ([TIMELINE], "adamic-adar; add that to features="),
}


@pytest.mark.parametrize("id_", contactrec.TASKS)
@pytest.mark.parametrize("name", sorted(contactrec_agents.AGENTS.keys() - {"model"}))
def test_every_agent_plays_every_task_or_refuses_clearly(small, name, id_):
    turns = {"turns_per_visit": 6} if id_ == RETENTION else {"rounds": 4}
    env, agent = started_task(id_, small, **turns), contactrec_agents.make(name)
    tasks, message = REFUSALS.get(name, (contactrec.TASKS, ""))
    if id_ not in tasks:
        with pytest.raises(ValueError, match=message):
            contactrec.evaluate(agent, env)
        return
    act = agent.act

    def checked_act(observation):
        action = act(observation)
        assert env.action_masks()[action]
        return action

    agent.act = checked_act
    first, second = (contactrec.evaluate(agent, env, metrics=["dgc"]) for _ in range(2))
    assert first.history.equals(second.history)
    assert first.history["round"].iloc[-1] == env.rounds
    assert env.state.feedback.user_misses.any() or first.accepted or name == "none"


@pytest.mark.parametrize("options", [{"candidates": None}, {"slate": 2}, {}])
def test_none_leaves_the_graph_alone(small, options):
    result = contactrec.evaluate(
        contactrec_agents.make("none"), make(small, can_pass=True, **options)
    )
    assert result.accepted == result.total_reward == 0
    assert result.history["dgc"].nunique() == 1


@pytest.mark.parametrize("options", [{"growth": 0.2}, {"candidates": 8}, {"env": EQUALITY}])
def test_adding_none_changes_no_other_agents_results(small, options):
    agents = ["random", "thompson", "linucb"]
    alone, beside = (
        contactrec.compare(some, small, seeds=2, rounds=2, workers=1, **options).history
        for some in (agents, ["none", *agents])
    )
    assert beside[beside["agent"] != "none"][alone.columns].reset_index(drop=True).equals(alone)


@pytest.mark.parametrize(("lowest", "least"), [(False, 0.6), (True, 0.45)])
def test_greedy_takes_the_extreme_row_or_passes(small, lowest, least):
    env, sign = started_task(EQUALITY, small), -1 if lowest else 1
    agent = contactrec_agents.make(
        "greedy", column="dgc-change", lowest=lowest, at_least=sign * least
    )
    (rows, _), passes = env.reset(seed=0), []
    agent.reset(env, 0)
    for _ in range(300):
        values = sign * rows[: len(agent.listed()), env.features.index("dgc-change")]
        passes.append((action := agent.act(rows)) == env.pass_action)
        assert values.max() < least if passes[-1] else values[action] == values.max() >= least
        rows, *_ = env.step(action)
    assert 0 < sum(passes) < 300


@pytest.mark.parametrize("id_", contactrec.TASKS)
def test_the_myopic_oracle_takes_the_best_expected_reward(small, id_):
    env, agent = started_task(id_, small), contactrec_agents.make("myopic-oracle")
    agent.reset(env, 0)
    for _ in range(300):
        expected, contacts = np.zeros(env.action_space.n), agent.listed()
        expected[: len(contacts)] = np.multiply(*env.foresee(env.user, contacts))
        action = agent.act(None)
        assert expected[action] == expected.max()
        env.step(action)


def test_outside_a_task_the_myopic_oracle_foresees_a_metrics_change(small):
    env = started(
        small, reward={"ccc-delta": 1, "dgc": 2}, acceptance=lambda *_: 1, candidates=None
    )
    agent = contactrec_agents.make("myopic-oracle")
    agent.reset(env, 0)
    for _ in range(50):
        best = agent.scores(env.user, agent.listed()).max()
        assert env.step(agent.act(None))[1] == pytest.approx(best)


@pytest.mark.parametrize(
    ("id_", "planner"), [(RETENTION, "retention-planner"), (INTRODUCTIONS, "introductions-planner")]
)
def test_a_planner_beats_myopia_and_is_labelled_an_oracle(id_, planner):
    agents = {"myopic-oracle": "myopic-oracle", "myopic": "myopic-oracle", "plan": planner}
    table = contactrec.compare(agents, env=id_, seeds=1, metrics=[], workers=1).table
    assert table["agent"].tolist() == ["myopic-oracle", "myopic (oracle)", "plan (oracle)"]
    assert table["reward"][2] > 1.5 * table["reward"][0]


class Diarist(contactrec_agents.ScoringAgent):
    def forget(self):
        self.rewards = []

    def scores(self, user, contacts):
        return np.zeros(len(contacts))

    def update(self, user, contact, reward):
        self.rewards.append(reward)


def test_a_learner_is_not_credited_with_what_happens_between_rounds(small):
    env, agent = started_task(EQUALITY, small, acceptance=lambda *_: 0, rounds=3), Diarist()
    assert contactrec.evaluate(agent, env, metrics=[]).total_reward != 0
    n_played = len(agent.rewards)
    agent.rehearse()
    assert len(agent.rewards) > n_played > 100
    assert not any(agent.rewards)
