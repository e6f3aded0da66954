import gzip
import pickle
import tracemalloc

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse

import contactrec
from contactrec.network import limits

ROWS = [(1, 2, 1700000300), (2, 3, 1700000100), (3, 1, 1700000200), (10, 1, 1700000400)]
CLEAN = contactrec.Network.from_edges([row[:2] for row in ROWS], times=[row[2] for row in ROWS])


def lines(pattern):
    return "".join(pattern.format(*row) for row in ROWS)


@pytest.fixture
def read(tmp_path):
    def read(content, name="edges.csv", users=None, future=None, **options):
        for argument, text in (("users", users), ("future", future)):
            if text is not None:
                options[argument] = tmp_path / f"{argument}.csv"
                options[argument].write_text(text)
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return contactrec.read_network(tmp_path / name, **options)

    return read


def edges(network):
    ends = (network.labels[end].tolist() for end in (network.events.source, network.events.target))
    return list(zip(*ends, strict=True))


@pytest.mark.parametrize(
    ("name", "n_users", "n_edges", "directed", "has_times"),
    [
        ("CollegeMsg.txt.gz", 1899, 20296, True, True),
        ("email-Eu-core-temporal.txt.gz", 986, 24929, True, True),
        ("lastfm_asia_edges.csv", 7624, 27806, False, False),
        ("forms/out.opsahl-ucsocial", 1899, 20296, True, True),
        ("forms/collegemsg.csv.gz", 1899, 20296, True, True),
        ("forms/out.ucidata-zachary", 34, 78, False, False),
        ("forms/Wiki-Vote.txt", 7115, 103689, True, False),
        ("forms/soc-dolphins.mtx", 62, 159, False, False),
        ("forms/quaker_edges.csv", 96, 162, False, False),
        ("forms/quakers-network.graphml", 96, 162, False, False),
        ("forms/sms.csv", 568, 1303, True, False),
        ("forms/LesMiserables.gexf", 77, 254, True, False),
    ],
)
def test_real_files(data, name, n_users, n_edges, directed, has_times):
    network = contactrec.read_network(data / name)
    assert (network.n_users, network.n_edges, network.directed) == (n_users, n_edges, directed)
    assert (network.events.time is not None) == has_times


def test_twitter_has_weights_and_a_future(twitter):
    assert (twitter.n_users, len(twitter.events), len(twitter.future)) == (9528, 170425, 54355)
    assert twitter.events.time is None
    assert twitter.events.weight.max() > 1


@pytest.mark.parametrize(
    "content",
    [
        lines("{} {} {}\n"),
        lines("  {}\t {}   {} \r\n"),
        lines("{};{};{}\r"),
        lines('"{}"|"{}"|"{}"\n\n'),
        lines("{}, {}, {},\n"),
        lines("{}.0,{}.0,{}\n"),
        "# a comment, with commas\n# FromNodeId ToNodeId Time\n" + lines("{} {} {}\n") + "# end\n",
        "TIMESTAMP,Note,To_ID,From ID\n" + lines("{2},hi,{1},{0}\n"),
        "Who follows whom,,\n,,\nfollower,followee,when\n" + lines("{},{},{}\n") + ",,\n",
        "src,dst,edge id,first seen\n" + lines("{},{},9000000000,{}\n"),
        "My export\n" + lines("{},{},{}\n"),
        "user\tfollower\ttime\n" + lines("{1}\t{0}\t{2}\n"),
        ",src,dst,ts\n" + lines("0,{},{},{}\n"),
        ("source,target,time\n" + lines("{},{},{}\n")).encode("utf-8-sig"),
        ("source\ttarget\ttime\n" + lines("{}\t{}\t{}\n")).encode("utf-16"),
        lines("{},{},{}\n") + "7,7,1700000000\n",
    ],
)
def test_ways_of_saving_give_the_same_network(read, content):
    assert read(content).digest() == CLEAN.digest()


@pytest.mark.parametrize(
    "spelling", ["%Y-%m-%dT%H:%M:%SZ", "%d/%m/%Y %H:%M:%S", "%m/%d/%y %I:%M:%S %p", "%d %b %Y %X"]
)
def test_spellings_of_dates(read, spelling):
    rows = [f"{a},{b},{pd.Timestamp(time, unit='s').strftime(spelling)}\n" for a, b, time in ROWS]
    assert read("".join(rows)).digest() == CLEAN.digest()


