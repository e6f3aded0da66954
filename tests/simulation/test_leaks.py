"""Nothing an agent can see may depend on what happens after the cut."""

import numpy as np
import pytest

import contactrec
from contactrec.observations import COLUMNS, SOURCES
from helpers import started

MODES = [
    {"candidates": None},
    {"candidates": 32},
    {
        "candidates": 26,
        # `live-attention` needs Timeline, which reveals the future on purpose.
        "features": [name for name in COLUMNS if name != "live-attention"],
        "shortlist": {name: 1 for name in SOURCES if name != "live-attention"},
        "dynamics": [contactrec.Opinions(), contactrec.Patience(20)],
        "groups": "degree",
        "can_pass": True,
    },
]
every_setting = pytest.mark.parametrize(
    ("options", "directed"), [(mode, directed) for mode in MODES for directed in (True, False)]
)


def view(env, observation):
    """All that is visible, in the users' own ids."""
    labels, mask = env.graph.labels, env.action_masks()
    contacts = np.flatnonzero(mask) if env.candidates is None else env.candidates[mask]
    offered = np.where(contacts >= 0, labels[contacts], None)  # None for the pass
    return labels[env.user], observation.tobytes(), offered.tolist(), env.metrics()


def steps_alike(networks, seed=0, **options):
    """Play two networks in step until an answer differs, and count the acceptances before."""
    envs = [started(network, **options) for network in networks]
    observations = [env.reset(seed=seed)[0] for env in envs]
    rng, n_accepted = np.random.default_rng(0), 0
    while envs[0].round < 10:
        first, second = map(view, envs, observations)
        assert first == second
        choice = rng.integers(len(first[2]))
        results = [env.step(np.flatnonzero(env.action_masks())[choice]) for env in envs]
        observations = [result[0] for result in results]
        if results[0][-1]["accepted"] != results[1][-1]["accepted"]:
            break
        n_accepted += results[0][-1]["accepted"]
    return n_accepted


def distinct_pairs(n_pairs):
    """Between users with even ids, so that newcomers can take the ids in between."""
    rng = np.random.default_rng(0)
    pairs = rng.permutation(np.transpose(np.triu_indices(40, 1)))[:n_pairs]
    return 2 * rng.permuted(pairs, axis=1)


@every_setting
@pytest.mark.parametrize("split", ["train", "validation", "test"])
def test_other_future_edges_change_nothing(options, directed, split):
    pairs = distinct_pairs(420)
    futures = (pairs[200:400], pairs[210:420])
    networks = [contactrec.Network.from_edges(pairs[:200], f, directed=directed) for f in futures]
    assert sum(steps_alike(networks, seed, split=split, **options) for seed in range(3)) > 0


@every_setting
def test_users_who_appear_later_change_nothing(options, directed):
    pairs = distinct_pairs(400)
    futures = (pairs[200:], [*pairs[200:], (1, 2), (4, 33), (-5, 999), ("newcomer", 0)])
    networks = [contactrec.Network.from_edges(pairs[:200], f, directed=directed) for f in futures]
    assert networks[1].n_users == networks[0].n_users + 5
    assert steps_alike(networks, **options) > 20


@every_setting
@pytest.mark.parametrize(("split", "cut"), [("train", 200), ("validation", 280), ("test", 320)])
def test_later_times_repeats_and_users_change_nothing(options, directed, split, cut):
    pairs, times = distinct_pairs(400), np.arange(400)
    changed = np.concatenate([pairs, pairs[:100], pairs[:50]])
    changed[395:400] = [(1, 2), (3, 4), (6, 7), (9, 11), (8, 1)]
    later = np.append(np.where(times < cut, times, times**2), np.arange(150) + cut**2)
    networks = [
        contactrec.Network.from_edges(pairs, times=times, directed=directed),
        contactrec.Network.from_edges(changed, times=later, directed=directed),
    ]
    assert sum(steps_alike(networks, seed, split=split, **options) for seed in range(3)) > 0
