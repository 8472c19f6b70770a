"""Runs: what one training was given, what it did and what it predicted. A stored run never changes."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import msgspec
import numpy as np
import safetensors.numpy

from ...database import transaction
from ...errors import InputError
from ...evaluation.splits import label_of_each_family, split_groups, with_twins
from ...methods.contract import Preset, Report
from ...patents.owners import OwnerMerges
from ...tree.labels import UNSURE, Label, Role
from ...tree.model import Tree
from ...tree.predictions import Predictions
from ..history import Document, as_json
from ..store import PUBLISHED_RUN, Project
from ..tuned_encoders import relocated, tagger_behind

MAX_NAME_LENGTH = 80

Mode = Literal["flat", "tree"]


@dataclass(frozen=True)
class Recipe:
    """How to train. Flat is one model over the leaves; tree is one model for each parent node."""

    method: str = "instant"
    mode: Mode = "flat"
    preset: Preset = "quick"
    changes: dict[str, Any] = field(default_factory=dict)  # settings that differ from the preset
    seed: int = 0
    # For experiments in tree mode: the thesis gives each model n examples a child, not n a leaf.
    examples_per_child: int | None = None
    top_split_only: bool = False


RECIPE = Document("recipe", Recipe, Recipe())


@dataclass(frozen=True)
class Setup:
    """What a run is trained and scored on, apart from the patents' contents."""

    tree: Tree
    labels: tuple[Label, ...]
    families: tuple[tuple[str, ...], ...]
    owner_merges: OwnerMerges = field(default_factory=OwnerMerges)
    withheld_codes: tuple[str, ...] = ()
    patents_revision: str = ""
    # Patents whose families taught a code tagger or an encoder that feeds the run. They never score it.
    exposed: tuple[str, ...] = ()
    reserved: tuple[str, ...] = ()  # patents that nobody will be asked to label, such as those drawn into an audit
    twins: tuple[tuple[str, ...], ...] = ()  # the patents of separate families that have the same text

    @cached_property
    def groups(self) -> list[tuple[str, ...]]:
        """The sets of patents that stay on one side of any split."""
        return split_groups(self.families, self.twins)

    @cached_property
    def taught_rows(self) -> frozenset[int]:
        """The examples' families and their twins. They never score the run."""
        return self._rows_of({label.patent_id for label in self.labelled("example").values()})

    @cached_property
    def exposed_rows(self) -> frozenset[int]:
        """The families of `exposed`, and their twins."""
        return self._rows_of(set(self.exposed))

    @cached_property
    def closed_rows(self) -> frozenset[int]:
        """The families that are labelled or reserved."""
        return self._rows_of(set(self.reserved)).union(self.family_labels)

    @cached_property
    def family_labels(self) -> dict[int, Label]:
        """The label of each labelled family, by its row."""
        return label_of_each_family(self.labels, self.families)

    def labelled(self, role: Role) -> dict[int, Label]:
        """The families that have a definite label in this role. A twin of an example has no scoring role."""
        barred = frozenset() if role == "example" else self.taught_rows
        labels = ((row, label) for row, label in self.family_labels.items() if row not in barred)
        return {row: label for row, label in labels if label.role == role and label.node != UNSURE}

    def _rows_of(self, patent_ids: set[str]) -> frozenset[int]:
        patent_ids = with_twins(patent_ids, self.twins)
        return frozenset(row for row, family in enumerate(self.families) if not patent_ids.isdisjoint(family))


@dataclass(frozen=True)
class NodeOutcome:
    """What became of the model for one node's split."""

    node: str
    status: Literal["trained", "reused", "failed", "not reached"]
    examples: int = 0
    unlabelled: int = 0
    seconds: float = 0.0
    problem: str = ""
    model_key: str = ""
    report: Report = field(default_factory=Report)


@dataclass(frozen=True)
class RunSummary:
    """How a run was made."""

    recipe: Recipe
    settings: dict[str, Any]
    versions: dict[str, str]
    created: str
    seconds: float
    families: int
    examples: int
    extends: int | None = None  # the run whose models sorted newly added patents


@dataclass(frozen=True, eq=False)
class Run:
    """One training. Prediction rows follow `setup.families`."""

    summary: RunSummary
    setup: Setup
    outcomes: tuple[NodeOutcome, ...]
    predictions: Predictions
    # Examples as predicted by models that were trained without them, where there was nothing better to score on.
    cross_validated: tuple[tuple[int, ...], Predictions] | None = None
    review_plan: tuple[int, ...] = ()  # the rows to label next, in order


