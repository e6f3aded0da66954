"""Open plain and compressed files, within a limit on their size."""

import bz2
import gzip
import lzma
import unicodedata
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from bs4.dammit import UnicodeDammit
from networkx import NetworkXError

from contactrec.network import limits

_PARSE_ERRORS = (
    AttributeError,
    BadZipFile,
    LookupError,
    NetworkXError,
    RecursionError,
    StopIteration,
    SyntaxError,
    TypeError,
    ValueError,
)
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


def read_text(path: Path) -> str:
    """A file's text, with plain line ends and spaces, and accents in their composed form."""
    text = UnicodeDammit(read_bytes(path), user_encodings=["utf-8", "windows-1252"]).unicode_markup
    if text is None or "\0" in text:
        raise ValueError(f"{path} is not a text file; save it as CSV in UTF-8")
    return plain(text)


def plain(text: str) -> str:
    text = unicodedata.normalize("NFC", text).replace("\xa0", " ")
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")


@contextmanager
def parsing(name: object, format_name: str) -> Iterator[None]:
    """Report whatever a library raises on a malformed file as a fault of that file."""
    try:
        yield
    except _PARSE_ERRORS as error:
        cause = f"missing or unknown {error}" if isinstance(error, KeyError) else error
        raise ValueError(f"cannot read {name} as {format_name}: {cause}") from error


def format_suffix(path: Path) -> str:
    """The suffix that tells the format: ".csv" for "edges.CSV.gz"."""
    return (path.with_suffix("") if path.suffix.lower() in _OPENERS else path).suffix.lower()
