"""A patent's fields from the cells of one row."""

import re
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import chain
from typing import Any, get_args

from ...domain.codes import normalise_code, packed_group_digits
from ...domain.countries import country_code
from ...domain.dates import DateOrder, evident_orders, is_ambiguous, iso_date, written_dates
from ...domain.errors import InputError
from ...domain.families import database_keys
from ...domain.legal_status import legal_status
from ...domain.names import Party, parties_in
from ...domain.numbers import patent_id, publication_id
from ...domain.patents import DATA_FIELDS, DATE_FIELDS, Origin, distinct
from .cells import (
    BLANK_VALUES,
    BLANKS,
    COUNTRY_SEPARATOR,
    nested_records,
    one_line,
    prose,
    split_list,
    whole_number,
    without_markup,
)
from .layouts import COMMA_BETWEEN_NAMES
from .table import Notices, Row, Table
from .written_numbers import NUMBER_SEPARATOR, listed_status, without_status

AMBIGUOUS_DATE = "could have the day or the month first, so only its year was kept. Choose the date order."

_PERSON_FIELDS = ("assignee_given_name", "assignee_surname")
_GATHERED_FIELDS = frozenset({"cpc", "ipc", "citations"})
_WORDED_FIELDS = frozenset({"title", "assignee_country", "family_countries", "status"})
_CODE_REMARK = re.compile(r"\([^()]*\):?|\[[\d.]+\]")
# A comma also stands inside an FI code, such as `B01D53/14,200@A`.
_CODE_SEPARATOR = re.compile(r"[,，、](?!\d{3}\b|[A-Z]\b)|\s(?=[A-HY]\d\d[A-Z])")
# A family is known by its lowest members' keys. One would not do, since a later export may add a lower one.
_FAMILY_KEYS = 4
_SAMPLE_ROWS = 2_000


