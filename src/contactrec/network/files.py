"""Open plain and compressed files, within a limit on their size."""

import bz2
import gzip
import lzma
import unicodedata
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from contactrec._utils.extras import require
from contactrec.network import limits

if TYPE_CHECKING:
    import pandas as pd

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def read_bytes(path: Path) -> bytes:
    """The contents of a file, decompressed."""
    with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as file:
        try:
            n_bytes = n_lines = 0
            while block := file.read(1 << 22):  # measure first, so that a bomb costs no memory
                n_bytes, n_lines = n_bytes + len(block), n_lines + block.count(b"\n")
                limits.check_file(path, n_bytes, n_lines)
            file.seek(0)
            return bytes(file.read())
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            raise ValueError(f"{path} is damaged or misnamed ({error}); fetch it again") from error


def decode(data: bytes) -> str:
    """The text, with plain line ends and spaces, and accents in their composed form."""
    from charset_normalizer import from_bytes

    decoded = from_bytes(data, threshold=1, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if decoded is None or "\0" in (text := str(decoded)):
        raise UnicodeError("it is not text")
    text = unicodedata.normalize("NFC", text).replace("\xa0", " ")
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")


def read_parquet(path: Path) -> "pd.DataFrame":
    require("pyarrow", extra="data")
    from pyarrow.parquet import ParquetFile

    with ParquetFile(path) as file:
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        limits.check_file(
            path, sum(group.total_byte_size for group in groups), file.metadata.num_rows
        )
        frame: pd.DataFrame = file.read().to_pandas()
    return frame


def format_suffix(path: Path) -> str:
    """The suffix that tells the format: ".csv" for "edges.CSV.gz"."""
    return (path.with_suffix("") if path.suffix.lower() in _OPENERS else path).suffix.lower()
