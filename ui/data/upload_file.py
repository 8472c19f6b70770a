"""One uploaded file: how it was read, and the settings that correct that."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.uploaded_file_manager import UploadedFile

from core.domain.dates import DateOrder
from core.domain.errors import InputError
from core.domain.numbers import OFFICES
from core.services import importing
from core.services.importing import CategorySource, ReadOptions, TableFile

from ..progress import progress_bar
from ..text import plain

_FILES = "upload-files"
_DATE_ORDERS: dict[DateOrder, str] = {"day-first": "Day first (31/12)", "month-first": "Month first (12/31)"}
_CATEGORY_SOURCES: dict[CategorySource, str] = {"columns": "Columns", "sheets": "Sheet names", "ticks": "Ticks"}


def opened_files(uploads: Sequence[UploadedFile]) -> dict[str, TableFile]:
    """The uploads by id. They are kept in the session, since Streamlit's cache would hold a client's files longer."""
    earlier = st.session_state.get(_FILES, {})
    files = {
        it.file_id: earlier.get(it.file_id) or TableFile(importing.Source(it.name, it.getvalue())) for it in uploads
    }
    st.session_state[_FILES] = files
    return files


def review_file(key: str, file: TableFile, problems: DeltaGenerator) -> importing.Reading | None:
    """Draw a file's settings and read it by them. None, with the reason in `problems`, if it cannot be read."""
    name = file.source.name
    if importing.is_weekly(file.source):
        problems.info(plain(f"{name} looks like a USPTO weekly file. Add it under USPTO files, with a filter."))
        return None
    caption = st.empty()
    try:
        with st.expander(plain(f"Columns and settings for {name}"), icon=":material/tune:"):
            options = _with_sheets(file, _options(file, key), key)
            options = replace(options, columns=_column_corrections(file.columns(options), key))
        with progress_bar(f"Reading {name}") as progress:
            reading = file.read(options, progress)
    except InputError as error:
        problems.error(plain(error))
        return None
    hint = " · **Check its settings below.**" if importing.asks_for_options(reading) else ""
    caption.caption(plain(file.description(options, reading)) + hint)
    return reading


def country_box(column: DeltaGenerator, label: str, key: str) -> str:
    """The country of numbers that name none, or "" if the user chooses none."""
    hint = "For numbers such as 7,654,321. Those that start with a country code keep their own."
    return column.selectbox(label, sorted(OFFICES), None, key=key, help=hint, placeholder="Do not assume") or ""


def _with_sheets(file: TableFile, options: ReadOptions, key: str) -> ReadOptions:
    with st.spinner(plain(f"Opening {file.source.name}")):
        sheets = file.sheets(options)
    if len(sheets) == 1:
        return options
    usual = [name for name, is_read in sheets.items() if is_read]
    if not (chosen := st.multiselect("Sheets", list(sheets), usual, key=f"{key}-sheets")):
        raise InputError(f"Choose at least one sheet of “{file.source.name}”.")
    return options if set(chosen) == set(usual) else replace(options, sheets=tuple(chosen))


def _options(file: TableFile, key: str) -> ReadOptions:
    country, dates, header, categories, encoding = st.columns(5)
    automatic: dict[str, Any] = {"index": None, "placeholder": "Automatic"}
    return ReadOptions(
        country=country_box(country, "Country", f"{key}-country"),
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
            list(importing.ENCODINGS),
            format_func=importing.ENCODINGS.__getitem__,
            key=f"{key}-encoding",
            disabled=not file.has_encoding,
            help="Change it if names look garbled in the preview.",
            **automatic,
        )
        or "",
    )


def _column_corrections(guesses: dict[str, tuple[str, str]], key: str) -> dict[str, str]:
    labels = {"": "Leave out", **importing.FIELDS}
    rows = [(heading, labels.get(field, labels[""]), example[:120]) for heading, (field, example) in guesses.items()]
    edited = st.data_editor(
        pd.DataFrame(rows, columns=["Column", "Read as", "Example"]),
        column_config={
            "Read as": st.column_config.SelectboxColumn(
                options=list(labels.values()), required=True, width="medium", help="Double-click to change."
            ),
            "Example": st.column_config.TextColumn(width="large"),
        },
        disabled=["Column", "Example"],
        hide_index=True,
        # Edits are stored by position, so they must not outlive the list of columns that they were made in.
        key=f"{key}-columns-{hash(tuple(guesses))}",
        alt="What each column is read as",
    )
    fields = {label: name for name, label in labels.items()}
    return {heading: fields[new] for (heading, old, _), new in zip(rows, edited["Read as"], strict=True) if new != old}
