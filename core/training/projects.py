"""Training a project: at once, or as a background job."""

from dataclasses import replace
from typing import Any

import msgspec

from ..database import now
from ..errors import InputError
from ..evaluation.splits import draw_examples
from ..folders import discard
from ..jobs import queue
from ..jobs.job import LossPoint
from ..methods.shelf import UNREADABLE, Shelf, damaged_models
from ..methods.table import method_named
from ..progress import Progress, Step, silent, within_part
from ..project.audits import AUDITS, audited_patent_ids, drawn_patent_ids, with_relatives, without_audited_examples
from ..project.library import open_project
from ..project.runs import Recipe, Run, Setup, load_run, save_run
from ..project.store import Project
from ..project.tuned_encoders import TAGGER_PREFIX
from .descent import Descent
from .exposed import with_exposure
from .material import Material
from .review_plan import with_review_plan
from .runner import train, with_cross_validation
from .tasks import plan_choices

JOB_KIND = "training"


def hold_out_references(project: Project, material: Material, per_class: int, seed: int = 0) -> None:
    """Keep `per_class` random labelled families of each class as examples, and make the rest references."""
    with project.change(f"Keep {per_class} examples a class and score on the rest") as change:
        audited = with_relatives(drawn_patent_ids(change.read(AUDITS)), material.families)
        labels = [label for label in change.labels().values() if label.patent_id not in audited]
        change.label(draw_examples(labels, material.groups, per_class, seed))


def present_setup(project: Project, material: Material) -> Setup:
    """What a run would be given now. An audited family never teaches."""
    audited = audited_patent_ids(project)
    labels = without_audited_examples(project.labels().values(), material.families, audited)
    return replace(material.setup(project.tree(), labels), reserved=tuple(sorted(audited)))


def train_project(
    project: Project, recipe: Recipe, progress: Progress = silent, material: Material | None = None
) -> int:
    """Train on the project as it stands and store the run. Pass `material` to reuse its features."""
    material = material or Material.of_project(project)
    return save_run(project, train_setup(project, present_setup(project, material), recipe, material, progress))


def train_setup(project: Project, setup: Setup, recipe: Recipe, material: Material, progress: Progress = silent) -> Run:
    """A run that is not stored yet. Its models are kept with the project's, in place of any that are damaged."""
    for folder in damaged_models(project.models_folder):
        if not folder.name.startswith((TAGGER_PREFIX, "drawings-")):  # no run trains these, and their pages report them
            discard(folder)
    run = train(material.corpus, setup, recipe, Shelf(project.models_folder), progress)
    run = with_review_plan(run, material.corpus, progress, project.models_folder)
    return with_cross_validation(run, material.corpus, progress)


def sort_new_patents(
    project: Project, run_id: int, progress: Progress = silent, material: Material | None = None
) -> int:
    """Store a run in which an earlier run's models, unchanged, have also sorted the patents added since."""
    material, old = material or Material.of_project(project), load_run(project, run_id)
    setup = replace(material.setup(old.setup.tree, old.setup.labels), reserved=old.setup.reserved)
    model_of = {
        outcome.node: project.models_folder / outcome.model_key for outcome in old.outcomes if outcome.model_key
    }
    method, descent = method_named(old.summary.recipe.method), Descent(setup.tree, len(material.corpus))
    settings = method.settings(old.summary.recipe.preset, old.summary.recipe.changes)
    setup = with_exposure(replace(setup, exposed=(*old.setup.exposed, *setup.exposed)), material.corpus, settings)
    for node, options in plan_choices(old.setup, old.summary.recipe).items():
        if node in model_of:
            report = within_part(progress, setup.tree.name(node), list(model_of).index(node), len(model_of))
            report(Step("Loading the model"))
            try:
                model = method.model.load(model_of[node])
            except UNREADABLE as error:
                raise InputError(
                    "That run's models are damaged or no longer in the project. Train again instead."
                ) from error
            descent.choose(node, model.classes, model.predict_proba(material.corpus, material.corpus.rows, report))
        elif len(options) == 1 and descent.reached(node):
            descent.choose(node, options)
    summary = replace(old.summary, created=now(), families=len(material.corpus), extends=run_id)
    run = Run(summary, setup, old.outcomes, descent.predictions())
    return save_run(project, with_review_plan(run, material.corpus, progress, project.models_folder))


def needs_worker(recipe: Recipe) -> bool:
    """Whether a recipe loads torch, and so belongs in a process of its own."""
    method = method_named(recipe.method)
    return method.uses_torch(method.settings(recipe.preset, recipe.changes))


def submit_training(project: Project, recipe: Recipe, device: str, extends: int | None = None) -> int:
    """Queue `train_project`, or `sort_new_patents` for the run `extends`, on a device."""
    label = method_named(recipe.method).label
    title = f"Sorting new patents with {label}" if extends else f"Training {label}"
    return queue.submit(project.id, JOB_KIND, title, training_job, _payload(project, recipe, extends), lane=device)


def is_training(project: Project, recipe: Recipe, extends: int | None = None) -> bool:
    """Whether the job that `submit_training` would queue is waiting or at work already."""
    return queue.is_under_way(project.id, _payload(project, recipe, extends))


def training_losses(project: Project, run_id: int) -> list[LossPoint]:
    """The losses of the job that made a run. They stay with this machine's jobs, and do not travel with the project."""
    jobs = (job for job in queue.list_jobs(project.id, JOB_KIND) if job.result == run_id)
    return [point for job in jobs for point in queue.losses(job.id)]


def training_job(payload: dict[str, Any], progress: Progress) -> int:
    """The worker's side of `submit_training`."""
    project = open_project(payload["project"])
    if payload["extends"]:
        return sort_new_patents(project, payload["extends"], progress)
    return train_project(project, msgspec.convert(payload["recipe"], Recipe), progress)


def _payload(project: Project, recipe: Recipe, extends: int | None) -> dict[str, Any]:
    return {"project": project.id, "recipe": recipe, "extends": extends}
