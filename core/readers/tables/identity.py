"""The publication number or own id that a row states."""

import re
from itertools import zip_longest

from ...domain.errors import InputError
from ...domain.numbers import OFFICES, lost_digits, patent_id, publication_id
from .cells import one_line, split_list
from .layouts import heading_key
from .table import Notices, Row, Table

# A comma separates two numbers only before a country code: `7,654,321` is one.
NUMBER_SEPARATOR = re.compile(r", ?(?=[A-Z]{2}[ -]?[A-Z]{0,2}\d)")
_BARE_NUMBER = re.compile(r"(?:(?:D|RE|PP|H)[. ]{0,2})?\d[\d ,.-]{2,20}\d(?:[ -]?[A-Z]\d?)?\*?", re.IGNORECASE)
_APPLICATION_HEADING = re.compile(
    r"(?:app|appl|appln|application)(?:id|no|nr|num|number)|anmeldenummer|申请号|出願番号"
)
NO_COUNTRY = "names no country, so it was kept as written. Choose the country to get links and to fetch its text."


def row_ids(table: Table, row: Row, notices: Notices) -> list[str]:
    """The row's id followed by any other numbers in the same cell; empty if the row states none."""
    for column, cell in table.filled(row, "number"):
        kinds = split_list(table.cell(row, "kind"))
        written = split_list(cell, NUMBER_SEPARATOR)
        try:
            ids = [
                publication_id(number, _country(table, row), kind)
                for number, kind in zip_longest(written, kinds[: len(written)], fillvalue="")
            ]
        except InputError:
            lacks_only_country = _BARE_NUMBER.fullmatch(cell)
            if lost_digits(cell) or (len(table.columns) == 1 and not lacks_only_country):
                raise
            if re.search(r"\d", cell) and not cell.startswith("http"):
                problem = NO_COUNTRY if lacks_only_country else "is not a publication number; it serves as the id."
                notices.add(problem, row, column, cell)
                return [_own_id(number) for number in written]
        else:
            if ids:
                return list(dict.fromkeys(ids))
    if cell := table.cell(row, "id"):
        is_number = lost_digits(cell) or (table.options.country and _BARE_NUMBER.fullmatch(cell))
        return [publication_id(cell, table.options.country) if is_number else _own_id(cell)]
    # PATENTSCOPE's application id is an internal key, except that a WO application's is its publication number.
    return re.findall(r"\bWO(?:19|20)\d{8}\b", application_of(table, row))[:1]


def application_of(table: Table, row: Row) -> str:
    """The row's application number, or the database's key for it; empty if it states neither."""
    keys = sorted((heading_key(heading), index) for index, heading in enumerate(table.headings))
    cells = (row[index] for key, index in keys if _APPLICATION_HEADING.fullmatch(key))
    return next((cell for cell in cells if re.search(r"\d", cell)), "")


def _own_id(cell: str) -> str:
    return patent_id(re.sub(r"^(\d+)\.0$", r"\1", one_line(cell)))


def _country(table: Table, row: Row) -> str:
    stated = table.cell(row, "country").upper()
    return stated if stated in OFFICES else table.options.country or table.layout.country
