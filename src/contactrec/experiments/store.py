"""A study's folder: its settings, and the files of each finished run."""

import csv
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from contactrec.experiments.settings import FORMATS, described, refusal

if TYPE_CHECKING:
    import pandas as pd

_OUTPUTS = ("*.csv", "*.png", "*.html", "runs/*.json")
_MORE_OUTPUTS = ("summary.*", "effects.*", "pictures/*.json", "runs/*.csv")  # of a study
_STORED_AS = {"b": int, "O": str}
_FORMULA = r"'*[=+\-@\t\r]"  # text that already looks escaped is escaped too, so it can be undone


class Store:
    """Opens `folder` for one `kind` of job, unless it holds the results of another."""

    def __init__(self, folder: Path, settings: dict[str, Any], kind: str = "study") -> None:
        self.folder = folder
        path, (new, is_opaque) = folder / "settings.json", described(settings, kind)
        patterns = _OUTPUTS + _MORE_OUTPUTS * (kind == "study")
        has_files = any(any(folder.glob(pattern)) for pattern in patterns)
        old = read_settings(folder) if path.exists() else None
        # A study that failed before any run finished must not bar the corrected one.
        if old is not None and (has_files or kind != "study" or "runs" not in old):
            if contents := refusal(old, new, is_opaque, kind):
                raise _occupied(folder, contents)
        elif has_files:
            raise _occupied(folder, f"files that a {kind} would overwrite")
        else:
            _write_json(new, path, indent=1)

    def load(self) -> "dict[int, pd.DataFrame]":
        return read_runs(self.folder)

    def save(
        self,
        number: int,
        history: "pd.DataFrame",
        picture: Mapping[str, Any] | None = None,
        tables: "Mapping[str, pd.DataFrame] | None" = None,
    ) -> None:
        """The history comes last, since it marks the run as finished."""
        for name, table in (tables or {}).items():
            # So that each column is all numbers or all text, which `read_csv` can tell apart.
            kinds = {key: _STORED_AS.get(kind.kind, kind) for key, kind in table.dtypes.items()}
            write_csv(table.astype(kinds), table_path(self.folder, number, name))
        if picture:
            _write_json(picture, self.folder / "pictures" / f"{number}.json")
        _write_json(history.to_dict("list"), self.folder / "runs" / f"{number}.json")


def read_settings(folder: Path) -> dict[str, Any]:
    if not (folder / "settings.json").exists():
        raise FileNotFoundError(f"{folder} holds no study, as it has no settings.json")
    settings: dict[str, Any] = _read_json(folder / "settings.json")
    if settings.get("format") not in range(1, FORMATS["study"] + 1):
        raise ValueError(
            f"{folder} has results of format {settings.get('format')}, and this contactrec reads "
            f"up to format {FORMATS['study']}; upgrade contactrec, or choose another folder"
        )
    return settings


def read_runs(folder: Path) -> "dict[int, pd.DataFrame]":
    import pandas as pd

    return {number: pd.DataFrame(run) for number, run in _numbered(folder / "runs").items()}


def read_pictures(folder: Path) -> dict[int, Any]:
    return _numbered(folder / "pictures")


def table_path(folder: Path, number: int, name: str) -> Path:
    return folder / "runs" / f"{number}-{name}.csv"


@contextmanager
def atomically(path: Path) -> Iterator[Path]:
    """A path to write to, which replaces `path` only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(text: str, path: Path) -> None:
    with atomically(path) as draft:
        draft.write_text(text, encoding="utf-8")


def write_csv(table: "pd.DataFrame", path: Path) -> None:
    """Text is quoted, and gets a leading ' where a spreadsheet would take it for a formula."""
    safe = _replaced(table, f"^({_FORMULA})", r"'\1")
    with atomically(path) as draft:
        safe.to_csv(draft, index=False, quoting=csv.QUOTE_NONNUMERIC)


def read_csv(path: Path) -> "pd.DataFrame":
    """What `write_csv` wrote. A column is text if it is quoted, so the id "007" stays as it is."""
    import pandas as pd

    with path.open(encoding="utf-8", newline="") as file:
        first = next(islice(csv.reader(file, quoting=csv.QUOTE_NONNUMERIC), 1, None), [])
    numbers = [place for place, value in enumerate(first) if not isinstance(value, str)]
    # pandas' own parser would round the last digit of some floats.
    table = pd.read_csv(path, dtype=str, na_filter=False)
    for place in numbers:
        column = table.iloc[:, place]
        table[column.name] = column.astype(int if column[0].lstrip("-").isdigit() else float)
    return _replaced(table, f"^'({_FORMULA})", r"\1")


def _replaced(table: "pd.DataFrame", pattern: str, new: str) -> "pd.DataFrame":
    header = table.columns.to_series().replace(pattern, new, regex=True)
    return table.replace(pattern, new, regex=True).set_axis(header.tolist(), axis=1)


def _numbered(folder: Path) -> dict[int, Any]:
    paths = (path for path in folder.glob("*.json") if path.stem.isdigit())
    return {int(path.stem): _read_json(path) for path in paths}


def _write_json(value: object, path: Path, indent: int | None = None) -> None:
    write_text(json.dumps(value, indent=indent), path)


def _read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_text(encoding="utf-8"))
    except ValueError as error:
        raise ValueError(f"{path} is damaged ({error}); delete it and run again") from error


def _occupied(folder: Path, contents: str) -> FileExistsError:
    return FileExistsError(f"{folder} already holds {contents}; choose another folder or delete it")
