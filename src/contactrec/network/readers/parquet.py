"""Parquet files."""

from pathlib import Path

import pandas as pd

from contactrec._utils.extras import require
from contactrec.network import limits
from contactrec.network.readers import frames
from contactrec.network.readers.files import parsing
from contactrec.network.readers.options import Options
from contactrec.network.readers.table.edges import EdgeTable


def read(path: Path, options: Options) -> EdgeTable:
    return frames.read(str(path), read_frame(path), options)


def read_frame(path: Path) -> pd.DataFrame:
    require("pyarrow", extra="data")
    from pyarrow.parquet import ParquetFile

    with parsing(path, "Parquet"), ParquetFile(path) as file:
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        n_bytes = sum(group.total_byte_size for group in groups)
        limits.check_file(path, n_bytes, file.metadata.num_rows)
        frame: pd.DataFrame = file.read().to_pandas()
    return frame
