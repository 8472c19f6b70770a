"""Erases removed patents, and all that taken-back imports supplied, from the copy of a project that is to be exported.

Runs and audits count on every patent that they had, so an erased one leaves an empty record under a made-up id.
"""

import sqlite3
import uuid
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec

from ..domain.patents import Patent
from .baselines import erase_from_baselines
from .cleaning import OWNER_MERGES
from .database import transaction
from .deck import DECK, PUBLISHED_DECK
from .erasing_deck import erase_deck
from .history import TREE, History, as_json
from .imported_labels import SUPPLIED_LABELS, categories_brought_by
from .meta import PUBLISHED_RUN, get_meta
from .model_files import with_their_parts
from .model_folders import DRAWINGS_PREFIX, TAGGER_PREFIX
from .patents import AS_PUBLISHED, HELD, TAKEN_BACK, records_of, removed_ids
from .predicted_codes import TrainingFamilies
from .project import Project
from .publishing import CONTEXT
from .runs import list_runs, load_run
from .tree_loading import WAITING_LABELS

# Where JSON may name a patent, a category or an owner.
_JSON_COLUMNS = (
    ("labels", "label"),
    ("documents", "body"),
    ("runs", "record"),
    ("experiments", "record"),
    ("meta", "value"),
)
# These fields hold people's words, which an own id such as “7” may equal.
_WORDS = frozenset(
    {"name", "keywords", "off_topic_keywords", "note", "private_note", "category", "asked", "changes", "brief"}
)
_LISTED = "IN (SELECT value FROM json_each(:{}))"
_GONE, _TAKEN_BACK = _LISTED.format("gone"), _LISTED.format("taken_back")
_FIGURES = f"SELECT id FROM figures WHERE json_extract(record, '$.patent') {_GONE}"
_STATEMENTS = (
    f"DELETE FROM meta WHERE key IN (SELECT :as_published || value FROM json_each(:gone) UNION"
    f" SELECT :as_published || patent_id FROM supplied WHERE import_id {_TAKEN_BACK}) OR key GLOB '*-outcomes'",
    f"DELETE FROM supplied WHERE patent_id {_GONE} OR import_id {_TAKEN_BACK}",
    f"UPDATE imports SET name = '', author = '' WHERE id {_TAKEN_BACK}",
    "DELETE FROM documents WHERE kind = :supplied"
    f" AND change IN (SELECT id FROM changes WHERE import_id {_TAKEN_BACK})",
    "DELETE FROM documents WHERE kind = :waiting AND rowid IS NOT"
    " (SELECT max(documents.rowid) FROM documents JOIN changes ON change = id WHERE kind = :waiting AND NOT undone)",
    "DELETE FROM reader_trees WHERE EXISTS (SELECT 1 FROM json_each(body, '$.nodes')"
    f" WHERE json_extract(value, '$.id') {_LISTED.format('categories')})",
    f"DELETE FROM reader_answers WHERE json_extract(answer, '$.patent_id') {_GONE}"
    " OR tree_id NOT IN (SELECT id FROM reader_trees)",
    f"DELETE FROM figure_labels WHERE figure_id IN ({_FIGURES})",
    f"DELETE FROM figure_edits WHERE figure_id IN ({_FIGURES})",
    f"DELETE FROM figures WHERE id IN ({_FIGURES})",
    # A summary names patents and files. Without one, a change cannot be undone either.
    "UPDATE changes SET summary = '' WHERE subject != 'figures'",
    f"UPDATE changes SET author = '' WHERE import_id {_TAKEN_BACK}",
)


@dataclass(frozen=True)
class Erasure:
    """What an export must not hold."""

    patents: frozenset[str]
    imports: frozenset[int]
    categories: frozenset[str]  # those that only such an import had

    @classmethod
    def of(cls, project: Project) -> "Erasure":
        """As the project stands now. What an earlier export has erased is not listed again."""
        with transaction(project.file) as connection:
            history = History(connection)
            supplied = {patent_id for (patent_id,) in connection.execute("SELECT DISTINCT patent_id FROM supplied")}
            named = {import_id for (import_id,) in connection.execute("SELECT id FROM imports WHERE name != ''")}
            imports = history.read(TAKEN_BACK) & named
            categories = categories_brought_by(history, imports) - {node.id for node in history.read(TREE).nodes}
            return cls(removed_ids(connection) & supplied, imports, frozenset(categories))

    def __bool__(self) -> bool:
        return bool(self.patents or self.imports)


def erase(copy: Project, original: Project) -> set[str] | None:
    """Erase a copy of a project's database. Returns the models that may go with it, or None if all may."""
    if not (erasure := Erasure.of(copy)):
        return None
    runs = _runs_that_knew(copy, erasure)
    models = _models_that_did_not_know(copy, original, erasure, runs)
    with copy.writing() as connection:
        values = {"gone": as_json(erasure.patents), "taken_back": as_json(erasure.imports)}
        values |= {"as_published": AS_PUBLISHED, "supplied": SUPPLIED_LABELS.kind, "waiting": WAITING_LABELS.kind}
        values["categories"] = as_json(erasure.categories)
        erase_from_baselines(connection, erasure.patents, erasure.imports)
        for statement in _STATEMENTS:
            connection.execute(statement, values)
        if erasure.categories:
            connection.execute("DELETE FROM experiments")  # their results name the categories
        erase_deck(connection, erasure.patents, erasure.categories)
        _Eraser(connection, erasure, runs).rewrite()
    return models


