from io import BytesIO

import pytest

from core.analysis.sorted_list import sorted_list
from core.domain.answers import Answer
from core.domain.brief import Brief
from core.domain.labels import Label
from core.domain.patents import Patent
from core.domain.tree import OFF_TOPIC
from core.domain.tree_edits import add_node, delete_node, merge_nodes, split_node
from core.services.audit import correct_answer, start_audit
from core.services.deleting_runs import deletable_runs
from core.services.explore import landscape_of, published_landscape
from core.services.train import train_project
from core.storage.archive import export_project, import_project
from core.storage.audits import audited_patent_ids
from core.storage.cleaning import group_owners
from core.storage.library import open_project
from core.storage.migrations.format_3 import store_published_context
from core.storage.predicted_codes import set_predicted_codes
from core.storage.publishing import CONTEXT, publish_run, set_least_confidence, unpublished_changes
from core.storage.runs import load_run
from core.storage.trees import apply_edit
from tests.orchard import OWNERS, WITHOUT_DOWNLOADS
from tests.orchard.audited import check, project_to_audit

CORRECTED, FORGOTTEN = "XX1000000A1", "XX1000001A1"


def patents_of(project):
    return {patent.id: patent for patent in project.patents()}


def shown(project, run_id):
    return landscape_of(project, load_run(project, run_id), patents_of(project)).families.set_index("id")


def published(project):
    return published_landscape(project, patents_of(project))


def figures(project):
    evidence = published(project).evidence
    return evidence.statement, evidence.scores, evidence.counts


@pytest.fixture
def worked_on():
    """A run, and then an audit, a correction, a removed label and a group of owners."""
    project, run_id = project_to_audit()
    start_audit(project, run_id, 30, seed=0)
    check(project, 30, lambda _: OFF_TOPIC)
    with project.change("Correct") as change:
        change.label([Label(CORRECTED, "pick")])
        change.unlabel([FORGOTTEN])
    group_owners(project, "All", OWNERS)
    return project, run_id


def test_what_is_published_is_what_was_on_show_and_outlasts_an_undo(worked_on):
    project, run_id = worked_on
    before = shown(project, run_id)
    assert set(before["node"][list(audited_patent_ids(project))]) == {OFF_TOPIC}
    assert (before["node"][CORRECTED], before["by_person"][FORGOTTEN], set(before["owners"])) == (
        "pick",
        False,
        {("All",)},
    )
    publish_run(project, run_id)
    assert unpublished_changes(project, load_run(project, run_id)) == []
    for _ in range(2):
        project.undo(project.last_change()[0])
    assert published(project).families.set_index("id").equals(before)
    assert unpublished_changes(project, load_run(project, run_id)) == ["the labels", "the owners"]


def test_an_edit_of_the_tree_takes_no_hand_work_from_an_earlier_run(worked_on):
    project, run_id = worked_on
    before = shown(project, run_id)
    apply_edit(project, merge_nodes(project.tree(), ["pick", "water"], "Both"))
    assert shown(project, run_id).equals(before)


def test_a_run_on_an_undone_edit_keeps_its_own_labels(worked_on):
    project, _ = worked_on
    apply_edit(project, merge_nodes(project.tree(), ["pick", "water"], "Both"))
    what_if = train_project(project, WITHOUT_DOWNLOADS)
    before = shown(project, what_if)
    project.undo(project.last_change()[0])
    assert shown(project, what_if).equals(before)


def test_published_scores_wait_for_later_answers_to_be_published(worked_on):
    project, run_id = worked_on
    publish_run(project, run_id)
    before = figures(project)
    correct_answer(project, min(audited_patent_ids(project)), Answer(("pick",)))
    assert unpublished_changes(project, load_run(project, run_id)) == ["the audit's answers"]
    assert figures(project) == before
    publish_run(project, run_id)
    assert figures(project) != before


def test_a_published_audit_outlasts_its_undoing_and_keeps_the_run_that_it_was_drawn_from():
    project, audited = project_to_audit()
    start_audit(project, audited, 30, seed=0)
    check(project, 30)
    publish_run(project, train_project(project, WITHOUT_DOWNLOADS))
    before = figures(project)
    while audited_patent_ids(project):
        project.undo(project.last_change()[0])
    assert (figures(project), deletable_runs(project)) == (before, [])


def test_a_first_audit_waits_to_be_published():
    project, run_id = project_to_audit()
    publish_run(project, run_id)
    before, listed = figures(project), sorted_list(published(project))
    start_audit(project, run_id, 30, seed=0)
    check(project, 30)
    assert figures(project) == before
    assert sorted_list(published(project)).equals(listed)
    assert unpublished_changes(project, load_run(project, run_id)) == ["the first audit"]
    publish_run(project, run_id)
    assert published(project).evidence.headline == "Scores from a blind audit of 30 families"


