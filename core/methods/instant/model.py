"""A fitted Instant model."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import msgspec
import numpy as np
from scipy.special import softmax

from ...arrays import read_arrays, write_arrays
from ...progress import Progress, Step, silent
from ..contract import Report
from ..task import Corpus, Probabilities, Rows, Task
from ..terms import sections_of, spelt_terms
from . import InstantSettings
from .learning import learn
from .lesson import lesson_of
from .linear import Weights
from .report import report_on
from .space import Space
from .views import FIELDS, WORDS

_MANIFEST_FILE = "model.json"
_WEIGHTS_FILE = "model.safetensors"


@dataclass(frozen=True)
class _Manifest:
    classes: tuple[str, ...]
    report: Report
    encoder: str
    space: str


@dataclass(frozen=True)
class InstantModel:
    """A linear model over a `Space`."""

    classes: tuple[str, ...]
    report: Report
    space: Space
    weights: Weights

    @classmethod
    def fit(cls, task: Task, settings: InstantSettings, progress: Progress = silent) -> Self:
        """Learn from whatever the task has: names, keywords, examples or all three."""
        space = Space.of(task.corpus, settings.encoder, progress, task.shelf_folder)
        progress(Step("Learning the classes"))
        classes, lesson = lesson_of(task, space)
        return cls(tuple(category.id for category in classes), report_on(task, classes, space), space, learn(lesson))

    def predict_proba(self, corpus: Corpus, rows: Rows, progress: Progress = silent) -> Probabilities:
        """Sort rows of any corpus. Where nothing is known of a patent, all classes are equally likely."""
        if not len(rows):
            return np.zeros((0, len(self.classes)), np.float32)
        features = self.space.features(corpus, progress)
        scores = self.weights.scores(features.dense, features.terms) * features.own.any(axis=1, keepdims=True)
        probabilities: Probabilities = softmax(scores[rows], axis=1)
        return probabilities

    def explain(self, corpus: Corpus, row: int, class_id: str, count: int = 8) -> list[str]:
        """The patent's words and phrases that speak most for a class, the strongest first.

        They are the part of a suggestion that can be named. Its embedding, codes and neighbours count too.
        """
        if class_id not in self.classes or WORDS not in self.space.views:
            return []
        view = self.space.views[WORDS]
        text = ". ".join(sections_of(corpus.patents[row]))
        spelling = {key: term for term, key in reversed(list(spelt_terms(text)))}
        terms = view.weigh(FIELDS[WORDS].count([corpus.patents[row]]))
        evidence = terms.data * self.weights.terms[terms.indices, self.classes.index(class_id)]
        strongest = np.argsort(-evidence, kind="stable")[:count]
        return [spelling[int(view.keys[terms.indices[index]])] for index in strongest if evidence[index] > 0]

    def save(self, folder: Path) -> None:
        """The space goes in a sibling folder, which all models of a corpus share."""
        self.space.save(folder.parent)
        manifest = _Manifest(self.classes, self.report, self.space.encoder, self.space.name)
        (folder / _MANIFEST_FILE).write_bytes(msgspec.json.encode(manifest))
        write_arrays(folder / _WEIGHTS_FILE, vars(self.weights))

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read what `save` wrote."""
        manifest = msgspec.json.decode((folder / _MANIFEST_FILE).read_bytes(), type=_Manifest)
        space = Space.load(folder.parent, manifest.space, manifest.encoder)
        weights = Weights(**read_arrays(folder / _WEIGHTS_FILE))
        return cls(manifest.classes, manifest.report, space, weights)
