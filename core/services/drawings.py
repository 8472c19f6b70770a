"""Sorting figures into concepts: adding, browsing and labelling a project's figures, and training on them."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from ..analysis import drawings as saved
from ..analysis.drawings import Record, Results
from ..domain.errors import EncoderUnavailable, InputError
from ..domain.figures import Drawing, Figure, Remark
from ..domain.labels import shuffle_key
from ..domain.numbers import patents_numbered
from ..domain.progress import Progress, Step, silent
from ..domain.wording import counted
from ..evaluation import drawings as evaluation
from ..evaluation.drawings import AVERAGE, HeldOut, cautions, score_statement, shortcomings
from ..exports.concepts import concepts_workbook
from ..features.embedding import embed, exact_name
from ..jobs import queue
from ..methods.drawings.features import Features, encoder_folder, look_alikes, shape_vectors
from ..methods.drawings.learning import encode_labels
from ..methods.drawings.settings import STEPS, VIEWS, Settings, Steps
from ..readers.figures.corrections import read_corrections
from ..readers.figures.pictures import ImageFile, as_png, on_square
from ..readers.figures.reading import TABLE_ENDINGS, read_path, read_sources
from ..readers.figures.synthetic import synthetic_drawings
from ..readers.source import Source
from ..readers.tables.writing import table_csv
from ..storage import figures as stored
from ..storage.atomic import write_whole
from ..storage.figures import label_figures
from ..storage.library import create_project, open_project, unused_name
from ..storage.project import Project
from .fetch_drawings import forget_downloads

__all__ = [
    "AVERAGE",
    "JOB_KIND",
    "STEPS",
    "VIEWS",
    "FigureCollection",
    "HeldOut",
    "Record",
    "Results",
    "Settings",
    "Steps",
    "add_synthetic",
    "add_uploads",
    "cautions",
    "chosen_models",
    "concepts_workbook",
    "encode_labels",
    "label_figures",
    "open_collection",
    "read_path",
    "remove",
    "score_statement",
    "shortcomings",
    "sort_files",
    "start_sorting",
    "start_training",
]

JOB_KIND = "drawings"
LANE = "cpu"

_KEPT = "It keeps the concept, caption and patent that it has here. To replace them, upload the table alone."


@dataclass(frozen=True)
class FigureCollection:
    """A project's figures, labels and results. Its parts are cached: do not change them."""

    project: Project
    figures: list[Figure]
    labels: dict[str, str]
    typical: set[str]
    results: Results | None
    damage: str = ""  # why the stored results cannot be read

    @property
    def concepts(self) -> list[str]:
        """The concepts that some figure is labelled as."""
        return sorted(set(self.labels.values()), key=str.casefold)

    @property
    def examples(self) -> dict[str, str]:
        """The labels that a training would learn from."""
        return evaluation.examples_among(self.figures, self.labels)

    def guess(self, figure: Figure) -> tuple[str, float] | None:
        """The model's likeliest concept and its probability, if it has seen the figure."""
        return self.results.guess(figure) if self.results else None

    def unlabelled(self, at_random: bool = False) -> list[Figure]:
        """The figures without a label: the least certain first, or in one fixed random order."""
        figures = [figure for figure in self.figures if figure.id not in self.labels]
        if at_random:
            return sorted(figures, key=lambda figure: shuffle_key(figure.id, 0))
        return sorted(figures, key=lambda figure: guess[1] if (guess := self.guess(figure)) else 0)

    def matching(self, query: str) -> set[str]:
        """The ids of a numbered patent's figures, or else of those with every word in their caption, patent or file."""
        figures, words = self.figures, query.casefold().split()
        found = {f.id for f in figures if all(word in f"{f.caption} {f.patent} {f.file}".casefold() for word in words)}
        try:
            patents = set(patents_numbered(query, {figure.patent for figure in figures if figure.patent}))
        except InputError:
            if found:  # a file may be named by a number, or hold a date
                return found
            raise
        return {figure.id for figure in figures if figure.patent in patents} if patents else found

    def look_alikes(
        self, figure: Figure, count: int, same_patent: bool, progress: Progress
    ) -> tuple[list[Figure], str]:
        """The figures that look most like one, and the name of the features that were compared."""
        if (results := self.results) and results.encoded is not None and figure.id in results.row_of:
            others, features = [other for other in self.figures if other.id in results.row_of], "the image encoder"
            vectors = results.encoded[[results.row_of[other.id] for other in others]]
        else:
            others, features = self.figures, "where the ink lies"
            vectors = shape_vectors(others, partial(stored.image, self.project), progress)
        return look_alikes(figure, others, vectors, count, same_patent=same_patent), features

    def thumbnails(self, figures: Sequence[Figure]) -> dict[str, bytes]:
        """Small pictures as PNG, by id."""
        return stored.thumbnails(self.project, figures)

    def picture(self, figure: Figure, side: int) -> bytes:
        """A figure on a square, as PNG."""
        return as_png(on_square(ImageFile(stored.image(self.project, figure)).page(1), side))


@dataclass(frozen=True)
class _Request:
    project: str
    settings: Settings | None  # None keeps the model


def open_collection(project: Project) -> FigureCollection:
    """The collection as it is now. If its results are damaged it has none, so that it can be trained again."""
    try:
        results, damage = _results(project.folder, saved.latest_name(project)), ""
    except InputError as error:
        results, damage = None, str(error)
    figures = _figures(project.folder, project.revision)
    return FigureCollection(
        project, figures, stored.concepts(project), stored.typical_figures(project), results, damage
    )


