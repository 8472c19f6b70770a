"""Training a project: at once, or as a background job."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from statistics import mean
from typing import Any

import msgspec

from ..analysis.labelling.review_plan import with_review_plan
from ..domain.errors import InputError
from ..domain.jobs import LossPoint
from ..domain.predictions import PathProbabilities
from ..domain.progress import Progress, Step, silent, within_part
from ..domain.runs import Recipe, Run, Setup
from ..evaluation.experiments import Design, reads_examples
from ..evaluation.splits import draw_examples
from ..features.corpus import Corpus, PreparedCorpus, present_setup
from ..features.devices import Device
from ..features.keywords import keyword_hits
from ..jobs import queue
from ..methods.contract import Need
from ..methods.estimates import estimate_seconds
from ..methods.model_store import ModelStore
from ..methods.runner import plan_choices, train, with_cross_validation, with_exposure
from ..methods.table import method_named
from ..storage.audits import AUDITS, drawn_patent_ids, with_relatives
from ..storage.database import now
from ..storage.folders import discard
from ..storage.library import open_project
from ..storage.models import UNREADABLE, damaged_models
from ..storage.project import TAGGER_PREFIX, Project
from ..storage.runs import load_run, save_run

JOB_KIND = "training"

MANY_EXAMPLES = 30


def hold_out_references(project: Project, prepared: PreparedCorpus, per_class: int, seed: int = 0) -> None:
    """Keep `per_class` random labelled families of each class as examples, and make the rest references."""
    with project.change(f"Keep {per_class} examples a class and score on the rest") as change:
        audited = with_relatives(drawn_patent_ids(change.read(AUDITS)), prepared.families)
        labels = [label for label in change.labels().values() if label.patent_id not in audited]
        change.label(draw_examples(labels, prepared.groups, per_class, seed))


def train_project(
    project: Project, recipe: Recipe, progress: Progress = silent, prepared: PreparedCorpus | None = None
) -> int:
    """Train on the project as it stands and store the run. Pass `material` to reuse its features."""
    prepared = prepared or PreparedCorpus.of_project(project)
    return save_run(project, train_setup(project, present_setup(project, prepared), recipe, prepared, progress))


def train_setup(
    project: Project, setup: Setup, recipe: Recipe, prepared: PreparedCorpus, progress: Progress = silent
) -> Run:
    """A run that is not stored yet. Its models are kept with the project's, in place of any that are damaged."""
    for folder in damaged_models(project.models_folder):
        if not folder.name.startswith((TAGGER_PREFIX, "drawings-")):  # no run trains these, and their pages report them
            discard(folder)
    run = train(prepared.corpus, setup, recipe, ModelStore(project.models_folder), progress)
    run = with_review_plan(run, prepared.corpus, progress, project.models_folder)
    return with_cross_validation(run, prepared.corpus, progress)


def sort_new_patents(
    project: Project, run_id: int, progress: Progress = silent, prepared: PreparedCorpus | None = None
) -> int:
    """Store a run in which an earlier run's models, unchanged, have also sorted the patents added since."""
    prepared, old = prepared or PreparedCorpus.of_project(project), load_run(project, run_id)
    setup = replace(prepared.setup(old.setup.tree, old.setup.labels), reserved=old.setup.reserved)
    model_of = {
        outcome.node: project.models_folder / outcome.model_key for outcome in old.outcomes if outcome.model_key
    }
    method, paths = method_named(old.summary.recipe.method), PathProbabilities(setup.tree, len(prepared.corpus))
    settings = method.settings(old.summary.recipe.preset, old.summary.recipe.changes)
    setup = with_exposure(replace(setup, exposed=(*old.setup.exposed, *setup.exposed)), prepared.corpus, settings)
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
            paths.choose(node, model.classes, model.predict_proba(prepared.corpus, prepared.corpus.rows, report))
        elif len(options) == 1 and paths.reached(node):
            paths.choose(node, options)
    summary = replace(old.summary, created=now(), families=len(prepared.corpus), extends=run_id)
    run = Run(summary, setup, old.outcomes, paths.predictions())
    return save_run(project, with_review_plan(run, prepared.corpus, progress, project.models_folder))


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


