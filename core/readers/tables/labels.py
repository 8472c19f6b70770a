"""Labels from a table of patent numbers and categories."""

from dataclasses import replace

from ...domain.errors import InputError
from ...domain.labels import WrittenLabel
from ..reading import one_spelling
from ..source import Source
from .categories import has_unknown_role, row_label
from .identity import row_ids
from .nesting import with_nested_levels
from .table import Notices, Row, Table, chosen_tables, is_record, open_tables, quoted


def read_labels(source: Source) -> list[WrittenLabel]:
    """The labels in a file of `id, category[, second_category, role]`. Rows with no category are passed over."""
    tables = [_with_category(table) for table in chosen_tables(open_tables(source), source)]
    usable = [
        table for table in tables if table.has_categories and ("number" in table.columns or "id" in table.columns)
    ]
    if not usable:
        raise InputError(
            f"“{source.name}” needs a column “id” with the patents’ numbers and a column “category”. "
            f"Its columns are {quoted([heading for table in tables for heading in table.headings])}."
        )
    labels = []
    for table in usable:
        for row in table.rows:
            try:
                labels.append(_label(table, row))
            except InputError as error:
                raise InputError(f"{table.name}, row {row.number}: {error}") from error
    if not any(labels):
        raise InputError(f"No row of “{source.name}” has a category.")
    return one_spelling(filter(None, labels))


def _with_category(table: Table) -> Table:
    """In a file of labels, ticks are categories, and so are the one unknown column or several that nest."""
    if table.has_categories or not table.columns.keys() <= {"number", "id", "title", "note", "role"}:
        return table
    if len(table.tick_columns) > 1:
        return replace(table, columns=table.columns | {"tick": table.tick_columns})
    unused = set(range(len(table.headings))).difference(*table.columns.values())
    filled = [index for index in sorted(unused) if any(row[index] for row in table.rows)]
    if len(filled) == 1:
        return replace(table, columns=table.columns | {"category": filled})
    rows = [row.cells for row in table.rows]
    nested = (
        with_nested_levels(table.columns | {"category": [i, *filled]}, table.headings, rows, is_tree=False)
        for i in filled
    )
    return replace(table, columns=next((columns for columns in nested if "level" in columns), table.columns))


def _label(table: Table, row: Row) -> WrittenLabel | None:
    if not is_record(table, row):
        return None
    table.check_width(row)
    if has_unknown_role(table, row):
        raise InputError(f"The role “{table.cell(row, 'role')}” is neither “example” nor “reference”.")
    notices = Notices(table)
    if not (label := row_label(table, row, "", notices)):
        return None
    if not (ids := row_ids(table, row, notices)):
        raise InputError("It has a category but no patent number.")
    return replace(label, patent_id=ids[0])
