"""Patents from any files that a user has."""

from collections.abc import Sequence

from ..progress import Progress, silent
from .merging import merge_readings
from .reading import Reading
from .source import Source
from .tables.patents import read_table_file
from .tables.sheets import holds_zipped_tables
from .uspto.weekly import is_weekly_file, read_weekly, reading_order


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
