"""Instant's guesses as a teacher: they bring a neural method the keywords, codes and owners that it cannot read."""

from dataclasses import dataclass, replace

import numpy as np

from ...domain.arrays import Probabilities, Rows, Vectors
from ...domain.progress import Progress
from ..contract import Task
from ..instant.method import InstantSettings
from ..instant.model import InstantModel


@dataclass(frozen=True)
class Guide:
    """Instant's probabilities for a task."""

    task: Task  # with only the classes that Instant could learn
    probabilities: Probabilities  # for every corpus row. An example's are its label, and all zero is no guess

    @classmethod
    def of(cls, task: Task, encoder: str, progress: Progress) -> "Guide":
        """Fit Instant to the same examples, or raise `CannotTrain`."""
        model = InstantModel.fit(task, InstantSettings(encoder), progress)
        task = replace(task, classes=tuple(category for category in task.classes if category.id in model.classes))
        columns = [model.classes.index(class_id) for class_id in task.class_ids]
        probabilities = model.predict_proba(task.corpus, task.corpus.rows, progress)[:, columns]
        for row, class_ids in task.narrowed.items():
            if (allowed := probabilities[row] * np.isin(task.class_ids, class_ids)).any():
                probabilities[row] = allowed / allowed.sum()
        probabilities[task.example_rows] = np.eye(len(columns))[task.example_columns]
        return cls(task, probabilities)

    def best_guesses(self) -> tuple[Rows, Rows, Vectors]:
        """The task's rows, their likeliest columns and their confidence. Each class has at least its likeliest row."""
        rows = self.task.rows
        chances = self.probabilities[rows]
        guessed = np.flatnonzero(chances.any(axis=1))
        columns = chances[guessed].argmax(axis=1)
        missing = np.setdiff1d(np.arange(chances.shape[1]), columns)
        positions = np.concatenate([guessed, chances[:, missing].argmax(axis=0)])
        columns = np.concatenate([columns, missing])
        return rows[positions], columns, np.maximum(chances[positions, columns], 1e-3)

    def blended(self, rows: Rows, own: Probabilities, share: float) -> Probabilities:
        """A network's own guesses for some rows, mixed with this `share` of Instant's wherever it has one."""
        guesses = self.probabilities[rows]
        return np.asarray(share * guesses + (1 - share * guesses.sum(axis=1, keepdims=True)) * own, np.float32)
