"""Grids of settings, and networks from generators."""

import networkx as nx
import numpy as np
import pytest

import contactrec
import contactrec_agents
from contactrec import Comparison, Homophily, Patience, synthetic_network
from contactrec.experiments.parts import rebuilt

QUICK = {"seeds": 2, "rounds": 2, "metrics": ["dgc"], "workers": 1}
RETENTION = "ContactRec-Retention-v0"


@pytest.fixture(autouse=True)
def no_plots(monkeypatch):
    monkeypatch.setattr(Comparison, "save", lambda self, folder: None)


def compare(network, agents=("mcn",), **options):
    return contactrec.compare(agents, network, **QUICK | options)


def assert_last_cell_is(swept, alone):
    history = swept.history.tail(len(alone.history)).reset_index(drop=True)
    assert history[alone.history.columns].equals(alone.history)
    first = swept.history.head(len(history))
    assert not first[["reward", "dgc"]].equals(history[["reward", "dgc"]])


@pytest.mark.parametrize(
    ("grid", "common", "last"),
    [
        ({"fatigue": np.linspace(0, 0.9, 2)}, {}, {"fatigue": 0.9}),
        ({"reward": ["acceptance", "dgc"]}, {}, {"reward": "dgc"}),
        ({"slate": [None, 2]}, {}, {"slate": 2}),
        ({"window": [(0, 1), (1, 2)]}, {"share": 0.5}, {"window": (1, 2)}),
        ({"share": [0.2, 0.8]}, {}, {"share": 0.8}),
        ({"Patience.n": [1, 3]}, {"dynamics": "patience"}, {"dynamics": "patience:n=3"}),
        ({"Patience.n": [1, 3]}, {"env": RETENTION}, {"dynamics": [Patience(3)]}),
        (
            {"Homophily.same": [0.1, 0.9]},
            {"acceptance": Homophily(other=0.3)},
            {"acceptance": Homophily(0.9, 0.3)},
        ),
        (
            {"epsilon-greedy.epsilon": [0, 1]},
            {"agents": {"e": "epsilon-greedy"}, "acceptance": "homophily"},
            {"agents": {"e": "epsilon-greedy:epsilon=1"}},
        ),
    ],
)
def test_a_cell_equals_a_study_with_that_setting(small, grid, common, last):
    assert_last_cell_is(compare(small, grid=grid, **common), compare(small, **common | last))


def test_a_generator_gets_the_cells_arguments_and_the_runs_seed():
    swept = compare("synthetic:n_edges=300", grid={"network.n_users": [40, 60]}, seeds=[5])
    assert_last_cell_is(swept, compare(synthetic_network(60, 300, seed=5), seeds=[5]))
    fixed = compare("synthetic:n_users=40,seed=5").history
    assert fixed.equals(compare(synthetic_network(40, seed=5)).history)


def test_agents_with_one_seed_meet_one_network():
    def unseeded():
        return nx.gnm_random_graph(40, 150, directed=True)

    def seeded(seed):
        return nx.gnm_random_graph(40, 150, seed, directed=True)

    for generator, n_networks in ((unseeded, 1), (seeded, 2)):
        history = compare(generator, ["none", "mcn"]).history
        starts = history[history["round"] == 0]
        assert starts["dgc"].nunique() == n_networks
        assert starts.groupby("seed")["dgc"].nunique().max() == 1


def test_a_grid_is_tidy_repeats_no_run_and_resumes(small, tmp_path):
    other = synthetic_network(40, 300)
    grid = {"network": {"a": small, "b": other}, "thompson.b0": [1, 50], "share": [0.5, 1]}
    options = {"agents": ["none", "mcn", "thompson"], "grid": grid, "seeds": 1, "out": tmp_path}
    first = compare("synthetic", **options)
    assert first.grid == [*grid] == [*first.table][:3] == [*first.history][:3]
    assert len(first.table) == len(first.finals) == 8 * 3
    assert len([*tmp_path.glob("runs/*.json")]) == 2 + 4 + 8
    assert len(first.effects(metrics=["dgc"])) == 8 * 2
    (tmp_path / "runs/5.json").unlink()
    assert len(Comparison.load(tmp_path).finals) < len(first.finals)
    assert compare("synthetic", **options).history.equals(first.history)
    assert Comparison.load(tmp_path).table.equals(first.table)
    assert Comparison.load(tmp_path).settings == first.settings
    grid["network"]["b"] = synthetic_network(40, 300, seed=1)
    with pytest.raises(FileExistsError, match="network"):
        compare("synthetic", **options)


@pytest.mark.parametrize("backend", ["processes", "ray"])
def test_workers_give_the_same_grid(backend, tmp_path):
    if backend == "ray":
        pytest.importorskip("ray")
    (tmp_path / "sizes.py").write_text("def edges(graph):\n    return graph.n_edges\n")
    options = {"grid": {"network.n_users": [40, 50]}, "metrics": [f"{tmp_path}/sizes.py:edges"]}
    spread = compare("synthetic", workers=2, backend=backend, share=0.5, **options)
    here = compare("synthetic", share=0.5, **options)
    assert spread.history.equals(here.history)
    assert spread.pictures == here.pictures


def test_an_object_is_made_again_so_that_its_init_runs():
    class Churn:
        def __init__(self, rate, floor=1):
            self.floor, self.stays = floor, 1 - rate

    class Halving:
        def __init__(self, rate, floor):
            self.rate, self.floor = rate / 2, floor

    assert vars(rebuilt(Churn(0.5, 3), {"rate": 0.25})) == {"floor": 3, "stays": 0.75}
    for thing in (Churn(0.5), Halving(0.5, 1)):
        with pytest.raises(ValueError, match=r"self\.rate = rate"):
            rebuilt(thing, {"floor": 2})
    agent = rebuilt(contactrec_agents.make("thompson:a0=3"), {"b0": 7})
    assert (agent.a0, agent.b0) == (3, 7)


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ({"tiredness": [1]}, "nothing in this study"),
        ({"Patience.n": [1]}, "one of the names network, mcn"),
        ({"mcn.depth": [1]}, "unexpected keyword argument 'depth'"),
        ({"network.n_users": [10]}, "the network is fixed"),
        ({"fatigue": [0, 2]}, "fatigue is 2"),
        ({"fatigue": []}, "no values"),
        ({"fatigue": [0, 0.0]}, "two of the grid's values"),
        ({"fatigue": 0.5}, "a list of its values"),
        ({"rounds": range(1, 999), "slate": range(1, 999)}, "the most is 100,000"),
    ],
)
def test_a_bad_grid_is_refused_before_anything_is_written(small, tmp_path, grid, message):
    with pytest.raises((ValueError, TypeError), match=message):
        compare(small, grid=grid, out=tmp_path)
    assert not any(tmp_path.iterdir())