@dataclass(frozen=True)
class RunEntry:
    """A stored run, as a list shows it."""

    id: int
    name: str
    summary: RunSummary


@dataclass(frozen=True)
class _Record:
    setup: Setup
    outcomes: tuple[NodeOutcome, ...]
    columns: tuple[str, ...]
    review_plan: tuple[int, ...] = ()
    cross_validated_rows: tuple[int, ...] = ()
    cross_validated_columns: tuple[str, ...] = ()


def save_run(project: Project, run: Run) -> int:
    """Store a run and return its number."""
    arrays = {"probabilities": np.ascontiguousarray(run.predictions.probabilities)}
    record = _Record(run.setup, run.outcomes, run.predictions.columns, run.review_plan)
    if run.cross_validated:
        rows, predictions = run.cross_validated
        arrays["cross_validated"] = np.ascontiguousarray(predictions.probabilities)
        record = replace(record, cross_validated_rows=rows, cross_validated_columns=predictions.columns)
    with project.writing() as connection:
        values = as_json(run.summary), as_json(record), safetensors.numpy.save(arrays)
        inserted = connection.execute(
            "INSERT INTO runs (summary, record, arrays) VALUES (?, ?, ?) RETURNING id", values
        )
        return int(inserted.fetchall()[0]["id"])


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
        held_out = Predictions(tree, record.cross_validated_columns, arrays["cross_validated"])
        cross_validated = record.cross_validated_rows, held_out
    predictions = Predictions(tree, record.columns, arrays["probabilities"])
    return Run(summary, record.setup, record.outcomes, predictions, cross_validated, record.review_plan)


def list_runs(project: Project) -> list[RunEntry]:
    """The project's runs, newest first."""
    with transaction(project.file) as connection:
        rows = connection.execute("SELECT id, name, summary FROM runs ORDER BY id DESC").fetchall()
        return [RunEntry(row["id"], row["name"], _summary(row["summary"], project)) for row in rows]


def published_run(project: Project) -> int | None:
    """The number of the run that the project shows as its landscape, if one was chosen."""
    return project.meta(PUBLISHED_RUN, int, 0) or None


def shown_run(project: Project) -> int | None:
    """The published run, or else the newest."""
    return published_run(project) or next((entry.id for entry in list_runs(project)), None)


def _summary(stored: str, project: Project) -> RunSummary:
    summary = msgspec.json.decode(stored, type=RunSummary)
    return replace(summary, recipe=_recipe_in(project, summary.recipe), settings=relocated(summary.settings, project))


def _recipe_in(project: Project, recipe: Recipe) -> Recipe:
    return replace(recipe, changes=relocated(recipe.changes, project))


def name_run(project: Project, run_id: int, name: str) -> None:
    """Name a run, which keeps it from being deleted. An empty name lets it go again."""
    name = " ".join(name.split())
    if len(name) > MAX_NAME_LENGTH:
        raise InputError(f"A run's name can have at most {MAX_NAME_LENGTH} characters.")
    with project.writing() as connection:
        if not connection.execute("UPDATE runs SET name = ? WHERE id = ?", [name, run_id]).rowcount:
            raise InputError(f"This project has no run {run_id}.")


def chosen_recipe(project: Project) -> Recipe:
    """How the project will be trained next."""
    return _recipe_in(project, project.read(RECIPE))


def choose_recipe(project: Project, recipe: Recipe) -> None:
    """Say how the project will be trained next."""
    if recipe != chosen_recipe(project):
        with project.change("Change the method or its settings") as change:
            change.write(RECIPE, recipe)


def adjust_recipe(project: Project, **choices: Any) -> None:
    """Change some choices of the recipe as it is now. Another method or preset starts from its own settings.

    A tagger's encoder outlasts a change of effort, except to the thesis's, which prescribes its own.
    """
    if all(getattr(chosen_recipe(project), name) == value for name, value in choices.items()):
        return
    with project.change("Change the method or its settings") as change:
        old = change.read(RECIPE)
        new = replace(old, **choices)
        if (new.method, new.preset) != (old.method, old.preset):
            encoder = old.changes.get("encoder")
            stays = tagger_behind(encoder) and new.method == old.method and new.preset != "thesis"
            new = replace(new, changes={"encoder": encoder} if stays else {})
        change.write(RECIPE, new)
