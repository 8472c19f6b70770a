"""What a user is told about a task's texts before training, and about the predictions after it."""

from dataclasses import dataclass, field, replace

import numpy as np

from ...domain.arrays import Probabilities
from ..contract import Task
from .settings import SHORT_TEXT, EncoderSettings, text_of

COLLAPSE_SHARE = 0.9
FEWEST_TO_JUDGE = 20


@dataclass
class Findings:
    """Notes, warnings and tables, collected during training for its `Report`."""

    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    tables: dict[str, list[dict[str, str | int | float]]] = field(default_factory=dict)


def without_unusable_texts(task: Task, settings: EncoderSettings, findings: Findings) -> Task:
    """Flag short texts. Leave out of training the empty ones, and the short ones too if the settings say so."""
    rows = task.rows.tolist()
    lengths = {row: len(text_of(task.corpus.patents[row], title_first=settings.title_first)) for row in rows}
    if short := sum(0 < length < SHORT_TEXT for length in lengths.values()):
        fate = "were left out of training but still sorted" if settings.skip_short_texts else "are harder to sort"
        findings.notes.append(f"Texts under {SHORT_TEXT} characters {fate}: {short:,} of {len(rows):,}.")
    if empty := sum(length == 0 for length in lengths.values()):
        findings.notes.append(f"Patents without any text cannot be sorted by this method: {empty:,} of {len(rows):,}.")
    shortest = SHORT_TEXT if settings.skip_short_texts else 1
    return replace(
        task,
        examples={row: class_id for row, class_id in task.examples.items() if lengths[row] >= shortest},
        unlabelled=np.array([row for row in task.unlabelled if lengths[row] >= shortest], np.intp),
    )


def collapse_warnings(task: Task, probabilities: Probabilities) -> list[str]:
    """Warn where nearly every patent goes to one class."""
    if len(probabilities) < FEWEST_TO_JUDGE:
        return []
    shares = np.bincount(probabilities.argmax(axis=1)) / len(probabilities)
    if shares.max() < COLLAPSE_SHARE:
        return []
    return [
        f"Predictions may have collapsed: {shares.max():.0%} of {len(probabilities)} patents checked went to "
        f"{task.classes[shares.argmax()].quoted}. Unless that category really is so large, give the others more "
        "examples or keywords, or lower the learning rates."
    ]
