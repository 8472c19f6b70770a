"""A method is one module and one row of the table. This module is such a method."""

from dataclasses import dataclass
from typing import Annotated

import msgspec
import numpy as np

from core.domain.progress import silent
from core.domain.runs import Recipe, Report
from core.features.corpus import PreparedCorpus
from core.methods.contract import Method, in_every_preset, offered
from core.methods.table import METHODS
from core.services import methods, train
from core.storage.runs import load_run
from tests.orchard import orchard, orchard_project


@dataclass(frozen=True)
class Settings:
    column: Annotated[int, offered("Column", "The category that gets every patent.", 0, 4)] = 0


@dataclass
class Constant:
    classes: tuple[str, ...]
    report: Report
    column: int

    @classmethod
    def fit(cls, task, settings, progress=silent):
        return cls(task.class_ids, Report(), settings.column)

    def predict_proba(self, corpus, rows, progress=silent):
        return np.eye(len(self.classes), dtype=np.float32)[[self.column] * len(rows)]

    def save(self, folder):
        (folder / "model.json").write_bytes(msgspec.json.encode(self))

    @classmethod
    def load(cls, folder):
        return msgspec.json.decode((folder / "model.json").read_bytes(), type=cls)


CONSTANT = Method(
    name="constant",
    label="Constant",
    summary="Puts every patent in one category.",
    needs=("examples",),
    presets=in_every_preset(Settings()),
    trainer=Constant,
    seconds=lambda settings, work: work.patents / 10,
)


def test_a_new_row_can_be_chosen_timed_trained_reloaded_and_voted_with(monkeypatch):
    monkeypatch.setitem(METHODS, CONSTANT.name, CONSTANT)
    project = orchard_project()
    methods.save_settings(project, Recipe("constant"), {"column": 2})
    recipe, setup = methods.chosen_recipe(project), train.present_setup(project, PreparedCorpus.of_project(project))
    leaf = setup.tree.leaves()[2]
    assert methods.seconds_for(recipe, setup, methods.Device("cpu", "", 0)) == 8

    run_id = train.train_project(project, recipe)
    assert load_run(project, run_id).predictions.best() == [leaf] * 80
    project.add_patents(orchard(per_class=18)[0])
    assert load_run(project, train.sort_new_patents(project, run_id)).predictions.best() == [leaf] * 90

    voted = train.train_project(project, Recipe("ensemble", changes={"members": ["constant", "labellr"]}))
    assert load_run(project, voted).outcomes[0].report.notes[0] == "Constant and LabelLR voted."
