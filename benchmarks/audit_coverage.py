"""Simulates audits of an Instant run, and measures how often their 95% intervals hold the truth.

python -m benchmarks.audit_coverage FOLDER... [--audits 2000] [--checks 200] [--per-class 10] [--development]
"""

from dataclasses import astuple
from pathlib import Path

import click
import numpy as np

from core.evaluation.corrected import corrected_accuracy, corrected_shares
from core.evaluation.metrics import Codes, Flags, Floats, score_choice, wilson
from core.evaluation.sampling import draw_order, draw_rates, inclusion_probabilities, stratum_codes
from core.landscape.quality.audited import counted_nodes, guessed_membership, membership
from core.project.runs import Recipe
from core.training.benchmarks import Benchmark, read_benchmarks
from core.training.runner import train
from core.tree.model import OFF_TOPIC
from core.tree.predictions import Predictions

BATCH = 100


def unlabelled_part(benchmark: Benchmark, per_class: int, development: bool) -> tuple[Predictions, list[str]]:
    """Predictions and true nodes of the families that an audit could draw. Development leaves out the test part."""
    setup = benchmark.material.setup(benchmark.tree, benchmark.split.labels(benchmark.truth, per_class, 1))
    run = train(benchmark.material.corpus, setup, Recipe())
    truth = benchmark.material.setup(benchmark.tree, benchmark.truth).family_labels
    known = setup.family_labels if development else setup.labelled("example")
    rows = [row for row in truth if row not in known]
    return run.predictions.take(rows), [truth[row].node for row in rows]


def width_alone(belongs: Flags, checks: int, audits: int) -> float:
    """The mean width of Wilson's interval on simple random samples, with the finite population correction."""
    inside, frame = int(belongs.sum()), len(belongs)
    found = np.random.default_rng(0).hypergeometric(inside, frame - inside, checks, audits)
    intervals = [wilson(count / checks, checks / (1 - checks / frame)) for count in found]
    return float(np.mean([interval.high - interval.low for interval in intervals]))


def report(name: str, belongs: Flags, low: Floats, high: Floats, checks: int) -> None:
    """One line for some columns, whose intervals have one row an audit."""
    truth = belongs.mean(axis=0)
    held = ((low <= truth) & (truth <= high)).mean(axis=0)
    widths = (high - low).mean(axis=0)
    alone = np.array([width_alone(column, checks, len(low)) for column in belongs.T])
    click.echo(
        f"{name}: held {held.mean():.1%}, worst node {held.min():.1%}; width {100 * widths.mean():.1f} points, "
        f"audit alone {100 * alone.mean():.1f}; wider for {(widths > alone).sum()} of {len(held)}"
    )


def report_macro_f1(name: str, truth: list[str], predictions: Predictions, samples: Codes, chances: Floats) -> None:
    """One line for macro F1 over the leaves, against its value over the whole frame."""
    true, best = np.array(truth), np.array(predictions.best())
    options = {*predictions.tree.leaves(), *({OFF_TOPIC} & {*truth, *best})}
    whole = score_choice(truth, best.tolist(), np.ones(len(truth)), options).macro_f1.value
    found = [score_choice(true[at].tolist(), best[at].tolist(), 1 / chances[at], options) for at in samples]
    value, low, high = np.array([astuple(choice.macro_f1) for choice in found]).T
    held, shown = (low <= whole) & (whole <= high), np.array([not choice.macro_withheld for choice in found])
    click.echo(
        f"{name}: held {held.mean():.1%}; width {100 * (high - low).mean():.1f} points; "
        f"mean {value.mean():.3f} for a true {whole:.3f}; shown in {shown.mean():.1%}"
        + (f", and held in {held[shown].mean():.1%} of those" if shown.any() else "")
    )


@click.command()
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--audits", default=2000)
@click.option("--checks", default=200)
@click.option("--per-class", default=10)
@click.option("--development", is_flag=True, help="Leave out the test part.")
def main(folders: tuple[Path, ...], audits: int, checks: int, per_class: int, development: bool) -> None:
    """Report accuracy, macro F1, top-level counts and leaf counts for each landscape."""
    for benchmark in (benchmark for folder in folders for benchmark in read_benchmarks(folder, 1)):
        predictions, truth = unlabelled_part(benchmark, per_class, development)
        tree, strata, random = benchmark.tree, stratum_codes(predictions.best()), np.random.default_rng(0)
        samples = np.array([draw_order(strata, random)[:checks] for _ in range(audits)])
        chances = inclusion_probabilities(draw_rates(strata), checks)

        right, confidence = np.array(truth) == predictions.best(), predictions.confidence().astype(float)
        found = [corrected_accuracy(right[at], confidence[at], confidence.mean(), chances[at]) for at in samples]
        low, high = np.array([[[estimate.low], [estimate.high]] for estimate in found]).swapaxes(0, 1)
        report(f"{benchmark.name}, accuracy", right[:, None], low, high, checks)
        report_macro_f1(f"{benchmark.name}, macro F1", truth, predictions, samples, chances)

        belongs, guessed = membership(tree, truth), guessed_membership(predictions)
        batches = (samples[start : start + BATCH] for start in range(0, audits, BATCH))
        shares = [corrected_shares(belongs[at], guessed[at], guessed.mean(axis=0), chances[at]) for at in batches]
        _, low, high = np.concatenate(shares, axis=1)
        for name, nodes in (("top level", tree.children()), ("leaves", tree.leaves())):
            at = np.isin(counted_nodes(tree), nodes)
            report(f"{benchmark.name}, {name}", belongs[:, at], low[:, at], high[:, at], checks)


if __name__ == "__main__":
    main()