@dataclass(frozen=True)
class Check:
    """One need of a method, and what the project has of it."""

    need: str
    met: bool
    found: str


def checks_for(corpus: Corpus, setup: Setup, chosen: Recipe | None = None) -> dict[Need, Check]:
    """Every need that a method can state, checked against a project. IPC codes count if `chosen` reads them."""
    use_ipc = chosen is not None and chosen.changes.get("use_ipc") is True
    leaves, patents = setup.tree.leaves(), corpus.patents
    examples = setup.labelled("example")
    per_node = Counter(label.node for label in examples.values())
    taught = sum(per_node[leaf] > 0 for leaf in leaves)
    described = sum(bool(setup.tree.keywords(leaf)) for leaf in leaves)
    either = sum(bool(per_node[leaf] or setup.tree.keywords(leaf)) for leaf in leaves)
    with_text = sum(bool(patent.title or patent.abstract or patent.description or patent.claims) for patent in patents)
    teachers = [patents[row] for row in examples] or patents
    coded = sum(bool(patent.cpc or (use_ipc and patent.ipc)) for patent in teachers)
    a_class = len(examples) / max(1, len(leaves))
    return {
        "text": Check("Text", with_text > 0, f"{with_text:,} of {len(patents):,} families"),
        "keywords": Check("Keywords", described > 1, f"{described} of {len(leaves)} classes"),
        "examples": Check("Examples", len(per_node) > 1, f"{taught} of {len(leaves)} classes"),
        "keywords or examples": Check("Keywords or examples", either > 0, f"{either} of {len(leaves)} classes"),
        "many examples": Check(f"{MANY_EXAMPLES} or more examples a class", a_class >= MANY_EXAMPLES, f"{a_class:.0f}"),
        "codes": Check(
            "CPC or IPC codes" if use_ipc else "CPC codes",
            coded > len(teachers) / 2,
            f"{coded:,} of {len(teachers):,} {'examples' if examples else 'families'}"
            + " have any that are not withheld" * bool(setup.withheld_codes),
        ),
    }


def idle_keywords(corpus: Corpus, setup: Setup, recipe: Recipe) -> list[str]:
    """The keywords that no patent contains, of the classes that a recipe would learn from keywords alone."""
    if not any("keywords" in need for need in method_named(recipe.method).needs):
        return []
    taught = {label.node for label in setup.labelled("example").values()} if reads_examples(recipe) else set()
    tree = setup.tree
    untaught = [node for node in tree.nodes if not taught.issuperset(tree.leaves(node.id))]
    hits = keyword_hits(corpus, (word for node in untaught for word in node.keywords))
    return [word for word, count in hits.items() if not count]


def seconds_for(recipe: Recipe, setup: Setup, device: Device) -> float:
    """A rough time for a first training, with nothing cached."""
    return _seconds(recipe, setup, device, [len(setup.labelled("example"))])


def seconds_for_experiment(design: Design, setup: Setup, labels: int, device: Device) -> float:
    """The same for all of an experiment's trainings. Those of one method and mode share their reading."""
    examples = defaultdict(list)
    for recipe, per_class, _ in design.trainings():
        wanted = labels if per_class is None else per_class * len(setup.tree.leaves())
        examples[recipe.method, recipe.mode].append(min(wanted, labels))
    return sum(_seconds(recipe, setup, device, examples[recipe.method, recipe.mode]) for recipe in design.recipes)


def _seconds(recipe: Recipe, setup: Setup, device: Device, examples_of_each_fit: list[int]) -> float:
    tree = setup.tree
    nodes = sum(len(tree.children(parent)) > 1 for parent in tree.parents()) if recipe.mode == "tree" else 1
    settings = method_named(recipe.method).settings(recipe.preset, recipe.changes)
    examples, fits = round(mean(examples_of_each_fit)), len(examples_of_each_fit)
    return estimate_seconds(settings, device, len(setup.families), examples, max(1, nodes), fits)
