"""Patents from a table, with every row accounted for."""

from ...errors import InputError
from ...patents.families import in_database
from ...patents.numbers import OFFICES, office
from ...patents.record import Patent
from ...progress import Progress, Step, silent
from ..merging import join_rows, merge_readings
from ..reading import Reading, Rejection
from ..source import Source
from .categories import row_label
from .content_ids import TEXT_FIELDS, ContentIds
from .identity import row_ids
from .notices import Notices
from .sheets import ENCODINGS
from .table import Row, Table, chosen_tables, is_record, open_tables, quoted
from .values import ValueReader

_FEWEST_TICK_COLUMNS = 3
_ROWS_A_STEP = 2_000


def read_table_file(source: Source, progress: Progress = silent) -> Reading:
    """The patents in a CSV file, a list of numbers, or the sheets of a workbook."""
    progress(Step(f"Opening {source.name}"))
    return read_tables(open_tables(source), source, progress)


def read_tables(tables: list[Table], source: Source, progress: Progress = silent) -> Reading:
    """The patents in a file's tables, once they are open."""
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
    notices = [
        f"{table.name} was not read: {'it is hidden' if table.sheet.hidden else 'it is not a list of patents'}."
        for table in (chosen if source.options.sheets else tables)
        if not any(table is used for used in usable)
    ]
    return merge_readings([Reading([], notices=notices), *(_read_table(table, progress) for table in usable)])


def patent_tables(tables: list[Table], source: Source) -> list[Table]:
    """The tables that are read: those chosen, or else the workbook's main lists of patents."""
    usable = [table for table in chosen_tables(tables, source) if table.holds_patents]
    return [table for table in usable if source.options.sheets or not table.is_side_table] or usable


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


def _read_table(table: Table, progress: Progress) -> Reading:
    notices = Notices(table)
    reader, content_ids = ValueReader(table, notices), ContentIds(table)
    patents: dict[str, list[Patent]] = {}
    labels, rejections = [], []
    for done, row in enumerate(table.rows):
        if done % _ROWS_A_STEP == 0:
            progress(Step(f"Reading {table.name}", done, len(table.rows)))
        try:
            patent = _read_row(table, row, reader, content_ids, notices)
        except InputError as error:
            rejections.append(Rejection(table.name, row.number, str(error)))
            continue
        same = patents.setdefault(patent.id, [])
        if same and patent.title and same[0].title.casefold() not in {"", patent.title.casefold()}:
            problem = "belongs to a number that an earlier row has with another title. The earlier text was kept."
            notices.add(problem, row, *next(table.filled(row, "title")))
        same.append(patent)
        if label := row_label(table, row, patent.id, notices):
            labels.append(label)
    merged = len(table.rows) - len(rejections) - len(patents)
    kept = [join_rows(rows) for rows in patents.values()]
    return Reading(kept, labels, merged, rejections, _about_table(table) + notices.sentences())


def _read_row(table: Table, row: Row, reader: ValueReader, content_ids: ContentIds, notices: Notices) -> Patent:
    table.check_width(row)
    if not is_record(table, row):
        raise InputError("It repeats the header, or holds totals.")
    ids = row_ids(table, row, notices)
    values = reader.values(row)
    if not ids and values.keys().isdisjoint(TEXT_FIELDS):
        raise InputError("It has no publication number, title or abstract.")
    if ids and not values and not office(ids[0]) and not _could_be_own_id(ids[0], row):
        raise InputError(f"“{ids[0][:60]}” is not a publication number, and the row holds nothing else.")
    if len(ids) > 1:
        values["family_members"] = tuple(dict.fromkeys((*ids[1:], *values.get("family_members", ()))))
    patent = Patent(ids[0] if ids else content_ids.of(row), **values)
    return patent if "database_families" in table.columns else in_database(patent, table.family_numbering)


def _could_be_own_id(text: str, row: Row) -> bool:
    """Tells an id from a footnote under the table."""
    return len(set(row.cells) - {""}) > 1 or " " not in text


def _about_table(table: Table) -> list[str]:
    notices = []
    if (encoding := table.sheet.encoding) and not encoding.startswith("utf") and not table.options.encoding:
        notices.append(
            f"{table.name} was read as {ENCODINGS.get(encoding, encoding)}. "
            "If names look garbled, choose another encoding."
        )
    left_out = [
        h for i, (h, meaning) in enumerate(table.meanings.items()) if not meaning and table.rows and table.rows[0][i]
    ]
    if left_out and len(table.columns) == 1 and not table.tick_columns:
        notices.append(f"{table.name}: only one column was understood. Say what the others hold: {quoted(left_out)}.")
    if len(table.tick_columns) >= _FEWEST_TICK_COLUMNS and not table.has_categories and not table.layout.name:
        notices.append(
            f"{table.name} has {len(table.tick_columns)} columns of ticks. To use them, take the categories from ticks."
        )
    return notices
