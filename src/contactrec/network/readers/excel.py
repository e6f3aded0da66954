"""Excel workbooks. A sheet is read as the CSV file that it would be saved as."""

import csv
import io
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd

from contactrec.network import limits
from contactrec.network.readers.files import parsing, plain, read_bytes
from contactrec.network.readers.options import Options, question
from contactrec.network.readers.table.names import names_both_ends
from contactrec.network.readers.table.text import Text

_EXACT_BELOW = 10**15  # Excel keeps 15 digits of a number


def read_sheet(path: Path, options: Options) -> Text:
    """The sheet that was chosen, the only one with values, or the only one that names the ends."""
    data = io.BytesIO(read_bytes(path))
    with parsing(path, "an Excel workbook"):
        with ZipFile(data) as archive:
            limits.check_file(path, sum(part.file_size for part in archive.infolist()), 0)
        book = pd.read_excel(
            data, None, header=None, dtype=object, na_filter=False, engine="openpyxl"
        )
    sheets = {name: sheet.map(_as_text) for name, sheet in book.items() if not sheet.empty}
    if not sheets:
        raise ValueError(f"{path} has no rows")
    names = [name for name in sheets if options.sheet in (None, name)]
    if len(names) > 1:
        names = [name for name in names if any(map(names_both_ends, sheets[name].values[:10]))]
    if len(names) != 1:
        doubt = f"the table could be on any of the sheets {[*sheets]}"
        raise question(path, doubt, "sheet", "one of those names")
    content = sheets[names[0]].to_csv(header=False, index=False, quoting=csv.QUOTE_ALL)
    return Text.of(f"{path}, sheet {names[0]!r}", plain(content), replace(options, separator=","))


def _as_text(cell: object) -> str:
    """A number that may have lost digits is written as Excel shows it, so that no id is made up."""
    if isinstance(cell, float) and np.isnan(cell):
        return "#N/A"  # pandas reads every error of a formula as NaN
    is_rounded = isinstance(cell, int | float) and abs(cell) >= _EXACT_BELOW
    return f"{cell:.15E}" if is_rounded else str(cell).strip()
