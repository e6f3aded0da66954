"""A random network in a random dialect gives that network or a question, never another one."""

import json
import random
import re
from datetime import UTC, datetime

import networkx as nx
import pandas as pd
import pytest

from contactrec import read_network

ID_STYLES = [
    lambda n: n,
    lambda n: n,
    lambda n: 10**9 + 7919 * n,
    lambda n: f"{n:03}",
    lambda n: f"user{n}",
    lambda n: f"#tag{n}",
    lambda n: f"José Díaz {n}",
    lambda n: f"Lee, A{n}",
    lambda n: f'a;"b"|{n}\n# c\t% d',
    lambda n: chr(ord("a") + n),
]
END_NAMES = [("source", "target"), ("From", "To"), ("FOLLOWER", "FOLLOWEE"), ("who", "whom")]
TIME_NAMES = ["time", "Date", "timestamp_ms", "week", "first seen", "x"]
DAY = 86400
DATES = ["%Y-%m-%d", "%Y-%m-%d %H:%M:%S", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y"]


def random_rows(rng):
    """Rows of source, target and time; the times may be None."""
    ids = [*map(rng.choice(ID_STYLES), range(rng.randint(5, 25)))]
    pairs = [(a, b) for a in ids for b in ids if a != b]
    pairs = rng.sample(pairs, rng.randint(len(ids) + 5, min(len(pairs) - 5, 80)))
    start, step = rng.choice([(None, None), (1, 1), (0, 20), (19700 * DAY, DAY)])
    moments = rng.sample(range(200), len(pairs))
    times = [None if start is None else start + step * moment for moment in moments]
    return [(*pair, time) for pair, time in zip(pairs, times, strict=True)]


def random_grid(rng, rows):
    """The rows as cells, perhaps under a header, among other columns and in another order."""
    names = rng.choice(END_NAMES)
    source, target, times = zip(*rows, strict=True)
    columns = [[names[0], *source], [names[1], *target]]
    has_header = rng.random() < 0.7
    if times[0] is not None:
        if times[0] > 10**9 and rng.random() < 0.7:
            spelling = rng.choice(DATES)
            times = [datetime.fromtimestamp(time, UTC).strftime(spelling) for time in times]
        columns.insert(rng.choice([0, 2, 2]), [rng.choice(TIME_NAMES), *times])
    if rng.random() < 0.2:
        columns.append(["note", *(rng.choice(["hi", "ok", "C#"]) for _ in rows)])
    if has_header and names[0] != "who":
        rng.shuffle(columns)
    if rng.random() < 0.2:
        columns.insert(0, [rng.choice(["", "id"]), *range(len(rows))])
    return [*zip(*columns, strict=True)][0 if has_header else 1 :]


def write_text(rng, rows, folder):
    separator, quotes_all = rng.choice(",;\t| "), rng.random() < 0.2

    def field(cell):
        needs_quotes = quotes_all or cell == "" or re.search(f'["\n{separator}]', str(cell))
        return '"' + str(cell).replace('"', '""') + '"' if needs_quotes else str(cell)

    lines = [separator.join(map(field, row)) for row in random_grid(rng, rows)]
    for extra in ("", "# a remark, in passing", "%"):
        if rng.random() < 0.3:
            lines.insert(rng.randrange(len(lines)), extra)
    lines[:0] = rng.choice([[], [], ["Export"], ["# Who follows whom"], ["#export"], [""]])
    encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    path = folder / "edges.txt"
    path.write_text("\n".join(lines), encoding, newline=rng.choice(["\n", "\r\n"]))
    return path


def write_workbook(rng, rows, folder):
    path = folder / "edges.xlsx"
    frame = pd.DataFrame(random_grid(rng, rows))
    frame.to_excel(path, header=False, index=False, startrow=rng.randrange(3))
    return path


def write_json(rng, rows, folder):
    keys = [*rng.choice(END_NAMES), rng.choice(TIME_NAMES)]
    records = [{k: v for k, v in zip(keys, row, strict=True) if v is not None} for row in rows]
    path = folder / rng.choice(["edges.jsonl", "edges.ndjson"])
    path.write_text("\n".join(map(json.dumps, records)))
    return path


def write_graph(rng, rows, folder):
    key = rng.choice(["time", "timestamp", "week", "x"])
    graph = nx.DiGraph((a, b, {} if time is None else {key: time}) for a, b, time in rows)
    writers = {
        "graphml": nx.write_graphml,
        "gml": nx.write_gml,
        "json": lambda graph, path: path.write_text(json.dumps(nx.node_link_data(graph))),
    }
    if not re.search(r"\s", str(rows[0][0])):
        writers["edgelist"] = nx.write_edgelist
    if rows[0][2] is None:
        writers["csv"] = lambda graph, path: nx.to_pandas_adjacency(graph).to_csv(path)
        if "edgelist" in writers:
            writers["adjlist"] = nx.write_adjlist
    suffix = rng.choice([*writers])
    writers[suffix](graph, folder / f"graph.{suffix}")
    return folder / f"graph.{suffix}"


@pytest.mark.parametrize(
    ("write", "n_files"),
    [(write_text, 300), (write_workbook, 25), (write_json, 40), (write_graph, 80)],
)
def test_a_dialect_gives_the_network_or_a_question(tmp_path, write, n_files):
    n_read = 0
    for seed in range(n_files):
        rng = random.Random(seed)
        rows = random_rows(rng)
        path = write(rng, rows, tmp_path)
        try:
            network = read_network(path)
        except ValueError as error:
            assert re.search(r"say which with \w+= \(--", str(error)), (seed, error)
            continue
        events, ids = network.events, [*map(str, network.labels)]
        times = [None] * len(events) if events.time is None else events.time.tolist()
        found = zip(events.source, events.target, times, strict=True)
        assert network.directed, seed
        assert {(ids[a], ids[b], time) for a, b, time in found} == {
            (str(a), str(b), time) for a, b, time in rows
        }, seed
        n_read += 1
    assert n_read > n_files / 2  # asking every time would be no reader
