import json
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import contactrec
import contactrec_agents
from contactrec.experiments import recording, thesis
from contactrec.experiments.agents import files_named
from contactrec.experiments.thesis.design import BANDITS, NEIGHBOURHOOD
from contactrec.experiments.thesis.findings import judge
from helpers import STORED, make

AGENTS = ["mcn", "thompson:b0=100"]


def test_history_has_a_row_per_checkpoint(small):
    env = make(small, rounds=7, reward="dgc")
    result = contactrec.evaluate(contactrec_agents.make("jaccard"), env, every=3)
    history = result.history
    assert history["round"].tolist() == [0, 3, 6, 7]
    assert history.iloc[-1][["steps", "accepted", "reward"]].tolist() == [
        result.steps,
        result.accepted,
        result.total_reward,
    ]
    assert history.iloc[-1][[*env.unwrapped.metrics()]].to_dict() == env.unwrapped.metrics()
    weighted = (history["ltn-interval"] * history["accepted"].diff()).sum() / result.accepted
    assert weighted == pytest.approx(history["ltn"].iloc[-1])


def test_a_large_graph_leaves_distances_out_and_says_so(small, monkeypatch, caplog):
    monkeypatch.setattr(recording, "_MOST_DISTANCE_WORK", 0)
    agent = contactrec_agents.make("random")
    assert "rd" not in contactrec.evaluate(agent, make(small)).history
    assert "RD and RAE" in caplog.text
    assert "rd" in contactrec.evaluate(agent, make(small), metrics=["rd"]).history


def test_the_table_holds_means_and_student_margins(small):
    table = contactrec.compare(AGENTS, small, workers=1).table
    env = make(small, candidates=None)
    runs = pd.Series(
        contactrec.evaluate(contactrec_agents.make(AGENTS[1]), env, seed).accepted
        for seed in range(3)
    )
    assert table.iloc[1][["accepted", "accepted-ci"]].tolist() == pytest.approx(
        [runs.mean(), 4.3027 * runs.sem()], 1e-4
    )


@pytest.mark.parametrize("backend", ["processes", "ray"])
def test_backends_give_identical_results(small, backend):
    if backend == "ray":
        pytest.importorskip("ray")
    contactrec.register_reward("even", lambda step: step.contact % 2 == 0)
    options = {"reward": {"even": 1, "dgc": 2}, "seeds": 2}
    expected = contactrec.compare(AGENTS, small, workers=1, **options).history
    assert contactrec.compare(AGENTS, small, workers=2, backend=backend, **options).history.equals(
        expected
    )
    assert set(expected["objective"]) == {"1 even + 2 dgc"}


