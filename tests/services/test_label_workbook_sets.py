"""The Excel round trip where there are facets, and several categories a family."""

import zipfile
from dataclasses import replace
from io import BytesIO

import pytest

from core.domain.answers import Answer
from core.domain.labels import UNSURE, Label
from core.domain.predictions import not_sorted
from core.domain.tree import OFF_TOPIC, ROOT
from core.domain.tree_edits import add_node, describe_node
from core.readers.source import Source
from core.services.label_workbook import labels_workbook, take_back, take_theirs
from core.storage.history import TREE
from core.storage.trees import apply_edit
from tests.analysis.labelling.states import IDS, state_of
from tests.orchard import TREE_OF_TOOLS, give, orchard_project
from tests.orchard.facets import FACETED_TREE
from tests.services.test_label_workbook import at_odds, bring_back, rows_of

TOOL, FRUIT = "Category: Tool", "Category: Fruit"


@pytest.fixture
def project():
    return with_tree(orchard_project(labelled=False), FACETED_TREE)


def with_tree(project, tree):
    with project.change("Tree") as change:
        change.write(TREE, tree)
    return project


def sent(project, count=0):
    labelling = state_of(project)
    by_facet = [not_sorted(facet, len(IDS)) for facet in labelling.tree.facets.values()]
    return labels_workbook(labelling, by_facet, [labelling.row_of(id_) for id_ in IDS[:count]])


def filled(workbook, *cells):
    rows = rows_of(workbook)
    for patent_id, edits in zip(IDS, cells, strict=False):
        rows[patent_id] |= edits
    return rows


def answers(project):
    return [Answer.of(label) for _, label in sorted(project.labels().items())]


def test_each_facet_has_a_column_and_a_drop_down_of_its_own(project):
    give(project, Label(IDS[0], "water", others=("apple", "plum")), Label(IDS[1], "pick"))
    give(project, Label(IDS[2], "pear", undecided=("tool", "plum")), Label(IDS[3], OFF_TOPIC))
    rows = rows_of(workbook := sent(project))
    assert [(row[TOOL], row[FRUIT]) for row in rows.values()] == [
        ("Growing > Irrigation", "Pome > Apple; Plum"),
        ("Harvest > Picking", "None of these"),
        ("", "Pome > Pear; …"),
        ("Off-topic", ""),
    ]
    assert b"Categories!$A$11:$A$17" in zipfile.ZipFile(BytesIO(workbook)).read("xl/worksheets/sheet1.xml")
    assert bring_back(project, rows, workbook).unchanged == 4


@pytest.mark.parametrize("with_list", [True, False])
def test_a_cell_answers_its_facet_and_an_empty_one_says_nothing(project, with_list):
    cases = [
        ({TOOL: "pruning", FRUIT: "Apple, plum"}, Answer(("prune", "apple", "plum"))),
        ({FRUIT: "Pome > Pear\nPlum"}, Answer(("pear", "plum"), ("tool",))),
        ({TOOL: "Picking", FRUIT: "None of these"}, Answer(("pick",))),
        ({TOOL: "Picking", FRUIT: "Unsure"}, Answer(("pick",), ("fruit",))),
        ({FRUIT: "Plum; ..."}, Answer(("plum",), ("tool", "pome"))),
        ({FRUIT: "Off-topic"}, Answer((OFF_TOPIC,))),
        ({TOOL: "Unsure"}, Answer((UNSURE,))),
    ]
    workbook, bad = sent(project, 9), [{TOOL: "Off-topic", FRUIT: "Plum"}, {TOOL: "Plum"}]
    returned = bring_back(project, filled(workbook, *(cells for cells, _ in cases), *bad), with_list and workbook)
    assert answers(project) == [answer for _, answer in cases]
    reasons = ["It is both off-topic and in a category.", "“Plum” is not in the tree."]
    assert [refusal.reason for refusal in returned.refused] == reasons


def test_only_a_change_here_in_the_same_facet_is_a_disagreement(project):
    rows = filled(workbook := sent(project, 3), *[{FRUIT: "Plum"}] * 3)
    give(project, Label(IDS[0], "water", undecided=("fruit",)), Label(IDS[1], "water", others=("apple",)))
    give(project, Label(IDS[2], ROOT, undecided=("tool", "pome")))
    returned = bring_back(project, rows, workbook)
    assert [patent for patent, *_ in at_odds(returned)] == IDS[1:3]
    take_theirs(project, returned.disagreements)
    assert answers(project) == [Answer(("water", "plum")), Answer(("water", "plum")), Answer(("plum",), ("tool",))]


def test_answers_follow_renames_and_say_nothing_of_a_category_that_came_later(project):
    rows = filled(workbook := sent(project, 1), {TOOL: "Picking", FRUIT: "apple; Plum"})
    apply_edit(project, describe_node(project.tree(), "fruit", name="Crop"))
    apply_edit(project, describe_node(project.tree(), "plum", name="Damson"))
    apply_edit(project, cherry := add_node(project.tree(), "fruit", "Cherry"))
    bring_back(project, rows, workbook)
    assert answers(project) == [Answer(("pick", "apple", "plum"), (cherry.node,))]


def test_a_first_and_a_second_category_come_back_to_a_tree_that_has_become_a_facet(project):
    give(with_tree(project, TREE_OF_TOOLS), Label(IDS[0], "water", others=("store",)))
    rows = filled(workbook := sent(project, 2), {"Category": "Pruning"}, {"Category": "Picking"})
    give(with_tree(project, FACETED_TREE), Label(IDS[0], "water", others=("store", "plum")))
    bring_back(project, rows, workbook)
    assert answers(project) == [Answer(("prune", "store", "plum")), Answer(("pick",), ("fruit",))]


def test_they_rule_out_only_what_they_replace_in_a_tree_that_now_takes_several(project):
    give(with_tree(project, TREE_OF_TOOLS), Label(IDS[0], "water", others=("store",)))
    rows = filled(workbook := sent(project, 2), {"Category": "Pruning"}, {"Category": "Picking"})
    bring_back(with_tree(project, replace(TREE_OF_TOOLS, several=frozenset([ROOT]))), rows, workbook)
    assert answers(project) == [Answer(("store", "prune")), Answer(("pick",), ("growing", "store"))]

    bring_back(project, filled(workbook := sent(project), {"Categories": "Picking; Irrigation"}), workbook)
    assert answers(project)[0] == Answer(("pick", "water"))


def test_a_table_of_ones_own_may_name_its_columns_after_the_facets(project):
    take_back(project, state_of(project), Source("a.csv", f"id,tool,FRUIT\n{IDS[0]},Pruning,Pear|Plum\n".encode()))
    assert answers(project) == [Answer(("prune", "pear", "plum"))]
