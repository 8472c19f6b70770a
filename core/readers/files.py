"""Patents from any files that a user has."""

from collections.abc import Sequence
from dataclasses import replace

from ..domain.patents import Patent
from ..domain.progress import Progress, silent
from .reading import Reading, merge_readings
from .source import Source
from .tables.patents import read_table_file
from .tables.sheets import holds_zipped_tables
from .uspto.weekly import GrantReader, is_weekly_file, read_weekly, reading_order

_CHARACTERS_KEPT = 3000  # more than any tagger reads after the abstract


def read_patents(sources: Sequence[Source], progress: Progress = silent) -> Reading:
    """Read tables, lists of numbers and USPTO weekly files, and merge what they say about each publication."""
    ordered = sorted(sources, key=lambda source: reading_order(source.name) if is_weekly(source) else 0)
    return merge_readings([_read(source, progress) for source in ordered])


def is_weekly(source: Source) -> bool:
    """Whether this is one of the USPTO's weekly grant files, plain or zipped."""
    return is_weekly_file(source.name, source.head()) and not holds_zipped_tables(source)


def _read(source: Source, progress: Progress) -> Reading:
    if not is_weekly(source):
        return read_table_file(source, progress)
    with source.open() as stream:
        return read_weekly(source.name, stream, progress=progress)


def read_openings(sources: Sequence[Source], progress: Progress = silent) -> Reading:
    """`read_patents`, keeping only the opening of a weekly file's claims and descriptions."""
    reader, grants = GrantReader(progress=progress), []
    weekly = [source for source in sources if is_weekly(source)]
    for source in weekly:
        with source.open() as stream:
            grants += [_opening(patent) for patent in reader.patents(source.name, stream)]
    tables = read_patents([source for source in sources if source not in weekly], progress)
    return merge_readings([tables, reader.reading(grants)])


def _opening(patent: Patent) -> Patent:
    return replace(patent, claims=patent.claims[:_CHARACTERS_KEPT], description=patent.description[:_CHARACTERS_KEPT])