def _runs_that_knew(project: Project, erasure: Erasure) -> set[int]:
    found: set[int] = set()
    for entry in reversed(list_runs(project)):
        setup = load_run(project, entry.id).setup
        has_erased = erasure.patents & setup.patent_ids or any(node in setup.tree for node in erasure.categories)
        if has_erased or entry.summary.extends in found:
            found.add(entry.id)
    return found


def _models_that_did_not_know(copy: Project, original: Project, erasure: Erasure, knew: set[int]) -> set[str]:
    """A model keeps words and vectors of all the patents that it was trained with."""
    folders = {folder.name: folder for folder in original.models_folder.glob("*") if folder.is_dir()}
    keys = {it.id: {outcome.model_key for outcome in load_run(copy, it.id).outcomes} for it in list_runs(copy)}
    safe = with_their_parts(set[str]().union(*(its for run, its in keys.items() if run not in knew)), folders)
    with transaction(copy.file) as connection:
        erased = records_of(connection, erasure.patents).values()
        if not connection.execute(_FIGURES, {"gone": as_json(erasure.patents)}).fetchone():
            safe |= {name for name in folders if name.startswith(DRAWINGS_PREFIX)}
    taggers = {name: TrainingFamilies.in_folder(it) for name, it in folders.items() if name.startswith(TAGGER_PREFIX)}
    return safe | {name for name, learnt in taggers.items() if not any(map(learnt.covers, erased))}


@dataclass(frozen=True)
class _Eraser:
    """Rewrites what must stay in place: ids, the names of categories, and decisions on owners."""

    connection: sqlite3.Connection
    erasure: Erasure
    runs: set[int]

    @cached_property
    def aliases(self) -> dict[str, str]:
        return {patent_id: f"erased-{uuid.uuid4().hex[:16]}" for patent_id in self.erasure.patents}

    @cached_property
    def owners(self) -> set[str]:
        query = f"SELECT DISTINCT value FROM (SELECT record FROM patents WHERE {HELD}), json_each(record, '$.assignee')"
        return {name for (name,) in self.connection.execute(query)}

    def rewrite(self) -> None:
        execute, renamed = self.connection.executemany, [(new, old) for old, new in self.aliases.items()]
        empty = [(new, as_json(Patent(new)), old) for new, old in renamed]
        execute("UPDATE patents SET id = ?, record = ? WHERE id = ?", empty)
        execute("UPDATE removed_patents SET id = ? WHERE id = ?", renamed)
        labels = self.connection.execute("SELECT rowid, patent_id FROM labels").fetchall()
        labels = [(self.aliases[patent_id], row) for row, patent_id in labels if patent_id in self.aliases]
        execute("UPDATE labels SET patent_id = ? WHERE rowid = ?", labels)
        for table, column in _JSON_COLUMNS:
            kind = {"documents": "kind", "meta": "key"}.get(table, f"'{table}'")
            rows = self.connection.execute(f"SELECT rowid, {kind}, {column} FROM {table} WHERE {column} IS NOT NULL")
            values = [(as_json(self._stored(row, key, msgspec.json.decode(text))), row) for row, key, text in rows]
            execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", values)

    def _stored(self, row: int, kind: str, value: Any) -> Any:
        if kind.startswith(AS_PUBLISHED) or kind in (DECK.kind, PUBLISHED_DECK):
            return value
        if kind == "runs" and row in self.runs:  # a model's report lists words of its patents
            value["outcomes"] = [outcome | {"report": {}, "problem": ""} for outcome in value["outcomes"]]
        if kind == CONTEXT and get_meta(self.connection, PUBLISHED_RUN, int, 0):
            arrived = self.connection.execute("SELECT id FROM patents ORDER BY rowid LIMIT ?", [value["patents"]])
            erased = {patent_id for (patent_id,) in arrived}.intersection(self.aliases.values())
            value["removed"] = [*value.get("removed", ()), *erased]
        return self._erased(value, "owner_merges" if kind == OWNER_MERGES.kind else kind)

    def _erased(self, value: Any, field: str) -> Any:
        if field in _WORDS or value is None:
            return value
        if field == "owner_merges":
            return msgspec.convert(value, OWNER_MERGES.type).about(self.owners)
        if isinstance(value, list):
            return [self._erased(item, "") for item in value if not self._is_written_for_erased(item)]
        if isinstance(value, dict):
            if "parent" in value and value.get("id") in self.erasure.categories:
                return {"id": value["id"], "parent": value["parent"], "name": f"Erased category {value['id']}"}
            if "reason" in value and self._speaks_of_erased(value):  # a run keeps the AI reader's answers
                value = value | {"reason": ""}
            return {self.aliases.get(key, key): self._erased(item, key) for key, item in value.items()}
        return self.aliases.get(value, value) if isinstance(value, str) else value

    def _speaks_of_erased(self, answer: dict[str, Any]) -> bool:
        return answer.get("patent_id") in self.aliases or bool(self.erasure.categories & {*answer.get("nodes", ())})

    def _is_written_for_erased(self, item: Any) -> bool:
        has_words = isinstance(item, dict) and ("category" in item or "note" in item)
        return has_words and item.get("patent_id") in self.aliases
