import copy
import pickle

import gymnasium as gym
import numba
import numpy as np
import pytest
from scipy import stats
from scipy.special import expit

import contactrec
import contactrec_agents
from contactrec._utils.regression import auc, fit_logistic
from contactrec.dynamics.acceptance import LogisticUsers
from contactrec.dynamics.acceptance.logistic import with_guessed_times
from contactrec.dynamics.acceptance.sampling import examples
from contactrec.dynamics.acceptance.terms import describe
from contactrec.network import split_network
from contactrec.network.events import Events
from helpers import make, play, random_network, started, trajectory


def answers(env, seed=0):
    return {(info["user"], info["contact"]): info["accepted"] for *_, info in play(env, seed)}


def assert_rate(outcomes, chance):
    assert stats.binomtest(sum(outcomes), len(outcomes), chance).pvalue > 1e-3


def test_a_function_gives_the_chance_and_every_agent_meets_the_same_users(small):
    first, second = (
        answers(started(small, acceptance=lambda graph, user, contact: 0.3, rounds=20), seed)
        for seed in (0, 1)
    )
    assert_rate([*first.values()], 0.3)
    shared = first.keys() & second.keys()
    assert len(shared) > 100
    assert all(first[pair] == second[pair] for pair in shared)


@pytest.mark.parametrize("chance", [1.5, -0.1, float("nan"), "yes"])
def test_a_bad_chance_names_its_function(small, chance):
    def moody(graph, user, contact):
        return chance

    with pytest.raises((ValueError, TypeError), match=r"moody returned.*from 0 to 1"):
        started(small, acceptance=moody).step(0)


def test_homophily_prefers_the_users_own_group():
    env = started(acceptance=contactrec.Homophily(0.5, 0.1), groups="minority", rounds=3)
    outcomes, group = answers(env), env.graph.group
    for is_same, chance in ((True, 0.5), (False, 0.1)):
        assert_rate(
            [a for (u, v), a in outcomes.items() if (group[u] == group[v]) == is_same], chance
        )


def test_fatigue_shrinks_the_chance_with_each_refusal_in_a_row():
    env = started(acceptance=lambda graph, user, contact: 0.8, fatigue=0.5)
    streaks, outcomes = np.zeros(env.graph.n_users, int), [[] for _ in range(10)]
    for *_, info in play(env):
        outcomes[streaks[info["user"]]].append(info["accepted"])
        streaks[info["user"]] = 0 if info["accepted"] else streaks[info["user"]] + 1
    for streak in range(3):
        assert_rate(outcomes[streak], 0.8 * 0.5**streak)


@pytest.mark.parametrize("directed", [True, False])
def test_growth_closes_triangles_between_rounds_only(directed):
    network = random_network(0, directed, n_users=30, n_past=60, n_future=0)
    env = started(network, growth=0.9, candidates=None, rounds=10**4)
    n_start, n_edges, last_round = env.graph.n_edges, env.graph.n_edges, 0
    for _, reward, *_ in play(env):
        assert reward == 0
        assert env.graph.n_edges == n_edges or env.round > last_round
        assert env.action_masks().any()
        n_edges, last_round = env.graph.n_edges, env.round
    assert n_edges > 2 * n_start
    rebuilt = contactrec.Network.from_edges(env.graph.edges(), [], directed=directed)
    assert env.metrics("dgc", "ccc") == started(rebuilt).metrics("dgc", "ccc")


def test_the_logistic_model_is_fitted_to_the_past_alone():
    pairs = np.array([*started().graph.edges()])
    networks = [
        contactrec.Network.from_edges(pairs, future) for future in ([], [(0, 5000), (7, 3)])
    ]
    first, second = (LogisticUsers.fit(n, split_network(n, "test")) for n in networks)
    assert np.array_equal(first.coefficients, second.coefficients)


