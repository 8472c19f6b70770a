"""Finished models, kept under a digest of what they were trained on.

An interrupted run resumes, and an ensemble finds its members, by looking here first.
"""

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec
from safetensors import SafetensorError

from ..arrays import check_arrays, read_arrays, write_arrays
from ..folders import DRAFT, discard, whole_or_absent
from ..progress import Progress, silent
from .contract import Method, Model
from .task import Probabilities, Task, digest_of

PROBABILITIES_FILE = "corpus-probabilities.safetensors"
# Raise when a method's mathematics changes, so that new runs do not reuse the older models.
EDITION = 3
# How reading a model fails if a file of it, or of a part that it shares, is missing or damaged.
UNREADABLE = FileNotFoundError, SafetensorError, ValueError, KeyError, TypeError


@dataclass(frozen=True)
class Fitted:
    """A model, and its probabilities for every row of the corpus that it was trained on."""

    key: str
    model: Model
    probabilities: Probabilities
    reused: bool

    @classmethod
    def load(cls, method: Method[Any], folder: Path) -> "Fitted":
        """Read one folder of a shelf."""
        probabilities = read_arrays(folder / PROBABILITIES_FILE)["probabilities"]
        return cls(folder.name, method.model.load(folder), probabilities, reused=True)


@dataclass(frozen=True)
class Shelf:
    """A folder of models. Without a folder nothing is kept."""

    folder: Path | None = None

    def fit(
        self,
        method: Method[Any],
        settings: object,
        task: Task,
        progress: Progress = silent,
        *,
        any_routing: bool = False,
    ) -> Fitted:
        """Take a finished model from the shelf, or train it and put it there.

        With `any_routing`, a model whose unlabelled patents were routed here by another run will do.
        """
        labels = [sorted(task.examples.items()), sorted(task.narrowed.items())]
        taught = digest_of([EDITION, settings, task.corpus.digest, task.classes, labels, task.seed])
        key = f"{method.name}-{taught}-{digest_of(task.unlabelled.tolist())[:8]}"
        if self.folder:
            others = sorted(self.folder.glob(f"{method.name}-{taught}-*")) if any_routing else []
            for folder in (self.folder / key, *others):
                try:
                    if folder.is_dir():
                        return Fitted.load(method, folder)
                except UNREADABLE:
                    discard(folder)

        model = method.model.fit(replace(task, shelf_folder=self.folder), settings, progress)
        fitted = Fitted(key, model, model.predict_proba(task.corpus, task.corpus.rows, progress), reused=False)
        self.keep(fitted)
        return fitted

    def keep(self, fitted: Fitted) -> None:
        """Put a model on the shelf, unless it is there."""
        if self.folder and not (self.folder / fitted.key).is_dir():
            with whole_or_absent(self.folder / fitted.key) as draft:
                fitted.model.save(draft)
                write_arrays(draft / PROBABILITIES_FILE, {"probabilities": fitted.probabilities})


def damaged_models(shelf: Path) -> list[Path]:
    """The folders on a shelf that are empty or hold a file that cannot be read."""
    folders = (folder for folder in sorted(shelf.glob("*")) if folder.is_dir() and not folder.name.startswith(DRAFT))
    return [folder for folder in folders if not _is_sound(folder)]


def _is_sound(folder: Path) -> bool:
    try:
        return bool([_check(file, file.stat().st_ctime_ns, file.stat().st_mtime_ns) for file in folder.iterdir()])
    except UNREADABLE:
        return False


@lru_cache(maxsize=100_000)
def _check(file: Path, *times: int) -> Path:
    """The times are in the cache's key, so that a file is read again only once it has changed."""
    if file.suffix == ".json":
        msgspec.json.decode(file.read_bytes())
    elif file.suffix == ".safetensors":
        check_arrays(file)
    return file
