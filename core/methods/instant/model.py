"""A fitted Instant model."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import msgspec
import numpy as np
from scipy.special import softmax

from ...arrays import read_arrays, write_arrays
from ...encoders.vector_cache import Vectors
from ...progress import Progress, Step, silent
from ...tree.model import OFF_TOPIC
from ..contract import Report
from ..task import Corpus, Probabilities, Rows, Task
from ..terms import sections_of, spelt_terms
from . import InstantSettings
from .learning import learn
from .lesson import lesson_of
from .linear import Weights
from .links import linked_by_terms, linking_terms
from .off_topic import OffTopicFilter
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
    weights: Weights  # with no column for Off-topic where there is a filter
    links: Vectors
    off_topic: OffTopicFilter | None

    @classmethod
    def fit(cls, task: Task, settings: InstantSettings, progress: Progress = silent) -> Self:
        """Learn from whatever the task has: names, keywords, examples or all three."""
        space = Space.of(task.corpus, settings.encoder, progress, task.shelf_folder)
        progress(Step("Learning the classes"))
        classes, lesson = lesson_of(task, space)
        readable = space.readable(task.corpus)[lesson.pool]
        subject_count = sum(len(view.keys) for name, view in space.views.items() if FIELDS[name].is_topical)
        links = linking_terms(lesson, readable, subject_count)
        # Self-training would carry guesses that rest on nothing into the classes.
        lesson = lesson.only(readable | linked_by_terms(lesson.terms, links), len(classes))
        off_topic = None
        if classes[-1].id == OFF_TOPIC and (len(classes) > 2 or classes[0].leaves):
            off_topic = OffTopicFilter.fit(lesson, classes, space, task.corpus)
            lesson = off_topic.rest_of(lesson)
        report = report_on(task, classes, space)
        return cls(tuple(category.id for category in classes), report, space, learn(lesson), links, off_topic)

    def predict_proba(self, corpus: Corpus, rows: Rows, progress: Progress = silent) -> Probabilities:
        """Sort rows of any corpus. It abstains on a patent that nothing links to the classes."""
        if not len(rows):
            return np.zeros((0, len(self.classes)), np.float32)
        features = self.space.features(corpus, progress)
        probabilities: Probabilities = softmax(self.weights.scores(features.dense, features.terms), axis=1)
        if self.off_topic:
            outside = self.off_topic.probabilities(features.dense)[:, None]
            probabilities = np.hstack([probabilities * (1 - outside), outside])
        probabilities[~(self.space.readable(corpus) | linked_by_terms(features.terms, self.links))] = 0
        return probabilities[rows]

    def explain(self, corpus: Corpus, row: int, class_id: str, count: int = 8) -> list[str]:
        """The patent's words and phrases that speak most for a class, the strongest first.

        They are the part of a suggestion that can be named. Its embedding, codes and neighbours count too.
        """
        if class_id not in self.classes[: self.weights.terms.shape[1]] or WORDS not in self.space.views:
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
        filter_arrays = vars(self.off_topic) if self.off_topic else {}
        write_arrays(folder / _WEIGHTS_FILE, {**vars(self.weights), "links": self.links, **filter_arrays})

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read what `save` wrote."""
        manifest = msgspec.json.decode((folder / _MANIFEST_FILE).read_bytes(), type=_Manifest)
        space = Space.load(folder.parent, manifest.space, manifest.encoder)
        arrays = read_arrays(folder / _WEIGHTS_FILE)
        weights = Weights(arrays["dense"], arrays["terms"])
        links = arrays.get("links", np.ones(len(weights.terms), np.float32))  # format 1 has none: any term links
        off_topic = OffTopicFilter(arrays["directions"]) if "directions" in arrays else None
        return cls(manifest.classes, manifest.report, space, weights, links, off_topic)
