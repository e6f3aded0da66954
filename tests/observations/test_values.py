"""Every built-in column and source gives the values of its reference in definitions.py."""

import functools
import math
from collections import Counter

import numpy as np
import pytest
from definitions import COLUMN_REFERENCES, LIVING, MEAN_DEGREE, SOURCE_REFERENCES, VALUE_REFERENCES
from moments import N_SIMILAR, Past, moments

import contactrec
from churn import Chronicle, Churn
from contactrec.observations import COLUMNS, SOURCES

BUILT_IN_COLUMNS = [name for name, one in COLUMNS.items() if one.is_built_in]
USER_COLUMNS = [name for name in BUILT_IN_COLUMNS if COLUMNS[name].is_about_user]
BUILT_IN_SOURCES = [name for name, one in SOURCES.items() if one.is_built_in]


class World:
    """A random network with repeated events, a user without edges and absent users."""

    def __init__(self, *traits, n_users=44, n_events=170, n_future=1500, **options):
        rng = np.random.default_rng(0)
        past = rng.integers(n_users, size=(n_events, 2))
        past = rng.permutation([*past, *past[:30], *past[20:50, ::-1]])
        future = rng.integers(n_users + 3, size=(n_future, 2))
        self.network = contactrec.Network.from_edges(
            past,
            future,
            times=rng.integers(80, size=len(past)) if "timed" in traits else None,
            future_times=100 + np.arange(n_future) if "logged" in traits else None,
            future_is_removal=np.arange(n_future) % 3 == 0 if "logged" in traits else None,
            weights=rng.integers(6, size=len(past)) if "weighted" in traits else None,
            directed="directed" in traits,
            users=[n_users + 1],
        )
        self.traits, self._pasts = set(traits), {}
        communities = np.minimum(self.network.labels % 5, 2)
        self.options = {"split": "test", "rounds": 6, "communities": communities, **options}

    def play(self, options, **layout):
        env = contactrec.ContactRecEnv(self.network, **self.options | options | layout)
        if repr(options) not in self._pasts:
            self._pasts[repr(options)] = Past(env)
        return moments(env, self._pasts[repr(options)])


@functools.cache
def worlds():
    return {
        "long": World("directed", "timed", "weighted", n_future=5500, rounds=22),
        "untimed": World("directed"),
        "undirected": World("timed", "weighted"),
        "undirected, growing": World(growth=0.3, rounds=4),
        "directed, growing": World("directed", "timed", growth=0.3, rounds=4),
        "dense": World("directed", "weighted", n_users=72, n_events=1100, n_future=4000),
    }


@functools.cache
def moving_worlds():
    """Edges and users come and go in these, and they have all that any column asks for."""
    odds, patience = (6, 6, 2, 0.1, 0.5, 2), contactrec.Patience(8)
    churning = LIVING | {"dynamics": [patience, Churn(odds)], "rounds": 4}
    retrying = churning | {"dynamics": [patience, Churn(odds)], "retry_dropped": True}
    retrying["dynamics"][1].retry_dropped = True
    wiped = churning | {"dynamics": [patience, Churn(odds, wipes_after=1)]}
    replayed = churning | {"dynamics": [patience, contactrec.Timeline(), Chronicle()]}
    return {
        "directed": World("directed", "timed", **churning, growth=0.3, turns_per_visit=2),
        "undirected": World("timed", "weighted", **churning, growth=0.3),
        "directed, retrying": World("directed", **retrying, reciprocal=False),
        "undirected, retrying": World(**retrying),
        "directed, wiped": World("directed", **wiped),
        "undirected, wiped": World(**wiped),
        "directed timeline": World("directed", "timed", "logged", n_future=900, **replayed),
        "undirected timeline": World("timed", "logged", n_future=500, **replayed),
    }


def shown(now, name, contact, errors=0):
    reference = COLUMN_REFERENCES.get(name) or VALUE_REFERENCES[name]
    value = float(reference.function(now, now.user, contact)) + errors * reference.error
    if reference.scale is None:
        return value
    scale = now.past.mean_degree if reference.scale == MEAN_DEGREE else reference.scale
    root = math.sqrt(abs(value) / scale)
    return math.copysign(root / (1 + root), value)


def listed_contacts(env):
    return [contact for contact in env.candidates[env.action_masks()].tolist() if contact >= 0]


def check_columns(now, observation):
    """Returns the values compared in the first column."""
    env = now.env
    contacts = [None] if env.candidates is None else listed_contacts(env)
    rows, seen = np.atleast_2d(observation), set()
    if env.can_pass and env.candidates is not None:
        rows, last_row = rows[:-1], rows[-1]
        for name, value in zip(env.features, last_row, strict=True):
            is_shown = name in (*USER_COLUMNS, "user-mood", "pass")
            expected = shown(now, name, None) if is_shown else 0
            assert value == pytest.approx(expected, rel=2e-5, abs=1e-9), (name, now.clock)
            seen.update([expected] if name == env.features[0] and is_shown else [])
    for name, values in zip(env.features, rows[: len(contacts)].T, strict=True):
        expected = [shown(now, name, contact) for contact in contacts]
        if name in COLUMN_REFERENCES and COLUMN_REFERENCES[name].error:
            low, high = ([shown(now, name, one, way) for one in contacts] for way in (-1, 1))
            assert ((low <= values) & (values <= high)).all(), (name, now.clock)
        else:
            assert values.tolist() == pytest.approx(expected, rel=2e-5, abs=1e-9), (name, now.clock)
        seen.update(expected if name == env.features[0] else [])
    assert not rows[len(contacts) :].any()
    return seen


