"""Matrix Market files, whose ids start at 1."""

import io
from pathlib import Path

import numpy as np
from scipy.io import mminfo, mmread

from contactrec.network import limits
from contactrec.network.readers import matrices
from contactrec.network.readers.files import parsing, read_text
from contactrec.network.readers.options import Options
from contactrec.network.readers.table.edges import EdgeTable


def read(path: Path, options: Options) -> EdgeTable:
    # Network Repository's files open with one % where the format has two.
    data = b"%%" + read_text(path).lstrip().lstrip("%").encode()
    with parsing(path, "Matrix Market"):
        n_rows, n_columns, n_entries, *_ = mminfo(io.BytesIO(data))
        limits.check_size(max(n_rows, n_columns), n_entries)
        matrix = mmread(io.BytesIO(data), spmatrix=False)
    return matrices.from_array(str(path), matrix, np.arange(1, n_rows + 1))
