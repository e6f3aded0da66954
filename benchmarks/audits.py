"""Time the measures of an audit against NetworkX, and the report of a small and a large study.

Usage: python benchmarks/audits.py
"""

import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import networkx as nx
import pandas as pd

import contactrec
from common import print_table, race

NAMES = ["gini", "local-clustering", "visibility", "group-homophily"]
RIVALS = {"local-clustering": nx.average_clustering, "visibility": nx.pagerank}


def measures():
    columns = []
    for n_users in (1_000, 10_000, 100_000):
        network = contactrec.synthetic_network(n_users, 15 * n_users)
        env = contactrec.ContactRecEnv(network, groups="minority", split="test", candidates=None)
        functions = {name: partial(env.metrics, name) for name in NAMES}
        if n_users == 1_000:
            graph = env.graph.to_networkx()
            functions |= {one.__name__: partial(one, graph) for one in RIVALS.values()}
        columns.append(race(functions, repeats=3))
    rows = [
        [
            name,
            *(f"{1000 * times[name]:,.2f}" for times in columns),
            f"{columns[0][RIVALS[name].__name__] / columns[0][name]:.1f}x"
            if name in RIVALS
            else "",
        ]
        for name in NAMES
    ]
    print_table("Measure, ms", ["", "1,000", "10,000", "100,000", "NetworkX's time at 1,000"], rows)


def reports():
    agents = ["none", "random", "adamic-adar", "popularity"]
    small = contactrec.compare(agents, groups="minority", rounds=10, metrics=NAMES, workers=1)
    cells = pd.MultiIndex.from_product([range(30)] * 2, names=["x", "y"]).to_frame(index=False)
    large = replace(small, history=cells.merge(small.history, how="cross"), grid=["x", "y"])
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, study in {"12 runs": small, "the same in each of 900 cells": large}.items():
            path = Path(folder, "report.html")
            seconds = race({name: partial(study.report, path)}, repeats=1)[name]
            rows.append([name, f"{seconds:.1f}", f"{path.stat().st_size / 1e6:.1f}"])
    print_table("Report of four agents and four metrics", ["", "seconds", "MB"], rows)


if __name__ == "__main__":
    measures()
    reports()
