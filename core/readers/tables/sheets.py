"""From a file's bytes to sheets of text cells: workbooks, and CSV text with any separator and encoding."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from zipfile import ZipFile

from ...domain.collector import collector_paused
from ...domain.errors import InputError
from ..records import derwent, epo
from ..source import MAX_FILE_BYTES, ZIP_SIGNATURE, Source, open_zip, refusing_damage
from .allowance import MAX_ROWS, Allowance
from .cells import tidy, unguard
from .layouts import count_known_headings
from .text_files import open_lines
from .workbooks import workbook_sheets

MAX_SEPARATORS_IN_A_ROW = 1_000_000  # with its line breaks, and those inside its texts
HEADER_SEARCH_ROWS = 40
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_TABLE_ENDINGS = (".csv", ".tsv", ".txt", ".xml")
_WORKBOOK_ENDINGS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

_SEPARATORS = "\t,;|"
_NO_SEPARATOR = "\x1f"
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 200, 1_000_000
_FIGURES = re.compile(r"\d{5}")
_CODE_FENCE = re.compile(r"```\w*\s*")
_GROUPED_NUMBER = re.compile(r"(?:\(?\d+[.)] |\W )?[A-Za-z. ]*(?:\d\d/)?\d{1,3}(?:,\d{3})+[ A-Z\d]*+\s*")

# A patent's description can be far longer than the default of 131,072 characters.
csv.field_size_limit(MAX_FILE_BYTES)


@dataclass(frozen=True)
class Sheet:
    """Rows of text. A text file is one sheet with an `encoding` and no `name`."""

    name: str
    rows: list[list[str]]
    encoding: str = ""
    hidden: bool = False


def is_text(source: Source) -> bool:
    """Whether the file is neither a workbook nor an archive."""
    return not source.head(4).startswith((ZIP_SIGNATURE, _OLD_EXCEL))


@collector_paused()
def read_sheets(source: Source) -> list[Sheet]:
    """Every sheet of a workbook, every table in a zip file, or the one table in a text file."""
    allowance = Allowance(source.name, source.size())
    if is_text(source):
        sheets = [_text_sheet(source, allowance)]
    else:
        causes = "it is damaged, cut short or protected by a password"
        with refusing_damage(f"“{source.name}” cannot be opened: {causes}. Save or download it again."):
            sheets = _packed_sheets(source, allowance)
    if not any(any(row) for sheet in sheets for row in sheet.rows):
        raise InputError(f"“{source.name}” is empty.")
    return [replace(sheet, rows=derwent.with_worded_headings(sheet.rows)) for sheet in sheets]


def split_rows(text: str, name: str, separator: str = "") -> list[list[str]]:
    """The rows of a text, empty ones included so that their numbers match a spreadsheet's."""
    return _split_lines(io.StringIO(text, newline=""), name, Allowance(name, len(text)), separator)


def guess_separator(lines: list[str]) -> str:
    """The separator that yields the most known headings, or else rows of one width."""
    tables = {sep: list(csv.reader(lines, delimiter=sep, skipinitialspace=True)) for sep in _SEPARATORS}
    known = {
        sep: max((count_known_headings(row) for row in rows[:HEADER_SEARCH_ROWS] if _may_be_header(row)), default=0)
        for sep, rows in tables.items()
    }
    if any(known.values()):
        return max(known, key=known.__getitem__)
    if lines and count_known_headings([lines[0]]):
        return _NO_SEPARATOR
    if all(_GROUPED_NUMBER.fullmatch(line) for line in lines if "," in line):
        del tables[","]
    widths = {sep: Counter(len(row) for row in rows if len(row) > 1) for sep, rows in tables.items()}
    return max(widths, key=lambda sep: max(widths[sep].values(), default=0))


def _split_lines(lines: Iterator[str], name: str, allowance: Allowance, separator: str = "") -> list[list[str]]:
    sample, lines = _peeked(lines)
    separator = separator or guess_separator(list(io.StringIO(sample, newline="")))
    record: list[str] = []  # the lines of the present row
    rows: list[list[str]] = []
    width = 0
    recorded = _recorded_lines(lines, name, separator, record)
    for cells in csv.reader(recorded, delimiter=separator, skipinitialspace=True):
        allowance.check_row(len(rows) + 1)
        # Later steps look at every column in every row, so the whole rectangle counts.
        widening = max(len(cells) - width, 0)
        allowance.add_cells(widening * len(rows) + (width := width + widening))
        if len(record) > 1 and not _quotes_pair_up(record, separator):
            raise InputError(
                f"In “{name}”, row {len(rows) + 1} opens a quotation mark that is not closed, so the rows after it "
                "cannot be told apart. Mend that row, or export the file again if it was cut short."
            )
        fence = len(cells) == 1 and _CODE_FENCE.fullmatch(cells[0])
        rows.append([] if fence else [cell and unguard(tidy(cell)) for cell in cells])
        record.clear()
    return rows


