"""A fitted Instant model for facets that take several categories."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

import numpy as np
from scipy.special import expit

from ...domain.arrays import Probabilities, Rows, Vectors
from ...domain.predictions import FLOOR
from ...domain.progress import Progress, Step, silent
from ...domain.runs import Report
from ...features.corpus import Corpus
from ...features.space import FeatureSpace
from ...storage.model_files import load_files, restored, save_files
from ..code_rules import CodeRules
from ..contract import SetTask
from .learning import Weights
from .method import InstantSettings
from .model import Manifest, linked, linked_matrices, report_of, strongest_words
from .screen import learn_screen
from .set_learning import SetWeights, learn_sets


@dataclass(frozen=True)
class InstantSetModel:
    """A probability for each class, over a `FeatureSpace`."""

    classes: tuple[str, ...]
    report: Report
    space: FeatureSpace
    weights: SetWeights
    links: Vectors
    codes: CodeRules

    @classmethod
    def fit(cls, task: SetTask, settings: InstantSettings, progress: Progress = silent) -> Self:
        """Learn from whatever the task has: names, keywords, whole answers, or a yes or no on single classes."""
        space = FeatureSpace.of(task.corpus, settings.encoder, progress, task.models_folder)
        progress(Step("Learning the categories"))
        contest = task.as_choice()
        learnt, matrices, links = linked_matrices(contest, space)
        task = task.only(np.isin(task.class_ids, [category.id for category in learnt])).among(matrices.pool)
        report = report_of(contest, learnt, space)
        if contest.is_screen:
            weights = SetWeights.of_screen(learn_screen(contest, space, matrices).weights)
        else:
            weights = learn_sets(matrices, task)
        return cls(task.class_ids, report, space, weights, links, CodeRules.of_sets(task))

    def predict_proba(self, corpus: Corpus, rows: Rows, progress: Progress = silent) -> Probabilities:
        """Sort rows of any corpus. It abstains on a patent that nothing links to the classes."""
        if not len(rows):
            return np.zeros((0, len(self.classes)), np.float32)
        features = self.space.features(corpus, progress)
        probabilities: Probabilities = expit(self.weights.logits(features.dense, features.terms)).clip(FLOOR)
        probabilities[~linked(self.space.readable(corpus), features.terms, self.links)] = 0
        return self.codes.over_sets(corpus, rows, probabilities[rows])

    def explain(self, corpus: Corpus, row: int, class_id: str, count: int = 8) -> list[str]:
        """The patent's words and phrases that count most towards a class, the strongest first."""
        if class_id not in self.classes:
            return []
        weights, column = self.weights, self.classes.index(class_id)
        term_weights = weights.own.terms[:, column] + weights.contest_weight[column] * weights.contest.terms[:, column]
        return strongest_words(self.space, corpus.patents[row], term_weights, count)

    def save(self, folder: Path) -> None:
        """The space goes in a sibling folder, which all models of a corpus share."""
        self.space.save(folder.parent)
        manifest = Manifest(self.classes, self.report, self.space.encoder, self.space.name, self.codes)
        save_files(folder, manifest, {**vars(self.weights), "links": self.links})

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read what `save` wrote."""
        manifest, arrays = load_files(folder, Manifest)
        space = FeatureSpace.load(folder.parent, manifest.space, manifest.encoder)
        own, contest = (restored(Weights, name, arrays) for name in ("own", "contest"))
        weights = SetWeights(own, contest, *(arrays[field.name] for field in fields(SetWeights)[2:]))
        return cls(manifest.classes, manifest.report, space, weights, arrays["links"], manifest.codes)
