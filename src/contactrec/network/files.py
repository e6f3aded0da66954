"""Open plain and compressed files, within a limit on their size."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from contactrec.network import limits

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def read_bytes(path: Path) -> bytes:
    """The contents of a file, decompressed."""
    with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as file:
        try:
            # Seeking decompresses without keeping anything, so a bomb costs no memory.
            file.seek(limits.MAX_BYTES)
            if file.read(1):
                raise limits.exceeded(f"{path} holds more than {limits.MAX_BYTES:,} bytes")
            file.seek(0)
            return bytes(file.read())
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            raise ValueError(f"{path} is damaged or misnamed ({error}); fetch it again") from error


def format_suffix(path: Path) -> str:
    """The suffix that tells the format: ".csv" for "edges.CSV.gz"."""
    return (path.with_suffix("") if path.suffix.lower() in _OPENERS else path).suffix.lower()
