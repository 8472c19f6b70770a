"""Training a tagger and tagging patents without a project, as the `tag` command does."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from ..domain.patents import Patent
from ..domain.progress import Progress
from ..domain.wording import counted, listed
from ..evaluation.tagging import train_tagger
from ..features.corpus import PreparedCorpus
from ..methods.tagging.contract import has_text
from ..methods.tagging.tagger import Tagger, TaggerRecipe
from ..readers.tables.writing import table_csv
from ..storage.atomic import whole_or_absent, write_whole


def write_tags(patents: Sequence[Patent], tagger: Tagger, out: Path, progress: Progress) -> list[str]:
    """Write each patent's best codes to a CSV file, and return notes on the patents that need a caveat."""
    tagged = zip(patents, tagger.tag(patents, progress), strict=True)
    rows = [(patent.id, found.code, round(found.score, 6)) for patent, tags in tagged for found in tags]
    write_whole(out, table_csv(pd.DataFrame(rows, columns=["id", "code", "score"])))
    notes = []
    if empty := [patent.id for patent in patents if not has_text(patent)]:
        notes.append(f"No codes for {counted(len(empty), 'patent')} without a text: {listed(empty)}.")
    if foreign := [patent.id for patent in patents if has_text(patent) and not tagger.card.can_read(patent)]:
        notes.append(f"No codes for {counted(len(foreign), 'patent')} not in English: {listed(foreign)}.")
    if seen := sum(map(tagger.exposure.covers, patents)):
        notes.append(
            f"The tagger learnt from the families of {seen:,} of the tagged patents, so those are no test of it."
        )
    return notes


def train_on(
    patents: Sequence[Patent],
    recipe: TaggerRecipe,
    source: str,
    titles: dict[str, str],
    save: Path | None,
    progress: Progress,
) -> Tagger:
    """Train a tagger outside any project, and keep it in the new folder `save` if one is given."""
    tagger = train_tagger(PreparedCorpus.of(patents).corpus.patents, recipe, source, titles, progress)
    if save:
        with whole_or_absent(save.resolve()) as draft:
            tagger.save(draft)
    return tagger
