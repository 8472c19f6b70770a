"""Experiments on a cluster. Workers train and score; only the scores come back."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import msgspec

from ..domain.arrays import digest_of
from ..domain.patents import Patent
from ..domain.progress import Progress, Step, silent
from ..domain.runs import Setup
from ..evaluation.benchmarks import Benchmark
from ..evaluation.experiments import Cell, Design, Trial, run_trial
from ..evaluation.splits import Split
from ..features.corpus import Corpus
from ..features.space import embedded_texts
from ..methods import ensemble
from ..methods.model_store import ModelStore
from ..storage.atomic import write_whole
from ..storage.folders import temporary_folder
from .dask_connection import connect
from .dask_tasks import code_version
from .remote_encoding import Encoded, encode_batch, encode_on, encoders_of

STAGE = "Training on the cluster"


@dataclass(frozen=True)
class WorkerInputs:
    """What every worker is sent once. The labels of its setup are the true ones."""

    patents: Sequence[Patent]
    setup: Setup
    split: Split
    embeddings: list[Encoded]

    @cached_property
    def corpus(self) -> Corpus:
        """Made once on each worker, which then finds the embeddings in its own cache."""
        for encoded in self.embeddings:
            encoded.keep(embedded_texts(self.patents))
        return Corpus(self.patents)


def run_experiment_on(
    scheduler: str, case: Benchmark, design: Design, store: ModelStore | None = None, progress: Progress = silent
) -> list[Trial]:
    """`run_experiment` on a cluster. The store keeps each finished task's scores, so that a second try skips it."""
    corpus, split = case.prepared.corpus, case.split
    cells, setup = design.cells(split), case.prepared.setup(case.tree, case.truth)
    inputs = digest_of([code_version(), corpus.digest, setup, split])
    trials: dict[int, Trial] = {}

    def file_of(group: list[int]) -> Path | None:
        name = f"trials-{digest_of([inputs, [cells[position] for position in group]])}.json"
        return store.folder / name if store and store.folder else None

    groups = _groups(cells)
    for group in groups:
        if file := file_of(group):
            with suppress(OSError, msgspec.DecodeError):
                trials.update(zip(group, msgspec.json.decode(file.read_bytes(), type=list[Trial]), strict=False))
    if groups := [group for group in groups if group[0] not in trials]:
        with connect(scheduler) as cluster:
            embeddings = []
            for encoder in encoders_of(design.recipes, corpus):
                encode_on(cluster, corpus, encoder, progress)
                embeddings.append(encode_batch(encoder, embedded_texts(corpus.patents), progress))
            sent = WorkerInputs(corpus.patents, setup, split, embeddings)
            tasks = [[cells[position] for position in group] for group in groups]
            finishing = cluster.map(run_cells, sent, tasks, lambda: progress(Step(STAGE, len(trials), len(cells))))
            for task, finished in finishing:
                if file := file_of(groups[task]):
                    file.parent.mkdir(parents=True, exist_ok=True)
                    write_whole(file, msgspec.json.encode(finished))
                trials.update(zip(groups[task], finished, strict=True))
    return [replace(trials[position], recipe=cell.recipe) for position, cell in enumerate(cells)]


def run_cells(sent: WorkerInputs, cells: list[Cell], progress: Progress) -> list[Trial]:
    """A cluster worker's side of `run_experiment_on`."""
    with temporary_folder() as folder:
        store = ModelStore(folder if len(cells) > 1 else None)
        return [run_trial(sent.corpus, sent.setup, sent.split, cell, store, progress) for cell in cells]


def _groups(cells: Sequence[Cell]) -> list[list[int]]:
    """The positions of the cells that make each task.

    An ensemble reuses the members that were trained before it on the same examples, so those stay together.
    """
    together = any(cell.recipe.method == ensemble.NAME for cell in cells)
    groups = defaultdict(list)
    for position, cell in enumerate(cells):
        groups[(cell.per_class, cell.draw) if together else position].append(position)
    return list(groups.values())
