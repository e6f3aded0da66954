"""A study's folder: its settings and a file for each finished run."""

import csv
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from contactrec.compiled.kernels import is_ours
from contactrec.dynamics.base import BuiltIn

if TYPE_CHECKING:
    import pandas as pd

FORMAT_VERSION = 1
OWN_SETTINGS = "own-settings"  # the column that names what an agent had unlike the others
_OUTPUTS = ("*.csv", "*.png", "*.html", "runs/*.json")


class Store:
    """Opens `folder` for one `kind` of job, unless it holds the results of another."""

    def __init__(self, folder: Path, settings: dict[str, Any], kind: str = "study") -> None:
        self.folder = folder
        opaque: list[object] = []  # Python objects, whose sameness cannot be checked
        text = json.dumps(_plain({"format": FORMAT_VERSION, **settings}, opaque), indent=1)
        path = folder / "settings.json"
        if path.exists():
            old, new = read_settings(folder), json.loads(text)
            changed = [name for name in old | new if old.get(name) != new.get(name)]
            if opaque:
                raise _occupied(folder, f"results, and a {kind} with Python objects cannot resume")
            if changed == ["layouts"]:
                agents = ", ".join((old.get("layouts") or {}) | (new["layouts"] or {}))
                raise _occupied(
                    folder,
                    f"runs of {agents} on another shortlist or other columns than this version "
                    "gives them, so it can be loaded but not resumed",
                )
            if changed:
                names = ", ".join(changed).replace("runs", "agents, rewards or seeds")
                raise _occupied(folder, f"a {kind} with other settings ({names})")
        elif any(any(folder.glob(pattern)) for pattern in _OUTPUTS):
            raise _occupied(folder, f"files that a {kind} would overwrite")
        else:
            with atomically(path) as draft:
                draft.write_text(text, encoding="utf-8")

    def load(self) -> "dict[int, pd.DataFrame]":
        return read_runs(self.folder)

    def save(self, number: int, history: "pd.DataFrame") -> None:
        with atomically(self.folder / "runs" / f"{number}.json") as draft:
            draft.write_text(json.dumps(history.to_dict("list")), encoding="utf-8")


def read_settings(folder: Path) -> dict[str, Any]:
    settings: dict[str, Any] = _read_json(folder / "settings.json")
    if settings.get("format") != FORMAT_VERSION:
        raise ValueError(
            f"{folder} has results of format {settings.get('format')}, and this contactrec reads "
            f"format {FORMAT_VERSION}; upgrade contactrec, or choose another folder"
        )
    return settings


def read_runs(folder: Path) -> "dict[int, pd.DataFrame]":
    import pandas as pd

    paths = (path for path in folder.glob("runs/*.json") if path.stem.isdigit())
    return {int(path.stem): pd.DataFrame(_read_json(path)) for path in paths}


def join_runs(histories: "dict[int, pd.DataFrame]") -> "pd.DataFrame":
    """One table, in the order of the runs rather than of their finishing."""
    import pandas as pd

    table = pd.concat([histories[number] for number in sorted(histories)], ignore_index=True)
    if OWN_SETTINGS in table:  # only some runs have it
        table[OWN_SETTINGS] = (
            table.pop(OWN_SETTINGS).fillna("").groupby(table["agent"]).transform("max")
        )
    return table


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


def write_csv(table: "pd.DataFrame", path: Path) -> None:
    """Text is quoted, and gets a leading ' where a spreadsheet would take it for a formula."""
    safe = table.replace(r"^([=+\-@\t\r])", r"'\1", regex=True)
    with atomically(path) as draft:
        safe.to_csv(draft, index=False, quoting=csv.QUOTE_NONNUMERIC)


def has_python_objects(value: object) -> bool:
    opaque: list[object] = []
    _plain(value, opaque)
    return bool(opaque)


def _plain(value: object, opaque: list[object]) -> object:
    """`value` in JSON's types. What has no such form is described, and added to `opaque`."""
    if isinstance(value, Mapping):
        return {str(_plain(key, opaque)): _plain(item, opaque) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item, opaque) for item in value]
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, BuiltIn) and is_ours(type(value)):
        return {type(value).__name__: asdict(value)}  # type: ignore[call-overload]
    opaque.append(value)
    return getattr(value, "__qualname__", type(value).__qualname__)


def _read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_text(encoding="utf-8"))
    except ValueError as error:
        raise ValueError(f"{path} is damaged ({error}); delete it and run again") from error


def _occupied(folder: Path, contents: str) -> FileExistsError:
    return FileExistsError(f"{folder} already holds {contents}; choose another folder or delete it")
