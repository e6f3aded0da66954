"""GEXF files, as Gephi saves them."""

import io
from pathlib import Path
from typing import Any

from networkx.readwrite.gexf import GEXFReader

from contactrec.network.readers import graphs
from contactrec.network.readers.files import parsing, read_bytes
from contactrec.network.readers.options import Options
from contactrec.network.readers.table.edges import EdgeTable


def read(path: Path, options: Options) -> EdgeTable:
    """An edge with several spells, the periods in which it exists, is a contact for each."""
    data = read_bytes(path)
    with parsing(path, "GEXF"):
        graph = _Reader()(io.BytesIO(data))
    table = graphs.read_parsed(path, graph, options)
    if "time" in table.roles:
        table.frame = table.frame.explode(table.roles["time"])  # type: ignore[arg-type]
    return table


class _Reader(GEXFReader):
    """NetworkX's reader fails on a spell without an end, and on some formats of time."""

    def add_start_end(self, data: dict[str, Any], xml: Any) -> dict[str, Any]:
        given = {key: xml.get(key) for key in ("start", "end", "timestamp") if xml.get(key)}
        return data | given

    def add_spells(self, data: dict[str, Any], xml: Any) -> dict[str, Any]:
        spells = xml.findall("{*}spells/{*}spell") + xml.findall("{*}slices/{*}slice")
        starts = [spell.get("start", spell.get("timestamp")) for spell in spells]
        if starts and xml.tag.endswith("edge"):
            data["start"] = starts
        return data

    add_slices = add_spells
