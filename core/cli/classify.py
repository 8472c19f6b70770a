"""The `classify` command."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from ..domain.errors import EncoderUnavailable, InputError
from ..domain.tree import OFF_TOPIC
from ..domain.wording import counted
from ..services import importing
from ..services.classify import Corpus, notes_on, remarks_on, request_of, sort_to_file, with_reader_answers
from ..services.explore import Landscape, unsorted_advice
from ..services.reader_endpoint import EndpointReading
from .console import EXISTING_FILE, ConsoleProgress, OutputTable, print_reading, print_some, refuse_overwriting
from .options import METHOD_NAME, TrainingCommand, recipes_for, scheduler_option, training_options
from .reader import reader_options
from .scores import print_scores
from .table_options import read_options


@click.command(cls=TrainingCommand)
@click.argument("files", nargs=-1, required=True, type=EXISTING_FILE)
@click.option("--tree", "tree_file", type=EXISTING_FILE, help="By default, the tree that the categories spell out.")
@click.option("--labels", "labels_file", type=EXISTING_FILE, help="By default, the patents' category column.")
@click.option("--facets", is_flag=True, help="Each top branch of the tree is a facet.")
@click.option("--several", is_flag=True, help="A patent may have any number of categories in a facet.")
@click.option("--per-class", type=click.IntRange(min=0), help="Train on this many labels a leaf; score on the rest.")
@click.option("--train", is_flag=True, help="Train a model even where the labels place every family.")
@click.option("--reader-answers", "answers_file", type=EXISTING_FILE, help="An AI model's answers: id, category.")
@reader_options
@click.option("--method", type=METHOD_NAME, default="instant", show_default=True)
@training_options
@read_options
@click.option("--project", "project_name", default="", help="Keep the work as a project, new or existing.")
@scheduler_option("Compute the embeddings on this Dask cluster.")
@click.option("--out", required=True, type=OutputTable(), help="The CSV file to write.")
@click.option("--scores", "scores_out", type=OutputTable(), help="Also write each category's F1 to this CSV file.")
def classify(
    files: tuple[Path, ...],
    tree_file: Path | None,
    labels_file: Path | None,
    facets: bool,
    several: bool,
    per_class: int | None,
    train: bool,
    answers_file: Path | None,
    reader: EndpointReading | None,
    method: str,
    project_name: str,
    scheduler: str,
    out: Path,
    scores_out: Path | None,
    options: importing.ReadOptions,
    **training: Any,
) -> None:
    """Sort patents into a tree, from its keywords and whatever labels there are."""
    refuse_overwriting(out, *files, tree_file, labels_file, answers_file)
    if scores_out:
        refuse_overwriting(scores_out, *files, tree_file, labels_file, answers_file, option="--scores")
        if scores_out.resolve() == out.resolve():
            raise InputError("--scores and --out name the same file. Choose another name for one of them.")
    (recipe,) = recipes_for([method], **training)
    sources = [importing.Source.from_path(file, options) for file in files]
    reading = importing.read_patents(sources, progress=ConsoleProgress())
    print_reading(reading)
    tree = importing.Source.from_path(tree_file) if tree_file else None
    numbers = importing.ReadOptions(country=options.country)
    labels = importing.Source.from_path(labels_file, numbers) if labels_file else None
    request = request_of(reading, tree, labels, per_class, project_name, facets=facets, several=several)
    request = replace(request, train=train, reader=reader)
    if not request.tree.nodes:
        raise InputError("There are no categories to sort into. Give --tree, --labels, or a column “category”.")
    print_some(request.passed_over)
    if request.lacks_labels:
        raise InputError("--per-class draws from labels, and there are none. Give --labels, or a column “category”.")
    if answers_file:
        request, account = with_reader_answers(request, importing.Source.from_path(answers_file, numbers))
        print_some(account)
    try:
        set_aside = sort_to_file(
            request, recipe, out, project_name, print_result, ConsoleProgress(), scheduler, scores_out
        )
    except EncoderUnavailable as error:
        raise EncoderUnavailable(f"{error} To go on without embeddings, use Instant with --encoder none.") from error
    for remark in set_aside:
        click.echo(remark, err=True)


def print_result(landscape: Landscape, corpus: Corpus) -> None:
    """The counts, whatever deserves a second look, and the scores."""
    run = landscape.run.whole
    families, off_topic = counted(len(landscape.families), "family"), landscape.counts[OFF_TOPIC]
    if not run.summary.trained:
        click.echo(f"People placed all {families}, {off_topic:,} of them off-topic, so nothing was trained.")
        print_some([*remarks_on(run, corpus), "To train and score a model all the same, give --train or --per-class."])
        return
    click.echo(
        f"Sorted {families} from {counted(run.summary.examples, 'example')} in {run.summary.seconds:.1f} s: "
        f"{off_topic:,} off-topic, {landscape.unsorted:,} with nothing to go on."
    )
    if run.reader:
        click.echo(run.reader.statement(run.setup.tree))
    print_some([unsorted_advice(landscape)] * bool(landscape.unsorted) + remarks_on(run, corpus) + notes_on(run))
    print_scores(landscape)
