"""A project's runs, and its choice of how to train next. A stored run never changes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec
import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from ..domain.collector import collector_paused
from ..domain.errors import InputError
from ..domain.predictions import Predictions, SetPredictions
from ..domain.reader_trust import ReaderTrust
from ..domain.runs import NodeOutcome, Recipe, Run, RunEntry, RunSummary, Setup
from ..domain.tree import Tree
from .database import transaction
from .history import Document, as_json
from .meta import PUBLISHED_RUN
from .model_folders import relocated, tagger_behind
from .project import Project

MAX_NAME_LENGTH = 80

RECIPE = Document("recipe", Recipe, Recipe())


@dataclass(frozen=True)
class _Record:
    setup: Setup
    outcomes: tuple[NodeOutcome, ...]
    columns: tuple[tuple[str, ...], ...]  # for each facet
    review_plan: tuple[int, ...] = ()
    cross_validated_rows: tuple[int, ...] = ()
    cross_validated_columns: tuple[tuple[str, ...], ...] = ()
    reader: ReaderTrust | None = None


def save_run(project: Project, run: Run) -> int:
    """Store a run and return its number."""
    rows, held_out = run.cross_validated or ((), ())
    arrays = safetensors.numpy.save(_arrays("probabilities", run.by_facet) | _arrays("cross_validated", held_out))
    columns, held_out_columns = (tuple(facet.columns for facet in each) for each in (run.by_facet, held_out))
    record = _Record(run.setup, run.outcomes, columns, run.review_plan, rows, held_out_columns, run.reader)
    with project.writing() as connection:
        values = as_json(run.summary), as_json(record), arrays
        insert = "INSERT INTO runs (summary, record, arrays) VALUES (?, ?, ?) RETURNING id"
        return int(connection.execute(insert, values).fetchall()[0]["id"])


@collector_paused()
def load_run(project: Project, run_id: int) -> Run:
    """Read a stored run."""
    with transaction(project.file) as connection:
        row = connection.execute("SELECT * FROM runs WHERE id = ?", [run_id]).fetchone()
        if row is None:
            raise InputError(f"This project has no run {run_id}.")
        record, arrays = msgspec.json.decode(row["record"], type=_Record), safetensors.numpy.load(row["arrays"])
        summary = _summary(row["summary"], project)
    tree, cross_validated = record.setup.tree, None
    if record.cross_validated_rows:
        held_out = _by_facet("cross_validated", arrays, tree, record.cross_validated_columns)
        cross_validated = record.cross_validated_rows, held_out
    by_facet = _by_facet("probabilities", arrays, tree, record.columns)
    return Run(
        summary, record.setup, record.outcomes, by_facet, cross_validated, record.review_plan, reader=record.reader
    )


def list_runs(project: Project) -> list[RunEntry]:
    """The project's runs, newest first."""
    with transaction(project.file) as connection:
        rows = connection.execute("SELECT id, name, summary FROM runs ORDER BY id DESC").fetchall()
        return [RunEntry(row["id"], row["name"], _summary(row["summary"], project)) for row in rows]


def trained_runs(project: Project) -> list[RunEntry]:
    """The runs that have a model to score or compare, newest first."""
    return [entry for entry in list_runs(project) if entry.summary.trained]


def published_run(project: Project) -> int | None:
    """The number of the run that the project shows as its landscape, if one was chosen."""
    return project.meta(PUBLISHED_RUN, int, 0) or None


def shown_run(project: Project) -> int | None:
    """The published run, or else the newest."""
    return published_run(project) or next((entry.id for entry in list_runs(project)), None)


def name_run(project: Project, run_id: int, name: str) -> None:
    """Name a run, which keeps it from being deleted. An empty name removes that protection."""
    name = " ".join(name.split())
    if len(name) > MAX_NAME_LENGTH:
        raise InputError(f"A run's name can have at most {MAX_NAME_LENGTH} characters.")
    with project.writing() as connection:
        if not connection.execute("UPDATE runs SET name = ? WHERE id = ?", [name, run_id]).rowcount:
            raise InputError(f"This project has no run {run_id}.")


def remove_runs(project: Project, run_ids: Iterable[int]) -> None:
    """Delete runs' records. Their models stay."""
    with project.writing() as connection:
        connection.executemany("DELETE FROM runs WHERE id = ?", [[run_id] for run_id in run_ids])


def chosen_recipe(project: Project) -> Recipe:
    """How the project will be trained next."""
    return _recipe_in(project, project.read(RECIPE))


def recipe_chosen_since(project: Project, run: RunSummary) -> bool:
    """Whether another recipe than a run's has been chosen since. A command can train with one that was never chosen."""
    query = "SELECT 1 FROM documents JOIN changes ON change = id WHERE kind = ? AND (at >= ? OR undone)"
    with transaction(project.file) as connection:
        was_chosen = connection.execute(query, [RECIPE.kind, run.created]).fetchone()
    return bool(was_chosen) and chosen_recipe(project) != run.recipe


def choose_recipe(project: Project, recipe: Recipe) -> None:
    """Set how the project will be trained next."""
    if recipe != chosen_recipe(project):
        with project.change("Change the method or its settings", "recipe") as change:
            change.write(RECIPE, recipe)


def adjust_recipe(project: Project, **choices: Any) -> None:
    """Change some choices of the recipe as it is now. Another method or preset starts from its own settings.

    A tagger's encoder is kept when the preset changes, except to “thesis”, which has its own.
    """
    if all(getattr(chosen_recipe(project), name) == value for name, value in choices.items()):
        return
    with project.change("Change the method or its settings", "recipe") as change:
        old = change.read(RECIPE)
        new = replace(old, **choices)
        if (new.method, new.preset) != (old.method, old.preset):
            encoder = old.changes.get("encoder")
            stays = tagger_behind(encoder) and new.method == old.method and new.preset != "thesis"
            new = replace(new, changes={"encoder": encoder} if stays else {})
        change.write(RECIPE, new)


def _arrays(name: str, by_facet: Sequence[Predictions]) -> dict[str, NDArray[Any]]:
    """The facets' columns side by side."""
    if not by_facet:
        return {}
    arrays: dict[str, NDArray[Any]] = {name: np.hstack([facet.probabilities for facet in by_facet])}
    arrays |= {f"{name}_chosen_{at}": it.chosen for at, it in enumerate(by_facet) if isinstance(it, SetPredictions)}
    return {key: np.ascontiguousarray(array) for key, array in arrays.items()}


def _by_facet(
    name: str, arrays: Mapping[str, NDArray[Any]], tree: Tree, columns: Sequence[tuple[str, ...]]
) -> tuple[Predictions, ...]:
    parts = np.hsplit(arrays[name], np.cumsum([len(each) for each in columns[:-1]], dtype=int))
    return tuple(
        SetPredictions(facet, nodes, part, arrays[f"{name}_chosen_{at}"])
        if facet.takes_several
        else Predictions(facet, nodes, part)
        for at, (facet, nodes, part) in enumerate(zip(tree.facets.values(), columns, parts, strict=True))
    )


def _summary(stored: str, project: Project) -> RunSummary:
    summary = msgspec.json.decode(stored, type=RunSummary)
    return replace(summary, recipe=_recipe_in(project, summary.recipe), settings=relocated(summary.settings, project))


def _recipe_in(project: Project, recipe: Recipe) -> Recipe:
    return replace(recipe, changes=relocated(recipe.changes, project))
