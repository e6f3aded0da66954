"""Own metrics, and the effects on them."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import contactrec
import contactrec_agents
from contactrec import Comparison
from helpers import make


def edges(graph):
    return graph.n_edges


def history_with(small, metrics):
    agent = contactrec_agents.make("mcn")
    return contactrec.evaluate(agent, make(small, rounds=2), metrics=metrics).history


def test_a_function_is_recorded_under_its_name(small):
    history = history_with(small, [edges, "dgc"])
    assert [*history][-2:] == ["edges", "dgc"]
    assert (history["edges"] - history["accepted"]).nunique() == 1 < history["edges"].nunique()
    renamed = history_with(small, {"size": edges, "equality": "dgc"})
    assert (
        renamed[["size", "equality"]].to_numpy().tolist()
        == history.iloc[:, -2:].to_numpy().tolist()
    )


@pytest.mark.parametrize(
    ("metrics", "message"),
    [
        ([lambda graph: 1, lambda graph: 2], "another of the metrics"),
        ({"reward": edges}, "another column"),
        ({"edges-ci": edges}, "another column"),
        ({"dgc": edges}, "a built-in metric"),
        ({"odd": lambda graph: None}, "in round 0, the metric 'odd' returned None"),
        ({"odd": lambda graph: np.nan}, "must return a finite number"),
        ({"odd": lambda graph: graph.in_degree}, "must return a finite number"),
        ([3], "takes names and functions"),
    ],
)
def test_a_bad_metric_is_named(small, metrics, message):
    with pytest.raises((ValueError, TypeError), match=message):
        history_with(small, metrics)


def study_of(values):
    """From each (rounds, agent)'s final value of "x" by seed."""
    common = {"mode": "whole network", "objective": "acceptance", "round": 1, "steps": 1}
    rows = [
        {"rounds": cell, "agent": agent, "seed": seed, **common, "accepted": 0, "reward": 0, "x": x}
        for (cell, agent), by_seed in values.items()
        for seed, x in enumerate(by_seed)
        if x is not None
    ]
    return Comparison(pd.DataFrame(rows).sample(frac=1, random_state=0), ["rounds"])


def test_effects_are_scipys_within_each_cell():
    rng = np.random.default_rng(0)
    values = {
        (cell, one): rng.normal(cell, size=5) for cell in (1, 9) for one in ("none", "a", "b")
    }
    for versus in ("none", "b"):
        effects = study_of(values).effects(versus, ["x"])
        assert len(effects) == 4
        for row in effects.itertuples():
            own, other = values[row.rounds, row.agent], values[row.rounds, versus]
            test = stats.ttest_rel(own, other)
            expected = [np.mean(own - other), *test.confidence_interval(), test.pvalue, 5]
            assert [row.effect, row.low, row.high, row.p, row.seeds] == pytest.approx(expected)
        adjusted = stats.false_discovery_control(effects["p"])
        assert effects["p-adjusted"].tolist() == pytest.approx(adjusted)


@pytest.mark.filterwarnings("error")
def test_equal_differences_and_missing_seeds():
    values = {
        "none": [1, 2, 4],
        "same": [1 + 4e-16, 2 + 4e-16, 4],
        "more": [3, 4, 6],
        "once": [None, None, 5],
    }
    study = study_of({(1, agent): by_seed for agent, by_seed in values.items()})
    effects = study.effects(metrics=["x"]).set_index("agent").loc[:, "effect":]
    assert effects.loc["same"].tolist() == [0, 0, 0, 1, 1, 3]
    assert effects.loc["more"].tolist() == [2, 2, 2, 0, 0, 3]
    assert effects.loc["once"].tolist() == pytest.approx([1, *[np.nan] * 4, 1], nan_ok=True)
    assert study.effects(metrics=[]).empty
    with pytest.raises(ValueError, match="choose versus from"):
        study.effects("nobody")


def test_a_study_with_the_control_shows_and_saves_effects(small, tmp_path):
    metrics = [edges, "pgc", "precision", "recall"]
    study = contactrec.compare(
        ["none", "mcn", "oracle"], small, metrics=metrics, rounds=2, workers=1, out=tmp_path
    )
    effects, table = study.effects().set_index(["agent", "metric"]), study.table.set_index("agent")
    assert [*effects.loc["mcn"].index] == ["reward", "edges"]  # none has no recommendations
    assert effects.loc[("mcn", "edges"), "effect"] == pytest.approx(table.loc["mcn", "accepted"])
    assert {"pgc", "precision", "recall"} < {*study.effects("mcn")["metric"]}
    assert study.effects(round=0)["effect"].eq(0).all()
    assert "edges" in study.formatted()
    assert "own-settings" not in study.table
    assert "minus that of none" in str(study)
    assert len(pd.read_csv(tmp_path / "effects.csv")) == len(effects)
    for name in ("report.html", "summary.md", "summary.tex", "effects.md", "effects.tex"):
        assert "edges" in (tmp_path / name).read_text(encoding="utf-8")
