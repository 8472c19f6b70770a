"""The `classify` command."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from ..encoders.errors import EncoderUnavailable
from ..errors import InputError
from ..folders import write_whole
from ..landscape.sorted_list import sorted_list
from ..landscape.view import Landscape
from ..project.importing import tree_from_labels
from ..project.library import drafted_project, existing_project, new_folder, remember_opened
from ..project.store import Project
from ..sources.files import read_patents
from ..sources.source import ReadOptions, Source
from ..sources.tables.labels import read_labels
from ..sources.tables.trees import read_tree
from ..sources.tables.writing import table_csv
from ..training.batch import sort_patents, usable_labels
from ..training.material import Material
from ..training.updating import Update, update_and_train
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
    project = existing_project(project_name) if project_name else None
    tree = _chosen_tree(tree_file, project, written)
    patent_ids = {*(patent.id for patent in reading.patents), *(project.patent_ids() if project else ())}
    labels, passed_over = usable_labels(written, tree, patent_ids, strict=labels_file is not None)
    print_some(passed_over)
    if per_class and not labels and not (project and project.labels()):
        raise InputError("--per-class draws from labels, and there are none. Give --labels, or a column “category”.")

    def deliver(landscape: Landscape, material: Material) -> Callable[[], None]:
        table = table_csv(sorted_list(landscape))
        print_result(landscape, material.corpus)
        return partial(write_whole, out, table)

    try:
        if not project_name:
            deliver(*sort_patents(reading.patents, tree, labels, per_class, recipe, ConsoleProgress(), scheduler))()
            return
        given_tree = tree if tree_file or not (project and project.tree().nodes) else None
        update = Update(reading, given_tree, written if labels_file else [], per_class)
        folder = project.folder if project else new_folder()
        with nullcontext(project) if project else drafted_project(folder, project_name) as target:
            set_aside = update_and_train(target, update, recipe, deliver, ConsoleProgress(), scheduler)
    except EncoderUnavailable as error:
        raise EncoderUnavailable(f"{error} To go on without embeddings, use Instant with --encoder none.") from error
    remember_opened(Project(folder))
    for remark in set_aside:
        click.echo(remark, err=True)


def _chosen_tree(file: Path | None, project: Project | None, written: list[WrittenLabel]) -> Tree:
    if file:
        return read_tree(Source.from_path(file))
    tree = project.tree() if project and project.tree().nodes else tree_from_labels(written)
    if not tree.nodes:
        raise InputError("There are no categories to sort into. Give --tree, --labels, or a column “category”.")
    return tree
