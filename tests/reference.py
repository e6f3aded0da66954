"""The definitions, written slowly and plainly on NetworkX graphs."""

import math
from collections import Counter
from fractions import Fraction
from itertools import combinations, permutations
from statistics import correlation
from statistics import fmean as mean

import networkx as nx
import numpy as np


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


def incremental_metrics(graph, n_communities=None):
    """Exact fractions, so that a rise is never a rounding error."""
    arcs = graph.to_directed()
    paths = [(u, w) for u, v in arcs.edges for w in arcs[v] if u != w]
    community = dict(graph.nodes(data="community"))
    cell = tuple if graph.is_directed() else lambda pair: tuple(sorted(pair))
    counts = Counter(cell((community[u], community[v])) for u, v in graph.edges)
    labels = range(n_communities) if n_communities else sorted(set(community.values()))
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
    if not graph.edges:
        return {"rd": 0, "rae": 0}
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


def group_metrics(graph, group, minority):
    """Both are 0 without edges, and so is the gap if one side has no users."""
    in_degree = dict(graph.to_directed().in_degree)
    own, others = ([d for u, d in in_degree.items() if (group[u] == minority) == s] for s in (1, 0))
    gap = 0
    if own and others and graph.edges:
        gap = (mean(others) - mean(own)) / mean(in_degree.values())
    n_inside = sum(group[u] == group[v] for u, v in graph.edges)
    return {"homophily": n_inside / (len(graph.edges) or 1), "degree-gap": gap}


def polarisation(graph, opinions):
    centre = mean(opinions[user] for user in graph)
    return sum((opinions[user] - centre) ** 2 for user in graph)


def opinion_metrics(graph, opinions):
    z, arcs = opinions, graph.to_directed()
    listeners = [user for user in graph if graph[user]]
    own, around = [z[u] for u in listeners], [mean(z[v] for v in graph[u]) for u in listeners]
    sides = [[user for user in graph if (z[user] >= 0.5) == side] for side in (0, 1)]
    rwc = 0
    if all(sides):
        cut = np.percentile([degree for _, degree in arcs.degree], 95)
        arcs.remove_edges_from([*arcs.out_edges([u for u, degree in arcs.degree if degree > cut])])
        walks = [
            nx.pagerank(arcs, personalization=dict.fromkeys(side, 1), tol=1e-12, max_iter=1000)
            for side in sides
        ]
        (xx, xy), (yx, yy) = ([sum(walk[u] for u in side) for side in sides] for walk in walks)
        rwc = xx * yy - xy * yx
    return {
        "polarisation": polarisation(graph, z),
        "disagreement": sum((z[u] - z[v]) ** 2 for u, v in graph.edges),
        "nci": correlation(own, around) if len({*own}) > 1 and len({*around}) > 1 else 0,
        "rwc": rwc,
    }
