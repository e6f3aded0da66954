"""Rivals meet the same env, or the table says what differs."""

import shutil

import pytest

import contactrec
import contactrec_agents
from contactrec_agents import rich_layout
from helpers import STORED, make

QUICK = {"seeds": 1, "rounds": 2, "workers": 1}


class Picky(contactrec_agents.ScoringAgent):
    env_options = {"candidates": 8, "shortlist": "popular"}  # noqa: RUF012

    def scores(self, user, contacts):
        return contacts


@pytest.mark.parametrize(
    ("chosen", "expected"),
    [
        ({}, rich_layout("dgc")),
        ({"candidates": 8}, {"candidates": 8, "features": rich_layout()["features"]}),
        ({"shortlist": "random"}, {"shortlist": "random", "features": rich_layout()["features"]}),
        ({"features": ["mcn"]}, rich_layout("dgc") | {"features": ["mcn"]}),
    ],
)
def test_a_linear_bandits_layout_follows_the_reward_unless_one_is_chosen(small, chosen, expected):
    found = contactrec.compare("linucb", small, reward="dgc", **QUICK, **chosen).history
    env = make(small, reward="dgc", rounds=2, **expected)
    alone = contactrec.evaluate(contactrec_agents.make("linucb"), env).history
    assert found[alone.columns].equals(alone)


def test_needs_win_and_the_table_names_them(small):
    comparison = contactrec.compare(["mcn", Picky(), "linucb"], small, candidates=8, **QUICK)
    assert comparison.table["own-settings"].tolist() == ["", "shortlist", "features"]
    assert "not on equal terms" in str(comparison)
    options = {"candidates": 8, "shortlist": {"popular": 1}, "features": ["mcn"]}
    equal = contactrec.compare(["mcn", Picky(), "linucb"], small, **options, **QUICK)
    assert "own-settings" not in equal.table


def test_the_printed_table_is_sorted_and_explained(small):
    comparison = contactrec.compare(["random", "mcn"], small, **QUICK)
    assert comparison.table["agent"].tolist() == ["random", "mcn"]
    shown = comparison.formatted()
    assert shown["agent"].tolist() == ["mcn", "random", "(starting graph)"]
    assert shown["dgc"].iloc[-1] == f"{make(small).unwrapped.metrics('dgc')['dgc']:.4f}"
    legend = str(comparison).split("\n\n")[1].splitlines()
    assert [line.split()[0] for line in legend] == list(shown.columns[1:])


@pytest.mark.parametrize("reward", ["acceptance", "dgc"])
def test_a_stored_study_resumes_only_if_its_agents_behave_as_they_did(tmp_path, reward):
    stored = STORED / f"results-1-linucb-{reward}"
    folder = shutil.copytree(stored, tmp_path / "study")
    before = contactrec.Comparison.load(folder).history
    (folder / "runs/1.json").unlink()
    options = {"reward": reward, "seeds": 2, "rounds": 1, "metrics": ["dgc"], "workers": 1}
    if reward == "dgc":
        with pytest.raises(FileExistsError, match="linucb on another shortlist"):
            contactrec.compare("linucb", out=folder, **options)
    else:
        after = contactrec.compare("linucb", out=folder, **options).history
        assert after[before.columns].equals(before)
