"""The `tag` command."""

from pathlib import Path

import click

from ..domain.codes import LEVELS, Level
from ..domain.errors import EncoderUnavailable, InputError
from ..domain.patents import SCHEMES, Patent, Scheme
from ..domain.wording import counted, listed
from ..services import importing
from ..services import tag as service
from ..services.tag_files import train_on, write_tags
from .console import EXISTING_FILE, ConsoleProgress, OutputTable, print_reading, print_some, refuse_overwriting
from .options import assigned
from .table_options import read_options


@click.command()
@click.argument("files", nargs=-1, required=True, type=EXISTING_FILE)
@click.option(
    "--train",
    "training_files",
    multiple=True,
    required=True,
    type=EXISTING_FILE,
    help="Patents with codes to learn from: an export or a USPTO weekly file. May be repeated.",
)
@click.option("--scheme", type=click.Choice(SCHEMES, case_sensitive=False), default="cpc", show_default=True)
@click.option("--level", type=click.Choice(LEVELS, case_sensitive=False), default="subclass", show_default=True)
@click.option(
    "--model", type=click.Choice(list(service.MODELS), case_sensitive=False), default="fast", show_default=True
)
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
@click.option("--out", required=True, type=OutputTable(), help="The CSV file to write.")
def tag(
    files: tuple[Path, ...],
    training_files: tuple[Path, ...],
    scheme: Scheme,
    level: Level,
    model: str,
    encoder: str | None,
    assignments: tuple[str, ...],
    seed: int,
    title_lists: tuple[Path, ...],
    save: Path | None,
    out: Path,
    options: importing.ReadOptions,
) -> None:
    """Learn CPC or IPC codes from some patents, and give others their ten best."""
    refuse_overwriting(out, *files, *training_files, *title_lists)
    if save and save.exists():
        raise InputError(f"{save} already exists. Choose a new folder for --save.")
    changes = ({"encoder": encoder} if encoder else {}) | assigned(assignments)
    recipe, progress = service.TaggerRecipe(scheme, level, model, changes, seed), ConsoleProgress()
    _ = recipe.settings  # a mistake is refused before the files are read
    titles = dict(service.added_titles())
    for file in title_lists:
        titles |= service.read_title_list(importing.Source.from_path(file)).titles

    patents = _read("To tag", files, options)
    if not any(map(service.has_text, patents)):
        raise InputError("None of the patents to tag has a title, an abstract, claims or a description.")
    training = _read("To learn from", training_files, options)
    source = listed([file.name for file in training_files], 2)
    try:
        tagger = train_on(training, recipe, source, titles, save, progress)
    except EncoderUnavailable as error:
        raise EncoderUnavailable(f"{error} To go on without embeddings, use --model fast --encoder none.") from error
    notes = write_tags(patents, tagger, out, progress)
    card, found = tagger.card, tagger.card.assessment
    click.echo(
        f"{recipe.in_words}: {counted(len(card.counts), 'code')} from {card.families:,} families.\n"
        f"On {found.patents:,} held back: best code right {found.top_1:.1%}, one of the best three {found.top_3:.1%}, "
        f"micro F1 {found.overall.f1:.2f}."
    )
    print_some([*card.notes, *notes])


def _read(purpose: str, files: tuple[Path, ...], options: importing.ReadOptions) -> list[Patent]:
    reading = importing.read_openings([importing.Source.from_path(file, options) for file in files], ConsoleProgress())
    click.echo(f"{purpose}: ", nl=False)
    print_reading(reading)
    return reading.patents
