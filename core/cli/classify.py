"""The `classify` command."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from ..encoders.errors import EncoderUnavailable
from ..errors import GroveError, InputError
from ..folders import write_whole
from ..landscape.sorted_list import sorted_list
from ..landscape.view import Landscape
from ..project.importing import add_labels, add_reading, tree_from_labels
from ..project.library import create_project, delete_project, find_project, remember_opened
from ..project.runs import Recipe, load_run, published_run
from ..project.runs.publishing import publish_run
from ..project.store import Project
from ..project.trees import load_tree
from ..sources.files import read_patents
from ..sources.reading import Reading
from ..sources.source import ReadOptions, Source
from ..sources.tables.labels import read_labels
from ..sources.tables.trees import read_tree
from ..sources.tables.writing import table_csv
from ..training.batch import sort_patents, usable_labels
from ..training.material import Material
from ..training.projects import hold_out_references, train_project
from ..training.remote_encoding import encode_for
from ..tree.labels import WrittenLabel
from ..tree.model import Tree
from .console import EXISTING_FILE, ConsoleProgress, OutputTable, print_reading, print_some, refuse_overwriting
from .outcome import print_result
from .read_options import read_options
from .recipes import METHOD_NAME, TrainingCommand, TrainingOptions, training_options
from .scheduler import scheduler_option


@click.command(cls=TrainingCommand)
@click.argument("files", nargs=-1, required=True, type=EXISTING_FILE)
@click.option("--tree", "tree_file", type=EXISTING_FILE, help="By default, the tree that the categories spell out.")
@click.option("--labels", "labels_file", type=EXISTING_FILE, help="By default, the patents' category column.")
@click.option("--per-class", type=click.IntRange(min=0), help="Train on this many labels a class; score on the rest.")
@click.option("--method", type=METHOD_NAME, default="instant", show_default=True)
@training_options
@read_options
@click.option("--project", "project_name", help="Keep the work as a project, new or existing.")
@scheduler_option("Compute the embeddings on this Dask cluster.")
@click.option("--out", required=True, type=OutputTable(), help="The CSV file to write.")
def classify(
    files: tuple[Path, ...],
    tree_file: Path | None,
    labels_file: Path | None,
    per_class: int | None,
    method: str,
    project_name: str | None,
    scheduler: str,
    out: Path,
    options: ReadOptions,
    **training: Any,
) -> None:
    """Sort patents into a tree, from its keywords and whatever labels there are."""
    refuse_overwriting(out, *files, tree_file, labels_file)
    (recipe,) = TrainingOptions(**training).recipes(method)
    reading = read_patents([Source.from_path(file, options) for file in files], progress=ConsoleProgress())
    print_reading(reading)
    if labels_file:
        written = read_labels(Source.from_path(labels_file, ReadOptions(country=options.country)))
        reading = replace(reading, labels=[])
    else:
        written = reading.labels
    project = find_project(project_name) if project_name else None
    tree = _chosen_tree(tree_file, project, written)
    patent_ids = {*(patent.id for patent in reading.patents), *(project.patent_ids() if project else ())}
    labels, passed_over = usable_labels(written, tree, patent_ids, strict=labels_file is not None)
    print_some(passed_over)
    if per_class and not labels and not (project and project.labels()):
        raise InputError("--per-class draws from labels, and there are none. Give --labels, or a column “category”.")
    try:
        if project_name:
            given_tree = tree if tree_file or not (project and project.tree().nodes) else None
            update = partial(_update, reading, given_tree, written if labels_file else [])
            landscape, material = _sort_in_project(project_name, update, per_class, recipe, scheduler)
        else:
            progress = ConsoleProgress()
            landscape, material = sort_patents(reading.patents, tree, labels, per_class, recipe, progress, scheduler)
    except EncoderUnavailable as error:
        raise EncoderUnavailable(f"{error} To go on without embeddings, use Instant with --encoder none.") from error
    write_whole(out, table_csv(sorted_list(landscape)))
    print_result(landscape, material.corpus)


def _chosen_tree(file: Path | None, project: Project | None, written: list[WrittenLabel]) -> Tree:
    if file:
        return read_tree(Source.from_path(file))
    tree = project.tree() if project and project.tree().nodes else tree_from_labels(written)
    if not tree.nodes:
        raise InputError("There are no categories to sort into. Give --tree, --labels, or a column “category”.")
    return tree


def _update(reading: Reading, tree: Tree | None, overriding: list[WrittenLabel], project: Project) -> None:
    """As on the Data page, a labels file replaces the project's labels, and an export's categories only add to them."""
    if tree and tree != project.tree():
        load_tree(project, tree)
    add_reading(project, reading)
    if overriding:
        add_labels(project, overriding)


def _sort_in_project(
    name: str, update: Callable[[Project], None], per_class: int | None, recipe: Recipe, scheduler: str
) -> tuple[Landscape, Material]:
    """A new project is not kept if this fails, unless somebody has worked in it during the training."""
    existing = find_project(name)
    project, as_left = existing or create_project(name), None
    try:
        update(project)
        material = Material.of_project(project)
        if per_class is not None:
            hold_out_references(project, material, per_class, recipe.seed)
        as_left = project.revision
        if scheduler:
            encode_for(recipe, material.corpus, scheduler, ConsoleProgress())
        run_id = train_project(project, recipe, ConsoleProgress(), material)
    except GroveError:
        if not existing and as_left in (None, project.revision):
            delete_project(project)
        raise
    remember_opened(project)
    if published_run(project) is None:
        publish_run(project, run_id)
    return Landscape(load_run(project, run_id), {patent.id: patent for patent in project.patents()}), material
