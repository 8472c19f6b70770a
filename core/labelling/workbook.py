"""Labels out to Excel for a colleague.

Hidden columns remember what each row said, when it left, and which node each category was. `returned` reads them.
"""

import io
from collections.abc import Sequence
from typing import Any

import xlsxwriter

from ..sources.tables.cells import guard, tidy
from ..sources.tables.table import Row, Table
from ..tree.labels import UNSURE
from ..tree.model import OFF_TOPIC, Tree, fold
from ..tree.predictions import Predictions
from .decisions import place_in_words
from .desk import Desk

SENT, SENT_SECOND, PICKED, SENT_AFTER = "Sent as", "Second sent as", "Picked by", "Sent after change"
NODE_KEY = "Category key"  # not “Id”, which would make the list of categories a sheet of patents
# Heading and width. A column with no width is hidden.
COLUMNS = {
    "Id": 18,
    "Title": 36,
    "Abstract": 80,
    "Category": 38,
    "Second category": 30,
    "The model suggests": 38,
    "Owner": 26,
    "Year": 7,
    "Role": 0,
    SENT: 0,
    SENT_SECOND: 0,
    PICKED: 0,
    SENT_AFTER: 0,
}
LONGEST_CELL = 32_000
_ROW_HEIGHT = 105


def labels_workbook(desk: Desk, predictions: Predictions, to_label: Sequence[int], *, labelled: bool = True) -> bytes:
    """A workbook of the families `to_label`, then those that have a label. Audited families stay out."""
    wanted = dict.fromkeys([*to_label, *(desk.labels if labelled else ())])
    rows = [row for row in wanted if row not in desk.audited]
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = _sheet(book, "Labels", COLUMNS, [_cells(desk, predictions, row) for row in rows])
        sheet.set_default_row(_ROW_HEIGHT)
        sheet.freeze_panes(1, 2)
        sheet.autofilter(0, 0, len(rows), len(COLUMNS) - 1)
        categories = _categories(desk.tree)
        _sheet(book, "Categories", {"Category": 60, "Scope note": 60, "Keywords": 60, NODE_KEY: 0}, categories)
        for heading, choices in (("Category", len(categories)), ("Second category", len(desk.tree.nodes))):
            column = list(COLUMNS).index(heading)
            drop_down = {"validate": "list", "source": f"=Categories!$A$2:$A${choices + 1}"}
            drop_down["error_type"] = "warning"  # other spellings are understood too, so Excel must let them through
            sheet.data_validation(1, column, max(1, len(rows)), column, drop_down)
    return file.getvalue()


def hidden_cell(table: Table, row: Row, heading: str) -> str | None:
    """A cell of a hidden column, as it came back. None if the table lacks that column."""
    return next((row[at] for at, written in enumerate(table.headings) if fold(written) == fold(heading)), None)


def _cells(desk: Desk, predictions: Predictions, row: int) -> list[str | int]:
    tree, patent, label = desk.tree, desk.patent(row), desk.labels.get(row)
    # Guarded, because a choice from a drop-down is entered as if it were typed.
    first = guard(place_in_words(tree, label.node)) if label else ""
    second = guard(tree.path(label.second_node)) if label and label.second_node else ""
    guesses = [] if label and label.role != "example" else predictions.ranked(row)
    return [
        patent.id,
        patent.title,
        patent.abstract or patent.claims,
        first,
        second,
        "\n".join(f"{probability:.0%}  {tree.path(node)}" for node, probability in guesses),
        "; ".join(patent.assignee),
        patent.year or "",
        label.role if label else "",
        first,
        second,
        label.chosen_by if label else "queue",
        desk.last_change,
    ]


def _categories(tree: Tree) -> list[list[str]]:
    return [
        *([guard(tree.path(node)), tree[node].note, "; ".join(tree[node].keywords), node] for node in tree.walk()),
        [tree.path(OFF_TOPIC), "Outside this landscape.", "; ".join(tree.off_topic_keywords), ""],
        [place_in_words(tree, UNSURE), "Cannot be told from this text.", "", ""],
    ]


def _sheet(book: Any, name: str, columns: dict[str, int], rows: Sequence[Sequence[str | int]]) -> Any:
    sheet, heading = book.add_worksheet(name), book.add_format({"bold": True, "bottom": 1, "bg_color": "#f2f5f4"})
    body = book.add_format({"text_wrap": True, "valign": "top"})
    for column, (title, width) in enumerate(columns.items()):
        sheet.set_column(column, column, width or None, body, {"hidden": not width})
        sheet.write_string(0, column, title, heading)
    sheet.set_row(0, 20)
    for number, cells in enumerate(rows, 1):
        for column, cell in enumerate(cells):
            if isinstance(cell, int):
                sheet.write_number(number, column, cell, body)
            elif cell:
                sheet.write_string(number, column, tidy(cell)[:LONGEST_CELL], body)
    return sheet
