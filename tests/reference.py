"""The definitions, written slowly and plainly on NetworkX graphs."""

import math
from collections import Counter
from fractions import Fraction
from itertools import combinations, permutations

import networkx as nx


def gini_complement(values):
    values = sorted(values)
    m, total = len(values), sum(values)
    if m < 2 or total == 0:
        return Fraction(1)
    return 1 - Fraction(sum((2 * i - m - 1) * x for i, x in enumerate(values, 1)), (m - 1) * total)


def side(graph, user, name):
    arcs = graph.to_directed(as_view=True)
    out, into = set(arcs.successors(user)), set(arcs.predecessors(user))
    return {"out": out, "in": into, "und": out | into}[name]


def incremental_metrics(graph):
    """Exact fractions, so that a rise is never a rounding error."""
    arcs = graph.to_directed()
    paths = [(u, w) for u, v in arcs.edges for w in arcs[v] if u != w]
    community = dict(graph.nodes(data="community"))
    cell = tuple if graph.is_directed() else lambda pair: tuple(sorted(pair))
    counts = Counter(cell((community[u], community[v])) for u, v in graph.edges)
    labels = sorted(set(community.values()))
    pairs = (permutations if graph.is_directed() else combinations)(labels, 2)
    inside = sum(counts[label, label] for label in labels)
    return {
        "dgc": gini_complement(degree for _, degree in arcs.in_degree),
        "dgc-out": gini_complement(degree for _, degree in arcs.out_degree),
        "dgc-total": gini_complement(degree for _, degree in arcs.degree),
        "ccc": 1 - Fraction(sum(arcs.has_edge(u, w) for u, w in paths), len(paths) or 1),
        "ccc-cyclic": 1 - Fraction(sum(arcs.has_edge(w, u) for u, w in paths), len(paths) or 1),
        "cegc": gini_complement([inside, *(counts[pair] for pair in pairs)]),
    }


def distance_metrics(graph):
    farthest = [max(lengths.values()) for _, lengths in nx.all_pairs_shortest_path_length(graph)]
    return {"rd": 1 / max(farthest), "rae": len(graph) / sum(farthest)}


def weakness(graph, user, contact):
    own, theirs = side(graph, user, "out"), side(graph, contact, "in")
    return 1 - len(own & theirs) / (len(own | theirs) or 1)


def score(graph, name, user, contact, sides=("und", "in", "und"), smoothing=0):
    own, theirs = side(graph, user, sides[0]), side(graph, contact, sides[1])
    sizes = [len(side(graph, common, sides[2])) + smoothing for common in own & theirs]
    return {
        "mcn": len(sizes),
        "jaccard": len(sizes) / (len(own | theirs) or 1),
        "adamic-adar": sum(1 / math.log(max(size, 2)) for size in sizes),
        "resource-allocation": sum(1 / max(size, 1) for size in sizes) / (len(own) or 1),
    }[name]
