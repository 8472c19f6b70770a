"""The `classify` command."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from ..analysis.landscape import Landscape, sorted_list
from ..domain.errors import EncoderUnavailable, InputError
from ..domain.labels import WrittenLabel
from ..domain.tree import OFF_TOPIC, Tree
from ..domain.wording import counted
from ..evaluation.metrics import Estimate
from ..features.corpus import Corpus, PreparedCorpus
from ..readers.files import read_patents
from ..readers.source import ReadOptions, Source
from ..readers.tables.labels import read_labels
from ..readers.tables.trees import read_tree
from ..readers.tables.writing import table_csv
from ..services.classify import Update, notes_on, remarks_on, sort_patents, update_and_train, usable_labels
from ..services.importing import tree_from_labels
from ..storage.folders import write_whole
from ..storage.library import drafted_project, existing_project, new_folder, remember_opened
from ..storage.project import Project
from .console import EXISTING_FILE, ConsoleProgress, OutputTable, print_reading, print_some, refuse_overwriting
from .options import METHOD_NAME, TrainingCommand, TrainingOptions, read_options, scheduler_option, training_options


def print_result(landscape: Landscape, corpus: Corpus) -> None:
    """The counts, whatever deserves a second look, and the scores."""
    run, evidence = landscape.run, landscape.evidence
    click.echo(
        f"Sorted {counted(len(landscape.families), 'family', 'families')} from "
        f"{counted(run.summary.examples, 'example')} in {run.summary.seconds:.1f} s: "
        f"{landscape.counts[OFF_TOPIC]:,} off-topic, {landscape.unsorted:,} with nothing to go on."
    )
    print_some([landscape.unsorted_advice] * bool(landscape.unsorted) + remarks_on(run, corpus) + notes_on(run))
    click.echo(evidence.statement)
    if evidence.scores and (leaves := evidence.scores.leaves):
        click.echo(f"Macro F1 {f'not given: {why}' if (why := leaves.macro_withheld) else _points(leaves.macro_f1)}")
        click.echo(f"Accuracy {_points(leaves.micro_f1)}")


def _points(estimate: Estimate) -> str:
    return f"{100 * estimate.value:.1f} ({100 * estimate.low:.1f} to {100 * estimate.high:.1f})"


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

    def deliver(landscape: Landscape, prepared: PreparedCorpus) -> Callable[[], None]:
        table = table_csv(sorted_list(landscape))
        print_result(landscape, prepared.corpus)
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
