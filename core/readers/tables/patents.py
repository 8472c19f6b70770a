"""Patents from a table, with every row accounted for."""

import hashlib
from collections import Counter
from dataclasses import replace
from functools import cached_property

from ...domain.collector import collector_paused
from ...domain.errors import InputError
from ...domain.families import in_database
from ...domain.legal_status import ALIVE, STATUSES
from ...domain.limits import LONGEST_NAME, check_length, check_patent
from ...domain.numbers import OFFICES, office
from ...domain.patents import Patent, distinct, is_title_only
from ...domain.progress import Progress, Step, silent
from ..reading import Reading, Rejection, join_rows, merge_readings
from ..source import ReadOptions, Source
from .columns.texts import TEXT_FIELDS
from .identity import application_of, row_ids, written_number
from .labels import row_label, with_facet_columns
from .layouts import FIELDS
from .own_columns import OwnCells, pooled_columns
from .table import Notices, Row, Table, chosen_tables, is_record, quoted
from .text_files import ENCODINGS
from .ticks import Matrix, matrices_of
from .values import ValueReader
from .written_numbers import office_named

_ROWS_A_STEP = 2_000
_STATUSES = {"legal_status": (*ALIVE, "dead"), "members_status": STATUSES}


@collector_paused()
def read_tables(tables: list[Table], source: Source, progress: Progress = silent) -> Reading:
    """The patents in the tables of a CSV file, a list of numbers or a workbook."""
    chosen = chosen_tables(tables, source)
    usable = patent_tables(tables, source)
    if not usable:
        headings = quoted([heading for table in chosen for heading in table.headings])
        raise InputError(
            f"“{source.name}” has no column of publication numbers, titles or abstracts. Its columns are {headings}."
        )
    if not any(table.rows for table in usable):
        raise InputError(f"“{source.name}” has a header but no rows under it.")
    _check_options(usable, source)
    for table in usable:  # every patent stores the headings of its own columns
        check_length(f"A heading in {table.name}", max(table.headings, key=len, default=""), LONGEST_NAME)
    notices = [
        f"{table.name} was not read: {'it is hidden' if table.sheet.hidden else 'it is not a list of patents'}."
        for table in (chosen if source.options.sheets else tables)
        if not any(table is used for used in usable)
    ]
    readings = (_read_table(*pair, progress) for pair in zip(usable, matrices_of(usable), strict=True))
    reading = merge_readings([Reading([], notices=notices, files=(source.name,)), *readings])
    if not reading.patents:
        first = reading.rejections[0]
        raise InputError(f"No row of “{source.name}” gives a patent. Row {first.row} is the first: {first.reason}")
    return reading


def patent_tables(tables: list[Table], source: Source) -> list[Table]:
    """The tables that are read: those chosen, or else the workbook's main lists of patents."""
    usable = [table for table in chosen_tables(tables, source) if table.holds_patents]
    return [table for table in usable if source.options.sheets or not table.is_side_table] or usable


