"""The label that a row gives its patent: from a path, from one column a level, from ticks or from the sheet's name."""

import re
import unicodedata

from ...domain.labels import Role, WrittenLabel
from ...domain.tree import SEPARATOR, CategoryPath, fold, split_path, with_comparisons
from .cells import without_markup
from .layouts import heading_key
from .table import TICKS, Notices, Row, Table

_ARROW = re.compile(r"[-=]{1,2}>|>>|[→›»＞]")
_SEVERAL = re.compile(r"\n *\n| \| |;;")
_FULL_WIDTH = re.compile(r"[！-～]+")
_NO_CATEGORY = frozenset({"-", "–", "—", "?", "n/a", "#n/a", "nan", "null"})
_YES = TICKS | {"yes", "y", "ja", "oui"}
# Imported labels were not drawn blind, so those of an earlier audit come back as references.
_ROLES: dict[str, Role] = {
    **dict.fromkeys(("example", "train", "training", "seed"), "example"),
    **dict.fromkeys(("reference", "ref", "test", "testing", "validation", "heldout", "holdout", "audit"), "reference"),
}


def written_path(cell: str) -> CategoryPath:
    """The names in a cell, which any kind of arrow may separate."""
    if cell.casefold() in _NO_CATEGORY:
        return ()
    cell = without_markup(cell).replace("**", "")
    return split_path(_ARROW.sub(SEPARATOR, _FULL_WIDTH.sub(lambda run: unicodedata.normalize("NFKC", run[0]), cell)))


def level_names(table: Table, cell: str) -> CategoryPath:
    """The names in a cell of a level column. Where there are several such columns, “> 5 kV” opens no new level."""
    return written_path(with_comparisons(cell) if len(table.columns["level"]) > 1 else cell)


def row_label(table: Table, row: Row, patent_id: str, notices: Notices) -> WrittenLabel | None:
    """The row's label, if it has one."""
    paths = _row_paths(table, row)
    if not paths:
        return None
    if len(paths) > 2:
        notices.add("is a third category and was left out: a patent has at most two.", row, None, paths[2][-1])
    if has_unknown_role(table, row):
        problem = "is neither “example” nor “reference”, so the row’s category was left out."
        notices.add(problem, row, *next(table.filled(row, "role")))
        return None
    role = _ROLES.get(heading_key(table.cell(row, "role")))
    return WrittenLabel(patent_id, paths[0], paths[1] if len(paths) > 1 else (), role)


def has_unknown_role(table: Table, row: Row) -> bool:
    """Whether the row states a role in a word that we do not know."""
    return heading_key(table.cell(row, "role")) not in {"", *_ROLES}


def _row_paths(table: Table, row: Row) -> list[CategoryPath]:
    if table.options.categories_from == "sheets":
        paths = [written_path(table.sheet.name)]
    elif "tick" in table.columns:
        ticked = (column for column, mark in table.filled(row, "tick") if mark.casefold() in _YES)
        paths = [written_path(table.headings[column]) for column in ticked]
    else:
        paths = [written_path(part) for part in _several(table.cell(row, "category"))]
        levels = tuple(name for _, cell in table.filled(row, "level") for name in level_names(table, cell))
        paths[0] = joined(levels, paths[0])
    paths.append(written_path(table.cell(row, "second_category")))
    return [path for path in dict.fromkeys(paths) if path]


def joined(levels: CategoryPath, category: CategoryPath) -> CategoryPath:
    """One path from level columns and a category column, which may repeat them or name the leaf under them."""
    if not levels or (len(category) > 1 and fold(category[0]) == fold(levels[0])):
        return category
    return levels if set(map(fold, category)) <= set(map(fold, levels)) else levels + category


def _several(cell: str) -> list[str]:
    # A semicolon or a single line break can be part of a name, unless a whole path stands on each side.
    paths = re.split(r"[;\n]", cell)
    return paths if all(len(written_path(path)) > 1 for path in paths) else _SEVERAL.split(cell)
