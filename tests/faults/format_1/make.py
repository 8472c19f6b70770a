"""How the files beside this one were made: `python -m tests.faults.format_1.make`.

They stand for the projects that users have. Once format 1 is released they are never made again; a later format
gets a folder of its own.
"""

import os
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from PIL import Image

from core.labelling.decisions import Decision, record
from core.progress import silent
from core.project import audits, cleaning, figures, runs
from core.project.brief import Brief
from core.project.history import TREE
from core.project.importing import add_labels
from core.project.library import create_project
from core.project.runs import publishing
from core.project.trees import apply_edit
from core.training.experiments import Design
from core.training.project_experiments import experiment_job
from core.training.projects import train_project
from core.tree.edits import describe_node
from core.tree.labels import WrittenLabel
from tests.orchard import TREE_OF_TOOLS, WITHOUT_DOWNLOADS, labels_for, orchard

HERE = Path(__file__).parent


def build():
    patents, truth = orchard(per_class=11)
    project = create_project("Orchard 果园", Brief(client="Pomona Works", competitors=("Medlar AB",)))
    project.add_patents(replace(patent, abstract="") for patent in patents)  # few words keep the models small
    with project.change("Set up") as change:
        change.write(TREE, TREE_OF_TOOLS)
        change.label(labels_for(truth, examples_per_class=3)[:25])
    apply_edit(project, describe_node(project.tree(), "water", note="Not sprinklers"))
    add_labels(project, [WrittenLabel(patents[54].id, ("Juicing",))])
    cleaning.group_owners(project, "Rosaceae Holding", ["Quince & Co"])
    cleaning.set_family_rule(project, {"identical_text": False})
    runs.choose_recipe(project, WITHOUT_DOWNLOADS)

    design = Design((runs.Recipe("labellr"),), sizes=(2,), draws=1)
    experiment_job({"project": project.id, "design": msgspec.to_builtins(design)}, silent)
    shutil.rmtree(project.models_folder)  # nothing reads an experiment's models again
    publishing.publish_run(project, train_project(project, WITHOUT_DOWNLOADS))
    runs.name_run(project, train_project(project, runs.Recipe("labellr")), "Codes only")

    for family in audits.start_audit(project, run_id=1, size=30, seed=0).frame:
        audits.answer_audit(project, family[0], truth[family[0]])
    Image.new("L", (2, 1)).save(png := BytesIO(), "PNG")
    figure = figures.Figure("figure-1", "digest", "valve.png", caption="A valve", patent=patents[0].id)
    figures.add_drawings(project, [figures.Drawing(figure, png.getvalue(), png.getvalue(), "Valve")])
    record(project, [Decision((patents[0].id,), "store", "search")])
    project.undo(project.last_change()[0])
    return project


def freeze(project):
    with closing(sqlite3.connect(project.file)) as connection:
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        lines = [f"PRAGMA user_version = {version};", *connection.iterdump(), ""]
    (HERE / "project.sql").write_bytes("\n".join(lines).encode())
    shutil.rmtree(HERE / "models", ignore_errors=True)
    shutil.copytree(project.models_folder, HERE / "models")


if __name__ == "__main__":
    with TemporaryDirectory() as os.environ["PATENTGROVE_HOME"]:
        freeze(build())