def test_the_brief_the_threshold_and_new_patents_wait_to_be_published():
    project, run_id = project_to_audit()
    project.set_brief(brief := Brief(client="Pomona", data_date="2090-12-31"))
    publish_run(project, run_id)
    project.add_patents([Patent("XX2000000A1", "Hose", publication_date="2090-06-01")])
    project.set_brief(Brief(client="Another"))
    set_least_confidence(project, 0.9)
    landscape = published(project)
    assert (landscape.brief, landscape.data_date, landscape.least_confidence) == (brief, "2090-12-31", 0)
    waiting = unpublished_changes(project, load_run(project, run_id))
    assert waiting == ["the project's details", "where the model stops at a parent"]


def test_a_run_published_in_format_1_goes_on_showing_the_audit_and_brief_that_it_had_followed():
    project, run_id = project_to_audit()
    publish_run(project, run_id)
    start_audit(project, run_id, 30, seed=0)
    check(project, 30)
    project.set_brief(Brief(client="Pomona"))
    with project.writing() as connection:
        connection.execute("DELETE FROM meta WHERE key = ?", [CONTEXT])
        store_published_context(connection)

    before = figures(project := open_project(project.id))
    assert before[0].startswith("Scores from a blind audit of 30 families")
    correct_answer(project, min(audited_patent_ids(project)), Answer((OFF_TOPIC,)))
    project.set_brief(Brief(client="Another"))
    assert (figures(project), published(project).brief.client) == (before, "Pomona")


RESHAPINGS = {
    "add": lambda tree: add_node(tree, "harvest", "Juicing"),
    "split": lambda tree: split_node(tree, "pick", [("Arms", []), ("Eyes", [])]),
    "merge": lambda tree: merge_nodes(tree, ["pick", "store"], "Both"),
    "delete": lambda tree: delete_node(tree, "store"),
}


@pytest.mark.parametrize(
    ("reshaping", "category", "expected"),
    [
        ("add", "Picking", "pick"),
        ("add", "Juicing", "harvest"),
        ("add", "Off-topic", OFF_TOPIC),
        ("split", "Arms", "pick"),
        ("merge", "Both", "harvest"),
        ("delete", "Picking", "pick"),
    ],
)
def test_a_correction_after_an_edit_of_the_tree_is_published_as_exactly_as_the_run_allows(
    reshaping, category, expected
):
    project, run_id = project_to_audit()
    publish_run(project, run_id)
    patent_id = next(id_ for id_, label in project.labels().items() if label.node == "water")
    apply_edit(project, RESHAPINGS[reshaping](project.tree()))
    with project.change("Correct") as change:
        change.label([Label(patent_id, project.tree().find((category,)))])
    apply_edit(project, merge_nodes(project.tree(), ["growing", "harvest"], "All"))
    assert published(project).families.set_index("id")["node"][patent_id] == "water"
    assert unpublished_changes(project, load_run(project, run_id)) == ["the labels"]
    publish_run(project, run_id)
    assert published(project).families.set_index("id")["node"][patent_id] == expected


def test_after_a_merge_a_confirmed_label_stays_exact_and_a_removed_one_goes():
    project, run_id = project_to_audit()
    confirmed, removed = [id_ for id_, label in project.labels().items() if label.node == "pick"][:2]
    apply_edit(project, RESHAPINGS["merge"](project.tree()))
    with project.change("Review") as change:
        change.label([change.labels()[confirmed]])
        change.unlabel([removed])
    families = shown(project, run_id)
    assert (families["node"][confirmed], families["by_person"][removed]) == ("pick", False)


def test_later_details_of_a_patent_wait_to_be_published_even_in_a_copy():
    project, _ = project_to_audit()
    project.add_patents([bare := Patent("XX2000000A1", "Hose", "A drip valve.")])
    publish_run(project, run_id := train_project(project, WITHOUT_DOWNLOADS))
    set_predicted_codes(project, "cpc", {bare.id: ("A01G25/02",)}, "tagger")
    set_predicted_codes(project, "cpc", {}, "")
    project.add_patents([Patent(bare.id, assignee=("Pomona",), priority_date="2019-05-01")])
    assert unpublished_changes(project, load_run(project, run_id)) == ["the patents' details"]
    export_project(project, file := BytesIO())
    assert [published(either).patents[bare.id] for either in (project, import_project(file))] == [bare, bare]

    publish_run(project, run_id)
    assert published(project).families.set_index("id").loc[bare.id, ["owners", "year"]].tolist() == [("Pomona",), 2019]
    assert unpublished_changes(project, load_run(project, run_id)) == []
