"""The `tag` command."""

from pathlib import Path

import click
import pandas as pd

from ..domain.codes import LEVELS, Level
from ..domain.errors import EncoderUnavailable, InputError
from ..domain.patents import SCHEMES, Patent, Scheme
from ..domain.wording import counted, listed
from ..evaluation.tagging import train_tagger
from ..features.corpus import PreparedCorpus
from ..methods.tagging.contract import has_text
from ..methods.tagging.table import MODELS
from ..methods.tagging.tagger import Card, TaggerRecipe
from ..readers.files import read_openings
from ..readers.source import ReadOptions, Source
from ..readers.tables.writing import table_csv
from ..services.code_titles import added_titles, read_title_list
from ..storage.folders import whole_or_absent, write_whole
from .console import EXISTING_FILE, ConsoleProgress, OutputTable, print_reading, print_some, refuse_overwriting
from .options import assigned, read_options


@click.command()
@click.argument("files", nargs=-1, required=True, type=EXISTING_FILE)
@click.option(
    "--train",
    "teachers",
    multiple=True,
    required=True,
    type=EXISTING_FILE,
    help="Patents with codes to learn from: an export or a USPTO weekly file. May be repeated.",
)
@click.option("--scheme", type=click.Choice(SCHEMES, case_sensitive=False), default="cpc", show_default=True)
@click.option("--level", type=click.Choice(LEVELS, case_sensitive=False), default="subclass", show_default=True)
@click.option("--model", type=click.Choice(list(MODELS), case_sensitive=False), default="fast", show_default=True)
@click.option("--encoder", help="A Hugging Face name or a folder. The fast model also takes “none”.")
@click.option("--set", "assignments", multiple=True, metavar="NAME=VALUE", help="Such as route=top-down.")
@click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=0, show_default=True)
@click.option(
    "--titles",
    "title_lists",
    multiple=True,
    type=EXISTING_FILE,
    help="The CPC title list, besides any that was added in the dashboard.",
)
@click.option(
    "--save", type=click.Path(path_type=Path), help="A new folder to keep the tagger in. BERT's is an encoder."
)
@read_options
@click.option("--out", required=True, type=OutputTable(), help="The CSV file to write.")  # fmt: skip
def tag(
    files: tuple[Path, ...],
    teachers: tuple[Path, ...],
    scheme: Scheme,
    level: Level,
    model: str,
    encoder: str | None,
    assignments: tuple[str, ...],
    seed: int,
    title_lists: tuple[Path, ...],
    save: Path | None,
    out: Path,
    options: ReadOptions,
) -> None:
    """Learn CPC or IPC codes from some patents, and give others their ten best."""
    refuse_overwriting(out, *files, *teachers, *title_lists)
    if save and save.exists():
        raise InputError(f"{save} already exists. Choose a new folder for --save.")
    changes = ({"encoder": encoder} if encoder else {}) | assigned(assignments)
    recipe, progress = TaggerRecipe(scheme, level, model, changes, seed), ConsoleProgress()
    recipe.kind.settings(changes)
    titles = added_titles()
    for file in title_lists:
        titles |= read_title_list(Source.from_path(file))

    patents = _read("To tag", files, options)
    if not any(map(has_text, patents)):
        raise InputError("None of the patents to tag has a title, an abstract, claims or a description.")
    families = PreparedCorpus.of(_read("To learn from", teachers, options)).corpus.patents
    try:
        tagger = train_tagger(families, recipe, listed([file.name for file in teachers], 2), titles, progress)
    except EncoderUnavailable as error:
        raise EncoderUnavailable(f"{error} To go on without embeddings, use --model fast --encoder none.") from error
    if save:
        with whole_or_absent(save.resolve()) as draft:
            tagger.save(draft)

    tagged = zip(patents, tagger.tag(patents, progress), strict=True)
    rows = [(patent.id, found.code, round(found.score, 6)) for patent, tags in tagged for found in tags]
    write_whole(out, table_csv(pd.DataFrame(rows, columns=["id", "code", "score"])))
    _print_card(tagger.card)
    if empty := [patent.id for patent in patents if not has_text(patent)]:
        print_some([f"No codes for {counted(len(empty), 'patent')} without a text: {listed(empty)}."])
    if foreign := [patent.id for patent in patents if has_text(patent) and not tagger.card.can_read(patent)]:
        print_some([f"No codes for {counted(len(foreign), 'patent')} not in English: {listed(foreign)}."])
    if seen := sum(map(tagger.exposure.covers, patents)):
        print_some(
            [f"The tagger learnt from the families of {seen:,} of the tagged patents, so those are no test of it."]
        )


def _read(purpose: str, files: tuple[Path, ...], options: ReadOptions) -> list[Patent]:
    reading = read_openings([Source.from_path(file, options) for file in files], ConsoleProgress())
    click.echo(f"{purpose}: ", nl=False)
    print_reading(reading)
    return reading.patents


def _print_card(card: Card) -> None:
    found = card.assessment
    click.echo(f"{card.recipe.in_words}: {counted(len(card.counts), 'code')} from {card.families:,} families.")
    click.echo(
        f"On {found.patents:,} held back: best code right {found.top_1:.1%}, one of the best three {found.top_3:.1%}, "
        f"micro F1 {found.overall.f1:.2f}."
    )
    print_some(list(card.notes))
