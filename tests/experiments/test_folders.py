"""What a study's folder keeps, and when it resumes."""

import json
import shutil

import networkx as nx
import pandas as pd
import pytest

import contactrec
import contactrec_agents
from contactrec import Arrivals, Comparison, Opinions
from contactrec.experiments.store import read_csv, write_csv
from helpers import STORED, make

QUICK = {"seeds": 1, "rounds": 2, "metrics": [], "workers": 1}
ODD_IDS = ["=1+1", "'=1+1", "''@a", "'plain", "007", "-5", "NA", "", 'a"b,\nc', " é ", "\rx"]


@pytest.fixture(autouse=True)
def no_plots(monkeypatch):
    monkeypatch.setattr(Comparison, "save", lambda self, folder: None)


@pytest.mark.parametrize("ids", [ODD_IDS, [2**62 + 1, -3, 0]])
def test_a_table_is_safe_and_reads_back_exactly(tmp_path, ids):
    table = pd.DataFrame({"id": ids, "=sum": 0.1 + 0.2})
    write_csv(table, tmp_path / "table.csv")
    assert read_csv(tmp_path / "table.csv").equals(table)
    assert '"=' not in (tmp_path / "table.csv").read_text(encoding="utf-8")


@pytest.mark.parametrize("slate", [None, 2])
def test_the_log_leads_from_the_first_graph_to_the_kept_one(tmp_path, slate):
    graph = nx.relabel_nodes(nx.cycle_graph(11, nx.DiGraph), dict(enumerate(ODD_IDS)))
    graph.add_node("alone")
    options = {"acceptance": "homophily", "split": "latest", "slate": slate, "rounds": 4}
    options |= {"reward": "dgc", "out": tmp_path}
    plain = contactrec.compare(["none", "random"], graph, **QUICK | options)
    with pytest.raises(FileNotFoundError, match="keep="):
        plain.kept("log", "random")
    contactrec.compare(["none", "random"], graph, keep=("log", "graph"), **QUICK | options)
    study = Comparison.load(tmp_path)
    assert study.history.equals(plain.history)
    log, edges, users = (study.kept(name, "random") for name in ("log", "edges", "users"))
    assert len(log) == 11 * 4 * (slate or 1)
    assert log["reward"].sum() == pytest.approx(study.table["reward"].iloc[1])
    accepted = {*log.loc[log["accepted"], ["user", "contact"]].itertuples(index=False)}
    assert accepted
    assert {*edges.itertuples(index=False)} == {*graph.edges} | accepted
    assert {*users["id"]} == {*graph}
    assert study.kept("log", "none").empty


def test_pictures_show_the_same_connected_users_before_and_after(tmp_path):
    network = contactrec.synthetic_network(500, 3000)
    options = QUICK | {"dynamics": [Arrivals(10), Opinions()], "out": tmp_path}
    pictures = contactrec.compare(["none", "mcn"], network, **options).pictures
    assert Comparison.load(tmp_path).pictures == pictures
    control, picture = pictures.values()
    ids, was_there = picture["ids"], picture["present_before"]
    assert len(ids) == len(picture["opinion_after"]) == len(picture["community"]) <= 300
    assert 0 < was_there.count(False) <= 20
    assert ids[: sum(was_there)] == control["ids"][: sum(was_there)]
    assert nx.is_connected(nx.Graph(picture["after"]))
    env = make(network, candidates=None, rounds=2, dynamics=options["dynamics"])
    before = env.unwrapped.graph.to_networkx(labels=True)
    contactrec.evaluate(contactrec_agents.make("mcn"), env, metrics=[])
    after = env.unwrapped.graph.to_networkx(labels=True)
    for name, graph in (("before", before), ("after", after)):
        assert {(ids[u], ids[v]) for u, v in picture[name]} == {*graph.subgraph(ids).edges}


def test_a_folder_of_format_1_resumes(tmp_path):
    folder = shutil.copytree(STORED / "results-1", tmp_path / "study")
    before = Comparison.load(folder)
    assert (before.grid, before.pictures) == ([], {})
    (folder / "runs/1.json").unlink()
    names = ("rounds", "slate", "reciprocal", "acceptance", "fatigue", "growth", "groups")
    after = contactrec.compare(
        "mcn", seeds=2, workers=1, out=folder, **{name: before.settings[name] for name in names}
    )
    pd.testing.assert_frame_equal(after.history, before.history)


def test_a_folder_of_format_2_opens_whole():
    study = Comparison.load(STORED / "results-2")
    assert study.grid == ["share"]
    assert study.table["seeds"].tolist() == [2] * 4
    assert [*study.pictures] == ["none", "mcn"]
    assert (
        study.effects(metrics=["edges"])["effect"].tolist()
        == study.table["accepted"].tolist()[1::2]
    )
    log = study.kept("log", "mcn", 1, {"share": 1})
    assert log["accepted"].sum() == study.finals["accepted"].iloc[-1] > 0


@pytest.mark.parametrize(
    ("options", "revised"),
    [
        ({"acceptance": "logistic"}, "logistic user model"),
        ({"grid": {"acceptance": ["replay", "logistic"]}}, "logistic user model"),
        ({"agents": "ucb1"}, "agent ucb1"),
    ],
)
def test_a_study_from_before_a_revision_opens_but_does_not_resume(tmp_path, options, revised):
    options = QUICK | {"agents": "mcn", "rounds": 1, "out": tmp_path} | options
    first = contactrec.compare(**options)
    assert contactrec.compare(**options).history.equals(first.history)
    del first.settings["revisions"]
    (tmp_path / "settings.json").write_text(json.dumps(first.settings))
    assert Comparison.load(tmp_path).history.equals(first.history)
    with pytest.raises(FileExistsError, match=f"another revision of the {revised}"):
        contactrec.compare(**options)


def test_a_dynamic_that_has_gained_an_argument_still_resumes(small, tmp_path):
    first = contactrec.compare("mcn", small, dynamics=[Opinions()], out=tmp_path, **QUICK)
    del first.settings["dynamics"][0]["Opinions"]["rate"]
    (tmp_path / "settings.json").write_text(json.dumps(first.settings))
    contactrec.compare("mcn", small, dynamics=[Opinions()], out=tmp_path, **QUICK)
    with pytest.raises(FileExistsError, match="dynamics"):
        contactrec.compare("mcn", small, dynamics=[Opinions(rate=0.5)], out=tmp_path, **QUICK)
