import subprocess
import sys

import networkx as nx
import pandas as pd
import pytest
from typer.testing import CliRunner

from contactrec.cli import app
from contactrec.experiments.agents import CLASSIC_AGENTS, make_agent


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    graph = nx.relabel_nodes(nx.les_miserables_graph(), {"Valjean": "=Valjean", "Javert": "007"})
    nx.to_pandas_edgelist(graph).to_csv("edges.csv", index=False)
    return lambda line: CliRunner().invoke(app, line.split(), catch_exceptions=False)


def test_compare_runs_the_eight_agents_on_the_default_network(run, tmp_path):
    result = run("compare --reward dgc --rounds 2 --seeds 2 --workers 1 --out out")
    assert result.exit_code == 0
    assert "16/16" in result.stderr
    assert all(name in result.stdout for name in CLASSIC_AGENTS)
    assert pd.read_csv("out/summary.csv")["agent"].tolist() == list(CLASSIC_AGENTS)
    assert {path.name for path in (tmp_path / "out").glob("*.png")} == {"totals.png", "metrics.png"}


def test_compare_labels_each_agents_mode(run):
    line = "compare --network edges.csv --undirected --agent mcn --agent linucb --workers 1"
    output = run(f"{line} --reward acceptance=1,ccc=0.5 --groups degree").stdout
    for text in (
        "read 254 rows as source, target, weight",
        "whole network",
        "shortlist of 32",
        "degree-gap",
    ):
        assert text in output


def test_a_shortlist_is_for_every_agent(run):
    run("compare --agent mcn --agent linucb --shortlist jaccard=3,random=1 --rounds 1 --out out")
    assert set(pd.read_csv("out/summary.csv")["mode"]) == {"shortlist of 32"}
    assert "cannot read --shortlist" in run("recommend --shortlist jaccard=all").stderr


def test_train_then_compare(run):
    pytest.importorskip("sb3_contrib")
    assert run("train --network edges.csv --steps 5000 --checkpoints 2 --out m.zip").exit_code == 0
    line = "compare --agent m.zip --agent mcn --rounds 1 --seeds 1 --workers 1 --out out"
    assert "m.zip" in run(line).stdout
    missing = run("compare --agent missing.zip")
    assert missing.exit_code == 1
    assert "no model at" in missing.stderr.splitlines()[-1]


def test_recommend_writes_lists_in_the_users_own_ids(run, tmp_path):
    run(
        "recommend --network edges.csv --undirected --agent popularity -k 2 "
        "--user Napoleon --user 007"
    )
    rows = (tmp_path / "recommendations.csv").read_text().splitlines()
    assert rows[1:3] == ['"Napoleon",1,"\'=Valjean"', '"Napoleon",2,"Gavroche"']
    assert rows[3].startswith('"007",1,')
    assert "already exists" in run("recommend").stderr


def test_inspect_counts_what_can_be_reached(run, tmp_path):
    (tmp_path / "past.txt").write_text("1 2\n2 3\n3 3\n1 2\n")
    (tmp_path / "future.txt").write_text("1 3\n2 1\n1 9\n2 3\n")
    output = run("inspect past.txt --future future.txt").stdout
    for text in (
        "self-loops: 1",
        "already exist: 1",
        "repeat an edge: 1",
        "3 future edges, of which 2",
    ):
        assert text in output
    assert (
        "3 future edges, of which 1"
        in run("inspect past.txt --future future.txt --no-reciprocal").stdout
    )


def test_reproduce_prints_verdicts(run):
    result = run(
        "reproduce --network edges.csv --rounds 2 --seeds 1 --workers 1 --metric rd --out out"
    )
    assert "RD never moves" in result.stdout


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("compare --network nowhere.csv", "neither a file nor a built-in"),
        ("compare --network edges.csv --future nowhere.csv", "nowhere.csv"),
        ("compare --future edges.csv", "add --network"),
        ("compare --reward fairness", "unknown reward"),
        ("compare --reward dgc=much", "cannot read --reward"),
        ("compare --agent edges.csv", "unknown agent"),
        ("compare --grid fatigue", "cannot read --grid"),
        ("compare --grid tiredness=1,2", "nothing in this study"),
        ("compare --window soon", "write first:stop"),
        ("compare --dynamic boredom", "choose from"),
        ("compare --dynamic patience:m=3", "it takes n"),
        ("compare --keep log", "add out="),
        ("compare --versus nobody", "choose versus from"),
        ("compare --network dpah --undirected", "is for files"),
        ("compare --network edges.csv --grid network=a,b --undirected", "is for files"),
        ("report nowhere", "holds no study"),
        ("compare --backend slurm", "processes, ray"),
        ("recommend --user nobody", "no user has the id"),
    ],
)
def test_bad_input_is_one_line(run, line, message):
    result = run(line)
    assert result.exit_code == 1
    assert message in result.stderr.splitlines()[-1]


def test_a_missing_argument_is_named(run):
    assert "Missing argument" in run("inspect").stderr


def test_the_env_imports_nothing_heavy_and_a_missing_extra_is_named():
    code = """
import sys, gymnasium, contactrec
env = gymnasium.make("ContactRec-v0"); env.reset(); env.step(0)
print({"torch", "pandas", "networkx", "matplotlib", "contactrec_agents"} & {*sys.modules})
sys.modules["sb3_contrib"] = None
import contactrec_agents.deep
"""
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.stdout == "set()\n"
    assert "from the extra 'rl'" in result.stderr


def test_a_task_is_trained_compared_and_used_for_lists(run):
    pytest.importorskip("sb3_contrib")
    task = "--network edges.csv --env ContactRec-Equality-v0"
    trained = run(f"train {task} --steps 500 --checkpoints 1 --rounds 3 --out m.zip")
    assert "compare --env ContactRec-Equality-v0 --agent m.zip" in trained.stdout
    output = run(f"compare {task} --agent m.zip --agent none --seeds 1 --workers 1").stdout
    assert "Reward: dgc-whole-change. Rounds: 30." in output
    assert "gain" in output
    assert "own-settings" not in output
    assert "--env" in run("compare --network edges.csv --agent m.zip").stderr
    assert "ContactRec-Retention-v0" in run("train --env Retention").stderr
    assert run("recommend --network edges.csv --agent m.zip -k 2").exit_code == 0
    assert set(pd.read_csv("recommendations.csv")["rank"]) == {1, 2}


def test_a_tasks_agent_lists_for_the_tasks_own_users(run):
    run("recommend --agent introductions-planner --user 7 --user 8 -k 5")
    agent = make_agent("introductions-planner").fit("synthetic")
    expected = agent.recommend(7, 5) + agent.recommend(8, 5)
    assert pd.read_csv("recommendations.csv")["contact"].tolist() == expected