def add_uploads(project: Project, sources: Sequence[Source], progress: Progress) -> tuple[str, list[Remark]]:
    """Add images with their tables, or correct stored figures from tables alone. Gives a summary and remarks."""
    if all(source.name.lower().endswith(TABLE_ENDINGS) for source in sources) and (figures := stored.figures(project)):
        table = read_corrections(sources, figures)
        changed = stored.correct_figures(project, table.concept_of, table.chosen_by)
        skipped = f" · {len(table.skipped):,} skipped" if table.skipped else ""
        return f"The table changed {counted(changed, 'figure')}{skipped}", table.skipped
    reading = read_sources(sources, progress)
    added = stored.add_drawings(project, reading.drawings)
    counts = {
        "already here": len(reading.drawings) - added.new,
        "gained a caption, patent or concept": added.filled,
        "not overwritten": len(added.kept),
        "without a caption": sum(not drawing.figure.caption for drawing in reading.drawings),
        "skipped": len(reading.skipped),
    }
    parts = [f"Added {counted(added.new, 'figure')}", *(f"{n:,} {what}" for what, n in counts.items() if n)]
    return " · ".join(parts), [*reading.skipped, *(Remark(figure.name, _KEPT) for figure in added.kept)]


def add_synthetic(project: Project | None) -> Project:
    """Add the synthetic figures to a project, or to a new one."""
    project = project or create_project(unused_name("Synthetic drawings"))
    stored.add_drawings(project, synthetic_drawings())
    return project


def remove(project: Project, figure_ids: Collection[str]) -> None:
    """Delete figures for good. The model goes with the last labelled one, and the record of downloads with the last."""
    _refuse_second_job(project)
    stored.remove_figures(project, figure_ids)
    if not stored.concepts(project):
        saved.set_latest(project, "")
    if not stored.figures(project):
        forget_downloads(project)


def start_training(project: Project, settings: Settings) -> int:
    """Queue `train_project`, or refuse if the labels cannot be learnt."""
    encode_labels(list(evaluation.examples_among(stored.figures(project), stored.concepts(project)).values()))
    return _start(project, "Learning the concepts", settings)


def start_sorting(project: Project) -> int:
    """Queue `sort_project`."""
    return _start(project, "Sorting the new figures", None)


def drawings_job(payload: Any, progress: Progress) -> None:
    """The worker's side of `start_training` and `start_sorting`."""
    request = msgspec.convert(payload, _Request)
    if request.settings:
        train_project(open_project(request.project), request.settings, progress)
    else:
        sort_project(open_project(request.project), progress)


def train_project(project: Project, settings: Settings, progress: Progress = silent) -> None:
    """Learn from the labelled figures, sort them all, and keep the results."""
    labels, typical = stored.concepts(project), stored.typical_figures(project)
    examples = evaluation.examples_among(stored.figures(project), labels)
    encode_labels(list(examples.values()))  # before the slow part
    features = _features(project, settings, progress)
    ids = [figure.id for figure in features.figures]
    rows = np.flatnonzero([figure_id in examples for figure_id in ids])
    concepts = [labels[ids[row]] for row in rows]
    trained = evaluation.train(features.take(rows), concepts, settings, progress, scored=typical)
    progress(Step("Sorting the figures"))
    manifest, described = trained.model.manifest, saved.checksums(features.figures)
    record = Record(settings, labels, manifest, trained.outliers, trained.held_out, ids, described, typical_only=True)
    saved.save_results(project, trained.model, Results(record, trained.model.probabilities(features), features.encoded))


def sort_project(project: Project, progress: Progress = silent) -> None:
    """Sort all the project's figures with its stored model."""
    if (earlier := saved.load_results(project)) is None:
        raise InputError("Nothing has been trained on this project's figures yet.")
    model, features = saved.load_model(project), _features(project, earlier.record.settings, progress)
    progress(Step("Sorting the figures"))
    described = saved.checksums(features.figures) | earlier.record.descriptions  # the model still has the old captions
    record = replace(earlier.record, figure_ids=[figure.id for figure in features.figures], descriptions=described)
    saved.save_results(project, model, Results(record, model.probabilities(features), features.encoded))


def chosen_models(encoder: str | None, language_model: str | None, warn: Callable[[str], None]) -> tuple[str, str]:
    """The names of the two models, with "" for “none”. A default that cannot be loaded is left out, with a warning."""

    def chosen(name: str | None, default: str, load: Callable[[str], object]) -> str:
        if name:
            return "" if name.casefold() == "none" else name
        try:
            load(default)
        except EncoderUnavailable as error:
            warn(f"{error} Going on without it, which is less accurate.")
            return ""
        return default

    encoder = chosen(encoder, Settings.encoder, encoder_folder)
    reader = chosen(language_model, Settings.language_model, partial(embed, ["figure"]))
    return encoder, reader and exact_name(reader)


def sort_files(
    examples: list[Drawing], unsorted: list[Drawing], settings: Settings, out: Path, scored: bool, progress: Progress
) -> evaluation.Trained:
    """Train on figures outside any project, and write the concepts of others to a CSV file."""
    features, count = Features.of_drawings(examples + unsorted, settings, progress), len(examples)
    labels = [drawing.concept for drawing in examples]
    trained = evaluation.train(
        features.take(np.arange(count)), labels, settings, progress, scored=None if scored else ()
    )
    asked = features.take(np.arange(count, len(features.figures)))
    concepts, probabilities = trained.model.manifest.concepts, trained.model.probabilities(asked)
    write_whole(out, table_csv(evaluation.concept_table(asked.figures, concepts, probabilities)))
    return trained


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


@lru_cache(maxsize=2)
def _figures(folder: Path, revision: str) -> list[Figure]:
    return stored.figures(Project(folder))


@lru_cache(maxsize=2)
def _results(folder: Path, name: str) -> Results | None:
    return saved.load_results(Project(folder))
