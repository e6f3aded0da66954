"""Comparisons in a task, or with dynamics."""

import numpy as np
import pytest

import contactrec
import contactrec_agents
from contactrec.experiments import plots
from helpers import started_task

RETENTION, _, ECHO_CHAMBER, EQUALITY, _ = contactrec.TASKS


def compare(network, agents=("none", "random", "myopic-oracle"), **options):
    return contactrec.compare(agents, network, **{"seeds": 2, "workers": 1, **options})


@pytest.mark.parametrize("id_", contactrec.TASKS)
def test_every_agent_gets_the_tasks_own_settings(small, id_):
    agents = ["none", "mcn", "linucb", "myopic-oracle"]
    table = compare(small, agents, env=id_, seeds=1, metrics=[]).table
    env = started_task(id_, small)
    results = [contactrec.evaluate(contactrec_agents.make(one), env, metrics=[]) for one in agents]
    assert table["reward"].tolist() == [result.total_reward for result in results]
    assert table["mode"].nunique() == 1
    assert "own-settings" not in table


def test_a_wrong_id_or_a_planner_of_another_task_is_refused_at_once(small, tmp_path):
    with pytest.raises(ValueError, match="ContactRec-Retention-v0"):
        compare(small, env="Retention")
    for env in (None, "ContactRec-v0", EQUALITY):
        with pytest.raises(ValueError, match=f"pass env='{RETENTION}'"):
            compare(small, ["retention-planner"], env=env, out=tmp_path)
    assert not any(tmp_path.iterdir())


def dynamics(patience):
    return {"dynamics": [contactrec.Patience(patience), contactrec.Timeline()], "can_pass": True}


@pytest.mark.parametrize(
    ("options", "others"), [({"env": ECHO_CHAMBER}, {"env": EQUALITY}), (dynamics(2), dynamics(3))]
)
def test_a_study_resumes_with_the_same_world_alone(small, tmp_path, options, others):
    common = {"out": tmp_path, "rounds": 3, "metrics": []}
    first = compare(small, **common, **options).history
    (tmp_path / "runs" / "4.json").unlink()
    assert compare(small, **common, **options).history.equals(first)
    with pytest.raises(FileExistsError, match="other settings"):
        compare(small, **common, **others)


def test_the_gain_is_paired_with_none_by_seed(small):
    comparison = compare(small, env=EQUALITY, rounds=3, seeds=3, metrics=[])
    rewards = comparison.finals.pivot_table("reward", "seed", "agent")
    gains, table = rewards["random"] - rewards["none"], comparison.table.set_index("agent")
    assert table.loc["random", "gain"] == pytest.approx(gains.mean())
    assert table.loc["random", "gain-ci"] == pytest.approx(4.303 * gains.sem(), rel=1e-3)
    assert table.loc["none", ["gain", "gain-ci"]].tolist() == [0, 0]
    assert "minus that of none" in str(comparison)
    assert "gain" not in compare(small, rounds=1, metrics=[]).table


def test_opinions_and_losses_are_printed_and_plotted_whole(small):
    comparison = compare(
        small, env=ECHO_CHAMBER, rounds=3, reward={"polarisation-fall": -1}, agents=["none"]
    )
    history = comparison.history
    start = history.loc[history["round"] == 0, "polarisation"]
    assert start.nunique() == 2
    assert comparison.formatted()["polarisation"].iloc[-1] == f"{start.mean():.4f}"
    panels = {axes.get_title("left"): axes for axes in plots.overview(history).axes}
    for title, name in (("Total reward", "reward"), ("Polarisation", "polarisation")):
        means = history.groupby("round")[name].mean()
        band = panels[title].collections[0].get_paths()[0].vertices[:, 1]
        assert band.min() < means.min() < means.max() < band.max() + np.finfo(float).eps


def test_none_gets_no_score_for_recommendations_that_it_never_made(small):
    comparison = compare(small, ["none", "mcn"], rounds=2, metrics=["aew", "ltn", "pgc"])
    shown = comparison.formatted().set_index("agent")[["aew", "ltn", "pgc"]]
    assert set(shown.loc["none"]) == {""}
    assert all(shown.loc["mcn"])
    lines = plots.overview(comparison.history, ["pgc"]).axes[0].lines
    assert [len(line.get_xdata()) for line in lines] == [0, 2]
