"""Rows of cells from CSV text, whatever separates them."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from ...domain.errors import InputError
from ..source import MAX_CELLS, MAX_FILE_BYTES, MAX_ROWS
from .cells import tidy, unguard
from .layouts import HEADER_SEARCH_ROWS, count_known_headings

_SEPARATORS = "\t,;|"
_NO_SEPARATOR = "\x1f"
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_CODE_FENCE = re.compile(r"```\w*\s*")
_GROUPED_NUMBER = re.compile(r"[A-Za-z. ]*(?:\d\d/)?\d{1,3}(?:,\d{3})+[ A-Z\d]*+\s*")

# A patent's description can be far longer than the default of 131,072 characters.
csv.field_size_limit(MAX_FILE_BYTES)


def split_rows(text: str, name: str, separator: str = "") -> list[list[str]]:
    """The rows of a text, empty ones included so that their numbers match a spreadsheet's."""
    sample = [line[0] for line in islice(_LINE.finditer(text), 200)]
    separator = separator or guess_separator(sample)
    record: list[str] = []  # the lines of the present row
    rows: list[list[str]] = []
    for cells in csv.reader(_recorded_lines(text, record), delimiter=separator, skipinitialspace=True):
        if len(rows) > MAX_ROWS:
            raise InputError(f"“{name}” has more than {MAX_ROWS:,} rows, which is the limit. Split it up.")
        if len(record) > 1 and not _quotes_pair_up(record, separator):
            raise InputError(
                f"In “{name}”, row {len(rows) + 1} opens a quotation mark that is not closed, so the rows after it "
                "cannot be told apart. Mend that row, or export the file again if it was cut short."
            )
        fence = len(cells) == 1 and _CODE_FENCE.fullmatch(cells[0])
        rows.append([] if fence else [unguard(tidy(cell)) for cell in cells])
        record.clear()
    if len(rows) * (width := max(map(len, rows), default=0)) > MAX_CELLS:
        raise InputError(f"“{name}” has {len(rows):,} rows of up to {width:,} cells; the limit is {MAX_CELLS:,} cells.")
    return rows


def guess_separator(lines: list[str]) -> str:
    """The separator that yields the most known headings, or else rows of one width."""
    tables = {sep: list(csv.reader(lines, delimiter=sep, skipinitialspace=True)) for sep in _SEPARATORS}
    known = {
        sep: max((count_known_headings(row) for row in rows[:HEADER_SEARCH_ROWS] if len(row) > 1), default=0)
        for sep, rows in tables.items()
    }
    if any(known.values()):
        return max(known, key=known.__getitem__)
    if lines and count_known_headings([lines[0]]):
        return _NO_SEPARATOR
    if all(_GROUPED_NUMBER.fullmatch(line) for line in lines if "," in line):
        del tables[","]
    regularity = {sep: _rows_of_one_width(rows) for sep, rows in tables.items()}
    return max(regularity, key=regularity.__getitem__)


def _rows_of_one_width(rows: list[list[str]]) -> int:
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)


def _quotes_pair_up(lines: list[str], separator: str) -> bool:
    try:
        list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    return True


def _recorded_lines(text: str, record: list[str]) -> Iterator[str]:
    for line in _LINE.finditer(text):
        record.append(line[0])
        yield line[0]
    record.append("")  # a last row that asks for a further line has an open quotation mark
