"""The tables that a study keeps of a run on request, in the users' own ids."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from contactrec._utils.arguments import check_names
from contactrec.graph import Graph

if TYPE_CHECKING:
    import pandas as pd

LogRow = tuple[int, int, int, bool, float]
TABLES = {"log": ("log",), "graph": ("edges", "users")}  # what each word of `keep=` stands for
_LOG = np.dtype(
    [("round", int), ("user", int), ("contact", int), ("accepted", bool), ("reward", float)]
)


def tables_to_keep(keep: str | Iterable[str]) -> list[str]:
    words = [keep] if isinstance(keep, str) else list(keep)
    check_names("thing to keep:", words, TABLES)
    return [table for word in words for table in TABLES[word]]


def log_table(rows: list[LogRow], graph: Graph) -> "pd.DataFrame":
    import pandas as pd

    log = np.array(rows, _LOG)
    ids = {end: graph.labels[log[end]] for end in ("user", "contact")}
    return pd.DataFrame(log).assign(**ids)


def graph_tables(graph: Graph) -> "dict[str, pd.DataFrame]":
    """The edges, and the present users, since some may have none."""
    import pandas as pd

    columns = {"id": graph.labels, "community": graph.community, "group": graph.group}
    columns |= {name: graph.values[name] for name in graph.values if name not in columns}
    users = {name: values[graph.present] for name, values in columns.items() if values is not None}
    edges = pd.DataFrame(graph.labels[graph.edges()], columns=["source", "target"])
    return {"edges": edges, "users": pd.DataFrame(users)}
