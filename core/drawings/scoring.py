"""The paper's tables, from figures that the models had not seen."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..evaluation.metrics import ChoiceScore, score_choice
from ..progress import Progress, silent
from .features import Features
from .forest import Codes, Flags
from .learning import Lesson
from .settings import STEPS, VIEWS, Settings, Steps

FOLDS = 3
LEAST_SCORED = 2 * FOLDS
MEASURES = ("Precision", "Recall", "F")
AVERAGE = "Macro average"

_NO_ANSWER = -1


@dataclass(frozen=True)
class HeldOut:
    """Each scored figure's concept and fold, and what each view said while that fold was held out."""

    concepts: tuple[str, ...]
    truth: list[int]
    folds: list[int]
    answers: dict[Steps, dict[str, list[int]]]

    @property
    def chance(self) -> float:
        """About the macro F of guessing."""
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
    truth: Codes,
    concepts: tuple[str, ...],
    folds: Codes,
    settings: Settings,
    progress_in: Callable[[int], Progress] = lambda fold: silent,
    scored: Flags | None = None,
) -> HeldOut:
    """Hold out each fold in turn. The lexicon, outliers, synthetic cases and weights all come from the other folds.

    Every figure teaches, and only the `scored` ones, by default all, are kept for the scores.
    """
    answers: dict[Steps, dict[str, Codes]] = {s: defaultdict(lambda: np.full(len(truth), _NO_ANSWER)) for s in STEPS}
    seen: set[str] = set()
    for number, fold in enumerate(np.unique(folds)):
        taught, asked = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        lesson = Lesson(features.take(taught), truth[taught], concepts, settings, progress_in(number))
        for steps in STEPS:
            opinions = lesson.model(steps).opinions(features.take(asked))
            seen.update(opinions)
            # Where a fold has no captions to learn from, or nothing to pool, a combination is what is left of it.
            last_word = [*opinions.values()][-1]
            stand_ins = {"fused": opinions["visual"], "all": last_word, "pooled": last_word}
            for view, opinion in (stand_ins | opinions).items():
                answers[steps][view][asked] = np.where(opinion.any(axis=1), opinion.argmax(axis=1), _NO_ANSWER)
    kept = np.arange(len(truth)) if scored is None else np.flatnonzero(scored)
    listed = {steps: {view: answers[steps][view][kept].tolist() for view in VIEWS if view in seen} for steps in STEPS}
    return HeldOut(concepts, truth[kept].tolist(), folds[kept].tolist(), listed)