def test_the_logistic_model_is_calibrated_in_every_band():
    network = contactrec.load_network("synthetic")
    split = split_network(network, "test")
    found = examples(network, split, split.future, reciprocal=True)
    chances = expit(LogisticUsers.fit(network, split).log_odds(found.contexts, found.terms))
    assert auc(chances, found.formed, found.weights) > 0.8
    band = np.digitize(chances, [0.001, 0.01, 0.1])
    predicted, observed = (np.bincount(band, found.weights * x) for x in (chances, found.formed))
    assert observed.min() >= 100
    assert np.abs(np.log(predicted / observed)).max() < np.log(1.3)


def test_the_logistic_model_favours_a_good_agent_and_repeats_itself():
    env = make(acceptance="logistic", candidates=None, rounds=2)
    clever, blind = (contactrec.evaluate(contactrec_agents.make(n), env) for n in ("mcn", "random"))
    assert clever.accepted > 5 * blind.accepted
    assert trajectory(started(acceptance="logistic"), steps=9) == trajectory(
        started(acceptance="logistic"), steps=9
    )


def open_pairs(env):
    users = np.flatnonzero(env.graph.in_degree + env.graph.out_degree)
    contacts = [env.allowed_contacts(user) for user in users]
    return Events(users.repeat([*map(len, contacts)]), np.concatenate(contacts))


@pytest.mark.parametrize(("directed", "reciprocal"), [(True, True), (True, False), (False, True)])
def test_the_weighted_sample_stands_for_all_open_pairs(directed, reciprocal):
    network = random_network(1, directed, n_users=150, n_past=900, n_future=300)
    env = started(network, candidates=None, reciprocal=reciprocal)
    split, pairs = env.episode.split, open_pairs(env)
    found = examples(network, split, split.future, reciprocal)
    contexts, terms = describe(env.graph.adjacency, pairs)
    assert found.weights @ found.contexts == pytest.approx(contexts.sum(axis=0), rel=0.03)
    assert found.weights @ found.terms == pytest.approx(terms.sum(axis=0), rel=0.03)
    future = split.future if directed else split.future.both_ways()
    assert found.weights @ found.formed == pairs.among(future).sum()


def test_the_terms_of_a_pair():
    edges = [(0, 1), (2, 0), (1, 3), (2, 3), (2, 4), (3, 0), (5, 3)]
    graph = started(contactrec.Network.from_edges(edges, [])).graph
    contexts, terms = describe(graph.adjacency, Events(np.array([0, 4]), np.array([3, 5])))
    closeness = np.log1p(1 / np.log(2) + 1 / np.log(3))
    assert contexts == pytest.approx(np.array([[1, 1, 1, closeness], [1, 0, 0, 0]]))
    assert terms[0] == pytest.approx([1, closeness, 0.5**0.5, *np.log([5 / 6, 3, 2, 4, 2])])
    assert terms[1] == pytest.approx([1, 0, 0, 0, *np.log([2, 1, 1, 2])])


def test_the_logistic_chances_add_up_to_a_quarter_of_the_edges():
    env = started(random_network(2, n_users=80, n_past=900), acceptance="logistic")
    total = sum(env.foresee(user, env.graph.present)[0].sum() for user in env.graph.present)
    assert total == pytest.approx(env.graph.n_edges / 4, rel=0.03)


def test_pairs_with_many_contacts_are_guessed_to_be_older():
    sources = np.arange(400)
    weights = np.where(sources < 200, 9.0, 1.0)
    network = contactrec.Network.from_edges(np.column_stack([sources, sources + 1]))
    network = network.only(Events(sources, sources + 1, weight=weights))
    latest = with_guessed_times(network, reciprocal=True).events.source[-80:]
    assert (latest >= 200).mean() > 0.95


def choosy(graph, user, contact):
    return 0.6 if graph.has_edge(contact, user) else 1 / (2 + graph.in_degree[contact])


compiled_choosy = numba.njit(choosy)


