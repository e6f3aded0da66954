import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import contactrec
import contactrec_agents
from helpers import make, play, random_network, started

NAMES = ("homophily", "degree-gap", "exposure-share")


@pytest.mark.parametrize("directed", [True, False])
def test_group_metrics_and_rewards_match_their_definitions(directed):
    network = random_network(1, directed, n_past=50)
    is_minority = network.labels % 4 == 0
    weights = {"homophily-delta": 1, "degree-gap-delta": -2, "exposure-share": 5}
    env = started(network, groups=np.where(is_minority, "few", "many"), reward=weights)
    before, n_start, contacts = env.metrics(*NAMES), env.graph.n_edges, []
    for _, reward, *_, info in play(env, steps=80):
        contacts.append(info["contact"])
        ends, degree = is_minority[env.graph.edges()], env.graph.in_degree
        after = {
            "homophily": np.mean(ends[:, 0] == ends[:, 1]),
            "degree-gap": (degree[~is_minority].mean() - degree[is_minority].mean())
            / degree.mean(),
            "exposure-share": is_minority[contacts].mean(),
        }
        assert env.metrics(*NAMES) == pytest.approx(after)
        change = {name: n_start * (after[name] - before[name]) for name in NAMES}
        exposed = info["accepted"] and is_minority[info["contact"]]
        assert reward == pytest.approx(change["homophily"] - 2 * change["degree-gap"] + 5 * exposed)
        before = after


def test_group_metrics_need_groups(small):
    for attempt in (lambda: make(reward="homophily"), lambda: started().metrics("degree-gap")):
        with pytest.raises(ValueError, match="set groups="):
            attempt()
    assert started(small, groups="degree").metrics("degree-gap")["degree-gap"] > 0


@pytest.mark.parametrize("candidates", [6, None])
def test_a_slate_recommends_several_contacts_to_one_user(candidates):
    env = make(random_network(0), slate=3, candidates=candidates, rounds=2)
    check_env(env.unwrapped, skip_render_check=True)
    core, (_, first_info) = env.unwrapped, env.reset(seed=0)
    future = set(zip(core.network.future.source, core.network.future.target, strict=True))
    while core.round < 2:
        user, (one, two) = core.user, np.flatnonzero(core.action_masks())[:2]
        contacts = [one, two] if candidates is None else core.candidates[[one, two]]
        _, reward, _, _, info = env.step(np.array([one, two, one]))
        expected = [(user, contact) in future for contact in contacts] + [False]
        assert [info[f"accepted-{place}"] for place in range(3)] == expected
        assert (reward, info["accepted"], info["user"]) == (sum(expected), any(expected), user)
        assert info.keys() == first_info.keys()
    assert core.recommendations().times_recommended.sum() == 2 * 2 * len(core.graph.present)


@pytest.mark.parametrize("candidates", [6, None])
@pytest.mark.parametrize("name", ["adamic-adar", "thompson", "consul:k=4"])
def test_agents_fill_slates_with_different_contacts(small, name, candidates):
    env = make(small, slate=3, candidates=candidates, rounds=2)
    result = contactrec.evaluate(contactrec_agents.make(name), env)
    assert env.unwrapped.recommendations().times_recommended.sum() == 3 * result.steps
    assert result.accepted == result.total_reward > 0
