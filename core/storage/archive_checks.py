"""Checking the contents of a project that came from another machine, before it is opened."""

import re
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from typing import get_args

import msgspec
import numpy as np
from safetensors import SafetensorError

from ..domain.brief import Brief
from ..domain.errors import InputError
from ..domain.figures import Figure
from ..domain.labels import UNSURE, Label
from ..domain.patents import Origin, Patent, Scheme
from ..domain.predictions import Predictions, SetPredictions
from ..domain.runs import Run
from ..domain.tree import BESIDE_THE_TREE, MAX_DEPTH, OFF_TOPIC, ROOT, Tree
from ..domain.updates import Export
from .audits import AUDITS
from .baselines import PUBLISHED_BASELINES, PUBLISHED_BEFORE, Baselines
from .cleaning import FAMILY_RULE, OWNER_MERGES
from .database import StorageError, is_damage, transaction
from .deck import DECK, PUBLISHED_DECK, TEMPLATE, TEMPLATE_CONTENT, Template
from .exports import EXPORTS
from .history import TREE, Subject
from .imported_labels import SUPPLIED_LABELS
from .migrations.steps import apply_steps, migrate, stored_version
from .notes import NOTES
from .patents import AS_PUBLISHED, REMOVALS, TAKEN_BACK
from .predicted_codes import CODE_TITLES, FILLINGS, Filling, TrainingFamilies, fillings
from .project import Project
from .publishing import CONTEXT, AuditSnapshot, ManualOverrides, PublishedContext, published_audits, published_overrides
from .reader_answers import stored_answers
from .runs import RECIPE, list_runs, load_run, published_run
from .tree_loading import WAITING_LABELS
from .trees import CANDIDATES, TO_REFINE

_DOCUMENTS = (
    *(TREE, AUDITS, RECIPE, FAMILY_RULE, OWNER_MERGES, WAITING_LABELS, TO_REFINE, CANDIDATES),
    *(TAKEN_BACK, REMOVALS, SUPPLIED_LABELS, DECK, NOTES),
)
_DOCUMENT_TYPES: dict[str, object] = {document.kind: document.type for document in _DOCUMENTS}
_META_TYPES: dict[str, object] = {
    "name": str,
    "brief": Brief,
    "headings": tuple[str, ...],
    PUBLISHED_BEFORE: Baselines,
    PUBLISHED_BASELINES: Baselines,
    EXPORTS: tuple[Export, ...],
    "published_work": ManualOverrides,
    "published_checks": AuditSnapshot,
    CONTEXT: PublishedContext,
    PUBLISHED_DECK: DECK.type,
    TEMPLATE: Template,
    TEMPLATE_CONTENT: bytes,
    "revision": str,
    "patents_revision": str,
    "reader_revision": str,
    "least_confidence": float,
    FILLINGS: dict[Scheme, Filling],
    CODE_TITLES: dict[str, str],
}
_FOLDER_NAME = re.compile(r"[\w-]*", re.ASCII)


@dataclass(frozen=True)
class _ModelReferences:
    """The fields in which the methods' manifests name another model folder."""

    space: str = ""
    encoder_folder: str = ""
    key: str = ""
    voters: tuple["_ModelReferences", ...] = ()


def check_and_migrate(project: Project) -> None:
    """Migrate an unpacked project. Refuse a foreign database, unreadable values, and models outside the project."""
    try:
        with transaction(project.file) as connection:
            _check_layout(connection)  # first, because a migration would set off a foreign trigger
        migrate(project.file)
        with transaction(project.file) as connection:
            patent_ids = _check_values(connection)
        run_ids = [entry.id for entry in list_runs(project)]
        _require(published_run(project) in (None, *run_ids), "its published run is missing")
        audited = {audit.run_id for audit in published_audits(project)}
        _require(audited.issubset(run_ids), "the run behind its published audit is missing")
        for run_id in run_ids:
            overrides = published_overrides(project) if run_id == published_run(project) else ManualOverrides()
            _check_run(load_run(project, run_id), overrides, patent_ids)
        for filling in fillings(project).values():
            _check_model_keys(filling.tagger)
            TrainingFamilies.in_folder(project.models_folder / filling.tagger)
        for manifest in project.models_folder.glob("*/model.json"):
            named = msgspec.json.decode(manifest.read_bytes(), type=_ModelReferences)
            _check_model_keys(named.space, named.encoder_folder, named.key, *(voter.key for voter in named.voters))
    except (StorageError, SafetensorError, ValueError, KeyError, TypeError, RecursionError) as error:
        if isinstance(error, StorageError) and not is_damage(error.__cause__):
            raise
        raise _damaged("some of its contents cannot be read") from error


