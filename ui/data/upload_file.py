"""One uploaded file: what it was taken for, and the settings that correct that."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.uploaded_file_manager import UploadedFile

from core.domain.dates import DateOrder
from core.domain.errors import InputError
from core.domain.numbers import OFFICES
from core.domain.wording import counted, listed
from core.readers.files import is_weekly
from core.readers.reading import Reading
from core.readers.source import CategorySource, ReadOptions, Source
from core.readers.tables.identity import NO_COUNTRY
from core.readers.tables.layouts import FIELDS
from core.readers.tables.patents import patent_tables, read_tables
from core.readers.tables.sheets import ENCODINGS, is_text, read_sheets
from core.readers.tables.table import Table, tables_of
from core.readers.tables.values import AMBIGUOUS_DATE

from ..progress import progress_bar
from ..text import plain

T = TypeVar("T")

_MEMORY = "upload-memory"
_LEFT_OUT = "Leave out"
_DATE_ORDERS: dict[DateOrder, str] = {"day-first": "Day first (31/12)", "month-first": "Month first (12/31)"}
_CATEGORY_SOURCES: dict[CategorySource, str] = {"columns": "Columns", "sheets": "Sheet names", "ticks": "Ticks"}


def review_file(upload: UploadedFile, problems: DeltaGenerator) -> Reading | None:
    """Draw a file's settings and read it by them. None, with the reason in `problems`, if it cannot be read."""
    source = Source(upload.name, upload.getvalue())
    if is_weekly(source):
        problems.info(plain(f"{upload.name} looks like a USPTO weekly file. Add it under USPTO files, with a filter."))
        return None
    verdict = st.empty()
    try:
        with st.expander(plain(f"Columns and settings for {upload.name}"), icon=":material/tune:"):
            source, tables = _settings(source, upload.file_id)
        reading = _remembered(upload.file_id, "reading", source.options, lambda: _read(tables, source))
    except InputError as error:
        problems.error(plain(error))
        return None
    asks = any(question in notice for notice in reading.notices for question in (NO_COUNTRY, AMBIGUOUS_DATE))
    verdict.caption(plain(_description(source, tables, reading)) + " · **Check its settings below.**" * asks)
    return reading


def forget_other_files(uploads: Sequence[UploadedFile]) -> None:
    """Free what was read from files that have left the uploader."""
    memory = st.session_state.get(_MEMORY, {})
    st.session_state[_MEMORY] = {upload.file_id: memory.get(upload.file_id, {}) for upload in uploads}


def _remembered(file_id: str, what: str, settings: object, make: Callable[[], T]) -> T:
    """Kept in the session rather than in Streamlit's cache, which would hold a client's files after they leave."""
    memory: dict[str, tuple[object, Any]] = st.session_state[_MEMORY][file_id]
    if what not in memory or memory[what][0] != settings:
        memory[what] = settings, make()
    value: T = memory[what][1]
    return value


def _read(tables: list[Table], source: Source) -> Reading:
    with progress_bar(f"Reading {source.name}") as progress:
        return read_tables(tables, source, progress)


def _description(source: Source, tables: list[Table], reading: Reading) -> str:
    used = patent_tables(tables, source)
    layouts = list(dict.fromkeys(table.layout.name for table in used if table.layout.name))
    kind = f"an export from {listed(layouts)}" if layouts else "a table" if used[0].header_row else "a list"
    parts = [f"{source.name} was read as {kind}", counted(reading.rows, "row")]
    if len(tables) > 1:
        parts.append(f"{len(used)} of {len(tables)} sheets")
    if encoding := used[0].sheet.encoding:
        parts.append(ENCODINGS.get(encoding, encoding))
    if left_out := list(dict.fromkeys(heading for table in used for heading in _unused_columns(table))):
        parts.append(f"not used: {listed([f'“{heading}”' for heading in left_out], 4)}")
    return " · ".join(parts)


