"""Trains one run, flat or node by node."""

import time
from collections import defaultdict
from dataclasses import replace
from importlib import metadata

import msgspec
import numpy as np

from .. import __version__
from ..database import now
from ..errors import GroveError
from ..evaluation.splits import shuffle_key
from ..methods.shelf import Fitted, Shelf
from ..methods.table import method_named
from ..methods.task import CannotTrain, Corpus, Probabilities, Task
from ..progress import Progress, Step, silent, within_part
from ..project.runs import NodeOutcome, Recipe, Run, RunSummary, Setup
from ..tree.model import ROOT
from ..tree.predictions import Predictions
from ..wording import listed
from .descent import Descent
from .exposed import with_exposure
from .tasks import build_task, plan_choices

FOLDS = 5
# With fewer reference labels than this, cross-validation on the examples says more.
ENOUGH_REFERENCES = 20
LIBRARIES = ("numpy", "onnxruntime", "scikit-learn", "torch", "transformers")


def train(corpus: Corpus, setup: Setup, recipe: Recipe, shelf: Shelf | None = None, progress: Progress = silent) -> Run:
    """Train, and predict every family. A node that cannot train keeps its patents; if the first cannot, this raises."""
    began = time.perf_counter()
    method = method_named(recipe.method)
    settings = method.settings(recipe.preset, recipe.changes)
    setup = with_exposure(setup, corpus, settings)
    choices = plan_choices(setup, recipe)
    to_train = [node for node, options in choices.items() if len(options) > 1]
    descent, outcomes = Descent(setup.tree, len(corpus)), []
    for node, options in choices.items():
        if not descent.reached(node):
            outcomes += [NodeOutcome(node, "not reached")] * (node in to_train)
        elif node not in to_train:
            descent.choose(node, options)
        else:
            task = build_task(corpus, setup, recipe, node, options, descent.routed(node))
            report, node_began = within_part(progress, task.node, len(outcomes), len(to_train)), time.perf_counter()
            outcome = NodeOutcome(node, "failed", len(task.examples), len(task.unlabelled))
            try:
                fitted = (shelf or Shelf()).fit(method, settings, task, report)
            except CannotTrain as error:
                if not outcomes:
                    raise
                outcome = replace(outcome, problem=f"{error.problem} {error.remedy}")
            else:
                descent.choose(node, fitted.model.classes, fitted.probabilities)
                outcome = _succeeded(outcome, task, fitted)
            outcomes.append(replace(outcome, seconds=time.perf_counter() - node_began))

    versions = {"patentgrove": __version__, **{name: metadata.version(name) for name in LIBRARIES}}
    seconds, examples = time.perf_counter() - began, len(setup.labelled("example"))
    summary = RunSummary(recipe, msgspec.to_builtins(settings), versions, now(), seconds, len(corpus), examples)
    return Run(summary, setup, tuple(outcomes), descent.predictions())


def with_cross_validation(run: Run, corpus: Corpus, progress: Progress = silent) -> Run:
    """Add held-out predictions of the typical examples, where references are lacking and the method is quick."""
    setup, recipe = run.setup, run.summary.recipe
    method = method_named(recipe.method)
    fair = {
        row: label
        for row, label in setup.labelled("example").items()
        if label.typical and row not in setup.exposed_rows
    }
    slow = method.uses_torch(method.settings(recipe.preset, recipe.changes))
    if slow or len(setup.labelled("reference")) >= ENOUGH_REFERENCES or len(fair) < 2 * FOLDS:
        return run

    # Dealt out class by class, so that each fold hides a fifth of every class.
    rows = sorted(fair, key=lambda row: (fair[row].node, shuffle_key(fair[row].patent_id, recipe.seed)))
    group_of = {patent_id: group for group in setup.groups for patent_id in group}
    groups = list(dict.fromkeys(group_of[fair[row].patent_id] for row in rows))
    held_out: dict[str, Probabilities] = defaultdict(lambda: np.zeros(len(rows), np.float32))
    for fold in range(min(FOLDS, len(groups))):
        progress(Step("Checking the examples against each other", fold, FOLDS))
        hidden_ids = {patent_id for group in groups[fold::FOLDS] for patent_id in group}
        places = [place for place, row in enumerate(rows) if fair[row].patent_id in hidden_ids]
        hidden = [rows[place] for place in places]
        rest = replace(setup, labels=tuple(label for label in setup.labels if label.patent_id not in hidden_ids))
        try:
            predictions = train(corpus, rest, recipe).predictions.take(hidden)
        except GroveError:  # too few examples are left, so this fold counts as not sorted
            predictions = Predictions(setup.tree, (ROOT,), np.ones((len(hidden), 1), np.float32))
        for column, values in zip(predictions.columns, predictions.probabilities.T, strict=True):
            held_out[column][places] = values
    predictions = Predictions(setup.tree, tuple(held_out), np.column_stack(list(held_out.values())))
    return replace(run, cross_validated=(tuple(rows), predictions))


def _succeeded(outcome: NodeOutcome, task: Task, fitted: Fitted) -> NodeOutcome:
    report = fitted.model.report
    if missing := [f"“{category.name}”" for category in task.classes if category.id not in fitted.model.classes]:
        warning = f"Nothing can be sorted into {listed(missing)}: this method had nothing to learn them from."
        report = replace(report, warnings=(*report.warnings, warning))
    return replace(outcome, status="reused" if fitted.reused else "trained", model_key=fitted.key, report=report)
