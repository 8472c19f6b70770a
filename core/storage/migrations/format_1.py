"""Format 1: the first tables."""

import sqlite3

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


def apply(connection: sqlite3.Connection) -> None:
    """Create the tables in an empty database."""
    for statement in TABLES:
        connection.execute(statement)
