"""How far a landscape moves when a few labels are added. No test patent's label is read.

python -m benchmarks.stability [FOLDER...] [--facets] [--several] [--draws 3]

Without a folder it measures the fictional sample.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from core.analysis.labelling.working_model import WorkingModel
from core.domain.label_matching import match_labels
from core.domain.labels import Choice, Label
from core.domain.predictions import review_order
from core.evaluation.benchmarks import Benchmark, read_benchmarks
from core.evaluation.splits import Split
from core.features.corpus import PreparedCorpus
from core.methods.instant.method import InstantSettings
from core.readers.files import read_patents
from core.readers.samples import graphene
from core.readers.source import Source
from core.readers.tables.trees import read_tree

ADDED = (1, 3, 10, 30)


def fictional_sample() -> Benchmark:
    """The sample with all its labels, and no test part."""
    reading = read_patents([Source.from_path(graphene.PATENTS_FILE)])
    tree, prepared = read_tree(Source.from_path(graphene.TREE_FILE)), PreparedCorpus.of(reading.patents)
    truth, _ = match_labels(reading.labels, tree, set(prepared.rows_by_id))
    return Benchmark("sample", prepared, tree, truth, Split.around(frozenset(), truth, prepared.groups, tree, 1))


def moved(before: WorkingModel, after: WorkingModel) -> list[float]:
    """In each facet, the percentage of the families whose categories differ."""
    pairs = (
        zip(old.nodes(), new.nodes(), strict=True) for old, new in zip(before.by_facet, after.by_facet, strict=True)
    )
    return [100 * float(np.mean([set(then) != set(now) for then, now in pair])) for pair in pairs]


def table_rows(benchmark: Benchmark, per_class: int, draws: int) -> Iterator[str]:
    """For each facet, what moves with labels that are drawn at random, and with the first of the queue."""
    prepared, split = benchmark.prepared, benchmark.split
    start = [label for label in split.labels(benchmark.truth, per_class, 1) if label.role == "example"]
    taken = split.test | {label.patent_id for label in start}
    spare = {prepared.rows_by_id[label.patent_id]: label for label in benchmark.truth if label.patent_id not in taken}

    def fitted(labels: Sequence[Label]) -> WorkingModel:
        return WorkingModel.fit(prepared, prepared.setup(benchmark.tree, labels), InstantSettings())

    def along(order: Sequence[int], chosen_by: Choice) -> list[list[float]]:
        added = [replace(spare[row], role="example", chosen_by=chosen_by) for row in order[: max(ADDED)]]
        return [moved(before, fitted(start + added[:count])) for count in ADDED]

    before = fitted(start)
    orders = (np.random.default_rng(seed).permutation(list(spare)).tolist() for seed in range(draws))
    at_random = np.mean([along(order, "random") for order in orders], axis=0)
    queue = [row for row in review_order(before.by_facet, before.review_plan, ()) if row in spare]
    for facet, *ways in zip(before.by_facet, at_random.T, np.transpose(along(queue, "queue")), strict=True):
        cells = (" / ".join(f"{share:.0f}" for share in shares) for shares in ways)
        yield f"| {benchmark.name} | {benchmark.tree.name(facet.tree.facet_id)} | {per_class} | {' | '.join(cells)} |"


@click.command()
@click.argument("folders", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--draws", default=3, help="How many random draws to average.")
@click.option("--facets", is_flag=True, help="Each top branch is a facet.")
@click.option("--several", is_flag=True, help="A patent may have several categories in a facet.")
def main(folders: tuple[Path, ...], draws: int, facets: bool, several: bool) -> None:
    """Print the percentage of the families that have moved after 1, 3, 10 and 30 more labels."""
    print("| Landscape | Facet | Examples per leaf | At random | From the queue |")
    read = [found for folder in folders for found in read_benchmarks(folder, 1, facets=facets, several=several)]
    for benchmark in read or [fictional_sample()]:
        for per_class in (0, 10):
            print("\n".join(table_rows(benchmark, per_class, draws)), flush=True)


if __name__ == "__main__":
    main()
