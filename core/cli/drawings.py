"""The `drawings` command."""

from pathlib import Path

import click

from ..domain.errors import InputError
from ..domain.figures import Drawing
from ..domain.progress import Progress
from ..domain.wording import counted
from ..services import drawings as service
from ..services.drawings import STEPS, Settings, Steps
from .console import ConsoleProgress, OutputTable, print_some, refuse_overwriting

FIGURES = click.Path(exists=True, path_type=Path)


@click.command()
@click.argument("figures", type=FIGURES)
@click.option("--train", "labelled", required=True, type=FIGURES, help="The figures to learn from, with concepts.")
@click.option("--out", required=True, type=OutputTable(), help="The CSV file to write.")
@click.option("--encoder", metavar="NAME", help=f"A DINOv2 model or folder, or “none”.  [default: {Settings.encoder}]")
@click.option(
    "--language-model",
    metavar="NAME",
    help=f"The model or folder that reads the captions, or “none”.  [default: {Settings.language_model}]",
)
@click.option("--pool/--no-pool", default=True, help="Let a patent's figures inform each other.  [default: pool]")
@click.option("--steps", type=click.Choice(list(STEPS)), default=Settings.steps, help="Outlier removal and SMOTE.")
@click.option("--trees", type=click.IntRange(10, 10_000), default=Settings.trees, show_default=True)
@click.option("--seed", type=click.IntRange(0, 10**9), default=0, show_default=True)
@click.option("--scores", is_flag=True, help="Also cross-validate on the labelled figures, and print the tables.")
def drawings(
    figures: Path,
    labelled: Path,
    out: Path,
    encoder: str | None,
    language_model: str | None,
    pool: bool,
    steps: Steps,
    trees: int,
    seed: int,
    scores: bool,
) -> None:
    """Sort patent figures into concepts. FIGURES is a table of `file, caption`, a zip or a folder."""
    refuse_overwriting(out, figures, labelled)
    if out.resolve().is_relative_to(labelled.resolve()):
        raise InputError(f"Choose an --out outside {labelled}, or the next run would take its answers for labels.")
    progress = ConsoleProgress()
    examples = [drawing for drawing in _read(labelled, progress) if drawing.concept]
    if not examples:
        raise InputError(f"No figure of {labelled.name} has a concept. Its table needs a column “concept”.")
    labels = [drawing.concept for drawing in examples]
    concepts, _ = service.encode_labels(labels)
    unsorted = _read(figures, progress)
    print_some(service.cautions([drawing.figure for drawing in examples], labels))

    models = service.chosen_models(encoder, language_model, lambda warning: click.echo(warning, err=True))
    settings = Settings(*models, pool, steps, trees, seed=seed)
    trained = service.sort_files(examples, unsorted, settings, out, scores, progress)
    print_some(service.shortcomings(trained.model.manifest, trained.held_out, settings))
    if scores:
        click.echo(service.score_statement(trained.held_out))
    if held_out := trained.held_out:
        click.echo(f"\nMacro F, on patents that were held out\n{held_out.summary().round(1).to_string()}")
        click.echo(f"\n{STEPS[steps]}\n{held_out.table(steps).round(1).to_string()}\n")
    click.echo(
        f"Sorted {counted(len(unsorted), 'figure')} into {counted(len(concepts), 'concept')}, "
        f"from {counted(len(examples), 'example')}."
    )


def _read(path: Path, progress: Progress) -> list[Drawing]:
    reading = service.read_path(path, progress)
    if not reading.drawings:
        why = f" {reading.skipped[0].name}: {reading.skipped[0].reason}" if reading.skipped else ""
        raise InputError(f"{path.name} holds no figure that can be read.{why}")
    click.echo(f"{path.name}: {counted(len(reading.drawings), 'figure')} read, {len(reading.skipped):,} skipped")
    for remark in reading.skipped:
        click.echo(f"  {remark.name}: {remark.reason}", err=True)
    return reading.drawings
