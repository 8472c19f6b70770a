"""Training on a project's figures, and sorting those that came later, as background jobs."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import msgspec
import numpy as np

from ..encoders.errors import EncoderUnavailable
from ..errors import InputError
from ..jobs import queue
from ..progress import Progress, Step, silent
from ..project import figures as stored
from ..project.library import open_project
from ..project.store import Project
from .downloading import forget_downloads
from .features import Features
from .learning import coded
from .results import Record, Results, checksums, forget, keep, load_model, load_results
from .settings import Settings
from .training import examples_among, train

JOB_KIND = "drawings"
LANE = "cpu"


@dataclass(frozen=True)
class _Request:
    project: str
    settings: Settings | None  # None keeps the model


def start_training(project: Project, settings: Settings) -> int:
    """Start the job, unless the labels will not do."""
    coded(list(examples_among(stored.figures(project), stored.concepts(project)).values()))
    return _start(project, "Learning the concepts", settings)


def start_sorting(project: Project) -> int:
    """Start a job that shows the present model all of today's figures."""
    return _start(project, "Sorting the new figures", None)


def drawings_job(payload: Any, progress: Progress) -> None:
    """The job."""
    request = msgspec.convert(payload, _Request)
    if request.settings:
        train_project(open_project(request.project), request.settings, progress)
    else:
        sort_project(open_project(request.project), progress)


def train_project(project: Project, settings: Settings, progress: Progress = silent) -> None:
    """Learn from the labelled figures, sort them all, and keep the results."""
    labels, typical = stored.concepts(project), stored.typical_figures(project)
    examples = examples_among(stored.figures(project), labels)
    coded(list(examples.values()))  # before the slow part
    features = _features(project, settings, progress)
    ids = [figure.id for figure in features.figures]
    rows = np.flatnonzero([figure_id in examples for figure_id in ids])
    trained = train(features.take(rows), [labels[ids[row]] for row in rows], settings, progress, scored=typical)
    progress(Step("Sorting the figures"))
    described = checksums(features.figures)
    record = Record(
        settings, labels, trained.model.manifest, trained.outliers, trained.held_out, ids, described, typical_only=True
    )
    keep(project, trained.model, Results(record, trained.model.probabilities(features), features.encoded))


def sort_project(project: Project, progress: Progress = silent) -> None:
    """Sort today's figures with the model that is there."""
    if (earlier := load_results(project)) is None:
        raise InputError("Nothing has been trained on this project's figures yet.")
    model, features = load_model(project), _features(project, earlier.record.settings, progress)
    progress(Step("Sorting the figures"))
    described = checksums(features.figures) | earlier.record.descriptions  # the model still has the old captions
    record = replace(earlier.record, figure_ids=[figure.id for figure in features.figures], descriptions=described)
    keep(project, model, Results(record, model.probabilities(features), features.encoded))


def remove(project: Project, figure_ids: Collection[str]) -> None:
    """Delete figures for good. The model goes with the last labelled one, and the record of downloads with the last."""
    _refuse_second_job(project)
    stored.remove_figures(project, figure_ids)
    if not stored.concepts(project):
        forget(project)
    if not stored.figures(project):
        forget_downloads(project)


def _features(project: Project, settings: Settings, progress: Progress) -> Features:
    try:
        return Features.of(stored.figures(project), partial(stored.image, project), settings, progress)
    except EncoderUnavailable as error:
        raise EncoderUnavailable(f"{error} The settings can switch that model off.") from error


def _start(project: Project, title: str, settings: Settings | None) -> int:
    _refuse_second_job(project)
    queue.remove_jobs(project.id, JOB_KIND)
    return queue.submit(project.id, JOB_KIND, title, drawings_job, _Request(project.id, settings), LANE)


def _refuse_second_job(project: Project) -> None:
    if queue.is_busy(project.id, JOB_KIND):
        raise InputError("This project's figures are being worked on. Wait for that to finish, or cancel it.")
