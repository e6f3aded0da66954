"""A recommender that is on for some rounds or some users."""

import gymnasium as gym
import pytest

import contactrec
import contactrec_agents
from contactrec import Arrivals, Opinions, evaluate
from helpers import make


class Watched:
    """Notes whom it is asked about, and passes for anyone outside `turns`."""

    def __init__(self, name="mcn", turns=None):
        self.agent, self.turns, self.asked = contactrec_agents.make(name), turns, []
        self.update = self.agent.update

    def reset(self, env, seed):
        self.env = env.unwrapped
        self.agent.reset(env, seed)

    def act(self, observation):
        self.asked.append(turn := (self.env.round, self.env.user))
        is_on = self.turns is None or turn in self.turns
        return self.agent.act(observation) if is_on else self.agent.passing()


def asked(network, name="mcn", seed=0, env=(), **treatment):
    agent, options = Watched(name), {"candidates": None, "rounds": 4, **dict(env)}
    evaluate(agent, make(network, **options), seed, metrics=[], **treatment)
    return [{user for round_, user in agent.asked if round_ == one} for one in range(4)]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"slate": 2, "growth": 0.2},
        {"turns_per_visit": 3, "dynamics": [Arrivals(3), Opinions()], "reward": "dgc"},
    ],
)
@pytest.mark.parametrize("redraw", [False, True])
def test_jumping_over_turns_equals_passing_each(small, options, redraw):
    env = make(small, candidates=None, can_pass=True, rounds=5, **options)
    common = {"metrics": ["dgc", "ccc", "pgc"], "log": True}
    quick = evaluate(agent := Watched(), env, 3, window=(1, 4), share=0.3, redraw=redraw, **common)
    slow = evaluate(Watched(turns=set(agent.asked)), env, 3, **common)
    assert quick.accepted > 0
    assert quick.history.equals(slow.history)
    assert quick.log.equals(slow.log)


def test_the_window_is_half_open(small):
    assert [*map(bool, asked(small, window=(1, 3)))] == [False, True, True, False]
    assert [*map(bool, asked(small, window=(2, None)))] == [False, False, True, True]


def test_the_group_depends_on_the_seed_alone(small):
    everyone, (group, *later) = asked(small)[0], asked(small, share=0.25)
    assert abs(len(group) - len(everyone) / 4) <= 1
    assert later == [group] * 3
    assert asked(small, "random", share=0.25, env={"candidates": 4})[0] == group
    assert asked(small, share=0.25, seed=1)[0] != group
    assert asked(small, share=0.5)[0] > group
    redrawn = asked(small, share=0.25, redraw=True)
    assert len({*map(frozenset, redrawn)}) == 4
    assert asked(small, "random", share=0.25, redraw=True, window=(2, 4))[2:] == redrawn[2:]


def test_newcomers_are_treated_too(small):
    last = asked(small, share=0.5, env={"dynamics": [Arrivals(20, chance=0.2)]})[-1]
    assert 20 <= sum(user >= small.n_users for user in last) <= 40


def test_an_env_without_a_pass_keeps_its_observations_and_wrappers(small):
    class LastRow(Watched):
        def act(self, observation):
            assert observation.shape == (4 * len(self.env.features),)
            return 3

    env = gym.wrappers.FlattenObservation(make(small, candidates=4, rounds=3))
    log = evaluate(LastRow(), env, metrics=[], window=(1, 2), share=0.5, log=True).log
    assert set(log["round"]) == {1}


def test_a_treatment_of_everyone_changes_no_agents_results(small):
    agents, options = ["none", "linucb", "thompson"], {"seeds": 1, "rounds": 2, "workers": 1}
    treated = contactrec.compare(agents, small, share=1, metrics=["dgc"], **options)
    plain = contactrec.compare(agents, small, metrics=["dgc"], **options)
    assert treated.history.equals(plain.history)


@pytest.mark.parametrize(
    ("treatment", "message"),
    [
        ({"window": (3, 1)}, "first <= stop"),
        ({"window": 3}, "two whole numbers"),
        ({"window": (0.5, 2)}, "two whole numbers"),
        ({"window": (4, 9)}, "last round is 3"),
        ({"share": 10}, "from 0 to 1"),
        ({"redraw": True}, "give share"),
    ],
)
def test_a_bad_treatment_is_refused(small, treatment, message):
    with pytest.raises(ValueError, match=message):
        contactrec.compare("mcn", small, rounds=4, metrics=[], **treatment)
