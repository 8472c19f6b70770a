"""Training concept models. The paper's tables compare four, which share every forest that they can."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ...domain.arrays import Flags, Floats, Rows, Vectors
from ...domain.errors import InputError
from ...domain.progress import Progress, Step
from ...domain.wording import counted
from ...features.embedding import embed
from .features import Features, Lexicon
from .forest import Forest, grow_forest, out_of_bag_accuracy, outlier_measure, with_synthetic_cases
from .head import Head, fit_head
from .model import ConceptModel, Manifest, sibling_agreement
from .settings import VIEWS, Settings, Steps

MAX_CONCEPTS = 100


def encode_labels(labels: Sequence[str]) -> tuple[tuple[str, ...], Rows]:
    """The concepts in order, and each label's place among them. Raises if they cannot be learnt."""
    concepts = tuple(sorted(set(labels), key=lambda name: (name.casefold(), name)))
    if not 2 <= len(concepts) <= MAX_CONCEPTS:
        raise InputError(
            f"The labelled figures have {counted(len(concepts), 'concept')}. "
            f"Training needs from 2 to {MAX_CONCEPTS}, with three figures or more of each if possible."
        )
    return concepts, np.array([concepts.index(label) for label in labels])


class TrainingSet:
    """Labelled figures, with the forests and heads that have been fitted to them so far."""

    def __init__(
        self, features: Features, truth: Rows, concepts: tuple[str, ...], settings: Settings, progress: Progress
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
        accuracy |= {name: score for name, (_, score) in self._heads.items()}
        heads = {name: head for name, (head, _) in self._heads.items()}
        pooling = sibling_agreement(self.truth, self.features.patents) if self.settings.pool_by_patent else 0.0
        manifest = Manifest(self.concepts, self._lexicon, accuracy, pooling)
        visual, textual = forests["visual"], forests.get("textual")
        return ConceptModel(manifest, visual, textual, heads.get("encoder"), heads.get("meaning"))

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

    def __init__(self, training_set: TrainingSet, name: str, cases: Vectors, rows: Rows) -> None:
        self.rows = rows
        self._set, self._name, self._settings = training_set, VIEWS[name], training_set.settings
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
            self._forests[removes, smote] = self._grow(purpose, cases, truth)[0].balanced(truth)
        return self._forests[removes, smote]

    @cached_property
    def outlier_scores(self) -> Floats:
        """The mean over several forests, of which the first is the plain model's."""
        scores = [outlier_measure(self.forest("neither").leaves(self._cases), self._truth)]
        for number in range(1, self._settings.outlier_forests):
            forest, _ = self._grow(f"looking for outliers, round {number + 1}", self._cases, self._truth, number)
            scores.append(outlier_measure(forest.leaves(self._cases), self._truth))
        return np.asarray(np.mean(scores, axis=0))

    @cached_property
    def accuracy(self) -> float:
        """The out-of-bag accuracy on real figures, with whole patents in or out of each bag.

        A figure's synthetic neighbours and its patent's other figures would otherwise give its concept away.
        """
        forest, unseen = self._grow("weighing the view", self._cases, self._truth, groups=self._groups)
        return out_of_bag_accuracy(forest, unseen, self._cases, self._truth)

    def _grow(
        self, purpose: str, cases: Vectors, truth: Rows, number: int = 0, groups: Rows | None = None
    ) -> tuple[Forest, Flags]:
        trees, seed = self._settings.trees, self._settings.seed * self._settings.outlier_forests + number

        def report(grown: int) -> None:
            self._set.progress(Step(f"{self._name}: {purpose}", grown, trees))

        concepts = len(self._set.concepts)
        return grow_forest(cases, truth, concepts, trees=trees, seed=seed, groups=groups, on_trees=report)