def twins(small, name):
    """A model that runs inside the compiled step, and the same model in Python."""
    if name == "logistic":
        model = LogisticUsers.fit(small, split_network(small, "test"))
        return name, model.__call__
    return {
        "homophily": (name, contactrec.Homophily().__call__),
        "numba": (compiled_choosy, choosy),
        "fixed": (0.3, lambda graph, user, contact: 0.3),
    }[name]


@pytest.mark.parametrize("name", ["logistic", "homophily", "numba", "fixed"])
@pytest.mark.parametrize("options", [{}, {"groups": "degree", "candidates": None, "growth": 0.3}])
def test_a_compiled_model_answers_as_its_python_twin(small, name, options):
    compiled, plain = (started(small, acceptance=one, **options) for one in twins(small, name))
    assert compiled.episode.own is None
    for user in compiled.graph.present[:5]:
        chances = [env.foresee(user, env.graph.present)[0] for env in (compiled, plain)]
        assert chances[0] == pytest.approx(chances[1])
    expected = answers(plain)
    assert any(expected.values())
    for env in (copy.deepcopy(compiled), pickle.loads(pickle.dumps(compiled)), compiled):
        assert answers(env) == expected


@pytest.mark.parametrize("name", ["logistic", "numba"])
def test_a_vector_env_gets_the_same_answers(small, name):
    rewards = []
    for model in twins(small, name):
        envs = gym.make_vec("ContactRec-v0", 3, network=small, split="test", acceptance=model)
        envs.reset(seed=0)
        rewards.append(np.array([envs.step(np.zeros(3, int))[1] for _ in range(200)]))
    assert rewards[0].any()
    assert np.array_equal(*rewards)


def test_a_subclass_of_a_built_in_model_is_asked_itself(small):
    class Eager(contactrec.Homophily):
        def __call__(self, graph, user, contact):
            return 1.0

    assert all(answers(started(small, acceptance=Eager(), rounds=1)).values())


def test_a_compiled_models_slips_are_errors(small):
    @numba.njit
    def moody(graph, user, contact):
        return graph.in_degree[contact * 10**6] + 1.5

    env = started(small, acceptance=moody, candidates=None, reciprocal=True)
    user = next(user for user in env.graph.present if 0 in env.allowed_contacts(user))
    with pytest.raises(ValueError, match=r"moody returned.*from 0 to 1"):
        env.foresee(user, [0])
    with pytest.raises(IndexError):
        env.foresee(user, env.allowed_contacts(user)[1:])


def test_each_place_in_a_slate_may_have_its_own_chance(small):
    env = started(small, acceptance=[0, 1, 0], slate=3)
    info = env.step([0, 1, 2])[4]
    assert [info[f"accepted-{place}"] for place in range(3)] == [False, True, False]


@pytest.mark.parametrize(
    ("acceptance", "message"),
    [(1.5, "from 0 to 1"), (None, "from 0 to 1"), ([0.1, 0.2], "2 chances"), ("x", "unknown")],
)
def test_a_bad_acceptance_is_refused(small, acceptance, message):
    with pytest.raises(ValueError, match=message):
        make(small, acceptance=acceptance)


def test_the_logistic_model_checks_what_it_is_given(small):
    with pytest.raises(ValueError, match="index, 0 to 59"):
        LogisticUsers(np.zeros((4, 8)))(started(small).graph, 0, 10**8)
    with pytest.raises(ValueError, match="shape"):
        LogisticUsers(np.zeros(10))
    with pytest.raises(ValueError, match="too small"):
        make(contactrec.Network.from_edges([(0, 1), (2, 3), (4, 5)], []), acceptance="logistic")


def test_regression_and_auc():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(20_000, 2))
    outcomes = rng.logistic(size=len(features)) < features @ [1, -2] + 0.5
    fitted = fit_logistic(features, outcomes)
    assert fitted == pytest.approx([1, -2, 0.5], abs=0.1)
    assert fit_logistic(features, outcomes, by_newton=True) == pytest.approx(fitted, abs=1e-3)
    assert auc(np.array([1, 2, 2, 3]), np.array([False, False, True, True])) == 3.5 / 4
