"""Reads patents from any files: tables, lists of numbers and USPTO weekly files."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar, cast

from ..domain.patents import Patent, distinct
from ..domain.progress import Progress, Step, silent
from ..domain.wording import counted, listed
from .reading import Reading, merge_readings
from .source import ReadOptions, Source
from .tables.identity import NO_COUNTRY
from .tables.patents import patent_tables, read_tables
from .tables.sheets import is_text, read_sheets
from .tables.table import Table, open_tables, tables_of
from .tables.text_files import ENCODINGS
from .tables.values import AMBIGUOUS_DATE
from .uspto.weekly import GrantReader, is_weekly, read_weekly, reading_order

T = TypeVar("T")
_CHARACTERS_KEPT = 3000  # more than any tagger reads after the abstract


def read_patents(sources: Sequence[Source], progress: Progress = silent) -> Reading:
    """Read tables, lists of numbers and USPTO weekly files, and merge what they say about each publication."""
    ordered = sorted(sources, key=lambda source: reading_order(source.name) if is_weekly(source) else 0)
    readings = [_read(source, progress) for source in ordered]
    return readings[0] if len(readings) == 1 else merge_readings(readings)


def read_openings(sources: Sequence[Source], progress: Progress = silent) -> Reading:
    """`read_patents`, keeping only the opening of a weekly file's claims and descriptions."""
    reader, weekly = GrantReader(progress=progress), list(filter(is_weekly, sources))
    grants = [_opening(patent) for source in weekly for patent in reader.patents(source)]
    tables = read_patents([source for source in sources if source not in weekly], progress)
    return merge_readings([tables, reader.reading(grants)])


class TableFile:
    """An uploaded table file. It is opened, and read, again only when an option that affects that step changes."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._steps: dict[str, tuple[object, Any]] = {}

    @property
    def has_encoding(self) -> bool:
        """Whether it is text, plain or zipped, and not a workbook."""
        return is_text(self.source) or self.source.name.lower().endswith(".zip")

    def sheets(self, options: ReadOptions) -> dict[str, bool]:
        """The names of the sheets that are not empty, and whether each is read."""
        shown = {table.sheet.name for table in self._shown(options)}
        return {table.sheet.name: table.sheet.name in shown for table in self._tables(options)}

    def columns(self, options: ReadOptions) -> dict[str, tuple[str, str]]:
        """For each column that is not empty, the field that it is read as and its first value."""
        return _filled_columns(self._shown(options))

    def headings(self, options: ReadOptions) -> tuple[str, ...]:
        """The headings of the sheets that are read. There are none unless every sheet has a header."""
        tables = self._shown(options)
        return distinct(it for table in tables for it in table.headings) if all(t.header_row for t in tables) else ()

    def read(self, options: ReadOptions, progress: Progress) -> Reading:
        """The file's patents."""
        source = replace(self.source, options=options)
        return self._cached("reading", options, lambda: read_tables(self._tables(options), source, progress))

    def description(self, options: ReadOptions, reading: Reading) -> str:
        """One line on how the file was read: its layout, rows, sheets and encoding."""
        tables = self._tables(options)
        used = patent_tables(tables, replace(self.source, options=options))
        layouts = distinct(table.layout.name for table in used)
        kind = f"an export from {listed(layouts)}" if layouts else "a table" if used[0].header_row else "a list"
        parts = [f"{self.source.name} was read as {kind}", counted(reading.rows, "row")]
        if len(tables) > 1:
            parts.append(f"{len(used)} of {len(tables)} sheets")
        if encoding := used[0].sheet.encoding:
            parts.append(ENCODINGS.get(encoding, encoding))
        return " · ".join(parts)

    def _shown(self, options: ReadOptions) -> list[Table]:
        tables = self._tables(options)
        chosen = [table for table in tables if table.sheet.name in options.sheets]
        return chosen or patent_tables(tables, replace(self.source, options=options)) or tables

    def _tables(self, options: ReadOptions) -> list[Table]:
        source = replace(self.source, options=replace(options, sheets=()))
        sheets = self._cached("sheets", options.encoding, lambda: read_sheets(source))
        step = "corrected" if options.columns else "guessed"
        return self._cached(step, source.options, lambda: tables_of(sheets, source))

    def _cached(self, step: str, key: object, make: Callable[[], T]) -> T:
        if step not in self._steps or self._steps[step][0] != key:
            self._steps[step] = key, make()
        return cast(T, self._steps[step][1])


def asks_for_options(reading: Reading) -> bool:
    """Whether a notice asks the user to choose a country or a date order."""
    return any(question in notice for notice in reading.notices for question in (NO_COUNTRY, AMBIGUOUS_DATE))


def _read(source: Source, progress: Progress) -> Reading:
    if is_weekly(source):
        return read_weekly(source, progress=progress)
    progress(Step(f"Opening {source.name}"))
    return read_tables(open_tables(source), source, progress)


def _opening(patent: Patent) -> Patent:
    return replace(patent, claims=patent.claims[:_CHARACTERS_KEPT], description=patent.description[:_CHARACTERS_KEPT])


def _filled_columns(tables: Sequence[Table]) -> dict[str, tuple[str, str]]:
    columns: dict[str, tuple[str, str]] = {}
    for table in tables:
        for index, (heading, field) in enumerate(table.meanings.items()):
            if example := next((row[index] for row in table.rows if row[index]), ""):
                columns.setdefault(heading, (field, example))
    return columns
