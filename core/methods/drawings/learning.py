"""From labelled figures to models. The paper's tables need four, which share every forest that they can."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...domain.arrays import Vectors
from ...domain.errors import InputError
from ...domain.progress import Progress, Step, silent
from ...domain.wording import counted
from ...features.embedding import embed
from .features import Features
from .forest import Codes, Flags, Forest, grow_forest, out_of_bag_accuracy
from .formulas import outlier_measure, sibling_agreement, with_synthetic_cases
from .head import Head, fit_head
from .lexicon import Lexicon
from .model import ConceptModel, Manifest
from .settings import VIEWS, Settings, Steps

MAX_CONCEPTS = 100


def coded(labels: Sequence[str]) -> tuple[tuple[str, ...], Codes]:
    """The concepts in order, and each label's place among them. Raises if they cannot be learnt."""
    concepts = tuple(sorted(set(labels), key=lambda name: (name.casefold(), name)))
    if not 2 <= len(concepts) <= MAX_CONCEPTS:
        raise InputError(
            f"The labelled figures have {counted(len(concepts), 'concept')}. "
            f"Training needs from 2 to {MAX_CONCEPTS}, with three figures or more of each if possible."
        )
    return concepts, np.array([concepts.index(label) for label in labels])


class TrainingSet:
    """Labelled figures, and whatever has been learnt from them so far."""

    def __init__(
        self,
        features: Features,
        truth: Codes,
        concepts: tuple[str, ...],
        settings: Settings,
        progress: Progress = silent,
    ) -> None:
        self.features, self.truth, self.concepts = features, truth, concepts
        self.settings, self.progress, self.groups = settings, progress, features.groups
        self._lexicon = Lexicon.of(features.captions)
        words = self._lexicon.vectors(features.captions)
        self._views = {"visual": _View(self, "visual", features.shapes, np.arange(len(truth)))}
        if len(set(truth[captioned := np.flatnonzero(words.any(axis=1))])) > 1:
            self._views["textual"] = _View(self, "textual", words, captioned)

    def model(self, steps: Steps) -> ConceptModel:
        """The model with or without outlier removal and SMOTE. Neither touches the heads or the weights."""
        forests = {name: view.forest(steps) for name, view in self._views.items()}
        accuracy = {name: view.accuracy for name, view in self._views.items()}
        heads = {}
        for name, (head, score) in self._heads.items():
            heads[name], accuracy[name] = head, score
        pooling = sibling_agreement(self.truth, self.features.patents) if self.settings.pool_by_patent else 0.0
        manifest = Manifest(self.concepts, self._lexicon, accuracy, pooling)
        return ConceptModel(
            manifest, forests["visual"], forests.get("textual"), heads.get("encoder"), heads.get("meaning")
        )

    def outliers(self) -> dict[str, dict[str, float]]:
        """For each forest's view, the outlier measure of the figures that it learns from, by id."""
        figures = self.features.figures
        return {
            name: {figures[row].id: float(score) for row, score in zip(view.rows, view.outlier_scores, strict=True)}
            for name, view in self._views.items()
        }

    @cached_property
    def _heads(self) -> dict[str, tuple[Head, float]]:
        heads, concepts, seed = {}, len(self.concepts), self.settings.seed
        if self.features.encoded is not None:
            self.progress(Step("Learning from the image encoder"))
            heads["encoder"] = fit_head(self.features.encoded, self.truth, concepts, self.groups, seed)
        if (meanings := self.features.meanings) is not None and len(set(self.truth[said := meanings.any(axis=1)])) > 1:
            self.progress(Step("Learning from the captions’ meaning"))
            names = embed([concept.replace("_", " ") for concept in self.concepts], self.settings.language_model)
            heads["meaning"] = fit_head(meanings[said], self.truth[said], concepts, self.groups[said], seed, names)
        return heads


class _View:
    """The forests of one kind of features."""

    def __init__(self, training_set: TrainingSet, name: str, cases: Vectors, rows: Codes) -> None:
        self.rows = rows
        self._lesson, self._name, self._settings = training_set, VIEWS[name], training_set.settings
        self._cases, self._truth, self._groups = cases[rows], training_set.truth[rows], training_set.groups[rows]
        self._forests: dict[tuple[bool, bool], Forest] = {}

    def forest(self, steps: Steps) -> Forest:
        kept = np.ones(len(self.rows), bool)
        if steps in ("outliers", "both"):
            kept = self.outlier_scores <= self._settings.outlier_threshold
        removes, smote = not kept.all(), steps in ("smote", "both")
        if (removes, smote) not in self._forests:
            cases, truth = self._cases[kept], self._truth[kept]
            if smote:
                cases, truth = with_synthetic_cases(cases, truth, self._settings.smote_percent, self._settings.seed)
            purpose = "growing trees" + " without outliers" * removes + " with synthetic cases" * smote
            self._forests[removes, smote] = self._grow(purpose, cases, truth)[0].evened(truth)
        return self._forests[removes, smote]

    @cached_property
    def outlier_scores(self) -> NDArray[np.float64]:
        """The mean over several forests, of which the first is the plain model's."""
        scores = [outlier_measure(self.forest("neither").leaves(self._cases), self._truth)]
        for number in range(1, self._settings.outlier_forests):
            forest, _ = self._grow(f"looking for outliers, round {number + 1}", self._cases, self._truth, number)
            scores.append(outlier_measure(forest.leaves(self._cases), self._truth))
        return np.asarray(np.mean(scores, axis=0))

    @cached_property
    def accuracy(self) -> float:
        """Out of bag, on real figures, with whole patents in or out of each bag.

        A figure's synthetic neighbours and its patent's other figures would otherwise give its concept away.
        """
        forest, unseen = self._grow("weighing the view", self._cases, self._truth, groups=self._groups)
        return out_of_bag_accuracy(forest, unseen, self._cases, self._truth)

    def _grow(
        self, purpose: str, cases: Vectors, truth: Codes, number: int = 0, groups: Codes | None = None
    ) -> tuple[Forest, Flags]:
        trees, seed = self._settings.trees, self._settings.seed * self._settings.outlier_forests + number

        def report(grown: int) -> None:
            self._lesson.progress(Step(f"{self._name}: {purpose}", grown, trees))

        concepts = len(self._lesson.concepts)
        return grow_forest(cases, truth, concepts, trees=trees, seed=seed, groups=groups, on_trees=report)
