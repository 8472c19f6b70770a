"""The `similar` command."""

from pathlib import Path

import click

from ..analysis.similarity import (
    EMBEDDINGS,
    WITH_LANGUAGE_MODEL,
    Embedding,
    Index,
    check_text,
    matches_table,
    more_like,
    subject_named,
    why_unavailable,
)
from ..domain.errors import EncoderUnavailable, InputError
from ..domain.wording import counted
from ..features.corpus import PreparedCorpus
from ..features.embedding import DEFAULT_ENCODER, NO_ENCODER
from ..features.space import FeatureSpace
from ..readers.files import read_patents
from ..readers.source import ReadOptions, Source
from ..readers.tables.writing import table_csv
from ..storage.folders import write_whole
from .console import EXISTING_FILE, ConsoleProgress, OutputTable, print_reading, print_some, refuse_overwriting
from .options import read_options


@click.command()
@click.argument("files", nargs=-1, required=True, type=EXISTING_FILE)
@click.option("--text", required=True, help="A few words, an abstract, or the number of a patent in the files.")
@click.option("--top", type=click.IntRange(min=1), default=10, show_default=True, help="How many families to list.")
@click.option("--query", default="", help="Among the nearest, put first those that are about this.")
@click.option(
    "--embedding", type=click.Choice(list(EMBEDDINGS), case_sensitive=False), default="combined", show_default=True
)
@click.option("--encoder", default=DEFAULT_ENCODER, help="A Hugging Face name, a folder, or “none”.")
@read_options
@click.option("--out", type=OutputTable(), help="A CSV file to write, in place of printing the list.")
def similar(
    files: tuple[Path, ...],
    text: str,
    top: int,
    query: str,
    embedding: Embedding,
    encoder: str,
    out: Path | None,
    options: ReadOptions,
) -> None:
    """List the patents that are most like a text, one for each family."""
    check_text(text)
    if reason := why_unavailable(embedding, encoder):
        raise InputError(reason)
    if out:
        refuse_overwriting(out, *files)
    progress = ConsoleProgress()
    reading = read_patents([Source.from_path(file, options) for file in files], progress=progress)
    print_reading(reading)
    if not reading.patents:
        raise InputError("The files hold no patent to search.")
    prepared = PreparedCorpus.of(reading.patents)
    subject = subject_named(prepared, text)
    try:
        space = FeatureSpace.of(prepared.corpus, encoder if embedding in WITH_LANGUAGE_MODEL else NO_ENCODER, progress)
    except EncoderUnavailable as error:
        raise EncoderUnavailable(f"{error} To go on without embeddings, use --embedding tfidf.") from error

    matches = more_like(Index.of(prepared.corpus, space, embedding, progress), subject, query, top)
    table = matches_table(prepared.corpus, matches)
    print_some(matches.cautions)
    if out:
        write_whole(out, table_csv(table))
    else:
        for id_, similarity, title in zip(table["id"], table["similarity"], table["title"], strict=True):
            click.echo(f"{similarity:.2f}  {id_}  {' '.join(title.split())}")
    if out or len(table) < top:
        click.echo(f"Found {counted(len(table), 'similar family', 'similar families')}.")
