"""Comparing methods on a project's labels or on a benchmark folder, and using a Dask cluster."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import pandas as pd

from ..domain.errors import InputError
from ..domain.jobs import Job
from ..domain.labels import UNSURE, Label
from ..domain.progress import Progress
from ..domain.runs import Recipe, Setup
from ..domain.tree import Tree
from ..domain.wording import listed
from ..evaluation import experiments
from ..evaluation.benchmarks import Benchmark, read_benchmarks
from ..evaluation.experiments import Design, PerClass, Trial, problems_of, side_by_side, size_in_words, summary_table
from ..evaluation.splits import Split
from ..features.corpus import PreparedCorpus
from ..features.devices import Device
from ..jobs import queue, remote_encoding
from ..jobs.dask_connection import SCHEDULER_VARIABLE, count_workers
from ..jobs.remote_encoding import LANE, chosen_encoders, submit_encoding
from ..jobs.remote_experiments import run_experiment_on
from ..methods import ensemble
from ..methods.model_store import ModelStore
from ..methods.table import METHODS
from ..readers.tables.writing import table_csv
from ..storage.atomic import write_whole
from ..storage.audits import audited_patent_ids
from ..storage.database import now, transaction
from ..storage.folders import temporary_folder
from ..storage.history import as_json
from ..storage.library import open_project
from ..storage.project import Project
from ..storage.server_paths import check_models_in
from .methods import seconds_for

__all__ = [
    "JOB_KIND",
    "SCHEDULER_VARIABLE",
    "Design",
    "Experiment",
    "chosen_encoders",
    "count_workers",
    "design_for",
    "labels_for_experiments",
    "list_experiments",
    "load_experiment",
    "problems_of",
    "read_benchmarks",
    "run_benchmarks",
    "save_trials",
    "seconds_for_design",
    "side_by_side",
    "size_in_words",
    "submit_encoding",
    "submit_experiment",
    "summary_table",
    "take_encoding_jobs",
    "trials_csv",
]

JOB_KIND = "experiment"


@dataclass(frozen=True)
class Experiment:
    """A finished experiment, with the tree that it was run on."""

    design: Design
    tree: Tree
    test_counts: dict[str, int]  # test families at or under each node
    trials: list[Trial]


def labels_for_experiments(project: Project) -> list[Label]:
    """The labels that an experiment splits afresh. An audit's are never trained on."""
    audited = audited_patent_ids(project)
    labels = (label for label in project.labels().values() if label.patent_id not in audited)
    return [label for label in labels if label.typical and label.role != "audit" and label.node != UNSURE]


def design_for(chosen: Recipe, methods: Sequence[str], sizes: Sequence[PerClass], draws: int, thesis: bool) -> Design:
    """Try methods at the chosen recipe's effort and in its mode, or in both modes under the thesis's protocol."""
    recipes = tuple(
        replace(chosen, method=name, mode=mode, changes=chosen.changes if name == chosen.method else {})
        for name in methods
        for mode in (("tree", "flat") if thesis else (chosen.mode,))
    )
    return Design(recipes, tuple(sizes), draws, thesis)


def seconds_for_design(design: Design, setup: Setup, labels: int, device: Device) -> float:
    """A rough time for all of an experiment's trainings. Those of one method and mode share their reading."""
    examples = defaultdict(list)
    for recipe, per_class, _ in design.cells():
        wanted = labels if per_class is None else per_class * len(setup.tree.leaves())
        examples[recipe.method, recipe.mode].append(min(wanted, labels))
    return sum(seconds_for(recipe, setup, device, examples[recipe.method, recipe.mode]) for recipe in design.recipes)


def submit_experiment(project: Project, design: Design, device: str, scheduler: str = "") -> int:
    """Queue an experiment on a device, or on the cluster of a Dask scheduler."""
    for recipe in design.recipes:
        check_models_in(recipe.changes)
    payload = {"project": project.id, "design": design, "scheduler": scheduler}
    if queue.is_under_way(project.id, payload):
        raise InputError("This experiment is already under way.")
    title, lane = ("Experiment on the cluster", LANE) if scheduler else ("Experiment", device)
    return queue.submit(project.id, JOB_KIND, title, experiment_job, payload, lane)


def experiment_job(payload: dict[str, Any], progress: Progress) -> None:
    """The worker's side of `submit_experiment`. When it is resumed, finished trainings are reused."""
    project, design = open_project(payload["project"]), msgspec.convert(payload["design"], Design)
    prepared, tree, truth = PreparedCorpus.of_project(project), project.tree(), labels_for_experiments(project)
    split = Split.stratified(truth, prepared.groups, tree, design.draws)
    case = Benchmark(project.id, prepared, tree, truth, split)
    trials = _run(case, design, project.models_folder, payload.get("scheduler", ""), progress)
    counts = tree.totals(label.counted_in(tree) for label in truth if label.patent_id in split.test)
    methods = listed(list(dict.fromkeys(METHODS[recipe.method].label for recipe in design.recipes)))
    with project.writing() as connection:
        values = f"{methods}, {now()[:10]}", as_json(Experiment(design, tree, counts, trials))
        connection.execute("INSERT INTO experiments (title, record) VALUES (?, ?)", values)


def list_experiments(project: Project) -> dict[int, str]:
    """Titles by number, newest first."""
    with transaction(project.file) as connection:
        return dict(connection.execute("SELECT id, title FROM experiments ORDER BY -id").fetchall())


def load_experiment(project: Project, number: int) -> Experiment:
    """Read a stored experiment."""
    with transaction(project.file) as connection:
        (record,) = connection.execute("SELECT record FROM experiments WHERE id = ?", [number]).fetchone()
        return msgspec.json.decode(record, type=Experiment)


def trials_csv(trials: Sequence[Trial]) -> bytes:
    """Every trial's figures, for a spreadsheet."""
    return table_csv(experiments.trial_table(trials))


def run_benchmarks(
    cases: Iterable[Benchmark], design: Design, dev: bool, models: Path | None, scheduler: str, progress: Progress
) -> Iterator[tuple[Benchmark, list[Trial]]]:
    """Each benchmark with its trials. `dev` scores some training patents in place of the test part."""
    # An ensemble reuses the members that were benchmarked before it, so they need a folder.
    reuses = any(recipe.method == ensemble.NAME for recipe in design.recipes)
    for case in cases:
        case = case.for_development() if dev else case
        if models:
            models.mkdir(parents=True, exist_ok=True)
        with temporary_folder() as temporary:
            trials = _run(case, design, models or (temporary if reuses else None), scheduler, progress)
        if all(trial.problem for trial in trials):
            raise InputError(trials[0].problem)
        yield case, trials


def save_trials(file: Path, results: Sequence[tuple[str, list[Trial]]]) -> None:
    """Write the trials of several benchmarks, each with its benchmark's name, as one CSV file."""
    table = pd.concat(experiments.trial_table(trials).assign(benchmark=name) for name, trials in results)
    write_whole(file, table_csv(table))


def take_encoding_jobs(project: Project) -> list[Job]:
    """The project's jobs that encode on a cluster. A finished one is given once, and then removed."""
    jobs = queue.list_jobs(project.id, remote_encoding.JOB_KIND)
    for job in jobs:
        if job.status == "done":
            queue.remove(job.id)
    return jobs


def _run(case: Benchmark, design: Design, models: Path | None, scheduler: str, progress: Progress) -> list[Trial]:
    run = partial(run_experiment_on, scheduler) if scheduler else experiments.run_experiment
    return run(case, design, ModelStore(models), progress)
