import io
import zipfile
from dataclasses import replace

import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook

from core.domain.answers import Answer
from core.domain.errors import InputError
from core.domain.labels import UNSURE, Label
from core.domain.patents import Patent
from core.domain.tree import Node
from core.domain.tree_edits import add_node, delete_node, describe_node, merge_nodes, move_node
from core.exports.labels_workbook import SENT_AFTER
from core.readers.source import Source
from core.services.label_workbook import labels_workbook, take_back, take_theirs, unsettled
from core.storage.decisions import Decision, record
from core.storage.history import TREE
from core.storage.trees import apply_edit
from tests.analysis.labelling.states import IDS, model_of, state_of
from tests.orchard import TREE_OF_TOOLS, give, orchard_project


@pytest.fixture
def project():
    return orchard_project(labelled=False)


def sent(project, *to_label):
    labelling = state_of(project)
    return labels_workbook(labelling, model_of(labelling).by_facet, [labelling.row_of(id_) for id_ in to_label])


def rows_of(workbook):
    headings, *rows = CalamineWorkbook.from_filelike(io.BytesIO(workbook)).get_sheet_by_index(0).to_python()
    return {row[0]: dict(zip(headings, row, strict=True)) for row in rows}


def bring_back(project, rows, workbook=None):
    """Take back edited rows, with the list of categories of the workbook that they came from."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"strings_to_formulas": False}) as book:
        sheet = book.add_worksheet()
        for number, cells in enumerate([next(iter(rows.values())), *(row.values() for row in rows.values())]):
            sheet.write_row(number, 0, list(cells))
        if workbook:
            sheet = book.add_worksheet("Categories")
            categories = CalamineWorkbook.from_filelike(io.BytesIO(workbook)).get_sheet_by_name("Categories")
            for number, cells in enumerate(categories.to_python()):
                sheet.write_row(number, 0, cells)
    return take_back(project, state_of(project), Source("labels.xlsx", file.getvalue()))


def answered(workbook, *categories):
    rows = rows_of(workbook)
    for patent_id, category in zip(IDS, categories, strict=False):
        rows[patent_id]["Category"] = category
    return rows


def places(project):
    return {id_: (label.node, next(iter(label.others), None)) for id_, label in project.labels().items()}


def at_odds(returned):
    return [(disagreement.patent, disagreement.mine, disagreement.theirs) for disagreement in returned.disagreements]


def test_a_colleague_may_spell_categories_as_a_labels_file_does(project):
    workbook = sent(project, *IDS[:4])
    rows = answered(workbook, "Not relevant", "Growing / Pruning", "Picking; Irrigation", "Picking")
    rows[IDS[3]]["Second category"] = "Pruning; Irrigation"
    bring_back(project, rows, workbook)
    nodes = [label.nodes for label in project.labels().values()]
    assert nodes == [("off-topic",), ("prune",), ("pick", "water"), ("pick", "prune", "water")]
    assert rows_of(sent(project))[IDS[3]]["Second category"] == "Growing > Pruning; Growing > Irrigation"


def test_only_edited_cells_change_labels(project):
    kept, corrected = (
        Label(IDS[0], "water", "reference", "random", ("pick",)),
        Label(IDS[1], "pick", chosen_by="search"),
    )
    give(project, kept, corrected, Label(IDS[2], "pick"), Label(IDS[3], "water"), Label(IDS[9], "water", "audit"))
    rows = rows_of(sent(project, *IDS[4:8]))
    assert set(rows) == set(IDS[:8])
    give(project, Label(IDS[3], "store"))  # while the colleague has the file
    edits = {1: "pruning", 2: "", 4: "Unsure", 5: "Growing", 6: "Weeding"}
    for number, category in edits.items():
        rows[IDS[number]]["Category"] = category
    rows["new"] = {**rows[IDS[5]], "Id": "US7654321B2"}

    returned = bring_back(project, rows)
    assert [(refusal.patent, refusal.reason) for refusal in returned.refused] == [
        (IDS[6], "“Weeding” is not in the tree."),
        ("US7654321B2", "No patent has this number."),
    ]
    assert set(project.labels().values()) == {
        kept,
        replace(corrected, node="prune"),
        Label(IDS[3], "store"),
        Label(IDS[4], UNSURE, chosen_by="queue"),
        Label(IDS[5], "growing", chosen_by="queue"),
        Label(IDS[9], "water", "audit"),
    }
    assert bring_back(project, rows).decisions == []


def test_text_stays_text_and_categories_drop_down(project):
    project.add_patents([Patent("0042", title="=1+1", abstract="http://a.se \x07 drip")])
    with project.change("Add") as change:
        change.write(TREE, replace(TREE_OF_TOOLS, nodes=(*TREE_OF_TOOLS.nodes, Node("odd", "=A→B"))))
    workbook = sent(project, "0042")
    sheet = zipfile.ZipFile(io.BytesIO(workbook)).read("xl/worksheets/sheet1.xml").decode()
    assert "Categories!$A$2:$A$10" in sheet
    assert "<f>" not in sheet
    rows = rows_of(workbook)
    assert rows["0042"]["Title"] == "=1+1"
    rows["0042"]["Category"] = "=A→B"
    bring_back(project, rows)
    assert project.labels()["0042"].node == "odd"


def test_a_file_without_categories_is_refused(project):
    with pytest.raises(InputError, match="needs the columns"):
        take_back(project, state_of(project), Source("a.csv", b"id,title\nUS7654321B2,Valve\n"))


@pytest.mark.parametrize("dated", [True, False])
def test_a_label_made_here_meanwhile_is_kept_until_theirs_is_taken(project, dated):
    rows = answered(sent(project, *IDS[:3]), "Pruning", "Picking", "Picking")
    for row in () if dated else rows.values():
        del row[SENT_AFTER]
    give(project, Label(IDS[0], "water", others=("pick",)), Label(IDS[1], "pick", others=("store",)))
    returned = bring_back(project, rows)
    assert at_odds(returned) == [(IDS[0], "Growing > Irrigation (also Harvest > Picking)", "Growing > Pruning")]
    assert places(project) == {IDS[0]: ("water", "pick"), IDS[1]: ("pick", "store"), IDS[2]: ("pick", None)}
    take_theirs(project, unsettled(state_of(project), returned.disagreements))
    assert places(project)[IDS[0]] == ("prune", None)
    assert unsettled(state_of(project), returned.disagreements) == []


@pytest.mark.parametrize(
    ("before", "answer", "corrected"),
    [
        (None, "Pruning", "store"),
        (None, "Pruning", None),
        ("water", "Pruning", "water"),
        ("water", "Pruning", None),
        ("water", "", "water"),
    ],
)
def test_a_correction_outlasts_taking_the_same_file_again(project, before, answer, corrected):
    record(project, [Decision((IDS[0],), before and Answer((before,)), "search")])
    rows = answered(sent(project, IDS[0]), answer)
    assert len(bring_back(project, rows).decisions) == 1
    record(
        project, [Decision((IDS[0],), corrected and Answer((corrected,)), "search", seen=project.labels().get(IDS[0]))]
    )
    assert len(bring_back(project, rows).disagreements) == 1
    assert places(project) == ({IDS[0]: (corrected, None)} if corrected else {})


def test_an_answer_is_taken_after_an_undo_and_from_a_later_workbook(project):
    give(project, Label(IDS[0], "water"))
    rows = answered(sent(project), "Pruning")
    bring_back(project, rows)
    project.undo(project.last_change()[0])
    assert len(bring_back(project, rows).decisions) == 1
    give(project, Label(IDS[0], "water"))
    bring_back(project, answered(sent(project), "Pruning"))
    assert places(project) == {IDS[0]: ("prune", None)}


def test_a_second_class_added_here_is_not_lost_to_their_answer(project):
    give(project, Label(IDS[0], "water"))
    rows = answered(sent(project), "Off-topic")
    give(project, Label(IDS[0], "water", others=("pick",)))
    assert at_odds(bring_back(project, rows)) == [
        (IDS[0], "Growing > Irrigation (also Harvest > Picking)", "Off-topic")
    ]


def test_a_plain_table_replaces_a_label_only_when_asked(project):
    give(project, Label(IDS[0], "water", others=("pick",)))
    returned = take_back(project, state_of(project), Source("a.csv", f"id,category\n{IDS[0]},Pruning\n".encode()))
    assert places(project) == {IDS[0]: ("water", "pick")}
    take_theirs(project, returned.disagreements)
    assert places(project) == {IDS[0]: ("prune", "pick")}


def test_answers_follow_renames_and_moves(project):
    give(project, Label(IDS[0], "water", others=("store",)), Label(IDS[1], "prune"))
    workbook = sent(project, IDS[2], IDS[3])
    rows = answered(workbook, "Growing > Pruning", "Growing > Irrigation", "irrigation", "Harvest > Cold storage")
    apply_edit(project, describe_node(project.tree(), "water", name="Watering"))
    apply_edit(project, add_node(project.tree(), "growing", "Irrigation"))  # not the one that the colleague saw
    apply_edit(project, move_node(project.tree(), "prune", "harvest"))
    apply_edit(project, describe_node(project.tree(), "harvest", name="Autumn"))
    returned = bring_back(project, rows, workbook)
    assert (returned.refused, returned.disagreements) == ([], [])
    expected = [("prune", "store"), ("water", None), ("water", None), ("store", None)]
    assert places(project) == dict(zip(IDS, expected, strict=False))


def test_labels_carried_by_a_merge_or_a_deletion_are_no_disagreement(project):
    give(project, Label(IDS[0], "pick", others=("store",)), Label(IDS[1], "prune"))
    workbook = sent(project, IDS[2])
    rows = answered(workbook, "Growing > Irrigation", "Harvest > Picking", "Growing > Pruning")
    apply_edit(project, merge := merge_nodes(project.tree(), ["pick", "store"], "Handling"))
    apply_edit(project, delete_node(project.tree(), "prune"))
    returned = bring_back(project, rows, workbook)
    assert [refusal.reason.split(".")[0] for refusal in returned.refused] == ["“Growing > Pruning” is not in the tree"]
    assert places(project) == {IDS[0]: ("water", None), IDS[1]: (merge.node, None)}


def test_hidden_columns_are_known_in_any_case(project):
    give(project, Label(IDS[0], "water"))
    take_back(project, state_of(project), Source("a.csv", f"ID,CATEGORY,SENT AS\n{IDS[0]},Pruning,\n".encode()))
    assert places(project) == {IDS[0]: ("water", None)}
