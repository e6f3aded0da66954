"""The names of the metrics."""

from contactrec.metrics.groups import GROUP_METRICS
from contactrec.metrics.structure import INCREMENTAL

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
