"""Training a tagger, and scoring it on families that it has not seen."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..domain.codes import with_ancestors
from ..domain.errors import InputError
from ..domain.families import find_twins
from ..domain.labels import shuffle_key, with_twins
from ..domain.patents import Patent
from ..domain.progress import Progress, silent, within_part
from ..domain.wording import counted
from ..features.libraries import require_torch
from ..methods.tagging.contract import TaggingTask, in_other_language, prepare_task
from ..methods.tagging.metrics import assess, best_threshold, decide_out_of_fold
from ..methods.tagging.tagger import EDITION, Card, Tagger, TaggerRecipe
from ..storage.database import now
from ..storage.predicted_codes import TrainingFamilies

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

    `families` holds one record a family, so that no relative of a scored patent is trained on.
    """
    began, kind, settings = time.perf_counter(), recipe.kind, recipe.settings
    task, notes = prepare_task(families, recipe.scheme, recipe.level)
    task = replace(task, titles=titles or {}, seed=recipe.seed)
    if recipe.uses_torch:
        require_torch(progress)
    inherited = TrainingFamilies.of_encoder(settings)
    training, held_out = _split(task, inherited)

    parts = 1 if kind.trains_encoder else 2
    first_part = within_part(progress, "Training, with some families held back to score it", 0, parts)
    model = kind.model.fit(training, settings, first_part)
    truth, scores = held_out.truth.toarray() > 0, model.scores(held_out.patents, first_part)
    assessment = assess(held_out.code_lists, task.codes, scores, decide_out_of_fold(truth, scores))
    if kind.trains_encoder:
        notes.append(f"It did not learn from the {counted(len(held_out.patents), 'family')} that scored it.")
    else:
        del model  # the second may need its memory
        model = kind.model.fit(task, settings, within_part(progress, "Training on all the families", 1, parts))

    card = Card(
        recipe,
        source,
        now(),
        time.perf_counter() - began,
        len(task.patents),
        dict(zip(task.codes, task.truth.sum(axis=0).astype(int).tolist(), strict=True)),
        {code: task.titles[code] for code in with_ancestors(task.codes) if code in task.titles},
        best_threshold(truth, scores),
        assessment,
        tuple(notes),
        EDITION,
        sum(map(in_other_language, task.patents)) / len(task.patents),
    )
    return Tagger(card, model, inherited | TrainingFamilies.of(task.patents))


def _split(task: TaggingTask, inherited: TrainingFamilies) -> tuple[TaggingTask, TaggingTask]:
    rows = range(len(task.patents))
    unseen = [row for row in rows if not inherited.covers(task.patents[row])]
    if len(unseen) < LEAST_HELD_OUT:
        raise InputError(
            "This language model was itself tuned on these patents, so none is left to score the tagger on. "
            "Choose another language model, or add other patents."
        )
    size = min(MOST_HELD_OUT, max(LEAST_HELD_OUT, round(HELD_OUT_SHARE * len(rows))))
    held_out = sorted(unseen, key=lambda row: shuffle_key(task.patents[row].id, task.seed))[:size]
    barred = with_twins({task.patents[row].id for row in held_out}, find_twins(task.patents))
    return task.part([row for row in rows if task.patents[row].id not in barred]), task.part(held_out)
