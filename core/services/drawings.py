"""Training on a project's figures, and sorting those that came later, as background jobs."""

import io
from collections.abc import Collection, Container, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import msgspec
import numpy as np
import xlsxwriter

from ..domain.errors import EncoderUnavailable, InputError
from ..domain.figures import Figure
from ..domain.labels import shuffle_key
from ..domain.number_lookup import patents_numbered
from ..domain.progress import Progress, Step, silent
from ..evaluation.drawings import examples_among, train
from ..jobs import queue
from ..methods.drawings.features import Features
from ..methods.drawings.learning import coded
from ..methods.drawings.settings import Settings
from ..readers.figures.captions import EDITABLE
from ..readers.tables.cells import guard, literal_sheet
from ..storage import figures as stored
from ..storage.library import open_project
from ..storage.project import Project
from .drawing_results import Record, Results, checksums, forget, keep, load_model, load_results
from .fetch_drawings import forget_downloads

JOB_KIND = "drawings"
LANE = "cpu"

_WIDTHS = {"file": 30, "source": 9, "confidence": 12, "page": 7, "caption": 90}
_USUAL_WIDTH = 20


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


def figures_matching(figures: Sequence[Figure], query: str) -> set[str]:
    """The ids of a numbered patent's figures, or else of those with every word in their caption, patent or file."""
    words = query.casefold().split()
    found = {f.id for f in figures if all(word in f"{f.caption} {f.patent} {f.file}".casefold() for word in words)}
    try:
        patents = set(patents_numbered(query, {figure.patent for figure in figures if figure.patent}))
    except InputError:
        if found:  # a file may be named by a number, or hold a date
            return found
        raise
    return {figure.id for figure in figures if figure.patent in patents} if patents else found


def drawn_at_random(figures: Sequence[Figure], labelled: Container[str]) -> list[Figure]:
    """The unlabelled figures in one fixed random order."""
    return sorted((f for f in figures if f.id not in labelled), key=lambda figure: shuffle_key(figure.id, 0))


def concepts_workbook(results: Results, figures: Sequence[Figure], labels: Mapping[str, str]) -> bytes:
    """Every figure that the model has seen, with its concept."""
    shown = results.table(figures, labels)
    ids = [figure.id for figure in figures if figure.id in results.row_of]
    table = shown.assign(figure_id=ids, **{f"sent_{name}": shown[name] for name in EDITABLE})
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet, as_typed = literal_sheet(book, "Concepts"), book.add_format({"num_format": "@"})
        for place, (name, cells) in enumerate(table.items()):
            style = None if name == "confidence" else as_typed  # or Excel would turn a typed 007 into 7
            sheet.set_column(place, place, _WIDTHS.get(str(name), _USUAL_WIDTH), style, {"hidden": name not in shown})
            sheet.write_column(1, place, [guard(cell) if style else cell for cell in cells])
        sheet.write_row(0, 0, table.columns, book.add_format({"bold": True, "bottom": 1}))
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, len(table), len(table.columns) - 1)
    return file.getvalue()
