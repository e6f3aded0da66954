"""A training's folder: its settings, its checkpoints, and how far it has come."""

import io
import json
from pathlib import Path
from typing import Any

import pandas as pd
from stable_baselines3.common.base_class import BaseAlgorithm

from contactrec.toolkit.files import Store, atomically, learning_curve, save, write_csv

CHECKPOINT_VERSION = 1
Curve = list[dict[str, Any]]


def best_of(curve: Curve) -> dict[str, Any]:
    """The checkpoint that did best on validation; of equals, the latest."""
    return max(reversed(curve), key=lambda row: row["validation"])


class Checkpoints:
    """Opens the folder beside the model's path `out`, unless it holds another training.

    Nothing is written before `save`, and the model itself not before `publish`.

    Attributes:
        curve: A row for each checkpoint that an earlier run saved.
        is_finished: Whether that run took all its steps.
    """

    def __init__(self, out: Path, settings: dict[str, Any]) -> None:
        self.out = out if out.suffix == ".zip" else out.with_name(f"{out.name}.zip")
        self.folder = self.out.with_name(f"{self.out.stem}-training")
        self.curve: Curve = []
        self.is_finished = False
        self._settings = settings
        self._unsaved: dict[int, bytes] = {}
        self._is_claimed = (self.folder / "settings.json").exists()
        if not self._is_claimed and any(self.folder.glob("[!.]*")):
            raise FileExistsError(
                f"{self.folder} already exists and does not record its settings, so no training "
                "can resume from it. If an earlier contactrec left it, its checkpoints still open "
                "as models. Choose another name, or delete it and any model beside it"
            )
        self._check_out_is_free()
        if self._is_claimed:
            self._read_progress()
            Store(self.folder, settings, "training")

    def path(self, row: dict[str, Any]) -> Path:
        """The file of the checkpoint that a row of the curve describes."""
        return self.folder / f"{row['steps']}.zip"

    def add(self, model: BaseAlgorithm) -> None:
        """Keep the model as it is now, until `save`."""
        file = io.BytesIO()
        model.save(file, exclude=["_last_obs", "_last_original_obs"])
        self._unsaved[model.num_timesteps] = file.getvalue()

    def save(self, curve: Curve, is_finished: bool) -> None:
        """progress.json comes last, so that it names only checkpoints that are whole."""
        if not self._is_claimed:
            Store(self.folder, self._settings, "training")
            self._is_claimed = True
        while self._unsaved:
            steps, model = self._unsaved.popitem()
            _write(self.path({"steps": steps}), model)
        table = pd.DataFrame(curve)
        write_csv(table, self.folder / "curve.csv")
        save(learning_curve(table), self.folder / "curve.png")
        progress = {"format": CHECKPOINT_VERSION, "finished": is_finished, "curve": curve}
        _write(self.folder / "progress.json", json.dumps(progress, indent=1).encode())

    def publish(self, curve: Curve) -> None:
        """Save the best checkpoint as the model."""
        self._check_out_is_free()
        _write(self.out, self.path(best_of(curve)).read_bytes())

    def _check_out_is_free(self) -> None:
        if self.out.exists():
            raise FileExistsError(f"{self.out} already exists; choose another name or delete it")

    def _read_progress(self) -> None:
        path = self.folder / "progress.json"
        if not path.exists():
            return
        start_again = f"choose another name, or delete {self.folder} to start again"
        try:
            progress = json.loads(path.read_bytes())
        except ValueError as error:
            raise ValueError(f"{path} is damaged ({error}); {start_again}") from error
        if progress["format"] != CHECKPOINT_VERSION:
            raise ValueError(
                f"{self.folder} has checkpoints of format {progress['format']}, and this "
                f"contactrec resumes format {CHECKPOINT_VERSION}; upgrade contactrec, {start_again}"
            )
        self.curve, self.is_finished = progress["curve"], progress["finished"]
        for needed in map(self.path, (self.curve[-1], best_of(self.curve))):
            if not needed.exists():
                raise FileNotFoundError(f"the checkpoint {needed} is missing; {start_again}")


def _write(path: Path, contents: bytes) -> None:
    with atomically(path) as draft:
        draft.write_bytes(contents)
