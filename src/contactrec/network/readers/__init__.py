"""Read files, tables and graphs, with a module for each format.

One principle holds throughout. Read what the source states, what only one reading fits, or what a
well-known convention settles, and log the convention. Otherwise ask, by raising a `ValueError`
that names the doubt and the option that settles it.

Importing this package loads pandas and NetworkX, so the rest of contactrec imports it on first use.
"""

from contactrec.network.readers.contents import Contents, read_contents
from contactrec.network.readers.options import Options
from contactrec.network.readers.table.names import simplify
from contactrec.network.readers.table.values import parse_numbers, parse_times
from contactrec.network.readers.users import TableLike, is_text, read_table

__all__ = [
    "Contents",
    "Options",
    "TableLike",
    "is_text",
    "parse_numbers",
    "parse_times",
    "read_contents",
    "read_table",
    "simplify",
]
