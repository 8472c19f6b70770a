"""Writing CSV files and sheets, in which no text runs as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ...domain.labels import WrittenLabel
from ...domain.patents import DATA_FIELDS, Patent, in_order
from ...domain.tree import SEPARATOR, names_off_topic
from ...domain.wording import shortened
from .cells import FORMULA_START

if TYPE_CHECKING:  # pandas is imported late, because reading a file needs none of its 70 MB
    import pandas as pd

LIST_SEPARATOR = "; "
CELL_LENGTH = 32_767
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]+")


def rows_csv(rows: Iterable[Iterable[str]]) -> bytes:
    """Rows as CSV in which no text runs as a formula. It starts with the byte-order mark that tells Excel UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows(map(guard, row) for row in rows)
    return text.getvalue().encode("utf-8-sig", "replace")


def table_csv(frame: "pd.DataFrame") -> bytes:
    """`rows_csv` for a frame, whose cells need not be text."""
    import pandas as pd

    safe = frame.rename(columns=_guarded)
    for position, dtype in enumerate(safe.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            safe.isetitem(position, pd.array([_guarded(cell) for cell in safe.iloc[:, position]], dtype=object))
    return safe.to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig", "replace")


def patents_csv(patents: Iterable[Patent], labels: Iterable[WrittenLabel] = (), headings: Sequence[str] = ()) -> bytes:
    """Patents, and their labels if there are any, in the form that `read_patents` gives back unchanged."""
    columns = _patent_columns(list(patents), labels, headings)
    return rows_csv([columns, *zip(*columns.values(), strict=True)])


def patents_table(
    patents: Iterable[Patent], labels: Iterable[WrittenLabel] = (), headings: Sequence[str] = ()
) -> "pd.DataFrame":
    """The cells of `patents_csv`, all as text. Own columns follow the order of `headings`."""
    import pandas as pd

    return pd.DataFrame(_patent_columns(list(patents), labels, headings), dtype=object)


def guard(cell: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return "'" + cell if FORMULA_START.match(cell) else cell


def printable(text: str) -> str:
    """Text on one line, without the characters that XML forbids."""
    return text if text.isprintable() else _UNPRINTABLE.sub(" ", text)


def clipped(text: str, most: int) -> str:
    """Printable text, cut with an ellipsis if it is longer than `most`."""
    return shortened(printable(text), most)


def literal_sheet(workbook: Any, name: str | None = None) -> Any:
    """Add a sheet on which `write` never takes a string for a formula or a link."""
    sheet = workbook.add_worksheet(name)
    sheet.add_write_handler(str, _write_literally)
    return sheet


def _write_literally(sheet: Any, row: int, column: int, text: str, style: Any = None) -> int:
    # Excel counts an emoji as two characters.
    cell = clipped(text, CELL_LENGTH if text.isascii() or max(text) <= "\uffff" else CELL_LENGTH // 2)
    if cell.startswith("<r>") and cell.endswith("</r>"):  # XlsxWriter would copy this into the file as raw XML
        cell = cell[: CELL_LENGTH - 1] + " "
    return int(sheet.write_string(row, column, cell, style) if cell else sheet.write_blank(row, column, None, style))


def _patent_columns(
    patents: Sequence[Patent], labels: Iterable[WrittenLabel], headings: Sequence[str]
) -> dict[str, list[str]]:
    columns = {name: [_cell(getattr(patent, name)) for patent in patents] for name in ("id", *DATA_FIELDS)}
    if any(patent.origins for patent in patents):
        columns["origins"] = [_cell(tuple(map(": ".join, patent.origins.items()))) for patent in patents]
    if by_patent := _one_each(labels):
        found = [by_patent.get(patent.id) for patent in patents]
        columns["category"] = [SEPARATOR.join(label.category) if label else "" for label in found]
        columns["second_category"] = [_cell(tuple(map(SEPARATOR.join, it.others))) if it else "" for it in found]
        columns["role"] = [(label.role or "") if label else "" for label in found]
    for heading in in_order((heading for patent in patents for heading in patent.columns), headings):
        columns[heading] = [patent.columns.get(heading, "") for patent in patents]
    return columns


def _one_each(labels: Iterable[WrittenLabel]) -> dict[str, WrittenLabel]:
    """Each patent's first label, with the categories of its later rows after its own."""
    by_patent: dict[str, WrittenLabel] = {}
    for label in (label for label in labels if label.paths):
        first = by_patent.setdefault(label.patent_id, label)
        if first is not label and not any(map(names_off_topic, first.paths + label.paths)):
            by_patent[label.patent_id] = replace(first, others=tuple(dict.fromkeys(first.paths + label.paths))[1:])
    return by_patent


def _cell(value: object) -> str:
    if isinstance(value, tuple):
        return LIST_SEPARATOR.join(value)
    return "" if value is None else str(value)


def _guarded(cell: object) -> object:
    return guard(cell) if isinstance(cell, str) else cell
