"""Files that invite a wrong guess. Most hold the network of clean.csv, by number or by name."""

from pathlib import Path

import pandas as pd
import pytest

from contactrec import read_network
from contactrec.network import split_network

CASES = Path(__file__).parent / "cases"
NAMES = ["ada", "ben", "cai", "dov", "eve", "fay", "gus", "hal", "ivy", "jon", "kim", "lee"]
CLEAN = list(pd.read_csv(CASES / "clean.csv").itertuples(index=False, name=None))


def edges(network):
    """The edges, oldest first, with names as their numbers."""
    ids = [NAMES.index(id_) + 1 if id_ in NAMES else id_ for id_ in network.labels.tolist()]
    events = network.events
    return [(ids[a], ids[b]) for a, b in zip(events.source, events.target, strict=True)]


@pytest.mark.parametrize(
    "name",
    [
        "clean.csv",
        "follows.jsonl",
        "follows.xlsx",
        "friends.adjlist",
        "index-column.csv",
        "matrix.csv",
        "mixed-blanks.txt",
        "node-link.json",
        "same-labels.net",
        "tail-head.csv",
        "with-partition.net",
    ],
)
def test_files_without_times(name):
    network = read_network(CASES / name)
    assert (network.directed, network.n_users, network.events.time) == (True, 12, None)
    assert sorted(edges(network)) == sorted(CLEAN)


@pytest.mark.parametrize("name", ["networkx-default.edgelist", "spells.gexf", "time-first.txt"])
def test_files_with_times(name):
    network = read_network(CASES / name)
    assert (network.directed, network.n_users, edges(network)) == (True, 12, CLEAN)


def test_networkx_edge_lists_keep_weights():
    assert set(read_network(CASES / "networkx-default.edgelist").events.weight) == {1, 2, 3}


@pytest.mark.parametrize(
    ("name", "times"),
    [
        ("week.csv", sorted([*range(1, 17)] * 2)),
        ("milliseconds.csv", [100, 2500, 2700, 9000]),
        (
            "two-date-spellings.csv",
            [pd.Timestamp(f"2024-{day}").timestamp() for day in ("01-25", "02-03", "02-05")],
        ),
    ],
)
def test_times_are_kept(name, times):
    network = read_network(CASES / name)
    assert network.events.time.tolist() == times
    assert not split_network(network, "test").is_random


def test_a_list_given_both_ways_is_undirected():
    network = read_network(CASES / "both-ways.txt")
    assert network.digest() == read_network(CASES / "clean.csv", directed=False).digest()


def test_a_header_that_says_follower_is_directed():
    network = read_network(CASES / "one-order.csv")
    assert network.directed
    assert set(edges(network)) == {(max(edge), min(edge)) for edge in CLEAN}


def test_valid_utf_8_is_read_as_such():
    assert set(read_network(CASES / "cyrillic.csv").labels) == {"ъжи", "в", "\u0435"}


@pytest.mark.parametrize(
    ("name", "doubt", "answer", "n_edges"),
    [
        ("hash-ids.txt", "'#ai #ml' could begin a comment", {"hash_ids": True}, 4),
        ("id-column.csv", "source and target", {"columns": "source=member,target=liked"}, 32),
        ("users-and-items.csv", "both be users", {"columns": "source=user_id,target=item_id"}, 32),
    ],
)
def test_a_question_names_the_option_that_settles_it(name, doubt, answer, n_edges):
    with pytest.raises(ValueError, match=f"{doubt}.*{next(iter(answer))}="):
        read_network(CASES / name)
    assert read_network(CASES / name, **answer).n_edges == n_edges


def test_konect_removals_happen_at_their_times():
    network = read_network(CASES / "out.removals")
    assert repr(network) == "Network(12 users, 28 directed edges, 4 removals)"
    assert network.removals.time.tolist() == [1010, 1011, 1012, 1013]
    assert read_network(CASES / "out.removals", columns="source,target,action,time").n_edges == 28
    assert read_network(CASES / "out.removals", columns="source,target,weight,time").n_edges == 32


def test_under_a_signed_header_minus_one_is_a_negative_tie(tmp_path):
    path = tmp_path / "out.signed"
    path.write_text((CASES / "out.removals").read_text().replace("unweighted", "signed"))
    assert "dropped rows with a negative weight: 4" in read_network(path).notes
