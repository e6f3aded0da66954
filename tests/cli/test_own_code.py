"""The commands with the user's own code, and with the options of a study."""

import sys
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

import contactrec
from contactrec import Comparison
from contactrec._utils.user_code import parse_reference
from contactrec.cli import app
from contactrec.cli.parsing import parse_grid
from contactrec.experiments.agents import parse_name

CODE = """
import functools, pathlib
from contactrec_agents import ScoringAgent

pathlib.Path("ran").touch()
seen = []

@functools.cache
def one():
    return 1

def paid(step, each=2):
    seen.append(step.user)
    return each * step.accepted

def always(graph, user, contact):
    return one()

def first_users(graph, user):
    return graph.present[:20]

def n_seen(graph):
    return len(seen)

def edges(graph):
    return graph.n_edges

class Lowest(ScoringAgent):
    def scores(self, user, contacts):
        return -contacts

class Prune:
    def __init__(self, n=1):
        self.count = n
    def after_round(self, world):
        world.remove_edge(*world.graph.edges()[: self.count].T)
"""
SMALL = "--network synthetic:n_users=40,n_edges=200 --rounds 2"
EVERYTHING = (
    "compare --agent none --agent {0}:Lowest --reward {0}:paid:each=3 --acceptance {0}:always "
    "--shortlist {0}:first_users --dynamic {0}:Prune --grid Prune.n=1,4 --metric {0}:edges "
    f"--metric {{0}}:n_seen {SMALL} --seeds 2 --out out"
)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    Path("mine.py").write_text(CODE)
    yield lambda line: CliRunner().invoke(app, line.split(), catch_exceptions=False)
    sys.modules.pop("mine", None)


@pytest.mark.parametrize(("source", "workers"), [("mine.py", 1), ("mine.py", 2), ("mine", 2)])
def test_every_option_takes_code(run, monkeypatch, source, workers):
    monkeypatch.setattr(Comparison, "save", lambda self, folder: None)
    result = run(f"{EVERYTHING.format(source)} --workers {workers}")
    assert result.exit_code == 0, result.stderr
    finals = Comparison.load("out").finals
    own = finals[finals["agent"] == f"{source}:Lowest"]
    assert own["reward"].tolist() == (3 * own["accepted"]).tolist()
    assert (finals["edges"] == 160 + finals["accepted"] - 2 * finals["Prune.n"]).all()
    assert own["accepted"].min() > 0
    if source == "mine.py":  # each run has the file's variables to itself
        assert finals["n_seen"].tolist() == finals["accepted"].tolist()


def test_a_study_resumes_until_the_file_changes_and_opens_without_it(run):
    line = f"{EVERYTHING.format('mine.py')} --workers 1"
    first = run(line).stdout
    assert "n_seen" in first
    Path("out/runs/3.json").unlink()
    Path("ran").unlink()
    assert "Only 7 of the study's 8 runs" in run("report out --out part.html").stdout
    assert "n_seen" in Path("part.html").read_text(encoding="utf-8")
    assert not Path("ran").exists()
    assert run(line).stdout == first
    Path("mine.py").write_text(f"{CODE}# edited")
    assert "before mine.py was changed" in run(line).stderr


def test_a_study_that_never_finished_a_run_gives_way_to_the_corrected_one(run, monkeypatch):
    monkeypatch.setattr(Comparison, "save", lambda self, folder: None)
    line = f"compare --agent mcn --metric bad.py:size {SMALL} --workers 1 --out out"
    Path("bad.py").write_text("def size(graph): graph.n_edges")
    assert "the metric 'size' returned None" in run(line).stderr
    Path("bad.py").write_text("def size(graph): return graph.n_edges")
    assert run(line).exit_code == 0


def test_a_study_from_the_command_equals_one_from_python(run, monkeypatch):
    monkeypatch.setattr(Comparison, "save", lambda self, folder: None)
    output = run(
        f"compare --agent mcn --agent random {SMALL} --dynamic patience:n=1 --acceptance homophily "
        "--grid window=0:1,1: --share 0.5 --redraw --versus random --keep log --metric dgc "
        "--workers 1 --out out"
    ).stdout
    assert "minus that of random" in output
    expected = contactrec.compare(
        ["mcn", "random"],
        "synthetic:n_users=40,n_edges=200",
        grid={"window": [(0, 1), (1, None)]},
        **{"rounds": 2, "dynamics": [contactrec.Patience(1)], "can_pass": True, "workers": 1},
        **{"acceptance": "homophily", "share": 0.5, "redraw": True, "metrics": ["dgc"]},
    )
    study = Comparison.load("out")
    assert study.history.equals(expected.history)
    assert {*study.kept("log", "mcn", 2, {"window": "(1, None)"})["round"]} == {1}


def test_recommend_takes_code(run):
    run("recommend --agent mine.py:Lowest --shortlist mine.py:first_users --user 900 -k 2")
    assert pd.read_csv("recommendations.csv")["contact"].max() < 20


def test_a_training_records_its_code(run):
    pytest.importorskip("sb3_contrib")
    line = f"train {SMALL} --reward mine.py:paid --steps 2048 --checkpoints 1"
    assert run(line).exit_code == 0
    Path("model.zip").unlink()
    assert run(line).exit_code == 0
    Path("model.zip").unlink()
    Path("mine.py").write_text(f"{CODE}# edited")
    assert "other settings (reward)" in run(line).stderr


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--metric theirs.py:edges", "no file 'theirs.py'"),
        ("--metric theirs:edges", "no module 'theirs'"),
        ("--metric mine.py:edge", "it defines one, paid"),
        ("--metric mine.py:seen", "must be a function"),
        ("--reward mine.py:paid:every=2", "it takes step, each"),
        ("--agent mine.py:Prune", "lacks the methods reset, act, update"),
        ("--agent mine.py", "as in mine.py:MyAgent"),
        ("--dynamic mine.py:Lowest:n=2", "takes no options"),
        ("--dynamic mine.py:one", "is no dynamic"),
    ],
)
def test_bad_code_is_one_line(run, option, message):
    result = run(f"compare --agent mcn {SMALL} {option}")
    assert result.exit_code == 1
    assert message in result.stderr.splitlines()[-1]


def test_code_is_told_from_options_and_drive_letters():
    path = r"C:\my work\mine.py"
    assert parse_reference(f"{path}:Mine:a=(1, 2),b=false") == (
        path,
        "Mine",
        {"a": (1, 2), "b": False},
    )
    assert parse_name("thompson:b0=100") == ("thompson", {"b0": 100})
    assert parse_name("consul:provider=mine.py:Mine") == ("consul", {"provider": "mine.py:Mine"})
    assert parse_name("my.agents:Mine") == ("my.agents:Mine", {})
    for model in (r"C:\models\m.zip", "C:m.zip"):
        assert parse_name(model) == ("model", {"path": model})


def test_a_grid_is_read_key_by_key():
    texts = [
        "epsilon-greedy.epsilon=0.1,1",
        "thompson:a0=0.5.b0=10",
        "mine.py:Mine.depth=2",
        "network.n-users=50",
        'reward=dgc,"acceptance=1,dgc=2"',
        "dynamics=None,patience:n=3",
        "reciprocal=true,False",
    ]
    assert parse_grid(texts) == {
        "epsilon-greedy.epsilon": [0.1, 1],
        "thompson:a0=0.5.b0": [10],
        "mine.py:Mine.depth": [2],
        "network.n_users": [50],
        "reward": ["dgc", {"acceptance": 1, "dgc": 2}],
        "dynamics": [(), "patience:n=3"],
        "reciprocal": [True, False],
    }