class _ContentIds:
    """Gives ids to one table's rows. Two of them share one only if they have more in common than a title."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._seen: Counter[str] = Counter()

    @cached_property
    def _reader(self) -> ValueReader:
        # Without the user's settings, so that reading a file again with another date order gives the same ids.
        return ValueReader(replace(self._table, options=ReadOptions()), Notices(self._table))

    @cached_property
    def _compared(self) -> list[int]:
        """Every column but one that only numbers the rows."""
        rows, columns = self._table.rows, range(len(self._table.headings))
        numberings = [[str(start + n) for n in range(len(rows))] for start in (0, 1)]
        return [column for column in columns if [row[column] for row in rows] not in numberings]

    def of(self, row: Row) -> str:
        """A digest of the row's text, followed by whatever tells it from other applications with that text.

        For a row with only a title that is all its cells, so that only the same row in another file has its id.
        """
        values = self._reader.values(row)
        text_id = "row-" + _digest("\n".join(values.get(name, "") for name in (*TEXT_FIELDS, "publication_date")))
        if application := application_of(self._table, row):
            return f"{text_id}-{_digest(application)[:6]}"
        if not is_title_only(Patent(text_id, **values)):
            return text_id
        title_id = f"{text_id}-{_digest(str(sorted(row[column] for column in self._compared if row[column])))[:6]}"
        self._seen[title_id] += 1
        return title_id if self._seen[title_id] == 1 else f"{title_id}-{self._seen[title_id]}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.casefold().encode()).hexdigest()[:12]


def _check_options(tables: list[Table], source: Source) -> None:
    options = source.options
    if options.country and options.country.upper() not in OFFICES:
        raise InputError(f"“{options.country}” is not the code of a patent office, such as US or EP.")
    if missing := [heading for heading in options.columns if not any(heading in table.headings for table in tables)]:
        raise InputError(f"“{source.name}” has no column {quoted(missing)}.")
    if options.categories_from == "ticks" and not any("tick" in table.columns for table in tables):
        raise InputError(f"“{source.name}” has no columns of ticks to take categories from.")
    if options.categories_from == "sheets" and not tables[0].sheet.name:
        raise InputError(f"“{source.name}” has no sheets to take categories from.")


def _read_table(table: Table, matrix: Matrix | None, progress: Progress) -> Reading:
    notices = Notices(table)
    reader = RowReader(table, notices)
    patents: dict[str, list[Patent]] = {}
    labels, in_facets, rejections = [], [], []
    faceted = None if matrix else with_facet_columns(table)
    for done, row in enumerate(table.rows):
        if done % _ROWS_A_STEP == 0:
            progress(Step(f"Reading {table.name}", done, len(table.rows)))
        try:
            patent = reader.patent(row)
        except InputError as error:
            rejections.append(Rejection(table.name, row.number, str(error)))
            continue
        same = patents.setdefault(patent.id, [])
        if same and patent.title and same[0].title.casefold() not in {"", patent.title.casefold()}:
            problem = "belongs to a number that an earlier row has with another title. The earlier text was kept."
            notices.add(problem, row, *next(table.filled(row, "title")))
        same.append(patent)
        if label := row_label(table, row, patent.id, notices, matrix):
            labels.append(label)
        if faceted and (label := row_label(faceted, row, patent.id, Notices(table), None)):
            in_facets.append(label)
    merged = len(table.rows) - len(rejections) - len(patents)
    kept = [
        rows[0] if len(rows) == 1 else replace(join_rows(rows), columns=pooled_columns(rows))
        for rows in patents.values()
    ]
    remarks, headings = _table_notices(table) + notices.sentences(), reader.own_columns.headings
    reading = Reading(kept, [], merged, rejections, remarks, in_facets=in_facets, headings=headings)
    return replace(reading, ticked=labels) if matrix and not table.has_categories else replace(reading, labels=labels)


class RowReader:
    """Makes a patent of each row of one table."""

    def __init__(self, table: Table, notices: Notices) -> None:
        self._table = table
        self._notices = notices
        self._values = ValueReader(table, notices)
        self._content_ids = _ContentIds(table)
        self.own_columns = OwnCells(table, notices)

    def patent(self, row: Row) -> Patent:
        """The row's patent. An `InputError` says why it has none."""
        table = self._table
        table.check_row(row)
        if not is_record(table, row):
            raise InputError("It repeats the header, or holds totals.")
        ids = row_ids(table, row, self._notices)
        values = self._values.values(row)
        if not ids and values.keys().isdisjoint(TEXT_FIELDS):
            raise InputError("It has no publication number, title or abstract.")
        if ids and not values and not office(ids[0]) and not _could_be_own_id(ids[0], row):
            raise InputError(f"“{ids[0][:60]}” is not a publication number, and the row holds nothing else.")
        if (stated := office_named(table.cell(row, "country"))) and not (ids and office(ids[0])):
            values["family_countries"] = distinct((stated, *values.get("family_countries", ())))  # no id tells it
        if len(ids) > 1:
            values["family_members"] = distinct((*ids[1:], *values.get("family_members", ())))
        if "number_as_written" in table.columns:
            values["number_as_written"] = table.cell(row, "number_as_written")
        elif ids:
            values["number_as_written"] = written_number(table, row)
        for name, statuses in _STATUSES.items():
            if name in table.columns and (status := table.cell(row, name).lower()) in statuses:
                values[name] = status
        id = ids[0] if ids else self._content_ids.of(row)
        patent = check_patent(Patent(id, **values, columns=self.own_columns.of(row, id, values)))
        return patent if "database_families" in table.columns else in_database(patent, table.family_numbering)


def _could_be_own_id(text: str, row: Row) -> bool:
    """Tells an id from a footnote under the table."""
    return len(set(row.cells) - {""}) > 1 or " " not in text


def _table_notices(table: Table) -> list[str]:
    notices = []
    if (encoding := table.sheet.encoding) and not encoding.startswith("utf") and not table.options.encoding:
        notices.append(
            f"{table.name} was read as {ENCODINGS.get(encoding, encoding)}. "
            "If names look garbled, choose another encoding."
        )
    if guessed := [table.headings[index] for index in sorted(table.unconfirmed)]:
        readings = ", ".join(f"“{heading[:40]}” ({FIELDS[table.meanings[heading]]})" for heading in guessed)
        notices.append(f"{table.name}: some columns were read by their values alone. Check {readings}.")
    left_out = [
        h for i, (h, meaning) in enumerate(table.meanings.items()) if not meaning and table.rows and table.rows[0][i]
    ]
    if left_out and len(table.columns) == 1 and not table.tick_columns:
        notices.append(f"{table.name}: only one column was understood. Say what the others hold: {quoted(left_out)}.")
    return notices
