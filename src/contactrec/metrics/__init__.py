"""The metrics, a file per family. Importing a family declares its metrics, in this order."""

from contactrec.metrics import degrees, clustering, triangles, mixing, groups  # noqa: I001
from contactrec.metrics import minorities, distances, opinions, recommendations
from contactrec.metrics.declaring import MAIN_METRICS, METRICS, Metric, Reads, metric

__all__ = ["MAIN_METRICS", "METRICS", "Metric", "Reads", "metric"]
_FAMILIES = (
    *(degrees, clustering, triangles, mixing, groups),
    *(minorities, distances, opinions, recommendations),
)
