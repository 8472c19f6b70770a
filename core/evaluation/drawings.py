"""Training a concept model, and cross-validating it for the paper's tables."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..domain.arrays import Flags, Rows, Vectors
from ..domain.figures import Figure
from ..domain.progress import Progress, silent, within_part
from ..domain.wording import counted, listed
from ..methods.drawings.features import Features, patent_key
from ..methods.drawings.head import assign_folds
from ..methods.drawings.learning import TrainingSet, encode_labels
from ..methods.drawings.model import ConceptModel, Manifest
from ..methods.drawings.settings import STEPS, VIEWS, Settings, Steps
from .metrics import ChoiceScore, score_choice

FOLDS = 3
LEAST_SCORED = 2 * FOLDS
MEASURES = ("Precision", "Recall", "F")
AVERAGE = "Macro average"
ADVISED_FIGURES = 3

_NO_ANSWER = -1


@dataclass(frozen=True)
class HeldOut:
    """Each scored figure's concept and fold, and each view's prediction while that fold was held out."""

    concepts: tuple[str, ...]
    truth: list[int]
    folds: list[int]
    answers: dict[Steps, dict[str, list[int]]]

    @property
    def chance(self) -> float:
        """The approximate macro F of guessing."""
        return 100 / len(self.concepts)

    def score(self, steps: Steps, view: str = "", fold: int | None = None) -> ChoiceScore:
        """The scores of one view, by default the one that sorts the figures, over one fold or all."""
        answers = self.answers[steps][view or [*self.answers[steps]][-1]]
        rows = [row for row, own in enumerate(self.folds) if fold in (None, own)]
        truth = [self.concepts[self.truth[row]] for row in rows]
        said = ["" if answers[row] == _NO_ANSWER else self.concepts[answers[row]] for row in rows]
        return score_choice(truth, said, np.ones(len(rows)), self.concepts)

    def table(self, steps: Steps, fold: int | None = None) -> pd.DataFrame:
        """Percentages over one fold or all: a row for each concept and their average, and `MEASURES` for each view."""
        views = {}
        for view in self.answers[steps]:
            classes = self.score(steps, view, fold).classes
            rows = {c: (s.precision, s.recall, s.f1.value) for c in self.concepts if (s := classes.get(c))}
            views[VIEWS[view]] = 100 * pd.DataFrame(rows, list(MEASURES)).T
        table = pd.concat(views, axis=1)
        return pd.concat([table, table.mean().to_frame(AVERAGE).T])

    def summary(self, fold: int | None = None) -> pd.DataFrame:
        """Macro F, with a row for each of `STEPS` and a column for each view."""
        rows = {STEPS[steps]: self.table(steps, fold).iloc[-1].xs("F", level=1) for steps in self.answers}
        return pd.DataFrame(rows).T


def cross_validate(
    features: Features,
    truth: Rows,
    concepts: tuple[str, ...],
    folds: Rows,
    settings: Settings,
    progress_in: Callable[[int], Progress] = lambda fold: silent,
    scored: Flags | None = None,
) -> HeldOut:
    """Hold out each fold in turn. The lexicon, outliers, synthetic cases and weights all come from the other folds.

    Every figure is trained on, and only the `scored` ones, by default all, are kept for the scores.
    """
    answers: dict[Steps, dict[str, Rows]] = {s: defaultdict(lambda: np.full(len(truth), _NO_ANSWER)) for s in STEPS}
    seen: set[str] = set()
    for number, fold in enumerate(np.unique(folds)):
        training, test = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        training_set = TrainingSet(features.take(training), truth[training], concepts, settings, progress_in(number))
        for steps in STEPS:
            by_view = training_set.model(steps).by_view(features.take(test))
            seen.update(by_view)
            # Where a fold has no captions to learn from, or nothing to pool, a combination uses the other views.
            final = [*by_view.values()][-1]
            fallbacks = {"fused": by_view["visual"], "all": final, "pooled": final}
            for view, values in (fallbacks | by_view).items():
                answers[steps][view][test] = np.where(values.any(axis=1), values.argmax(axis=1), _NO_ANSWER)
    kept = np.arange(len(truth)) if scored is None else np.flatnonzero(scored)
    listed = {steps: {view: answers[steps][view][kept].tolist() for view in VIEWS if view in seen} for steps in STEPS}
    return HeldOut(concepts, truth[kept].tolist(), folds[kept].tolist(), listed)


@dataclass(frozen=True)
class Trained:
    """A model of all the labelled figures. It has no scores if none were asked for, or too few can be scored."""

    model: ConceptModel
    outliers: dict[str, dict[str, float]]
    held_out: HeldOut | None


def examples_among(figures: Sequence[Figure], labels: Mapping[str, str]) -> dict[str, str]:
    """The concepts to learn from, by figure id. Synthetic figures are used only while no real one is labelled."""
    labelled = [figure for figure in figures if figure.id in labels]
    real = [figure for figure in labelled if not figure.synthetic]
    return {figure.id: labels[figure.id] for figure in real or labelled}


def train(
    examples: Features,
    labels: Sequence[str],
    settings: Settings,
    progress: Progress = silent,
    *,
    scored: Collection[str] | None = None,
) -> Trained:
    """Cross-validate, scoring the figures with the `scored` ids or by default all. Then learn from every example."""
    concepts, truth = encode_labels(labels)
    folds = assign_folds(truth, examples.groups, FOLDS, settings.seed)
    # A concept that lies in one fold is never in training when it is tested, so it cannot be scored.
    spread = np.array([len(set(folds[truth == concept])) > 1 for concept in range(len(concepts))])
    fair = spread[truth] & np.array([scored is None or figure.id in scored for figure in examples.figures])
    rounds, held_out = len(set(folds)) if fair.sum() >= LEAST_SCORED else 0, None

    def progress_in(fold: int) -> Progress:
        return within_part(progress, f"Test {fold + 1}", fold, rounds + 1)

    if rounds:
        held_out = cross_validate(examples, truth, concepts, folds, settings, progress_in, fair)
    last_part = within_part(progress, "The final model", rounds, rounds + 1)
    training_set = TrainingSet(examples, truth, concepts, settings, last_part)
    return Trained(training_set.model(settings.steps), training_set.outliers(), held_out)


def cautions(figures: Sequence[Figure], labels: Sequence[str]) -> list[str]:
    """Warnings about labelled figures that would give a poor model or unreliable scores."""
    patents = defaultdict(set)
    for figure, concept in zip(figures, labels, strict=True):
        patents[concept].add(patent_key(figure))
    notes = []
    if few := [concept for concept, count in Counter(labels).items() if count < ADVISED_FIGURES]:
        notes.append(f"Fewer than {ADVISED_FIGURES} figures are labelled as {listed(few)}.")
    if lone := [concept for concept, own in patents.items() if len(own) == 1 and concept not in few]:
        notes.append(f"Only one patent's figures are labelled as {listed(lone)}, and it takes two to score a concept.")
    if unknown := sum(not figure.patent for figure in figures):
        notes.append(
            f"No patent is known for {unknown:,} of the labelled figures. If some show the same invention, "
            "the scores are too high."
        )
    return notes


def score_statement(held_out: HeldOut | None, any_typical: bool = True) -> str:
    """The sentence that must stand beside the scores, or in their place."""
    if held_out:
        return (
            f"Provisional scores, from cross-validation on {counted(len(held_out.truth), 'example')}, each judged by "
            "a model that had not seen its patent. The scores hold only if the examples are typical of their concepts."
        )
    if not any_typical:
        return "Not scored: examples picked by eye or by a search are not typical, so they cannot score the result."
    needed = f"{LEAST_SCORED} typical examples"
    return f"Not scored: it takes {needed}, of concepts that are labelled in two patents or more."


def shortcomings(manifest: Manifest, held_out: HeldOut | None, settings: Settings) -> list[str]:
    """Warnings about a trained model."""
    notes = []
    if held_out and 100 * held_out.score(settings.steps).macro_f1.value <= held_out.chance:
        notes.append("The model does no better than guessing. Label more figures, from more patents.")
    if "textual" not in manifest.accuracy:
        unread = "The textual view is left out" if "meaning" in manifest.accuracy else "Captions are not used"
        notes.append(f"{unread}, because fewer than two concepts have an example with a telling caption.")
    return notes


def concept_table(figures: Sequence[Figure], concepts: Sequence[str], probabilities: Vectors) -> pd.DataFrame:
    """A row for each figure, with the model's answer."""
    ranked = (-probabilities).argsort(axis=1, kind="stable")
    return pd.DataFrame(
        {
            "file": [figure.file for figure in figures],
            "concept": [concepts[best] for best in ranked[:, 0]],
            "confidence": probabilities.max(axis=1).astype(float).round(3),
            "runner_up": [concepts[second] for second in ranked[:, 1]],
            "page": [str(figure.page or "") for figure in figures],
            "patent": [figure.patent for figure in figures],
            "caption": [figure.caption for figure in figures],
        }
    )
