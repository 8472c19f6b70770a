"""Finished models, kept under a digest of what they were trained on.

An interrupted run resumes, and an ensemble finds its members, by looking here first.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..domain.arrays import Probabilities, digest_of
from ..domain.progress import Progress, silent
from ..storage.atomic import delete_folder, whole_or_absent
from ..storage.model_files import UNREADABLE, read_arrays, write_arrays
from .contract import Method, Model, SetTask, Task

PROBABILITIES_FILE = "corpus-probabilities.safetensors"
# Raise when a method's mathematics changes, so that new runs do not reuse the older models.
EDITION = 4


@dataclass(frozen=True)
class Fitted:
    """A model, and its probabilities for every row of the corpus that it was trained on."""

    key: str
    model: Model
    probabilities: Probabilities
    reused: bool

    def of(self, classes: Sequence[str]) -> Probabilities:
        """The probabilities of some classes. One that the model lacks has none."""
        column = {class_id: place for place, class_id in enumerate(self.model.classes)}
        return np.pad(self.probabilities, [(0, 0), (0, 1)])[:, [column.get(class_id, -1) for class_id in classes]]

    @classmethod
    def load(cls, method: Method[Any], folder: Path) -> "Fitted":
        """Read one folder of a `ModelStore`."""
        probabilities = read_arrays(folder / PROBABILITIES_FILE)["probabilities"]
        return cls(folder.name, method.model.load(folder), probabilities, reused=True)


@dataclass(frozen=True)
class ModelStore:
    """A folder of models. Without a folder nothing is kept."""

    folder: Path | None = None

    def fit(
        self,
        method: Method[Any],
        settings: object,
        task: Task | SetTask,
        progress: Progress = silent,
        any_routing: bool = False,
    ) -> Fitted:
        """Load the stored model of this task, or train and store it.

        With `any_routing`, a model whose unlabelled patents were routed here by another run will do.
        """
        taught = digest_of([EDITION, settings, task.corpus.digest, task.classes, task.teaching, task.seed])
        key = f"{method.name}-{taught}-{digest_of(task.unlabelled.tolist())[:8]}"
        if self.folder:
            others = sorted(self.folder.glob(f"{method.name}-{taught}-*")) if any_routing else []
            for folder in (self.folder / key, *others):
                try:
                    if folder.is_dir():
                        return Fitted.load(method, folder)
                except UNREADABLE:
                    delete_folder(folder)

        model = method.model.fit(replace(task, models_folder=self.folder), settings, progress)
        fitted = Fitted(key, model, model.predict_proba(task.corpus, task.corpus.rows, progress), reused=False)
        self.keep(fitted)
        return fitted

    def keep(self, fitted: Fitted) -> None:
        """Store a model, unless it is stored already."""
        if self.folder and not (self.folder / fitted.key).is_dir():
            with whole_or_absent(self.folder / fitted.key) as draft:
                fitted.model.save(draft)
                write_arrays(draft / PROBABILITIES_FILE, {"probabilities": fitted.probabilities})
