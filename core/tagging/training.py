"""Training a tagger, and checking it on families that it has not seen."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..database import now
from ..errors import InputError
from ..evaluation.exposure import Exposure
from ..evaluation.splits import shuffle_key, with_twins
from ..patents.families import find_twins
from ..patents.record import Patent
from ..progress import Progress, silent, within_part
from ..wording import counted
from .hierarchy import with_ancestors
from .lesson import Lesson, in_other_language, prepare_lesson
from .metrics import assess, best_threshold, decide_out_of_fold
from .tagger import EDITION, Card, Tagger, TaggerRecipe

HELD_OUT_SHARE = 0.15
LEAST_HELD_OUT = 4
MOST_HELD_OUT = 2000


def train_tagger(
    families: Sequence[Patent],
    recipe: TaggerRecipe,
    source: str = "",
    titles: Mapping[str, str] | None = None,
    progress: Progress = silent,
) -> Tagger:
    """Train without some families, score on those, and train again with them unless that would take too long.

    `families` holds one record a family, so that no relative of a scored patent teaches.
    """
    began, kind, settings = time.perf_counter(), recipe.kind, recipe.settings
    lesson, notes = prepare_lesson(families, recipe.scheme, recipe.level)
    lesson = replace(lesson, titles=titles or {}, seed=recipe.seed)
    inherited = Exposure.of_encoder(settings)
    teaching, held_out = _split(lesson, inherited)

    parts = 1 if kind.trains_encoder else 2
    checking = within_part(progress, "Training, with some families held back as a check", 0, parts)
    model = kind.model.fit(teaching, settings, checking)
    truth, scores = held_out.truth.toarray() > 0, model.scores(held_out.patents, checking)
    assessment = assess(held_out.code_lists, lesson.codes, scores, decide_out_of_fold(truth, scores))
    if kind.trains_encoder:
        notes.append(f"The {counted(len(held_out.patents), 'family', 'families')} of the check did not teach it.")
    else:
        del model  # the second may need its memory
        model = kind.model.fit(lesson, settings, within_part(progress, "Training on all the families", 1, parts))

    card = Card(
        recipe,
        source,
        now(),
        time.perf_counter() - began,
        len(lesson.patents),
        dict(zip(lesson.codes, lesson.truth.sum(axis=0).astype(int).tolist(), strict=True)),
        {code: lesson.titles[code] for code in with_ancestors(lesson.codes) if code in lesson.titles},
        best_threshold(truth, scores),
        assessment,
        tuple(notes),
        EDITION,
        sum(map(in_other_language, lesson.patents)) / len(lesson.patents),
    )
    return Tagger(card, model, inherited | Exposure.of(lesson.patents))


def _split(lesson: Lesson, inherited: Exposure) -> tuple[Lesson, Lesson]:
    rows = range(len(lesson.patents))
    unseen = [row for row in rows if not inherited.covers(lesson.patents[row])]
    if len(unseen) < LEAST_HELD_OUT:
        raise InputError(
            "This language model was itself tuned on these patents, so none is left to check the tagger on. "
            "Choose another language model, or add other patents."
        )
    size = min(MOST_HELD_OUT, max(LEAST_HELD_OUT, round(HELD_OUT_SHARE * len(rows))))
    held_out = sorted(unseen, key=lambda row: shuffle_key(lesson.patents[row].id, lesson.seed))[:size]
    barred = with_twins({lesson.patents[row].id for row in held_out}, find_twins([[p] for p in lesson.patents]))
    return lesson.part([row for row in rows if lesson.patents[row].id not in barred]), lesson.part(held_out)