def _check_layout(connection: sqlite3.Connection) -> None:
    """Require exactly the tables of the file's format: a view or a trigger would run the sender's SQL here."""
    layout = "SELECT type, name, sql FROM sqlite_master ORDER BY name"
    with closing(sqlite3.connect(":memory:")) as ours:
        apply_steps(ours, 0, stored_version(connection))
        if list(map(tuple, connection.execute(layout))) != ours.execute(layout).fetchall():
            raise InputError("The database in this file is not a Patent Grove project, so it was not opened.")
    _require(connection.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok", "its database is corrupt")


def _check_values(connection: sqlite3.Connection) -> set[str]:
    """Decode what is stored outside the runs, and return the patents' ids."""
    for key, value in connection.execute("SELECT key, value FROM meta"):
        msgspec.json.decode(value, type=Patent if key.startswith(AS_PUBLISHED) else _META_TYPES.get(key, object))
    for kind, body in connection.execute("SELECT kind, body FROM documents"):
        if isinstance(document := msgspec.json.decode(body, type=_DOCUMENT_TYPES.get(kind, object)), Tree):
            _check_tree(document)
    for (label,) in connection.execute("SELECT label FROM labels WHERE label IS NOT NULL"):
        msgspec.json.decode(label, type=Label)
    _check_figures(connection)
    _check_imports(connection)
    _check_reader_answers(connection)
    records = connection.execute("SELECT record FROM patents")
    return {msgspec.json.decode(record, type=Patent).id for (record,) in records}


def _check_imports(connection: sqlite3.Connection) -> None:
    for row in connection.execute("SELECT DISTINCT subject, author, import_id FROM changes"):
        msgspec.convert(tuple(row), tuple[Subject, str, int])
    for row in connection.execute("SELECT at, name, author FROM imports"):
        msgspec.convert(tuple(row), tuple[datetime, str, str])
    for patent_id, origin, record in connection.execute("SELECT patent_id, origin, record FROM supplied"):
        is_its_own = record is None or msgspec.json.decode(record, type=Patent).id == patent_id
        _require(is_its_own and origin in get_args(Origin), "an import cannot be read")


def _check_reader_answers(connection: sqlite3.Connection) -> None:
    trees, answers = stored_answers(connection)
    for tree in trees.values():
        _check_tree(tree)
    _require(all(tree_id in trees for tree_id, _, _ in answers), "an answer of the AI reader cannot be read")


def _check_figures(connection: sqlite3.Connection) -> None:
    """Require PNG pictures, because the dashboard would take a text for an address to show."""
    rows = connection.execute("SELECT id, record, substr(thumbnail, 1, 4), substr(image, 1, 4) FROM figures")
    for figure_id, record, *starts in rows:
        is_sound = msgspec.json.decode(record, type=Figure).id == figure_id and set(starts) == {b"\x89PNG"}
        _require(is_sound, "a figure cannot be read")
    for figure_id, record in connection.execute("SELECT figure_id, record FROM figure_edits"):
        _require(msgspec.json.decode(record, type=Figure).id == figure_id, "a figure cannot be read")
    odd = connection.execute("SELECT 1 FROM figure_labels WHERE typeof(concept) != 'text'").fetchone()
    _require(odd is None, "a figure's label cannot be read")


def _check_tree(tree: Tree) -> None:
    ids = {node.id for node in tree.nodes} - {ROOT, *BESIDE_THE_TREE}
    _require(len(ids) == len(tree.nodes), "its tree repeats a category")
    _require(all(len(tree.lineage(node)) <= MAX_DEPTH for node in ids), "its tree is too deep")


def _check_run(run: Run, overrides: ManualOverrides, patent_ids: set[str]) -> None:
    setup = run.setup
    _check_tree(setup.tree)
    nodes = {node for label in (*setup.labels, *overrides.labels) for node in (*label.nodes, *label.undecided)}
    nodes.update(node for answer in setup.reader_answers for node in answer.nodes)
    _require(
        all(family and patent_ids.issuperset(family) for family in setup.families)
        and all(node in setup.tree for node in nodes - {OFF_TOPIC, UNSURE})
        and all(_fits(predictions, len(setup.families)) for predictions in run.by_facet),
        "a run does not fit its patents or its tree",
    )
    _check_model_keys(*(outcome.model_key for outcome in run.outcomes))


def _fits(predictions: Predictions, families: int) -> bool:
    shape = families, len(predictions.columns)
    return (
        all(node in predictions.tree for node in set(predictions.columns) - {ROOT, *BESIDE_THE_TREE})
        and predictions.probabilities.shape == shape
        and (not isinstance(predictions, SetPredictions) or predictions.chosen.shape == shape)
        and bool(np.isfinite(predictions.probabilities).all())
    )


def _check_model_keys(*keys: str) -> None:
    _require(all(map(_FOLDER_NAME.fullmatch, keys)), "it names a model outside the project")


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise _damaged(otherwise)


def _damaged(reason: str) -> InputError:
    return InputError(f"This project file is damaged: {reason}. It was not opened, and nothing was changed.")