def test_an_unclear_date_needs_a_format(read):
    text = "source,target,date\na,b,01/02/2024\nb,c,02/01/2024\n"
    with pytest.raises(ValueError, match="'01/02/2024' could be day first or month first"):
        read(text)
    assert edges(read(text, date_format="%d/%m/%Y")) == [("b", "c"), ("a", "b")]


def test_ids_stay_as_written(read):
    network = read("source,target\n007,7\nNA,null\n#tag,José Díaz\n1.10,1.1\n")
    assert set(edges(network)) == {
        ("007", "7"),
        ("NA", "null"),
        ("#tag", "José Díaz"),
        ("1.10", "1.1"),
    }
    assert edges(read(f"{2**62 + 1} {2**62}\n\n1e+05 3\n")) == [(100000, 3), (2**62 + 1, 2**62)]


@pytest.mark.parametrize("odd", ["007", "+7", "-0", "7.50", "99999999999999999999"])
def test_one_odd_id_among_integers_keeps_its_spelling(read, odd):
    assert set(read(f"{odd},7\n7,0\n").labels) == {odd, "7", "0"}


def test_look_alike_ids(read):
    assert read("source,target\nZoe\u0308,a\u00a0b\na b,Zo\u00eb\n").n_users == 2
    assert read("source,target\nAnn,b\nb,ann\n", exact_ids=True).n_users == 3


def test_past_and_future_files_share_their_ids(read):
    network = read("1 2\n2 3\n", future="1 3\n3 x\n")
    assert (network.labels.tolist(), network.n_edges) == (["1", "2", "3", "x"], 4)


def test_a_third_column_is_explained_or_refused(read, caplog):
    assert read(lines("{} {} {}\n")).events.weight is None
    assert "column 3 looks like a time" in caplog.text
    text = "1 2 2001\n2 3 1999\n3 1 2005\n"
    with pytest.raises(ValueError, match=r"column 3 \(2001, 1999, 2005.*columns="):
        read(text)
    assert read(text, columns="source,target,time").events.time.tolist() == [1999, 2001, 2005]
    assert read(text, columns=["target", "source", "weight"]).events.weight.tolist() == [
        2005,
        2001,
        1999,
    ]
    assert edges(read("a,b,c\n1,2,3\n", columns="source=c,target=a")) == [(3, 1)]


def test_negative_ratings_are_not_friendships(read):
    network = read(
        "1,2,5,1300000000\n2,3,-1,1300000001\n3,1,2,1300000002\n", future="1,3,-2\n3,2,4\n"
    )
    assert edges(network) == [(1, 2), (3, 1)]
    assert len(network.future) == 1
    assert "dropped rows with a negative weight: 1" in network.notes


