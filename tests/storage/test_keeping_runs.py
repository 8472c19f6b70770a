from dataclasses import replace

import pytest

from core.domain.errors import InputError
from core.domain.labels import Label
from core.domain.runs import Recipe
from core.domain.tree_edits import describe_node, merge_nodes
from core.services.audit import start_audit
from core.services.deleting_runs import deletable_runs, delete_runs
from core.services.restoring import preview_restoration, restore_run
from core.services.train import sort_new_patents, train_project
from core.storage.audits import audited_patent_ids
from core.storage.publishing import publish_run
from core.storage.runs import choose_recipe, chosen_recipe, list_runs, load_run, name_run
from core.storage.trees import apply_edit, awaiting_refinement
from tests.orchard import TREE_OF_TOOLS as TOOLS
from tests.orchard import WITHOUT_DOWNLOADS, give, orchard_project

EXAMPLE, OTHER_EXAMPLE, REFERENCE, OTHER_REFERENCE = "XX1000000A1", "XX1000001A1", "XX1000040A1", "XX1000041A1"


@pytest.fixture
def project():
    project = orchard_project()
    train_project(project, WITHOUT_DOWNLOADS)
    return project


def families(project):
    return load_run(project, 1).setup.families


def test_restoring_brings_back_tree_examples_and_recipe_in_one_step(project):
    original = project.labels()
    apply_edit(project, merge_nodes(TOOLS, ["water", "prune"], "Care"))
    give(project, Label(EXAMPLE, "pick"), Label(REFERENCE, "pick"), Label("XX9", "pick"))
    choose_recipe(project, Recipe("labellr"))
    edited = project.tree(), project.labels(), chosen_recipe(project)

    plan = preview_restoration(project, load_run(project, 1), families(project))
    assert (plan.examples_back, plan.examples_dropped, plan.made_inexact) == (1, 2, 0)
    restore_run(project, 1, families(project))
    assert (project.tree(), project.labels(), chosen_recipe(project)) == (TOOLS, original, WITHOUT_DOWNLOADS)
    project.undo(project.last_change()[0])
    assert (project.tree(), project.labels(), chosen_recipe(project)) == edited


def test_todays_examples_can_be_kept(project):
    give(project, Label(EXAMPLE, "pick"))
    restore_run(project, 1, families(project), examples=False)
    assert project.labels()[EXAMPLE].node == "pick"


def test_an_audited_family_never_becomes_an_example(project):
    answers = [Label(EXAMPLE, "prune", "audit", "random"), Label("relative", "prune", "audit", "random")]
    with project.change("Audit") as change:
        change.unlabel([OTHER_EXAMPLE])
        change.label(answers)
    restore_run(project, 1, [(EXAMPLE,), (OTHER_EXAMPLE, "relative")])
    labels = project.labels()
    assert ([labels[EXAMPLE], labels["relative"]], OTHER_EXAMPLE in labels) == (answers, False)


def test_nor_does_one_that_is_drawn_and_not_yet_checked(project):
    with project.change("Start again") as change:
        change.unlabel(change.labels())
    start_audit(project, train_project(project, WITHOUT_DOWNLOADS), 40, seed=0)
    restore_run(project, 1, families(project))
    assert 0 < len(project.labels()) < 20
    assert audited_patent_ids(project).isdisjoint(project.labels())
    assert deletable_runs(project) == [1]  # the audit needs the run that it was drawn from


def test_an_answer_given_on_a_merged_class_waits_at_the_parent_and_returns_with_the_merge(project):
    merge = merge_nodes(TOOLS, ["water", "prune"], "Care")
    apply_edit(project, merge)
    answer = Label(REFERENCE, merge.node, "audit", "random")
    give(project, Label(OTHER_REFERENCE, merge.node, "reference"))
    merged_run = train_project(project, WITHOUT_DOWNLOADS)
    give(project, answer, Label("XX9", merge.node, "audit"))

    restore_run(project, 1, families(project))
    assert (project.labels()["XX9"].node, awaiting_refinement(project)) == ("growing", ["XX9"])
    assert project.labels()[REFERENCE] == replace(answer, node="water")  # the run knew which part it was in
    restore_run(project, merged_run, families(project))
    assert (project.labels()["XX9"].node, awaiting_refinement(project)) == (merge.node, [])


def test_named_and_published_runs_cannot_be_deleted(project):
    for _ in range(2):
        train_project(project, WITHOUT_DOWNLOADS)
    name_run(project, 1, " Agreed   baseline ")
    publish_run(project, 2)
    assert (list_runs(project)[-1].name, deletable_runs(project)) == ("Agreed baseline", [3])
    for kept in (1, 2):
        with pytest.raises(InputError, match="nothing was deleted"):
            delete_runs(project, [3, kept])
    assert len(list_runs(project)) == 3


def test_a_deleted_run_takes_only_the_models_that_nothing_else_uses(project):
    def store():
        return {folder.name for folder in project.models_folder.iterdir()}

    (project.models_folder / "of-an-experiment").mkdir()
    (project.models_folder / "of-an-experiment" / "model.json").write_text("{}")
    of_the_first, twin = store(), train_project(project, WITHOUT_DOWNLOADS)
    apply_edit(project, describe_node(TOOLS, "water", keywords=["hose"]))
    changed = train_project(project, WITHOUT_DOWNLOADS)
    assert store() > of_the_first

    assert delete_runs(project, [twin, changed]) > 0
    assert store() == of_the_first
    delete_runs(project, [1, sort_new_patents(project, 1, anyway=True)])
    assert store() == {"of-an-experiment"}
    for use in (lambda: publish_run(project, 1), lambda: name_run(project, 1, "Late")):
        with pytest.raises(InputError, match="no run 1"):
            use()
