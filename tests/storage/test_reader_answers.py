import io

import pytest

from core.domain import tree_edits as edits
from core.domain.facet_edits import delete_facet
from core.domain.patents import Patent
from core.domain.reader import ReaderAnswer, TreeChange
from core.domain.tree import OFF_TOPIC, ROOT, Node, Tree
from core.storage.archive import export_project, import_project
from core.storage.library import create_project
from core.storage.reader_answers import present_answers, save_answers
from core.storage.tree_loading import load_tree
from core.storage.trees import apply_edit
from tests.orchard.facets import FACETED_TREE

TREE = Tree((Node("a", "A"), Node("a1", "A1", "a"), Node("a2", "A2", "a"), Node("b", "B"), Node("b1", "B1", "b")))
PLACES = ("a1", "a2", "b1", OFF_TOPIC)


@pytest.fixture
def project():
    project = create_project("Read")
    project.add_patents(Patent(place, f"About {place}") for place in PLACES)
    load_tree(project, TREE)
    save_answers(project, TREE, [ReaderAnswer(place, (place,), reason="Because") for place in PLACES])
    return project


@pytest.mark.parametrize(
    ("edit", "outdated"),
    [
        (edits.describe_node(TREE, "a1", name="First", keywords=["one"]), ""),
        (edits.move_node(TREE, "a2", "b"), ""),
        (edits.merge_nodes(TREE, ["a1", "b1"], "Both"), ""),
        (edits.describe_node(TREE, "a", note="Only the red ones"), "a1 a2"),
        (edits.split_node(TREE, "a1", [("X", []), ("Y", [])]), "a1"),
        (edits.delete_node(TREE, "b1"), "b1"),
        (edits.add_node(TREE, "a", "A3"), "a1 a2 off-topic"),
        (edits.add_node(TREE, ROOT, "C"), "a1 a2 b1 off-topic"),
    ],
    ids=lambda value: getattr(value, "summary", ""),
)
def test_an_edit_outdates_only_the_answers_that_it_could_change_until_it_is_undone(project, edit, outdated):
    before = present_answers(project)
    apply_edit(project, edit)
    after = present_answers(project)
    assert set(PLACES) - after.keys() == set(outdated.split())
    assert all(answer.nodes == (edit.tree.place_of(id_),) for id_, answer in after.items())
    assert project.undo(project.last_change()[0])
    assert present_answers(project) == before


def test_a_tree_that_is_loaded_again_under_other_ids_keeps_the_answers(project):
    load_tree(project, tree := Tree.from_paths(map(TREE.names, TREE.leaves())))
    assert present_answers(project)["a2"].nodes == (tree.find(("A2",)),)


def test_a_new_box_to_tick_outdates_every_answer_and_a_new_choice_only_its_neighbours():
    answer = ReaderAnswer("1", ("water", "plum"))
    assert TreeChange(FACETED_TREE, edits.add_node(FACETED_TREE, "pome", "Quince").tree).carry(answer) is None
    elsewhere = edits.add_node(FACETED_TREE, FACETED_TREE["pick"].parent, "Sorting").tree
    assert TreeChange(FACETED_TREE, elsewhere).carry(answer) == answer


def test_an_answer_outlives_a_deleted_box_or_facet():
    answer = ReaderAnswer("1", ("water", "plum", "pear"))
    assert TreeChange(FACETED_TREE, edits.delete_node(FACETED_TREE, "plum").tree).carry(answer).nodes == (
        "water",
        "pear",
    )
    assert TreeChange(FACETED_TREE, delete_facet(FACETED_TREE, "tool").tree).carry(answer).nodes == ("plum", "pear")
    assert TreeChange(FACETED_TREE, TREE).carry(answer) is None


def test_the_newest_answer_counts_until_the_text_changes(project):
    save_answers(project, TREE, [newer := ReaderAnswer("a1", ("a2",))])
    project.add_patents([Patent("a2", abstract="At last, an abstract."), Patent("b1", assignee=("Medlar",))])
    present = present_answers(project)
    assert present.keys() == {"a1", "b1", OFF_TOPIC}
    assert present["a1"] == newer


def test_answers_travel_in_an_exported_project(project):
    export_project(project, file := io.BytesIO())
    assert present_answers(import_project(file)) == present_answers(project)