def test_a_killed_study_resumes_with_the_same_results(tmp_path):
    command = [
        sys.executable,
        "-c",
        "from contactrec.cli import app; app()",
        "compare",
        "--rounds",
        "40",
        "--workers",
        "1",
        "--seeds",
        "2",
        "--metric",
        "dgc",
        "--out",
    ]
    stopped, whole = tmp_path / "stopped", tmp_path / "whole"
    with subprocess.Popen(
        [*command, stopped], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        while not (stopped / "runs/2.json").exists() and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    assert not (stopped / "summary.csv").exists()
    written = (stopped / "runs/2.json").stat().st_mtime_ns
    for folder in (stopped, whole):
        subprocess.run([*command, folder], check=True, capture_output=True)
    assert (stopped / "runs/2.json").stat().st_mtime_ns == written
    for name in ("history.csv", "summary.csv"):
        assert (stopped / name).read_bytes() == (whole / name).read_bytes()


@pytest.mark.parametrize("stop", ["terminate", "kill"])
def test_workers_end_with_the_study(tmp_path, stop):
    code = """
import os, pathlib, time, contactrec
def slow(step):
    pathlib.Path(str(os.getpid())).touch()
    time.sleep(100)
contactrec.compare("random", reward=slow, workers=2)
"""
    with subprocess.Popen(
        [sys.executable, "-c", code], cwd=tmp_path, stdout=subprocess.PIPE
    ) as study:
        while len([*tmp_path.iterdir()]) < 2 and study.poll() is None:
            time.sleep(0.05)
        assert study.poll() is None
        getattr(study, stop)()
        study.communicate(timeout=30)  # the pipe stays open while any worker lives


def test_results_are_never_overwritten_or_mixed(small, tmp_path):
    def compare(network=small, agents=AGENTS, out=tmp_path / "study", **options):
        return contactrec.compare(
            agents, network, out=out, seeds=1, workers=1, metrics=[], **options
        )

    first = compare()
    assert contactrec.Comparison.load(tmp_path / "study").history.equals(first.history)
    other = contactrec.synthetic_network(60, 600, seed=2)
    for change, cause in (
        ({"rounds": 3}, "rounds"),
        ({"network": other}, "network"),
        ({"reward": "dgc"}, "rewards"),
        ({"reward": lambda step: 0}, "Python objects"),
    ):
        with pytest.raises(FileExistsError, match=cause):
            compare(**change)
    (tmp_path / "summary.csv").write_text("mine")
    with pytest.raises(FileExistsError, match="would overwrite"):
        compare(out=tmp_path)
    with pytest.raises(ValueError, match="unknown agent"):
        compare(agents=["nobody"], out=tmp_path / "never")
    assert not (tmp_path / "never").exists()


def test_a_study_records_every_file_that_an_agents_name_refers_to(tmp_path):
    model, statistics = (str(tmp_path / name) for name in ("m.zip", "stats.pkl"))
    for path in (model, statistics):
        Path(path).touch()
    assert files_named(model) == files_named(f"consul:provider={model}") == [model]
    assert files_named(f"model:vec_normalize={statistics},path={model}") == [statistics, model]


def test_results_of_format_1_open_and_later_formats_are_refused(tmp_path):
    folder = shutil.copytree(STORED / "results-1", tmp_path / "copy")
    assert contactrec.Comparison.load(folder).table[["agent", "seeds"]].to_numpy().tolist() == [
        ["mcn", 2]
    ]
    (folder / "settings.json").write_text(json.dumps({"format": 3}))
    with pytest.raises(ValueError, match="upgrade contactrec"):
        contactrec.Comparison.load(folder)


def test_labels_stay_text_in_csv_and_plots(small, tmp_path):
    contactrec.compare({"=1+1": "mcn", r"_$\x$": "random"}, small, seeds=1, workers=1, out=tmp_path)
    assert (tmp_path / "summary.csv").read_text().splitlines()[1].startswith('"\'=1+1",')


@pytest.fixture(scope="module")
def reproduced(small, tmp_path_factory):
    folder = tmp_path_factory.mktemp("thesis")
    network = replace(small, notes=("<script>document.title='broken'</script>",))
    return folder, thesis.reproduce(network, out=folder, rounds=6, seeds=2, workers=1)


def test_reproduce_writes_tables_figures_and_a_report(reproduced):
    folder, findings = reproduced
    assert len(pd.read_csv(folder / "summary.csv")) == 12
    assert len(pd.read_csv(folder / "findings.csv")) == len(findings) == 14
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert page.count("data:image/png") == len([*folder.glob("*.png")]) == 12
    assert "<script>" not in page
    assert "&lt;script&gt;" in page


def test_findings_follow_the_data(reproduced):
    history = contactrec.Comparison.load(reproduced[0]).history
    is_bandit, rounds = history["agent"].isin(BANDITS), history["round"]
    agreeing = history.assign(
        rd=0.1,
        rae=1.0 - 0.5 * is_bandit,
        dgc=1
        - rounds
        * (
            0.01
            + 0.01 * is_bandit
            - 0.005 * (history["agent"] == "jaccard")
            - 0.015 * history["agent"].str.contains("dgc")
        ),
        aew=0.9 + (0.1 * is_bandit - 0.1 * (history["agent"] == "jaccard")) / rounds.clip(1),
        ccc=0.5 - 0.01 * (rounds - 2).abs() + 0.1 * history["agent"].str.contains("ccc"),
        cegc=1.0 * history["agent"].str.contains("cegc"),
        pgc=0.1 + 0.5 * history["agent"].isin(NEIGHBOURHOOD),
        **{"ltn-interval": 1.0 * (history["agent"] == "thompson")},
    )
    assert all(finding.holds for finding in judge(contactrec.Comparison(agreeing)))
    columns = ["rae", "dgc", "aew", "ccc", "cegc", "pgc", "ltn-interval"]
    opposite = agreeing.assign(rd=rounds, **{name: 2 - agreeing[name] for name in columns})
    opposite["aew"] = 0.9 + (opposite["aew"] - 1.1) * rounds**2
    assert not any(finding.holds for finding in judge(contactrec.Comparison(opposite)))
