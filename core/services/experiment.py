"""Experiments on a project's own labels, run as a job and kept in the project."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import msgspec

from ..domain.errors import InputError
from ..domain.labels import UNSURE, Label
from ..domain.progress import Progress
from ..domain.tree import Tree
from ..domain.wording import listed
from ..evaluation.experiments import Design, Trial, run_experiment
from ..evaluation.splits import Split
from ..features.corpus import PreparedCorpus
from ..jobs import queue
from ..jobs.remote_encoding import LANE
from ..jobs.remote_experiments import run_experiment_on
from ..methods.model_store import ModelStore
from ..methods.table import method_named
from ..storage.audits import audited_patent_ids
from ..storage.database import now, transaction
from ..storage.history import as_json
from ..storage.library import open_project
from ..storage.project import Project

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


def submit_experiment(project: Project, design: Design, device: str, scheduler: str = "") -> int:
    """Queue an experiment on a device, or on the cluster of a Dask scheduler."""
    payload = {"project": project.id, "design": design, "scheduler": scheduler}
    if queue.is_under_way(project.id, payload):
        raise InputError("This experiment is already under way.")
    title, lane = ("Experiment on the cluster", LANE) if scheduler else ("Experiment", device)
    return queue.submit(project.id, JOB_KIND, title, experiment_job, payload, lane)


def experiment_job(payload: dict[str, Any], progress: Progress) -> None:
    """The worker's side of `submit_experiment`. When it is resumed, finished trainings come off the shelf."""
    project, design = open_project(payload["project"]), msgspec.convert(payload["design"], Design)
    prepared, tree, truth = PreparedCorpus.of_project(project), project.tree(), labels_for_experiments(project)
    split = Split.stratified(truth, prepared.groups, design.draws)
    run = partial(run_experiment_on, payload["scheduler"]) if payload.get("scheduler") else run_experiment
    trials = run(prepared, tree, truth, split, design, ModelStore(project.models_folder), progress)
    counts = tree.totals(label.node for label in truth if label.patent_id in split.test)
    methods = listed(list(dict.fromkeys(method_named(recipe.method).label for recipe in design.recipes)))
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