def _peeked(lines: Iterator[str]) -> tuple[str, Iterator[str]]:
    """The opening of a text, and all its lines."""
    first = list(islice(lines, _SAMPLE_LINES))
    return "".join(first)[:_SAMPLE_CHARACTERS], chain(first, lines)


def _may_be_header(row: list[str]) -> bool:
    """A record may hold a known heading by chance, as a list of countries holds Indonesia's “ID”."""
    return len(row) > 1 and not any(map(_FIGURES.search, row))


def _text_sheet(source: Source, allowance: Allowance, name: str = "") -> Sheet:
    if epo.is_ops(source.head()):
        return Sheet(name, _tidied(epo.ops_rows(source.read(), source.name), allowance))
    with open_lines(source) as (lines, encoding):
        opening, lines = _peeked(lines)
        if not derwent.is_plain_text(opening):
            return Sheet(name, _split_lines(lines, source.name, allowance), encoding)
        records = list(islice(derwent.plain_records(_counted_lines(lines, allowance)), MAX_ROWS + 1))
    allowance.check_row(len(records) + 1)
    return Sheet(name, _tidied(derwent.rows_of(records), allowance), encoding)


def _counted_lines(lines: Iterable[str], allowance: Allowance) -> Iterator[str]:
    for line in lines:
        allowance.add_cells(1)
        yield line.rstrip("\r\n")


def _tidied(rows: Iterable[list[str]], allowance: Allowance) -> list[list[str]]:
    tidied = []
    for number, row in enumerate(rows, 1):
        allowance.check_row(number)
        allowance.add_cells(len(row))
        tidied.append([cell and tidy(cell) for cell in row])
    return tidied


def _packed_sheets(source: Source, allowance: Allowance) -> list[Sheet]:
    data = source.read()
    if data.startswith(ZIP_SIGNATURE):
        with _counted_zip(data, allowance) as archive:
            if _WORKBOOK_PARTS.isdisjoint(archive.namelist()):
                return _zipped_tables(archive, source, allowance)
    return [Sheet(name, rows, hidden=hidden) for name, rows, hidden in workbook_sheets(data, allowance)]


def _counted_zip(data: bytes, allowance: Allowance) -> ZipFile:
    archive = open_zip(io.BytesIO(data), allowance.name)
    allowance.add_bytes(sum(member.file_size for member in archive.infolist()))
    return archive


def _zipped_tables(archive: ZipFile, source: Source, allowance: Allowance) -> list[Sheet]:
    sheets = []
    for member in archive.infolist():
        name = member.filename
        if name.startswith("__MACOSX") or not name.lower().endswith(_WORKBOOK_ENDINGS + _TABLE_ENDINGS):
            continue
        with archive.open(member) as stream:
            data = stream.read(member.file_size + 1)  # with no size, zipfile unpacks past what a member declares
        if name.lower().endswith(_WORKBOOK_ENDINGS):
            if data.startswith(ZIP_SIGNATURE):
                _counted_zip(data, allowance).close()
            inner = workbook_sheets(data, allowance)
            sheets += [Sheet(f"{name}: {title}", rows, hidden=hidden) for title, rows, hidden in inner]
        elif not name.lower().endswith(".xml") or epo.is_ops(data):
            allowance.add_sheets()
            sheets.append(_text_sheet(replace(source, name=name, data=data), allowance, name))
    if not sheets:
        raise InputError(f"“{source.name}” is not a workbook, and holds no table, export or USPTO weekly file.")
    return sheets


def _quotes_pair_up(lines: list[str], separator: str) -> bool:
    try:
        list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    return True


def _recorded_lines(lines: Iterable[str], name: str, separator: str, record: list[str]) -> Iterator[str]:
    """The lines, each added to `record`. A row is measured here, before the CSV reader makes a cell of every part."""
    separators = 0
    for line in lines:
        separators = (separators if record else 0) + line.count(separator) + 1
        if separators > MAX_SEPARATORS_IN_A_ROW:
            raise InputError(
                f"A row of “{name}” has more than {MAX_SEPARATORS_IN_A_ROW:,} separators and line breaks, which is "
                "the limit. Look for a quotation mark that is not closed."
            )
        record.append(line)
        yield line
    record.append("")  # a last row that asks for a further line has an open quotation mark
