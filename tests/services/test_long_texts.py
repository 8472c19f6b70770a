"""A text past its limit is refused on every way in. One that is stored already stays whole, and blocks nothing."""

import io
from dataclasses import replace

import pandas as pd
import pytest

from core import api
from core.domain.brief import Brief
from core.domain.errors import InputError
from core.domain.patents import Patent
from core.domain.tree import OFF_TOPIC, ROOT, Node, Tree
from core.domain.tree_edits import add_node, describe_node, move_node
from core.services.importing import add_reading
from core.storage.archive import export_project, import_project
from core.storage.cleaning import group_owners
from core.storage.history import TREE
from core.storage.library import create_project
from core.storage.tree_loading import add_waiting_categories
from core.storage.trees import apply_edit
from tests.readers.tables.spreadsheets import read

LONG = "a" * 20_000
SOUND = Tree((Node("rods", "Rods"), Node("pins", "Pins")))
LABELLED = f"id,title,category\nUS7654321B2,Rod,{LONG}\nUS7654322B2,Pin,Pins"


def project_with(tree, brief=None):
    project = create_project("Long", brief)
    with project.change("Load a tree", "tree") as change:
        change.write(TREE, tree)
    return project


@pytest.mark.parametrize(
    "type_in",
    [
        lambda project: add_node(SOUND, ROOT, LONG),
        lambda project: describe_node(SOUND, "rods", note=LONG),
        lambda project: describe_node(SOUND, OFF_TOPIC, keywords=[LONG]),
        lambda project: project.amend_brief(Brief(), Brief(client=LONG)),
        lambda project: project.amend_brief(Brief(), Brief(competitors=(LONG,))),
        lambda project: group_owners(project, LONG, ["Acme", "Bolt"]),
        lambda project: create_project(LONG),
    ],
)
def test_a_typed_text_is_refused(type_in):
    with pytest.raises(InputError, match="can have at most"):
        type_in(project_with(SOUND))


def test_a_label_cannot_make_a_category_of_it():
    project = create_project("No tree")
    with pytest.raises(InputError, match="at most 200"):
        add_reading(project, read(LABELLED))
    assert not project.patents()

    add_reading(project := project_with(SOUND), read(LABELLED))
    with pytest.raises(InputError, match="at most 200"):
        add_waiting_categories(project)
    with pytest.raises(InputError, match="at most 200"):
        api.classify(pd.read_csv(io.StringIO(LABELLED)))


def test_stored_texts_travel_whole_and_can_be_worked_around():
    old = Node("old", LONG, keywords=(LONG,), note=LONG)
    project = project_with(Tree((*SOUND.nodes, old)), Brief(client=LONG))
    project.add_patents([Patent("US7654321B2", LONG)])
    export_project(project, file := io.BytesIO())
    project = import_project(file)

    apply_edit(project, move_node(project.tree(), "old", "rods"))
    apply_edit(project, describe_node(project.tree(), "old", keywords=[LONG, "rod"]))
    project.amend_brief(project.brief, replace(project.brief, database="Lens"))
    assert project.tree()["old"] == replace(old, parent="rods", keywords=(LONG, "rod"))
    assert (project.brief, project.patents()[0].title) == (Brief(client=LONG, database="Lens"), LONG)
