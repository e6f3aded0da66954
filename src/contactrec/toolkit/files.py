"""Read an agent's own tables, and store what it produces. Importing this imports pandas."""

from contactrec.experiments.plots import learning_curve, save
from contactrec.experiments.store import Store, atomically, write_csv
from contactrec.network.readers import (
    TableLike,
    is_text,
    parse_numbers,
    parse_times,
    read_table,
    simplify,
)

__all__ = [
    "Store",
    "TableLike",
    "atomically",
    "is_text",
    "learning_curve",
    "parse_numbers",
    "parse_times",
    "read_table",
    "save",
    "simplify",
    "write_csv",
]