@pytest.mark.parametrize(
    ("text", "directed", "n_edges"),
    [
        ("% sym unweighted\n1 2\n2 1\n", False, 1),
        ("# Undirected graph: x\n1 2\n2 1\n", False, 1),
        ("% asym\n" + "".join(f"{n} {n + 1}\n" for n in range(40)), True, 40),
        ("".join(f"{n} {n + 1}\n" for n in range(40)), False, 40),
        ("Source,Target,Type\n1,2,Undirected\n2,3,Directed\n", True, 3),
    ],
)
def test_a_file_states_or_shows_its_direction(read, text, directed, n_edges):
    assert (read(text).directed, read(text).n_edges) == (directed, n_edges)
    assert read(text, directed=not directed).directed != directed


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no rows"),
        ("source,target\n", "no edges"),
        ("1\n2\n", "one column"),
        (b"\x89PNG\0\0\x01\x02\xff\0", "not a text file"),
        ("# top\n1,2\n\n3\n4,5\n", "line 4: no target"),
        ("1,2\n2,3\n3,4,5\n4,1\n", "line 3: more than 2 fields"),
        ("1,2\n2,3\n3,4,5,6\n4,1\n", "line 3"),
        ("source,target,time\n1,2,5\n2,3,soon\n3,1,6\n", "line 3: cannot read 'soon' as a time"),
        ("source,target,weight\n1,2,5\n2,3,\n", "line 3: no weight"),
        ("src,dst,created,sent\n1,2,3,4\n", "'created' and 'sent' could each be the time"),
        ("who,whom\na,b\nb,c\nc,a\n", "could be an edge or a header"),
        ("source,target\nAnn,b\nb,ann\n", "'Ann' and 'ann' may be one user.*exact_ids"),
        ("1,2\n1.23457E+17,1\n", "spreadsheet's damage"),
        ("source;target;weight\n1;2;0,5\n2;3;1.200\n", "line 3: cannot read '1.200'"),
        ("source,target,trust\n1,2,3\n2,3,-1\n", "'trust' has negative values.*weight=trust"),
        ("% bip unweighted\n1 1\n1 2\n", "bipartite"),
        ("a,b,13/01/2020\nb,a,01/13/2020\n", "different orders"),
    ],
)
def test_bad_files_name_the_cause(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
@pytest.mark.parametrize("suffix", ["graphml", "gexf", "gml", "net", "graphml.gz"])
def test_graph_formats(tmp_path, suffix, kind):
    graph = kind([("007", "b c"), ("b c", "7"), ("7", "b c")])
    graph.add_node("alone")
    nx.set_node_attributes(graph, {"007": "x", "b c": "y", "7": "x", "alone": "y"}, "team")
    writer = "pajek" if suffix == "net" else suffix.removesuffix(".gz")
    getattr(nx, f"write_{writer}")(graph, tmp_path / f"graph.{suffix}")
    network, expected = map(contactrec.read_network, (tmp_path / f"graph.{suffix}", graph))
    assert (network.directed, set(edges(network))) == (graph.is_directed(), set(edges(expected)))
    assert dict(zip(network.labels, network.attributes["team"], strict=True)) == dict(
        graph.nodes("team")
    )


def test_pajek_sections_keep_their_own_direction(read):
    assert not read("*Vertices 3\n*Arcs\n*Edges\n1 2\n", "g.net").directed
    assert edges(read("*Vertices 3\n*Arcs\n1 2\n*Edges\n2 3\n", "g.net")) == [
        (1, 2),
        (2, 3),
        (3, 2),
    ]


def test_parquet(tmp_path):
    pytest.importorskip("pyarrow")
    frame = pd.DataFrame(ROWS, columns=["From", "To", "time"])
    frame.assign(time=pd.to_datetime(frame["time"], unit="s")).to_parquet(tmp_path / "e.parquet")
    assert contactrec.read_network(tmp_path / "e.parquet").digest() == CLEAN.digest()


def test_tables_and_matrices(tmp_path, read):
    frame = pd.DataFrame(ROWS, columns=["From", "To", "time"])
    dated = frame.assign(time=pd.to_datetime(frame["time"], unit="s"))
    for source in (frame, dated, np.array(ROWS), ROWS):
        assert contactrec.read_network(source).digest() == CLEAN.digest()
    assert read(gzip.compress(lines("{} {} {}\n").encode()), "e.TXT.GZ").digest() == CLEAN.digest()

    matrix = sparse.csr_array([[0, 2, 0], [0, 0, 0], [1, 0, 0]])
    assert edges(contactrec.read_network(matrix)) == [(0, 1), (2, 0)]
    assert contactrec.read_network(matrix + matrix.T).n_edges == 2
    io.mmwrite(tmp_path / "m.mtx", matrix)
    assert edges(read((tmp_path / "m.mtx").read_bytes()[1:], "one-percent.mtx")) == [(1, 2), (3, 1)]


def test_a_users_table_declares_users_and_gives_attributes(read):
    users = "Members\nCountry;ID;vip;age\nNA;3;TRUE;30\n007;1;false;\nNA;99;false;41\n"
    network = read("1 2\n2 3\n", users=users)
    assert network.declared.tolist() == [True, False, True, True]
    assert network.attribute("country").tolist() == ["007", None, "NA", "NA"]
    assert network.attribute("vip").tolist() == [False, None, True, False]
    assert network.attribute("age").tolist() == [None, None, 30, 41]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"users": "id,team\n1,a\n1,b\n"}, "line 3: a second row for one id"),
        ({"users": "id,team\nx,a\n"}, "no id in the users table"),
        ({"users": "1,5\n2,6\n"}, "no header"),
        ({"future": "8 9\n"}, "no id in the future edges"),
        ({"columns": "source,time"}, "must name source and target"),
    ],
)
def test_bad_companions_name_the_cause(read, options, message):
    with pytest.raises(ValueError, match=message):
        read("1 2\n2 3\n", **options)