class ValueReader:
    """Reads the rows of one table, and notes what it cannot use."""

    def __init__(self, table: Table, notices: Notices) -> None:
        self._table = table
        self._notices = notices
        self._name_separator = COMMA_BETWEEN_NAMES if table.layout.commas_part_names else None
        self._date_orders = self._settle_date_orders()
        self._group_digits = {
            column: packed_group_digits(row[column] for row in table.rows[:_SAMPLE_ROWS])
            for scheme in ("cpc", "ipc")
            for column in table.columns.get(scheme, ())
        }
        owners = lru_cache(maxsize=10_000)(partial(self._parties, people=False))  # a few owners hold most patents
        readers: dict[str, Callable[[Row, int, str], Any]] = {
            "title": lambda row, column, cell: one_line(prose(cell)),
            "status": lambda row, column, cell: one_line(cell),
            "family_id": lambda row, column, cell: _family_id(cell),
            "family_keys": lambda row, column, cell: tuple(sorted(split_list(cell))[:_FAMILY_KEYS]),
            **dict.fromkeys(("figure_links", "database_families"), lambda row, column, cell: tuple(split_list(cell))),
            "origins": lambda row, column, cell: _origins(cell),
            "priority_date": lambda *cell: min(self._dates(*cell), default=""),
            **dict.fromkeys(DATE_FIELDS[1:], lambda *cell: next(iter(self._dates(*cell)), "")),
            **dict.fromkeys(("abstract", "description", "claims"), lambda row, column, cell: prose(cell)),
            **dict.fromkeys(("assignee_country", "family_countries"), lambda row, column, cell: _countries(cell)),
            **dict.fromkeys(("family_members", "citations"), self._numbers),
            **dict.fromkeys(("cpc", "ipc"), self._codes),
            "assignee": lambda row, column, cell: owners(cell),
            "inventors": lambda row, column, cell: distinct(it.name for it in self._parties(cell, people=True)),
            **dict.fromkeys(("family_size", "times_cited"), self._count),
        }
        self._readers = {name: reader for name, reader in readers.items() if name in table.columns}

    def values(self, row: Row) -> dict[str, Any]:
        """The fields of `Patent` that the row fills."""
        values: dict[str, Any] = {}
        for name, read in self._readers.items():
            for column, cell in self._cells(row, name):
                if (value := read(row, column, cell)) in ("", (), None):
                    continue
                if name not in _GATHERED_FIELDS:
                    values[name] = value
                    break
                if name in values and name != "citations":  # a further column may only repeat the upper levels
                    value = tuple(code for code in value if "/" in code)
                values[name] = tuple(dict.fromkeys(values.get(name, ()) + value))
        if (keys := values.pop("family_keys", ())) and "family_id" not in values:
            values["family_id"] = keys[0]
            values.setdefault("database_families", database_keys(self._table.family_numbering, keys))
        if "status" in values:
            values["legal_status"] = next(filter(None, (legal_status(it) for _, it in self._cells(row, "status"))), "")
        members = self._cells(row, "family_members")
        if members and (status := listed_status(" | ".join(cell for _, cell in members))):
            values["members_status"] = status
        self._settle_owners(row, values)
        return values

    def _settle_owners(self, row: Row, values: dict[str, Any]) -> None:
        """Part the owners' names from the countries that came with them. A column of countries goes before those."""
        if owners := values.get("assignee"):
            values["assignee"] = distinct(owner.name for owner in owners)
            if countries := distinct(owner.country for owner in owners):
                values.setdefault("assignee_country", countries)
        elif person := " ".join(cell for name in _PERSON_FIELDS for _, cell in self._cells(row, name)[:1]):
            values["assignee"] = (person,)

    def _cells(self, row: Row, name: str) -> list[tuple[int, str]]:
        layout = self._table.layout
        cells = []
        for column in self._table.columns.get(name, ()):
            if not (cell := row[column]):
                continue
            word = cell[:20].casefold()
            if word in BLANKS or cell in layout.blanks or (word in BLANK_VALUES and name not in _WORDED_FIELDS):
                continue
            if name in layout.keep:
                cell = ";".join(re.findall(layout.keep[name], cell))
            cells.append((column, re.sub(layout.remove[name], "", cell) if name in layout.remove else cell))
        return cells

    def _settle_date_orders(self) -> dict[int, DateOrder | None]:
        """A column follows the order that its own dates prove, or else the one that the table's dates prove."""
        written: dict[int, set[str]] = {}
        for name in DATE_FIELDS:
            for row in self._table.rows if name in self._table.columns else ():
                for column, cell in self._cells(row, name):
                    written.setdefault(column, set()).add(cell)
        proven = {column: evident_orders(chain(*map(_dates_in, cells))) for column, cells in written.items()}
        anywhere = set().union(*proven.values())
        return {
            column: self._table.options.date_order or (min(orders) if len(orders := own or anywhere) == 1 else None)
            for column, own in proven.items()
        }

    def _dates(self, row: Row, column: int, cell: str) -> list[str]:
        dates = []
        order = self._date_orders[column]
        if not (found := _dates_in(cell)) and cell:
            self._notices.add("is not a date, and was left out.", row, column, cell)
        for written in found:
            if date := iso_date(written, order):
                dates.append(date)
                if len(date) == 4 and is_ambiguous(written):
                    self._notices.add(AMBIGUOUS_DATE, row, column, written)
        return dates

    def _codes(self, row: Row, column: int, cell: str) -> tuple[str, ...]:
        codes = []
        listed = cell.startswith("[")
        for written in split_list(cell if listed else _CODE_REMARK.sub("", cell), _CODE_SEPARATOR):
            if code := normalise_code(written, self._group_digits[column]):
                codes.append(code)
            else:
                self._notices.add("is not a CPC or IPC code, and was left out.", row, column, written)
        return tuple(codes)

    def _parties(self, cell: str, *, people: bool) -> tuple[Party, ...]:
        text = without_markup(cell)
        if records := nested_records(text):
            names = zip(split_list(text), records, strict=True)
            return tuple(Party(name, country_code(str(record.get("country_code")))) for name, record in names)
        if text.startswith(("['", '["', "[]")):
            text = "|".join(split_list(text))
        return tuple(parties_in(self._name_separator.sub("|", text) if self._name_separator else text, people=people))

    def _numbers(self, row: Row, column: int, cell: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(self._number, map(without_status, split_list(cell, NUMBER_SEPARATOR)))))

    def _number(self, written: str) -> str:
        country = self._table.options.country
        try:
            return publication_id(written, country) if country else patent_id(written)
        except InputError:
            return written

    def _count(self, row: Row, column: int, cell: str) -> int | None:
        if (count := whole_number(cell)) is None:
            self._notices.add("is not a whole number, and was left out.", row, column, cell)
        return count


@lru_cache(maxsize=100_000)
def _dates_in(cell: str) -> tuple[str, ...]:
    return tuple(written for item in split_list(cell) for written in written_dates(item))


def _family_id(cell: str) -> str:
    # Espacenet pads family numbers to nine digits. Spreadsheets and Google Patents do not.
    number = re.fullmatch(r"0+(\d{6,8})|(\d+)\.0", cell)
    return number[1] or number[2] if number else "" if cell in {"0", "-1"} else one_line(cell)


def _countries(cell: str) -> tuple[str, ...]:
    names = split_list(cell, COUNTRY_SEPARATOR)
    return tuple(dict.fromkeys(name.upper() if len(name) == 2 else name for name in names))


def _origins(cell: str) -> dict[str, str]:
    pairs = (entry.partition(": ") for entry in split_list(cell))
    return {name: origin for name, _, origin in pairs if name in DATA_FIELDS and origin in get_args(Origin)}
