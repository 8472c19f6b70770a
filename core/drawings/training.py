"""One training from start to end, as the page's job and the command both run it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..encoders.vector_cache import Vectors
from ..progress import Progress, silent, within_part
from ..project.figures import Figure
from ..wording import counted, listed
from .features import Features, patent_key
from .folds import assign_folds
from .learning import Lesson, coded
from .model import ConceptModel, Manifest
from .scoring import FOLDS, LEAST_SCORED, HeldOut, cross_validate
from .settings import Settings

ADVISED_FIGURES = 3


@dataclass(frozen=True)
class Trained:
    """A model of all the labelled figures. There are no scores if none were asked for, or too few can be scored."""

    model: ConceptModel
    outliers: dict[str, dict[str, float]]
    held_out: HeldOut | None


def examples_among(figures: Sequence[Figure], labels: Mapping[str, str]) -> dict[str, str]:
    """The concepts to learn from, by figure id. Synthetic figures teach only while no real one is labelled."""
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
    concepts, truth = coded(labels)
    folds = assign_folds(truth, examples.groups, FOLDS, settings.seed)
    # A concept that lies in one fold is never taught when it is tested, so it cannot be scored.
    spread = np.array([len(set(folds[truth == concept])) > 1 for concept in range(len(concepts))])
    fair = spread[truth] & np.array([scored is None or figure.id in scored for figure in examples.figures])
    rounds, held_out = len(set(folds)) if fair.sum() >= LEAST_SCORED else 0, None

    def progress_in(fold: int) -> Progress:
        return within_part(progress, f"Test {fold + 1}", fold, rounds + 1)

    if rounds:
        held_out = cross_validate(examples, truth, concepts, folds, settings, progress_in, fair)
    lesson = Lesson(examples, truth, concepts, settings, within_part(progress, "The final model", rounds, rounds + 1))
    return Trained(lesson.model(settings.steps), lesson.outliers(), held_out)


def cautions(figures: Sequence[Figure], labels: Sequence[str]) -> list[str]:
    """What about these labelled figures will make the model or its scores poor."""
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
    return (
        f"Not scored: it takes {LEAST_SCORED} typical examples, of concepts that are labelled in two patents or more."
    )


def shortcomings(manifest: Manifest, held_out: HeldOut | None, settings: Settings) -> list[str]:
    """What a finished training's reader should know before using it."""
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