def test_limits_are_enforced(read, monkeypatch):
    with pytest.raises(ValueError, match="1,000,000,000 users"):
        read(
            "%%MatrixMarket matrix coordinate pattern general\n1000000000 1000000000 1\n1 2\n",
            "m.mtx",
        )
    with pytest.raises(ValueError, match="limit"):
        contactrec.synthetic_network(10**9)
    monkeypatch.setattr(limits, "MAX_EDGES", 100)
    with pytest.raises(ValueError, match="rows of edges"):
        contactrec.read_network([(1, 2)] * 101)


@pytest.mark.parametrize(("unit", "message"), [(b"0000", "bytes"), (b"1 2\n", "rows")])
def test_a_bomb_is_refused_in_little_memory(read, unit, message):
    bomb = gzip.compress(unit * 2**22) * 1000  # 16 GB
    read("1 2\n")  # so that imports are not counted
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=f"more than [0-9,]+ {message}"):
            read(bomb, "bomb.gz")
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()


def test_damaged_and_pickled_files_are_refused(read):
    with pytest.raises(ValueError, match="damaged"):
        read(gzip.compress(b"1 2\n" * 100)[:20], "cut.gz")
    with pytest.raises(ValueError, match="not read"):
        read(pickle.dumps(nx.path_graph(3)), "graph.gpickle")
    for name in ("g.graphml", "g.gexf", "g.gml", "g.mtx", "g.net", "g.json", "g.jsonl", "g.xlsx"):
        with pytest.raises(ValueError, match=r"cannot read|no edges"):
            read("<hello", name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_encodings(read, encoding):
    assert edges(read("source,target\nZoë,€uro\n".encode(encoding))) == [("Zoë", "€uro")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#export\n1 2 # old friends\n%\n2 3\n", [(1, 2), (2, 3)]),
        ("%asym unweighted\n1 2\n2 3\n", [(1, 2), (2, 3)]),
        ("#source,target\n1,2\n2,3\n", [(1, 2), (2, 3)]),
        ('from,to\n"# a","b\n# c\n"\n', [("# a", "b\n# c\n")]),
        ('from to\n"a # b" C#\n', [("a # b", "C#")]),
        ('from,to\n"a # b" , c\t\n', [("a # b", "c")]),
        ("ann\tbo\nbo\tann\nann\tCy Young\n", [("ann", "Cy Young"), ("ann", "bo"), ("bo", "ann")]),
        ("1 2 0,5\n2 3 0,25\n3 1 0,75\n", [(1, 2), (2, 3), (3, 1)]),
        ("sep=;\nfrom;to\n1;2\nfrom;to\n2;3\n", [(1, 2), (2, 3)]),
        ('"from","to"\n"1",5,6\n"2",6,7\n', [(5, 6), (6, 7)]),
        (",0,1\n0,5,6\n1,6,7\n2,7,5\n", [(5, 6), (6, 7), (7, 5)]),
        ('from,to\n" a ",b \n', [(" a ", "b")]),
        ("from,to,date,time\n1,2,2024-01-06,08:00\n2,3,2024-01-05,09:00\n", [(2, 3), (1, 2)]),
        ("1 2 7 1700000009\n2 3 8 1700000001\n", [(2, 3), (1, 2)]),
    ],
)
def test_what_only_one_reading_fits(read, text, expected):
    assert edges(read(text)) == expected


@pytest.mark.parametrize(
    ("text", "answer", "expected"),
    [
        ("#1 2\n2 3\n", {"hash_ids": False}, [(2, 3)]),
        ("from,to\na,b # a note\n", {"hash_ids": False}, [("a", "b")]),
        ("from,to\na,Team # 1\n", {"hash_ids": True}, [("a", "Team # 1")]),
        ("from,to,phase\n1,2,9\n2,3,4\n", {"columns": "time=phase"}, [(2, 3), (1, 2)]),
        ("from,to,phase\n1,2,9\n2,3,4\n", {"columns": "time=-"}, [(1, 2), (2, 3)]),
        ("from,to,term\n1,2,March\n2,3,May\n", {"columns": "time=-"}, [(1, 2), (2, 3)]),
        ("head,relation,tail\n1,likes,2\n", {"columns": "source=head,target=tail"}, [(1, 2)]),
        ("0 7 8\n1 8 7\n", {"columns": "-,source,target"}, [(7, 8), (8, 7)]),
        ("a|b,c|d\nc|d,e|f\n", {"separator": ","}, [("a|b", "c|d"), ("c|d", "e|f")]),
        ("u,v\nv,w\n", {"header": False}, [("u", "v"), ("v", "w")]),
        ("0 1 0\n0 0 1\n1 0 0\n", {"layout": "matrix"}, [(0, 1), (1, 2), (2, 0)]),
        ("1 2\n2 1\n3 1 2\n", {"layout": "adjlist"}, [(1, 2), (2, 1), (3, 1), (3, 2)]),
        ("1,2\n3,n/a\n", {"exact_ids": True}, [("1", "2"), ("3", "n/a")]),
        ("from,to,action\n1,2,follow\n1,2,unfollow\n", {"columns": "source,target"}, [(1, 2)] * 2),
        ("1 2 1\n2 3 1\n1 2 -1\n", {"columns": "source,target,weight"}, [(1, 2), (2, 3)]),
    ],
)
def test_a_doubt_names_the_option_that_settles_it(read, text, answer, expected):
    with pytest.raises(ValueError, match=f"{next(iter(answer))}="):
        read(text)
    assert edges(read(text, **answer)) == expected


