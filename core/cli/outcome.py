"""What `classify` says about a finished run."""

import click

from ..evaluation.metrics import Estimate
from ..landscape.view import Landscape
from ..methods.task import Corpus
from ..training.batch import notes_on, remarks_on
from ..tree.model import OFF_TOPIC
from ..wording import counted
from .console import print_some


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
