import contactrec
import contactrec_agents
from helpers import make


def n_passes(small, reward):
    env = make(small, can_pass=True, reward=reward, rounds=3)
    result = contactrec.evaluate(contactrec_agents.make("linucb:alpha=0"), env, metrics=[])
    return result.steps - env.unwrapped.recommendations().n_recommended


def test_a_linear_bandit_passes_only_where_a_contact_can_lose_reward(small):
    assert n_passes(small, "acceptance") == 0
    assert n_passes(small, lambda step: -1) > 100
