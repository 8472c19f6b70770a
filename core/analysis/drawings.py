"""The results of a project's latest training on figures. They are kept with the model, among the project's models."""

import re
import uuid
import zlib
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property

import msgspec
import numpy as np
import pandas as pd

from ..domain.arrays import Vectors
from ..domain.figures import Figure
from ..evaluation.drawings import HeldOut, concept_table
from ..methods.drawings.model import ConceptModel, Manifest
from ..methods.drawings.settings import Settings
from ..storage.atomic import delete_folder, whole_or_absent
from ..storage.model_files import damage_reported, load_files, save_files
from ..storage.model_folders import DRAWINGS_PREFIX
from ..storage.project import Project

_DAMAGED = "The model of the drawings is missing or damaged. Train it again."
_LATEST = "drawings-model"
_FOLDER_NAME = re.compile(DRAWINGS_PREFIX + "[0-9a-f]{12}")


@dataclass(frozen=True)
class Record:
    """What a training was given, and how it went. `labels` and `outliers` go by figure id."""

    settings: Settings
    labels: dict[str, str]
    manifest: Manifest
    outliers: dict[str, dict[str, float]]
    held_out: HeldOut | None
    figure_ids: list[str]  # the rows of the results
    descriptions: dict[str, int] = field(default_factory=dict)  # see `checksums`
    typical_only: bool = False  # whether `held_out` leaves out the examples that are not typical

    def fair_scores(self, typical: Set[str]) -> HeldOut | None:
        """The scores, unless figures that are not among the typical ones had a part in them."""
        return self.held_out if self.typical_only or self.labels.keys() <= typical else None

    def is_outdated(self, figures: Sequence[Figure], labels: Mapping[str, str]) -> bool:
        """Whether a label, caption or patent has changed since the training."""
        now = checksums(figures)
        return self.labels != labels or any(now.get(id_, then) != then for id_, then in self.descriptions.items())


@dataclass(frozen=True)
class Results:
    """Each figure's probabilities and its vector from the encoder, with which look-alikes are found without torch."""

    record: Record
    probabilities: Vectors
    encoded: Vectors | None

    @cached_property
    def row_of(self) -> dict[str, int]:
        """By figure id. Figures that were added later have none."""
        return {figure_id: row for row, figure_id in enumerate(self.record.figure_ids)}

    def guess(self, figure: Figure) -> tuple[str, float] | None:
        """The likeliest concept and its probability."""
        if (row := self.row_of.get(figure.id)) is None:
            return None
        return self.record.manifest.concepts[self.probabilities[row].argmax()], float(self.probabilities[row].max())

    def ranked(self, concept: str, figures: Sequence[Figure]) -> list[tuple[Figure, float]]:
        """Figures with their probability of a concept, the likeliest first."""
        column = self.probabilities[:, self.record.manifest.concepts.index(concept)]
        scored = [(figure, float(column[self.row_of[figure.id]])) for figure in figures if figure.id in self.row_of]
        return sorted(scored, key=lambda pair: -pair[1])

    def table(self, figures: Sequence[Figure], labels: Mapping[str, str]) -> pd.DataFrame:
        """The command's table for the figures that the model has seen, with a person's label over the model's."""
        seen = [figure for figure in figures if figure.id in self.row_of]
        rows = [self.row_of[figure.id] for figure in seen]
        table = concept_table(seen, self.record.manifest.concepts, self.probabilities[rows])
        table.insert(2, "model_concept", table["concept"])
        table.insert(2, "source", ["person" if figure.id in labels else "model" for figure in seen])
        table["concept"] = [labels.get(f.id, guess) for f, guess in zip(seen, table["model_concept"], strict=True)]
        return table


def checksums(figures: Sequence[Figure]) -> dict[str, int]:
    """A number for each figure's patent and caption, by id."""
    return {figure.id: zlib.crc32(msgspec.json.encode([figure.patent, figure.caption])) for figure in figures}


def latest_name(project: Project) -> str:
    """The folder of the latest results, or "" if there are none. It differs after every training."""
    with damage_reported(_DAMAGED):
        name = project.meta(_LATEST, str, "")
    return name if _FOLDER_NAME.fullmatch(name) else ""


def load_results(project: Project) -> Results | None:
    """The latest results."""
    if not (name := latest_name(project)):
        return None
    with damage_reported(_DAMAGED):
        record, arrays = load_files(project.models_folder / name, Record, "results")
        if arrays["probabilities"].shape != (len(record.figure_ids), len(record.manifest.concepts)):
            raise ValueError("the probabilities do not fit the figures")
    encoded = arrays["encoded"].astype(np.float32) if "encoded" in arrays else None
    return Results(record, arrays["probabilities"], encoded)


def load_model(project: Project) -> ConceptModel:
    """The model behind the latest results."""
    with damage_reported(_DAMAGED):
        return ConceptModel.load(project.models_folder / latest_name(project))


def save_results(project: Project, model: ConceptModel, results: Results) -> None:
    """Make these the latest results, in place of the earlier ones."""
    name = DRAWINGS_PREFIX + uuid.uuid4().hex[:12]
    encoded = None if results.encoded is None else results.encoded.astype(np.float16)
    with whole_or_absent(project.models_folder / name) as draft:
        model.save(draft)
        save_files(draft, results.record, {"probabilities": results.probabilities, "encoded": encoded}, "results")
    set_latest(project, name)


def set_latest(project: Project, name: str) -> None:
    """Record the folder of the latest results, or "" for none, and delete the others."""
    project.set_meta(_LATEST, name)
    for folder in project.models_folder.glob(f"{DRAWINGS_PREFIX}*"):
        if folder.name != name:
            delete_folder(folder)
