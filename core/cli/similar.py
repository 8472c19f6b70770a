"""The `similar` command."""

from pathlib import Path

import click

from ..domain.errors import EncoderUnavailable, InputError
from ..domain.wording import counted
from ..services import importing
from ..services import similar as service
from .console import EXISTING_FILE, ConsoleProgress, OutputTable, print_reading, print_some, refuse_overwriting
from .table_options import read_options

_EMBEDDING = click.Choice(list(service.EMBEDDINGS), case_sensitive=False)


@click.command()
@click.argument("files", nargs=-1, required=True, type=EXISTING_FILE)
@click.option("--text", required=True, help="A few words, an abstract, or the number of a patent in the files.")
@click.option("--top", type=click.IntRange(min=1), default=10, show_default=True, help="How many families to list.")
@click.option("--query", default="", help="Among the nearest, put first those that are about this.")
@click.option("--embedding", type=_EMBEDDING, default="combined", show_default=True)
@click.option("--encoder", default=service.AUTOMATIC, help="A Hugging Face name, a folder, “auto” or “none”.")
@read_options
@click.option("--out", type=OutputTable(), help="A CSV file to write, in place of printing the list.")
def similar(
    files: tuple[Path, ...],
    text: str,
    top: int,
    query: str,
    embedding: service.Embedding,
    encoder: str,
    out: Path | None,
    options: importing.ReadOptions,
) -> None:
    """List the patents that are most like a text, one for each family."""
    service.check_text(text)
    if reason := service.why_unavailable(embedding, encoder):
        raise InputError(reason)
    if out:
        refuse_overwriting(out, *files)
    progress = ConsoleProgress()
    reading = importing.read_patents([importing.Source.from_path(file, options) for file in files], progress=progress)
    print_reading(reading)
    try:
        table, cautions = service.in_patents(reading.patents, text, query, top, embedding, encoder, progress)
    except EncoderUnavailable as error:
        raise EncoderUnavailable(f"{error} To go on without embeddings, use --embedding tfidf.") from error
    print_some(cautions)
    if out:
        service.write_whole(out, importing.table_csv(table))
    else:
        for id_, similarity, title in zip(table["id"], table["similarity"], table["title"], strict=True):
            click.echo(f"{similarity:.2f}  {id_}  {' '.join(title.split())}")
    if out or len(table) < top:
        click.echo(f"Found {counted(len(table), 'similar family')}.")
