"""One project: a folder with a SQLite file and its runs' models. Every change is saved as it is made."""

import sqlite3
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

import msgspec

from ..domain.brief import Brief
from ..domain.collector import collector_paused
from ..domain.errors import InputError, refuse_stale
from ..domain.labels import Label
from ..domain.limits import check_brief
from ..domain.patents import Origin, Patent, distinct
from ..domain.tree import Tree
from .database import joined_transaction, transaction
from .history import TREE, Change, Document, History, Subject, as_json
from .meta import get_meta, put_meta
from .migrations.steps import stored_version
from .patents import HELD, REVISION, Additions, following_history, merge_export, merge_patents, records_of, removed_ids

T = TypeVar("T")
FILE_NAME = "project.sqlite"
READ_ONLY = "This is a presentation, so nothing can be changed."


@dataclass(frozen=True)
class Project:
    """A handle on a project folder. It holds no state, so every read sees other tabs' and processes' changes."""

    folder: Path
    read_only: bool = False
    # What is recorded with the changes that are made through this handle: a person's or a file's name, and an import.
    author: str = field(default="", compare=False)
    import_id: int = field(default=0, compare=False)

    @property
    def id(self) -> str:
        """The folder's name, which stays the same when the project is renamed."""
        return self.folder.name

    @property
    def file(self) -> Path:
        """The SQLite file."""
        return self.folder / FILE_NAME

    @property
    def models_folder(self) -> Path:
        """Where trained models are kept."""
        return self.folder / "models"

    @property
    def name(self) -> str:
        """The name that users see."""
        return self.meta("name", str, "")

    @property
    def brief(self) -> Brief:
        """What the project is about."""
        return self.meta("brief", Brief, Brief())

    def set_brief(self, brief: Brief) -> None:
        """Replace the brief."""
        self.set_meta("brief", brief)

    def amend_brief(self, shown: Brief, typed: Brief) -> None:
        """Save the fields that a user has changed in a form, and leave the others as they are now."""
        check_brief(typed, shown)
        changed = {name: value for name, value in vars(typed).items() if value != getattr(shown, name)}
        with self.writing() as connection:
            present = get_meta(connection, "brief", Brief, Brief())
            for name, value in changed.items():
                refuse_stale(name.replace("_", " "), getattr(shown, name), value, getattr(present, name))
            put_meta(connection, "brief", replace(present, **changed))

    @property
    def headings(self) -> tuple[str, ...]:
        """The headings of the imported files, in their order."""
        return self.meta("headings", tuple[str, ...], ())

    def add_headings(self, headings: Iterable[str]) -> None:
        """Put the new ones after those that it has."""
        if (joined := distinct((*self.headings, *headings))) != self.headings:
            self.set_meta("headings", joined)

    @property
    def revision(self) -> str:
        """A token that differs after any change but one to the deck, as a key for caches."""
        return self.meta("revision", str, "")

    @property
    def patents_revision(self) -> str:
        """A token that differs after a change to the patents."""
        return self.meta(REVISION, str, "")

    @collector_paused()
    def patents(self) -> list[Patent]:
        """Every patent that it holds, in the order of arrival."""
        decode, query = msgspec.json.Decoder(Patent).decode, f"SELECT record FROM patents WHERE {HELD} ORDER BY rowid"
        with transaction(self.file) as connection:
            return [decode(record) for (record,) in connection.execute(query)]

    def owner_names(self) -> list[tuple[str, ...]]:
        """The owners of every patent, as they are written, without the cost of holding the texts."""
        decode = msgspec.json.Decoder(tuple[str, ...]).decode
        query = f"SELECT json_extract(record, '$.assignee') FROM patents WHERE {HELD}"
        with transaction(self.file) as connection:
            return [decode(names) for (names,) in connection.execute(query) if names]

    def patent_ids(self) -> list[str]:
        """Every patent's id, without the cost of reading the texts."""
        with transaction(self.file) as connection:
            return [patent_id for (patent_id,) in connection.execute(f"SELECT id FROM patents WHERE {HELD}")]

    def any_patent_has(self, fields: Iterable[str]) -> bool:
        """Whether any patent has a value in one of these fields of text or lists."""
        query = (
            f"SELECT 1 FROM patents WHERE {HELD} AND EXISTS "
            "(SELECT 1 FROM json_each(?) WHERE json_extract(CAST(record AS TEXT), '$.' || value) NOT IN ('', '[]'))"
        )
        with transaction(self.file) as connection:
            return bool(connection.execute(f"{query} LIMIT 1", [as_json(list(fields))]).fetchone())

    def removed_ids(self) -> frozenset[str]:
        """The patents that it once held."""
        with transaction(self.file) as connection:
            return removed_ids(connection)

    def records_of(self, patent_ids: Iterable[str]) -> dict[str, Patent]:
        """Some patents by id, whether it holds them or once did."""
        with transaction(self.file) as connection:
            return records_of(connection, patent_ids)

    def add_patents(self, patents: Iterable[Patent], origin: Origin = "user") -> Additions:
        """Add new patents and fill the gaps of known ones. What the user supplied is never overwritten."""
        with self.writing() as connection:
            return merge_patents(connection, patents, origin, self.import_id)

    def add_export(self, patents: Sequence[Patent], headings: Sequence[str]) -> Additions:
        """`add_patents` for all of an import's tables. Values that change with time follow the newer export."""
        with self.writing() as connection:
            return merge_export(connection, patents, self.import_id, headings)

    def tree(self) -> Tree:
        """The present tree."""
        return self.read(TREE)

    def labels(self) -> dict[str, Label]:
        """The present labels, by patent id, oldest first. Of removed patents, only an audit's answers still count."""
        with transaction(self.file) as connection:
            labels, removed = History(connection).labels(), removed_ids(connection)
        return {id_: label for id_, label in labels.items() if id_ not in removed or label.role == "audit"}

    def labels_given_after(self, change: int) -> dict[str, list[Label | None]]:
        """By patent, the labels that people have given or taken away after a change."""
        with transaction(self.file) as connection:
            return History(connection).labels_given_after(change)

    def read(self, document: Document[T]) -> T:
        """A document's present version."""
        with transaction(self.file) as connection:
            return History(connection).read(document)

    @contextmanager
    def change(self, summary: str, subject: Subject = "labels") -> Iterator[Change]:
        """Read and write labels and documents as one step that can be undone. `summary` is shown beside Undo."""
        with self.writing(revise=subject != "deck") as connection:  # no cache depends on the deck
            yield Change(connection, summary, subject, self.author, self.import_id)

    def last_change(self, subject: Subject | None = None) -> tuple[int, str] | None:
        """The number and summary of the next change to undo, in the whole project or for one subject."""
        with transaction(self.file) as connection:
            return History(connection).last_change(subject)

    def subject_of(self, change: int) -> Subject | None:
        """What a change is about."""
        with transaction(self.file) as connection:
            return History(connection).subject_of(change)

    def undo(self, change: int) -> bool:
        """Take back a change, unless a later one may depend on it."""
        with self._revising() as connection, following_history(connection):
            return History(connection).undo(change)

    def last_undone(self, subject: Subject | None = None) -> tuple[int, str] | None:
        """The number and summary of the change that is next to be redone."""
        with transaction(self.file) as connection:
            return History(connection).last_undone(subject)

    def redo(self, change: int) -> bool:
        """Bring back the change that was undone last, unless anything has been saved since."""
        with self._revising() as connection, following_history(connection):
            return History(connection).redo(change)

    def meta(self, key: str, kind: type[T], default: T) -> T:
        """A value that is kept outside the history."""
        with transaction(self.file) as connection:
            return get_meta(connection, key, kind, default)

    def set_meta(self, key: str, value: object) -> None:
        """Store a value outside the history."""
        with self.writing() as connection:
            put_meta(connection, key, value)

    def all_or_nothing(self) -> AbstractContextManager[None]:
        """Make several calls one transaction. Other writers wait for it, so keep training out of it."""
        return joined_transaction(self.file)

    def on_trial(self) -> AbstractContextManager[None]:
        """A transaction that is always rolled back, for reading the effect of changes without saving them."""
        return joined_transaction(self.file, keep=False)

    @contextmanager
    def writing(self, *, revise: bool = True) -> Iterator[sqlite3.Connection]:
        """A write transaction that moves the project to a new revision."""
        with self._revising(revise=revise) as connection:
            # Even a write outside the history ends Redo: an undone audit, say, needs a run that may now be deleted.
            History(connection).end_redo()
            yield connection

    @contextmanager
    def _revising(self, *, revise: bool = True) -> Iterator[sqlite3.Connection]:
        if self.read_only:
            raise InputError(READ_ONLY)
        with transaction(self.file, "write") as connection:
            stored_version(connection)  # a newer version may have migrated the project since it was opened
            yield connection
            if revise:
                put_meta(connection, "revision", uuid.uuid4().hex)
