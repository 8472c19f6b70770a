"""The workbook of figures and their concepts, which a person can correct and upload again."""

import io
from collections.abc import Mapping, Sequence

import xlsxwriter

from ..analysis.drawings import Results
from ..domain.figures import Figure
from ..readers.figures.captions import EDITABLE
from ..readers.tables.writing import guard, literal_sheet

_WIDTHS = {"file": 30, "source": 9, "confidence": 12, "page": 7, "caption": 90}
_USUAL_WIDTH = 20


def concepts_workbook(results: Results, figures: Sequence[Figure], labels: Mapping[str, str]) -> bytes:
    """Every figure that the model has seen, with its concept."""
    shown = results.table(figures, labels)
    ids = [figure.id for figure in figures if figure.id in results.row_of]
    table = shown.assign(figure_id=ids, **{f"sent_{name}": shown[name] for name in EDITABLE})
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet, as_typed = literal_sheet(book, "Concepts"), book.add_format({"num_format": "@"})
        for place, (name, cells) in enumerate(table.items()):
            style = None if name == "confidence" else as_typed  # or Excel would turn a typed 007 into 7
            sheet.set_column(place, place, _WIDTHS.get(str(name), _USUAL_WIDTH), style, {"hidden": name not in shown})
            sheet.write_column(1, place, [guard(cell) if style else cell for cell in cells])
        sheet.write_row(0, 0, table.columns, book.add_format({"bold": True, "bottom": 1}))
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, len(table), len(table.columns) - 1)
    return file.getvalue()
