import pickle
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
from typer.testing import CliRunner

from contactrec.cli import app
from contactrec.graph.labelling import classify
from contactrec.network import Network, load_network, read_network, split_network

NAMES = ("train", "validation", "test", "latest")


def pairs(events):
    return list(zip(events.source.tolist(), events.target.tolist(), strict=True))


def edge_set(graph):
    return {edge if graph.is_directed() else tuple(sorted(edge)) for edge in graph.edges}


def apply(graph, edge, is_removal):
    (graph.remove_edges_from if is_removal else graph.add_edges_from)([edge])


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("is_separate", [False, True])
@pytest.mark.parametrize("share_removed", [0, 0.35])
@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_timelines_lead_through_the_real_history(kind, share_removed, is_separate, seed):
    rng = np.random.default_rng(seed)
    source = rng.integers(12, size=400)
    ends = np.column_stack([source, (source + rng.integers(1, 12, 400)) % 12])
    times, removed = rng.integers(40, size=400), rng.random(400) < share_removed
    old = times < (30 if is_separate else 40)
    future = {"future": ends[~old], "future_times": times[~old], "future_is_removal": removed[~old]}
    network = Network.from_edges(
        ends[old],
        times=times[old],
        is_removal=removed[old],
        directed=kind is nx.DiGraph,
        **(future if is_separate else {}),
    )

    def real(until):
        graph = kind()
        for row in np.argsort(times, kind="stable"):
            if times[row] < until:
                apply(graph, tuple(ends[row].tolist()), removed[row])
        return graph

    splits = [split_network(network, name) for name in NAMES[:3]]
    goals = [{*pairs(split.start)} for split in splits[1:]] + [edge_set(real(40))]
    for split, goal in zip(splits, goals, strict=True):
        timeline, start = split.timeline, {*pairs(split.start)}
        graph = real(timeline.events.time[0])
        assert edge_set(graph) == start == {*pairs(split.past)}
        assert split.present.tolist() == sorted(graph)
        assert (np.diff(timeline.events.time) >= 0).all()
        is_new, added = [], set()
        for edge, is_removal in zip(pairs(timeline.events), timeline.is_removal, strict=True):
            assert graph.has_edge(*edge) or not is_removal
            is_new.append(not graph.has_edge(*edge))
            apply(graph, edge, is_removal)
            added |= set() if is_removal else {edge}
        assert edge_set(graph) == goal
        assert {*pairs(split.future)} == added - start
        for n_slices in (1, 3, 500):
            cuts = [0, *timeline.slice_ends(n_slices)]
            counts = [sum(is_new[low:high]) for low, high in pairwise(cuts)]
            assert (len(counts), cuts[-1]) == (n_slices, len(is_new))
            assert max(counts) - min(counts) <= 1
    assert network.n_edges == len(goals[-1])
    assert split_network(network, "latest").timeline.slice_ends(2).tolist() == [0, 0]


def test_a_user_outlasts_their_edges_and_only_forgets_the_rest():
    log, times = [(0, 1), (2, 3), (2, 3)], [1, 2, 3]
    network = Network.from_edges(log, [(1, 0)], times=times, is_removal=[0, 0, 1], future_times=[4])
    split = split_network(network, "latest")
    assert (pairs(split.past), split.present.tolist()) == ([(0, 1)], [0, 1, 2, 3])
    past = network.only(split.past)
    assert past.future is past.removals is past.future_events is None
    assert network.digest() != Network.from_edges(log[:2], [(1, 0)], times=times[:2]).digest()
    with pytest.raises(ValueError, match="removals need times"):
        Network.from_edges(log, is_removal=[0, 0, 1])


@pytest.mark.parametrize(
    ("text", "times"),
    [
        ("from,to,time\n2,3,9\n3,1,8\n", [8, 9]),
        ("2 3 9\n3 1 8\n", None),
        ("2 3 1700000009\n3 1 1700000008\n", [1700000008, 1700000009]),
        ("from,to,date\n2,3,01/02/2024\n3,1,03/02/2024\n", None),
        ("from,to,time\n2,3,soon\n3,1,8\n", None),
    ],
)
def test_future_times_are_kept_if_readable_and_hashed_on_request(tmp_path, text, times):
    (tmp_path / "future.csv").write_text(text)
    network = read_network([(1, 2)], tmp_path / "future.csv")
    timeline = split_network(network, "test").timeline
    assert (timeline and timeline.events.time.tolist()) == times
    assert any("without times" in note for note in network.notes) == (times is None)
    assert network.digest() == Network.from_edges([(1, 2)], [(2, 3), (3, 1)]).digest()
    assert (network.digest(with_future_times=True) == network.digest()) == (times is None)


def test_inspect_counts_removals_and_states_an_assumption_once(tmp_path, caplog):
    path = tmp_path / "log.csv"
    path.write_text(
        "from,to,action,time,weight\n1,2,follow,1,2\n2,3,follow,2,1\n1,2,Unfollow,3,\n"
        "3,1,follow,4,1\n3,1,unfollow,4,\n1,2,follow,5,1\n"
    )
    output = CliRunner().invoke(app, ["inspect", str(path)]).output
    assert "Network(3 users, 2 directed edges, 2 removals)" in output
    assert "rows that repeat an edge: 0\nrows that remove an edge: 2\n" in output
    assert (output + caplog.text).count("line 4 remove an edge") == 1


@pytest.mark.parametrize("has_times", [True, False])
def test_newcomers_change_no_split(has_times):
    network = load_network("synthetic")
    assert len(split_network(network, "test").timeline.events) == 3000
    network = network if has_times else network.only(network.events.edges())
    larger = network.with_newcomers(3)
    assert larger is network.with_newcomers(3)
    assert "_with_newcomers" not in vars(pickle.loads(pickle.dumps(network)))
    assert larger.labels.tolist() == [*range(1003)]
    for name in NAMES:
        old, new = split_network(network, name), split_network(larger, name)
        assert (pairs(old.past), pairs(old.future)) == (pairs(new.past), pairs(new.future))
        assert old.present.tolist() == new.present.tolist()
    assert classify(larger, new.present, "minority", "groups")[0].dtype == bool
    assert larger.attribute("minority")[-1] is None
    for n, message in ((-1, "at least 0"), (10**7, "limit")):
        with pytest.raises(ValueError, match=message):
            network.with_newcomers(n)


@pytest.mark.parametrize(
    ("ids", "new"), [(("a", "newcomer-1"), "newcomer-2"), ((1, 2**63 - 1), "newcomer-1")]
)
def test_a_newcomer_never_takes_a_used_id(ids, new):
    assert Network.from_edges([ids]).with_newcomers(1).labels.tolist() == [*ids, new]