@pytest.mark.parametrize("time", ["10:35", "Jan 5", "now"])
def test_a_time_without_a_year_is_not_made_up(read, time):
    with pytest.raises(ValueError, match=f"cannot read '{time}' as a time"):
        read(f"from,to,time\n1,2,{time}\n")


def test_replies_at_other_times_are_not_a_list_given_both_ways(read):
    assert read("from,to,t\n" + "".join(f"0,{n},{n}\n{n},0,99\n" for n in range(1, 9))).directed
    assert not read(
        "from,to,t\n" + "".join(f"0,{n},{n}\n{n},0,{n}\n" for n in range(1, 9))
    ).directed


def test_a_graph_does_not_lose_its_times_to_an_unusual_name():
    graph = nx.DiGraph([(1, 2, {"phase": 9}), (2, 3, {"phase": 4})])
    with pytest.raises(ValueError, match="'phase' could be the time"):
        contactrec.Network.from_networkx(graph)
    assert edges(contactrec.Network.from_networkx(graph, columns="time=phase")) == [(2, 3), (1, 2)]


def test_dense_matrices(read):
    graph = nx.gnm_random_graph(8, 20, seed=0, directed=True)
    frame = nx.to_pandas_adjacency(graph)
    for source in (frame, frame.iloc[:, ::-1].set_axis(list(range(8))), nx.to_numpy_array(graph)):
        assert set(edges(contactrec.read_network(source))) == set(graph.edges)
    for index, header in ((True, True), (False, True), (False, False)):
        assert set(edges(read(frame.to_csv(index=index, header=header)))) == set(graph.edges)
    with pytest.raises(ValueError, match=r"rows and columns differ in \['Total'\]"):
        read(frame.to_csv() + "Total" + ",1" * 8)


def test_workbooks(tmp_path):
    path, frame = tmp_path / "book.xlsx", pd.DataFrame(ROWS, columns=["from", "to", "date"])
    with pd.ExcelWriter(path) as book:
        frame.assign(date=pd.to_datetime(frame["date"], unit="s")).to_excel(book, sheet_name="A")
        frame.assign(to=frame["to"] + 10**17).to_excel(book, sheet_name="B")
    with pytest.raises(ValueError, match=r"\['A', 'B'\].*sheet="):
        contactrec.read_network(path)
    assert contactrec.read_network(path, sheet="A").digest() == CLEAN.digest()
    with pytest.raises(ValueError, match="spreadsheet's damage"):
        contactrec.read_network(path, sheet="B")


def test_a_frame_may_keep_its_times_or_ends_in_the_index():
    frame = pd.DataFrame(ROWS, columns=["from", "to", "time"])
    by_date = frame[["from", "to"]].set_axis(pd.to_datetime(frame["time"].to_numpy(), unit="s"))
    for source in (by_date, frame.set_index("time"), frame.set_index(["from", "to"])):
        assert contactrec.read_network(source).digest() == CLEAN.digest()


def test_a_list_of_users_is_spelt_like_the_file(read, tmp_path):
    read("a 1\n")
    network = contactrec.read_network(tmp_path / "edges.csv", users=["a", 1])
    assert network.labels.tolist() == ["1", "a"]


def test_lists_given_both_ways_that_may_be_directed(read, caplog):
    rows = "".join(f"0,{n},1\n{n},0,2\n" for n in range(1, 9))
    with pytest.raises(ValueError, match=r"different weights.*directed="):
        read("from,to,weight\n" + rows)
    assert read("follower,followee,weight\n" + rows.replace(",2\n", ",1\n")).directed
    assert "every edge both ways" in caplog.text
