"""The layout of a project file, and its format version."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from ..domain.errors import InputError

# To change the tables or a stored record incompatibly: raise this, and write the step from the last format here.
# `library.open_project` and `archive.import_project` are to run it, in one transaction with the new `user_version`.
# tests/released/test_format_1.py opens a frozen project, and fails until they do.
FORMAT_VERSION = 1

TABLES = (
    "CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE patents (id TEXT PRIMARY KEY, record TEXT NOT NULL)",
    # Labels and documents are only ever appended. Undo marks their change, which uncovers the rows before it.
    "CREATE TABLE changes (id INTEGER PRIMARY KEY, at TEXT NOT NULL, summary TEXT NOT NULL,"
    " undone INTEGER NOT NULL DEFAULT 0)",
    "CREATE TABLE labels (change INTEGER NOT NULL, patent_id TEXT NOT NULL, label TEXT)",
    "CREATE TABLE documents (change INTEGER NOT NULL, kind TEXT NOT NULL, body TEXT NOT NULL)",
    "CREATE TABLE runs (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL DEFAULT '', summary TEXT NOT NULL,"
    " record TEXT NOT NULL, arrays BLOB NOT NULL)",
    "CREATE TABLE experiments (id INTEGER PRIMARY KEY AUTOINCREMENT, title TEXT NOT NULL, record TEXT NOT NULL)",
    "CREATE TABLE figures (id TEXT PRIMARY KEY, record TEXT NOT NULL, thumbnail BLOB NOT NULL, image BLOB NOT NULL)",
    "CREATE TABLE figure_labels (change INTEGER NOT NULL, figure_id TEXT NOT NULL, concept TEXT NOT NULL)",
    "CREATE TABLE figure_edits (change INTEGER NOT NULL, figure_id TEXT NOT NULL, record TEXT NOT NULL)",
)


def create_tables(connection: sqlite3.Connection) -> None:
    """Lay out an empty project."""
    for statement in TABLES:
        connection.execute(statement)
    connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def refuse_newer(file: Path) -> None:
    """Look at the file's header alone. An ordinary connection would fold a newer version's journal into the file."""
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(f"{file.as_uri()}?immutable=1", uri=True)) as peek:
        if (version := peek.execute("PRAGMA user_version").fetchone()[0]) > FORMAT_VERSION:
            check_version(version)


def check_format(connection: sqlite3.Connection) -> None:
    """Refuse a file that this version cannot read."""
    check_version(connection.execute("PRAGMA user_version").fetchone()[0])


def check_version(version: int) -> None:
    """Refuse a format that this version cannot read."""
    if version > FORMAT_VERSION:
        raise InputError(
            f"This project was saved by a newer Patent Grove (format {version}; this one reads {FORMAT_VERSION}). "
            "Update Patent Grove to open it."
        )
    if version < 1:
        raise InputError("This file is not a Patent Grove project.")