def _unused_columns(table: Table) -> list[str]:
    columns = enumerate(table.meanings.items())
    return [heading for at, (heading, meaning) in columns if not meaning and any(row[at] for row in table.rows)]


def _settings(source: Source, key: str) -> tuple[Source, list[Table]]:
    source = replace(source, options=_options(source, key))
    with st.spinner(plain(f"Opening {source.name}")):
        sheets = _remembered(key, "sheets", source.options.encoding, lambda: read_sheets(source))
    guessed = _remembered(key, "guessed", source.options, lambda: tables_of(sheets, source))
    shown = patent_tables(guessed, source) or guessed
    if len(guessed) > 1:
        names = [table.sheet.name for table in guessed]
        chosen = st.multiselect("Sheets", names, [table.sheet.name for table in shown], key=f"{key}-sheets")
        if not chosen:
            raise InputError(f"Choose at least one sheet of “{source.name}”.")
        if set(chosen) != {table.sheet.name for table in shown}:
            source = replace(source, options=replace(source.options, sheets=tuple(chosen)))
            shown = [table for table in guessed if table.sheet.name in chosen]
    corrections = _column_corrections(shown, key)
    if not corrections:
        return source, guessed
    source = replace(source, options=replace(source.options, columns=corrections))
    return source, _remembered(key, "corrected", source.options, lambda: tables_of(sheets, source))


def _options(source: Source, key: str) -> ReadOptions:
    country, dates, header, categories, encoding = st.columns(5)
    automatic: dict[str, Any] = {"index": None, "placeholder": "Automatic"}
    return ReadOptions(
        country=country.selectbox(
            "Country",
            sorted(OFFICES),
            index=None,
            placeholder="Do not assume",
            key=f"{key}-country",
            help="For numbers that name none, such as 7,654,321.",
        )
        or "",
        date_order=dates.selectbox(
            "Date order", list(_DATE_ORDERS), format_func=_DATE_ORDERS.__getitem__, key=f"{key}-dates", **automatic
        ),
        header_row=header.number_input(
            "Header row", 0, value=None, placeholder="Automatic", key=f"{key}-header", help="0 if there is no header."
        ),
        categories_from=categories.selectbox(
            "Categories from",
            list(_CATEGORY_SOURCES),
            format_func=_CATEGORY_SOURCES.__getitem__,
            key=f"{key}-categories",
            help="Ticks: one column a category, with an X in the rows that belong to it.",
        ),
        encoding=encoding.selectbox(
            "Encoding",
            list(ENCODINGS),
            format_func=ENCODINGS.__getitem__,
            key=f"{key}-encoding",
            disabled=not is_text(source) and not source.name.lower().endswith(".zip"),
            help="Change it if names look garbled in the preview.",
            **automatic,
        )
        or "",
    )


def _column_corrections(tables: list[Table], key: str) -> dict[str, str]:
    guesses: dict[str, tuple[str, str]] = {}
    for table in tables:
        for index, (heading, meaning) in enumerate(table.meanings.items()):
            if example := next((row[index] for row in table.rows if row[index]), ""):
                guesses.setdefault(heading, (FIELDS.get(meaning, _LEFT_OUT), example[:120]))
    edited = st.data_editor(
        pd.DataFrame(
            [(heading, *guess) for heading, guess in guesses.items()], columns=["Column", "Read as", "Example"]
        ),
        column_config={
            "Read as": st.column_config.SelectboxColumn(
                options=[_LEFT_OUT, *FIELDS.values()], required=True, width="medium", help="Double-click to change."
            ),
            "Example": st.column_config.TextColumn(width="large"),
        },
        disabled=["Column", "Example"],
        hide_index=True,
        # Edits are stored by position, so they must not outlive the list of columns that they were made in.
        key=f"{key}-columns-{hash(tuple(guesses))}",
        alt="What each column is read as",
    )
    fields = {label: name for name, label in FIELDS.items()}
    return {
        heading: fields.get(label, "")
        for heading, label in zip(edited["Column"], edited["Read as"], strict=True)
        if label != guesses[heading][0]
    }