def check_shortlist(now, shares):
    """Ties may fall either way, so this compares keys. Returns those of the listed contacts."""
    listed, left = listed_contacts(now.env), now.allowed()
    length, place, total, seen = len(now.env.candidates) - now.env.can_pass, 0, 0, set()
    assert len(set(listed) & left) == len(listed) == min(length, len(left))
    for name, share in shares.items():
        total += share
        end = math.ceil(length * total / sum(shares.values()))
        keys = {v: float(SOURCE_REFERENCES[name].function(now, now.user, v)) for v in left}
        best = sorted((key for key in keys.values() if key > 0), reverse=True)[: end - place]
        taken, error = listed[place : place + len(best)], SOURCE_REFERENCES[name].error + 1e-12
        assert [keys[v] for v in taken] == pytest.approx(best, 2e-5, error), (name, now.clock)
        place, left = place + len(best), left - set(taken)
        seen.update(best)
    return seen


def check_everywhere(reference, check, **layout):
    """Also fail if the values that `check` returns are too plain to have shown anything."""
    seen = set()
    timelines = {name: one for name, one in moving_worlds().items() if "logged" in one.traits}
    for name, world in (timelines if reference.needs_timeline else worlds()).items():
        values = set().union(*(check(*turn) for turn in world.play(reference.options, **layout)))
        assert any(values) or not world.traits.issuperset(reference.needs), f"all 0 in {name!r}"
        seen |= values
    assert (len(seen) == 1) == reference.is_constant


def by_options(references):
    """Each set of options that a reference asks for, with the names that work under it."""
    references = {name: one for name, one in references.items() if not one.needs_timeline}
    for options in {repr(one.options): one.options for one in references.values()}.values():
        yield options, [name for name, one in references.items() if one.options in ({}, options)]


def test_each_declaration_has_a_reference():
    assert set(BUILT_IN_COLUMNS) == set(COLUMN_REFERENCES)
    assert set(BUILT_IN_SOURCES) == set(SOURCE_REFERENCES)


@pytest.mark.parametrize("name", BUILT_IN_COLUMNS)
def test_a_column_alone(name):
    """The random source needs nothing, so only the column's own needs are met."""
    layout = {"features": [name], "candidates": 16, "shortlist": "random"}
    check_everywhere(COLUMN_REFERENCES[name], check_columns, **layout)


@pytest.mark.parametrize("name", USER_COLUMNS)
def test_a_user_column_without_a_shortlist(name):
    check_everywhere(COLUMN_REFERENCES[name], check_columns, features=[name], candidates=None)


@pytest.mark.parametrize("name", BUILT_IN_SOURCES)
def test_a_source_alone(name):
    layout = {"features": ["allowed"], "candidates": 8, "shortlist": name}
    reference = SOURCE_REFERENCES[name]
    check_everywhere(reference, lambda now, _: check_shortlist(now, {name: 1}), **layout)


@pytest.mark.parametrize("world", worlds())
def test_all_columns_together(world):
    """The shortlist is longer than most users have contacts left, so there is padding too."""
    for options, names in by_options(COLUMN_REFERENCES):
        for turn in worlds()[world].play(options, features=names, candidates=36):
            check_columns(*turn)


@pytest.mark.parametrize("reciprocal", [True, False])
@pytest.mark.parametrize("world", ["untimed", "undirected"])
def test_all_sources_share_the_places(world, reciprocal):
    for options, names in by_options(SOURCE_REFERENCES):
        shares = {name: 1 + place % 3 for place, name in enumerate(sorted(names))}
        layout = {"features": ["allowed"], "candidates": 25, "shortlist": shares}
        for now, _ in worlds()[world].play(options | {"reciprocal": reciprocal}, **layout):
            check_shortlist(now, shares)


@pytest.mark.parametrize("name", moving_worlds())
def test_columns_and_sources_stay_exact_as_edges_and_users_come_and_go(name):
    """The references of the columns that are defined on the start read the past alone."""
    world, n_listed, has_changed = moving_worlds()[name], 0, False
    columns, sources = (
        [name for name, one in table.items() if "logged" in world.traits or not one.needs_timeline]
        for table in (COLUMN_REFERENCES | VALUE_REFERENCES, SOURCE_REFERENCES)
    )
    for order in (sources, sources[::-1]):
        shares = dict.fromkeys(order, 1)
        for now, observation in world.play({}, features=columns, shortlist=shares, candidates=24):
            check_columns(now, observation)
            check_shortlist(now, shares)
            n_listed += len(listed_contacts(now.env))
            has_changed |= bool(now.churn.joined and now.past.graph.edges - now.graph.edges)
    assert n_listed > 200
    assert has_changed


def test_the_worlds_reach_the_limits_in_the_definitions():
    *_, (now, _) = worlds()["long"].play({}, shortlist="random")
    assert len(now.accepted(now.user)) > 16
    assert len(now.graph) < now.env.graph.n_users
    now, _ = next(worlds()["dense"].play({}))
    assert max(map(len, now.past.similar.values())) == N_SIMILAR


def test_the_random_source_is_uniform():
    from scipy.stats import chisquare

    network = worlds()["untimed"].network
    env = contactrec.ContactRecEnv(network, split="test", candidates=4, shortlist="random")
    counts = Counter()
    for seed in range(1000):
        env.reset(seed=seed)
        counts.update(env.preview(0)[0].tolist())
    assert set(counts) == set(env.allowed_contacts(0))
    assert chisquare(list(counts.values())).pvalue > 0.001
