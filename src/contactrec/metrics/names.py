"""The names of the metrics."""

from contactrec.metrics.groups import GROUP_METRICS
from contactrec.metrics.tracked import INCREMENTAL

METRICS = ("dgc", "ccc", "cegc", "rd", "rae", "aew", "ltn", "pgc")
DISTANCES = ("rd", "rae")
OF_RECOMMENDATIONS = ("aew", "ltn", "pgc", "precision")
ALL_METRICS = (
    *INCREMENTAL,
    *DISTANCES,
    *OF_RECOMMENDATIONS,
    *GROUP_METRICS,
    "recall",
    "shortlist-recall",
)
OF_GRAPH = (*INCREMENTAL, *DISTANCES, "homophily", "degree-gap")
MEANINGS = {
    "precision": "The share of recommendations that were accepted. Higher is better.",
    "recall": "The share of the real future edges that were found. Higher is better.",
    "shortlist-recall": "The share of the real future edges that were on offer. Higher is better.",
    "dgc": "How evenly followers are spread over users. Higher is more equal.",
    "dgc-out": "How evenly users follow others. Higher is more equal.",
    "dgc-total": "How evenly all edges are spread over users. Higher is more equal.",
    "ccc": "The share of two-step paths that no edge closes. Higher is less cliquish.",
    "ccc-cyclic": "The share of two-step paths that form no cycle. Higher is less cliquish.",
    "cegc": "How evenly edges are spread over pairs of communities. Higher is more mixed.",
    "rd": "One over the longest distance between users. Higher is better connected.",
    "rae": "One over the mean distance to a user's furthest user. Higher is better connected.",
    "aew": "How few neighbours a new edge's ends shared. Higher is more bridging.",
    "ltn": "How little known the accepted contacts were. Higher is more novel.",
    "pgc": "How evenly recommendations are spread over contacts. Higher is more equal.",
    "homophily": "The share of edges inside a group. Lower is more mixed.",
    "degree-gap": "How far the minority's in-degree lags the others'. Nearer 0 is more equal.",
    "exposure-share": "The minority's share of recommendations. Its share of users is parity.",
}
