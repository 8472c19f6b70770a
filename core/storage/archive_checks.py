"""Checks an imported project before anything else reads it."""

import re
import sqlite3
from contextlib import closing
from dataclasses import dataclass

import msgspec
import numpy as np
from safetensors import SafetensorError

from ..domain.brief import Brief
from ..domain.errors import InputError
from ..domain.figures import Figure
from ..domain.labels import UNSURE, Label
from ..domain.patents import Patent, Scheme
from ..domain.runs import Run
from ..domain.tree import MAX_DEPTH, OFF_TOPIC, ROOT, Tree
from .audits import AUDITS
from .cleaning import FAMILY_RULE, OWNER_MERGES
from .database import StorageError, is_damage, transaction
from .history import TREE
from .migrations.steps import apply_steps, migrate, stored_version
from .predicted_codes import CODE_TITLES, FILLINGS, Exposure, Filling, fillings
from .project import AS_PUBLISHED, Project
from .publishing import CONTEXT, AuditSnapshot, Context, ManualOverrides, published_audits, published_overrides
from .runs import RECIPE, list_runs, load_run, published_run
from .trees import CANDIDATES, TO_REFINE, WAITING_LABELS

_DOCUMENT_TYPES: dict[str, object] = {
    document.kind: document.type
    for document in (TREE, AUDITS, RECIPE, FAMILY_RULE, OWNER_MERGES, WAITING_LABELS, TO_REFINE, CANDIDATES)
}
_META_TYPES: dict[str, object] = {
    "name": str,
    "brief": Brief,
    "published_work": ManualOverrides,
    "published_checks": AuditSnapshot,
    CONTEXT: Context,
    "revision": str,
    "patents_revision": str,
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
            Exposure.in_folder(project.models_folder / filling.tagger)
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
    records = connection.execute("SELECT record FROM patents")
    return {msgspec.json.decode(record, type=Patent).id for (record,) in records}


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
    ids = {node.id for node in tree.nodes} - {ROOT, OFF_TOPIC}
    _require(len(ids) == len(tree.nodes), "its tree repeats a category")
    _require(all(len(tree.lineage(node)) <= MAX_DEPTH for node in ids), "its tree is too deep")


def _check_run(run: Run, overrides: ManualOverrides, patent_ids: set[str]) -> None:
    setup, predictions = run.setup, run.predictions
    _check_tree(setup.tree)
    nodes = {*predictions.columns, *(label.node for label in (*setup.labels, *overrides.labels))}
    _require(
        all(family and patent_ids.issuperset(family) for family in setup.families)
        and all(node in setup.tree for node in nodes - {ROOT, OFF_TOPIC, UNSURE})
        and predictions.probabilities.shape == (len(setup.families), len(predictions.columns))
        and bool(np.isfinite(predictions.probabilities).all()),
        "a run does not fit its patents or its tree",
    )
    _check_model_keys(*(outcome.model_key for outcome in run.outcomes))


def _check_model_keys(*keys: str) -> None:
    _require(all(map(_FOLDER_NAME.fullmatch, keys)), "it names a model outside the project")


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise _damaged(otherwise)


def _damaged(reason: str) -> InputError:
    return InputError(f"This project file is damaged: {reason}. It was not opened, and nothing was changed.")
