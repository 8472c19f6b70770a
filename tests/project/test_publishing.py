import pytest

from core.landscape.projects import landscape_of
from core.project.audits import audited_patent_ids, start_audit
from core.project.cleaning import group_owners
from core.project.runs import load_run
from core.project.runs.publishing import publish_run, unpublished_work
from core.project.trees import apply_edit
from core.training.projects import train_project
from core.tree.edits import merge_nodes
from core.tree.labels import Label
from core.tree.model import OFF_TOPIC
from tests.orchard import OWNERS, WITHOUT_DOWNLOADS
from tests.orchard.audited import check, project_to_audit

CORRECTED, FORGOTTEN = "XX1000000A1", "XX1000001A1"


def shown(project, run_id, frozen):
    patents = {patent.id: patent for patent in project.patents()}
    return landscape_of(project, load_run(project, run_id), patents, frozen=frozen).families.set_index("id")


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
    before = shown(project, run_id, frozen=False)
    assert set(before["node"][list(audited_patent_ids(project))]) == {OFF_TOPIC}
    assert (before["node"][CORRECTED], before["by_person"][FORGOTTEN], set(before["owners"])) == (
        "pick",
        False,
        {("All",)},
    )
    publish_run(project, run_id)
    assert unpublished_work(project, load_run(project, run_id)) == []
    for _ in range(2):
        project.undo(project.last_change()[0])
    assert shown(project, run_id, frozen=True).equals(before)
    assert unpublished_work(project, load_run(project, run_id)) == ["the labels", "the owners"]


def test_an_edit_of_the_tree_takes_no_hand_work_from_an_earlier_run(worked_on):
    project, run_id = worked_on
    before = shown(project, run_id, frozen=False)
    apply_edit(project, merge_nodes(project.tree(), ["pick", "water"], "Both"))
    assert shown(project, run_id, frozen=False).equals(before)


def test_a_run_on_an_undone_edit_keeps_its_own_labels(worked_on):
    project, _ = worked_on
    apply_edit(project, merge_nodes(project.tree(), ["pick", "water"], "Both"))
    what_if = train_project(project, WITHOUT_DOWNLOADS)
    before = shown(project, what_if, frozen=False)
    project.undo(project.last_change()[0])
    assert shown(project, what_if, frozen=False).equals(before)
