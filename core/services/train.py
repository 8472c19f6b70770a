"""Training a project: at once, or as a background job."""

from pathlib import Path
from typing import Any

import msgspec

from ..analysis.labelling.review_plan import with_review_plan
from ..domain.errors import InputError
from ..domain.jobs import Job, LossPoint
from ..domain.progress import Progress, silent
from ..domain.runs import Recipe, Run, Setup
from ..evaluation.differences import teaching_differences
from ..evaluation.estimates import Estimate
from ..evaluation.evidence import Evidence
from ..evaluation.metrics import ChoiceScore
from ..evaluation.scores import MIN_SUPPORT, Scores
from ..evaluation.splits import draw_examples, with_cross_validation
from ..features.corpus import Corpus, PreparedCorpus, present_setup
from ..jobs import queue
from ..jobs.queue import losses as job_losses
from ..methods import runner
from ..methods.model_store import ModelStore
from ..methods.runner import refusal_to_extend
from ..methods.table import METHODS, needs_worker
from ..storage.atomic import delete_folder
from ..storage.audits import AUDITS, drawn_patent_ids, with_relatives
from ..storage.history import TREE
from ..storage.library import open_project
from ..storage.model_files import damaged_models
from ..storage.model_folders import DRAWINGS_PREFIX, TAGGER_PREFIX
from ..storage.project import Project
from ..storage.runs import list_runs, load_run, recipe_chosen_since, save_run, trained_runs
from ..storage.server_paths import check_models_in

__all__ = [
    "JOB_KIND",
    "MIN_SUPPORT",
    "ChoiceScore",
    "Estimate",
    "Evidence",
    "Scores",
    "hold_out_references",
    "is_training",
    "job_losses",
    "list_runs",
    "moved_on_since",
    "needs_worker",
    "present_setup",
    "refusal_to_extend",
    "sort_new_patents",
    "submit_training",
    "train_project",
    "training_losses",
    "unfinished_jobs",
]

JOB_KIND = "training"


def hold_out_references(project: Project, prepared: PreparedCorpus, per_class: int, seed: int = 0) -> None:
    """Keep `per_class` random labelled families of each category as examples, and make the rest references."""
    with project.change(f"Keep {per_class} examples a category and score on the rest", "hold-out") as change:
        audited = with_relatives(drawn_patent_ids(change.read(AUDITS)), prepared.families)
        labels = [label for id_, label in change.labels().items() if id_ in prepared.rows_by_id and id_ not in audited]
        change.label(draw_examples(labels, prepared.groups, change.read(TREE), per_class, seed))


def train_project(
    project: Project, recipe: Recipe, progress: Progress = silent, prepared: PreparedCorpus | None = None
) -> int:
    """Train on the project as it stands and store the run. Pass `prepared` to reuse its features."""
    prepared = prepared or PreparedCorpus.of_project(project)
    return save_run(project, train_setup(project, present_setup(project, prepared), recipe, prepared, progress))


def train_setup(
    project: Project, setup: Setup, recipe: Recipe, prepared: PreparedCorpus, progress: Progress = silent
) -> Run:
    """A run that is not stored yet. Its models are kept with the project's, in place of any that are damaged."""
    for folder in damaged_models(project.models_folder):
        if not folder.name.startswith((TAGGER_PREFIX, DRAWINGS_PREFIX)):  # their own pages train and report these
            delete_folder(folder)
    return train_run(prepared.corpus, setup, recipe, project.models_folder, progress)


def train_run(corpus: Corpus, setup: Setup, recipe: Recipe, models: Path | None, progress: Progress) -> Run:
    """Train, choose what to label next, and cross-validate if need be. The models are kept if a folder is given."""
    run = runner.train(corpus, setup, recipe, ModelStore(models), progress)
    return with_cross_validation(with_review_plan(run, corpus, progress, models), corpus, progress)


def moved_on_since(project: Project, run_id: int, run: Run, prepared: PreparedCorpus) -> list[str]:
    """Why a run's models are no longer those that the project would train, a sentence for each reason."""
    old, new = run.whole.without(project.removed_ids()).setup, present_setup(project, prepared)
    reasons = teaching_differences(old, new)
    if old.withheld_codes != new.withheld_codes:
        reasons.append("Changed which codes are withheld.")
    if recipe_chosen_since(project, run.summary):
        reasons.append("Chose another method or other settings.")
    entries = {entry.id: entry.summary for entry in trained_runs(project)}
    while run_id in entries and (source := entries[run_id].extends):
        run_id = source
    later = [id_ for id_, summary in entries.items() if id_ > run_id and not summary.extends]
    return reasons + [f"Trained a newer model, as Run {id_}." for id_ in later[:1]]


def sort_new_patents(
    project: Project,
    run_id: int,
    progress: Progress = silent,
    prepared: PreparedCorpus | None = None,
    *,
    anyway: bool = False,
) -> int:
    """Store a run in which an earlier run's models, unchanged, have also sorted the patents added since.

    It becomes the newest run, with the earlier one's tree. So where the project has moved on, that takes `anyway`.
    """
    prepared, old = prepared or PreparedCorpus.of_project(project), load_run(project, run_id)
    if not anyway and (reasons := moved_on_since(project, run_id, old, prepared)):
        raise InputError(f"The project has moved on since Run {run_id}. {reasons[0]} Train again instead.")
    run = runner.extend(old.without(project.removed_ids()), run_id, prepared, project.models_folder, progress)
    return save_run(project, with_review_plan(run, prepared.corpus, progress, project.models_folder))


def submit_training(
    project: Project, recipe: Recipe, device: str, extends: int | None = None, *, anyway: bool = False
) -> int:
    """Queue `train_project`, or `sort_new_patents` for the run `extends`, on a device."""
    check_models_in(recipe.changes)
    label, payload = METHODS[recipe.method].label, _payload(project, recipe, extends, anyway)
    title = f"Sorting new patents with {label}" if extends else f"Training {label}"
    return queue.submit(project.id, JOB_KIND, title, training_job, payload, lane=device)


def is_training(project: Project, recipe: Recipe, extends: int | None = None) -> bool:
    """Whether the job that `submit_training` would queue is waiting or running already."""
    return any(queue.is_under_way(project.id, _payload(project, recipe, extends, anyway)) for anyway in (False, True))


def unfinished_jobs(project: Project, kind: str) -> list[Job]:
    """The jobs of one kind that are waiting, running or stopped."""
    return [job for job in reversed(queue.list_jobs(project.id, kind)) if job.status != "done"]


def training_losses(project: Project, run_id: int) -> list[LossPoint]:
    """The losses of the job that made a run. They stay with this machine's jobs, and do not travel with the project."""
    jobs = (job for job in queue.list_jobs(project.id, JOB_KIND) if job.result == run_id)
    return [point for job in jobs for point in job_losses(job.id)]


def training_job(payload: dict[str, Any], progress: Progress) -> int:
    """The worker's side of `submit_training`."""
    project = open_project(payload["project"])
    if payload["extends"]:
        return sort_new_patents(project, payload["extends"], progress, anyway="anyway" in payload)
    return train_project(project, msgspec.convert(payload["recipe"], Recipe), progress)


def _payload(project: Project, recipe: Recipe, extends: int | None, anyway: bool) -> dict[str, Any]:
    return {"project": project.id, "recipe": recipe, "extends": extends} | ({"anyway": True} if anyway else {})
