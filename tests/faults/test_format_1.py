"""A frozen project of format 1 opens whole. If a change breaks this, users' projects need a migration."""

import shutil
import sqlite3
from contextlib import closing
from io import BytesIO
from pathlib import Path

import pytest
from PIL import Image

from core.labelling.decisions import Decision, record
from core.landscape.projects import published_landscape
from core.project import audits, cleaning, figures, library, runs
from core.project.archive import export_project, import_project
from core.project.importing import WAITING_LABELS
from core.project.store import FILE_NAME
from core.training.project_experiments import list_experiments, load_experiment
from core.training.projects import sort_new_patents, train_project

FROZEN = Path(__file__).with_name("format_1")
FIRST = "XX1000000A1"


@pytest.fixture
def project():
    folder = library.new_folder()
    shutil.copytree(FROZEN / "models", folder / "models")
    with closing(sqlite3.connect(folder / FILE_NAME)) as connection:
        connection.executescript((FROZEN / "project.sql").read_text("utf-8"))
    return library.open_project(folder.name)


def test_all_that_was_typed_is_there(project):
    assert (project.name, project.brief.competitors) == ("Orchard 果园", ("Medlar AB",))
    assert (len(project.patents()), project.patents()[0].cpc) == (55, ("A01G25/02",))
    tree = project.tree()
    assert (tree.path("water"), tree["water"].note) == ("Growing > Irrigation", "Not sprinklers")
    assert [label.role for label in project.labels().values()] == 15 * ["example"] + 10 * ["reference"] + 30 * ["audit"]
    assert [label.category for label in project.read(WAITING_LABELS)] == [("Juicing",)]
    assert project.read(cleaning.OWNER_MERGES).merged("Quince & Co") == "Rosaceae Holding"
    assert not project.read(cleaning.FAMILY_RULE).identical_text
    assert runs.chosen_recipe(project).changes == {"encoder": "none"}
    (figure,) = figures.figures(project)
    assert (figure.caption, figures.concepts(project)) == ("A valve", {figure.id: "Valve"})
    assert Image.open(BytesIO(figures.image(project, figure))).size == (2, 1)


def test_the_undone_label_stays_undone_and_undo_goes_on_from_there(project):
    assert project.labels()[FIRST].node == "water"
    assert project.last_undone() is None
    assert project.undo(project.last_change()[0])
    assert figures.concepts(project) == {}
    assert project.redo(project.last_undone()[0])
    assert list(figures.concepts(project).values()) == ["Valve"]
    assert (project.labels()[FIRST].node, project.last_undone()) == ("water", None)


def test_runs_audit_and_experiment_give_their_figures(project):
    listed = [(entry.id, entry.name, entry.summary.recipe.method) for entry in runs.list_runs(project)]
    assert (listed, runs.published_run(project)) == ([(2, "Codes only", "labellr"), (1, "", "instant")], 1)
    (audit,) = project.read(audits.AUDITS)
    assert len(audit.sample(project.labels())) == 30
    patents = {patent.id: patent for patent in project.patents()}
    landscape = published_landscape(project, patents)
    assert [landscape.counts[node] for node in ("growing", "pick", "off-topic")] == [22, 11, 11]
    assert "audit" in landscape.evidence.statement
    (trial,) = load_experiment(project, *list_experiments(project)).trials
    assert (trial.per_class, trial.scores.leaves.macro_f1.value) == (2, 1)


@pytest.mark.parametrize("run_id", [1, 2])
def test_the_saved_models_predict_as_they_did(project, run_id):
    then, now = (runs.load_run(project, number).predictions for number in (run_id, sort_new_patents(project, run_id)))
    assert now.probabilities == pytest.approx(then.probabilities, abs=1e-3)


def test_work_can_go_on_and_be_handed_over(project):
    record(project, [Decision((FIRST,), "prune", "search", seen=project.labels()[FIRST])])
    assert train_project(project, runs.chosen_recipe(project)) == 3
    export_project(project, file := BytesIO())
    assert import_project(file).labels() == project.labels()
