"""`read_network`: one way in for every kind of file, table and graph."""

from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, Any

from contactrec.network.network import Network

if TYPE_CHECKING:
    from contactrec.network.readers import TableLike
    from contactrec.network.readers.options import Columns


def read_network(
    edges: Any,
    future: Any = None,
    *,
    users: "TableLike | Iterable[Hashable] | None" = None,
    columns: "Columns | None" = None,
    directed: bool | None = None,
    header: bool | None = None,
    separator: str | None = None,
    layout: str | None = None,
    sheet: str | None = None,
    date_format: str | None = None,
    exact_ids: bool = False,
    hash_ids: bool | None = None,
) -> Network:
    """Read a network. Its `notes` say what was read, assumed and dropped.

    It reads what the source states, what only one reading fits, or what a well-known convention
    settles. Any other doubt is a `ValueError` that names the option which settles it.

    Args:
        edges: A path (an edge list, adjacency list or matrix, Excel, JSON, Matrix Market, GraphML,
            GML, GEXF, Pajek or Parquet, perhaps compressed), a DataFrame, a SciPy matrix,
            a NetworkX graph, or rows of values.
        future: The edges for the test split to replay, in any of those forms. Their times are
            kept if they can be read.
        users: A list of ids, or a table with a row for each user: an id and any attributes.
            These users are present from the start.
        columns: The role of each column, "source,target,-,time", or roles by header name,
            "source=a,target=b". The roles are source, target, time, weight and action (which marks
            removals), and "time=-" says that there is no time. A list or dict works too.
        directed: By default, as the file says or shows.
        header: Whether a text file has a row of column names.
        separator: The character between fields. A space stands for any run of blanks.
        layout: Whether a table is a list of "edges", an "adjlist" or a "matrix".
        sheet: The name of the sheet to read in an Excel workbook.
        date_format: A `strftime` format, for dates such as 01/02/2024.
        exact_ids: Take ids such as "Ann" and "ann" for different users, rather than ask.
        hash_ids: Whether a word such as "#ai" is an id, rather than the start of a comment.

    Examples:
        >>> read_network([{"follower": "ann", "followee": "bo", "date": "2024-01-05"}])
        Network(2 users, 1 directed edges)
    """
    from contactrec.network.readers import Options, read_contents

    options = Options(
        columns=columns,
        directed=directed,
        header=header,
        separator=separator,
        layout=layout,
        sheet=sheet,
        date_format=date_format,
        exact_ids=exact_ids,
        hash_ids=hash_ids,
    )
    return Network._from_contents(read_contents(edges, future, users, options))
