"""The `read` command."""

from pathlib import Path

import click

from ..domain.errors import InputError
from ..domain.wording import listed
from ..readers.files import is_weekly, read_patents
from ..readers.source import ReadOptions, Source
from ..readers.tables.writing import patents_csv
from ..readers.uspto.grant_filter import EVERY_GRANT, PATENT_TYPES, GrantFilter
from ..readers.uspto.weekly import GrantReader, reading_order, write_grants
from ..storage.folders import write_whole
from .console import EXISTING_FILE, ConsoleProgress, OutputTable, print_reading, refuse_overwriting
from .options import read_options


@click.command()
@click.argument("files", nargs=-1, required=True, type=EXISTING_FILE)
@click.option("--out", required=True, type=OutputTable(), help="The CSV file to write.")
@click.option("--type", "types", multiple=True, help=f"Keep USPTO grants of this type: {', '.join(PATENT_TYPES)}.")
@click.option("--keyword", "keywords", multiple=True, help="Keep USPTO grants with this in title, abstract or claims.")
@click.option("--code", "codes", multiple=True, help="Keep USPTO grants under this CPC or IPC code.")
@read_options
def read(
    files: tuple[Path, ...],
    out: Path,
    types: tuple[str, ...],
    keywords: tuple[str, ...],
    codes: tuple[str, ...],
    options: ReadOptions,
) -> None:
    """Merge exports, lists and USPTO weekly files into one clean table of patents."""
    refuse_overwriting(out, *files)
    keep = GrantFilter.from_written(types, keywords, codes)
    tables = [file.name for file in files if not is_weekly(Source.from_path(file))]
    if not tables:
        reader = GrantReader(keep, ConsoleProgress())
        weeks = sorted(files, key=lambda file: reading_order(file.name))
        write_grants((patent for file in weeks for patent in reader.file(file)), out)
        print_reading(reader.reading([]), already_written=reader.kept)
    elif keep != EVERY_GRANT:
        raise InputError(f"--type, --keyword and --code filter USPTO weekly files only, not {listed(tables)}.")
    else:
        reading = read_patents([Source.from_path(file, options) for file in files], progress=ConsoleProgress())
        write_whole(out, patents_csv(reading.patents, reading.labels))
        print_reading(reading)
