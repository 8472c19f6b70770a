import io
from dataclasses import replace

import pytest

from core.domain.errors import InputError
from core.domain.labels import Label, WrittenLabel
from core.domain.patents import Patent
from core.domain.tree import ROOT, Tree
from core.domain.tree_edits import describe_node
from core.services import explore, removing
from core.services.audit import newest_audit, start_audit
from core.services.importing import Source, add_labels, add_reading, read_patents
from core.services.projects import PreparedCorpus, create_project, export_project, import_project
from core.services.train import hold_out_references, sort_new_patents, train_project
from core.storage.database import transaction
from core.storage.imports import for_import, no_longer_fetched
from core.storage.predicted_codes import set_predicted_codes
from core.storage.publishing import publish_run, unpublished_changes
from core.storage.runs import load_run
from core.storage.tree_loading import load_tree, waiting_labels
from core.storage.trees import apply_edit
from tests.orchard import TREE_OF_TOOLS, WITHOUT_DOWNLOADS, orchard_project

A, B, C = "US7000001B2", "US7000002B2", "US7000003B2"
FILES = {
    "first.csv": f"id,title,assignee,category,Rating\n{A},Rod,Acme,Fuel,5\n{B},Pump,,Cooling,4\n",
    "second.csv": f"id,title,assignee,category\n{B},A pump,Borg,Cooling\n{C},Pellet,Borg,Fuel\n",
    "third.csv": f"id,title,abstract,category\n{A},Rod,Clad in zirconium.,Cooling\n",
}


def project_of(*names):
    project = create_project(" ".join(names))
    for name in names:
        add(project, name)
    return project


def add(project, name, text=""):
    return add_reading(project, read_patents([Source(name, (text or FILES[name]).encode())]))


def take_back(project, name):
    return removing.take_back(project, next(it for it in removing.list_imports(project) if it.name == name))


def contents(project):
    tree = project.tree()
    return by_id(project), {id_: (tree.path(label.node), label.role) for id_, label in project.labels().items()}


def by_id(project):
    return {patent.id: patent for patent in project.patents()}


def label(project, patent_id, name):
    with project.change("Label") as change:
        change.label([Label(patent_id, project.tree().node_at((name,)))])


@pytest.mark.parametrize("name", FILES)
def test_without_any_one_import_a_project_is_as_if_it_never_had_it(name):
    project = project_of(*FILES)
    before, without = contents(project), contents(project_of(*(other for other in FILES if other != name)))
    take_back(project, name)
    assert contents(project) == without != before
    assert [entry.name for entry in removing.list_imports(project)] == [it for it in reversed(FILES) if it != name]
    assert project.undo(change := project.last_change("patents")[0])
    assert contents(project) == before
    assert project.redo(change)
    assert contents(project) == without


def test_a_correction_that_was_taken_back_can_be_imported_again():
    take_back(project := project_of("first.csv", "third.csv"), "third.csv")
    assert add(project, "third.csv").corrected == 1


def test_the_consequences_are_told_first_and_change_nothing():
    project = project_of("first.csv", "second.csv")
    before = contents(project), project.revision
    assert removing.consequences(project, removing.list_imports(project)[1]) == [
        "Removes 1 patent.",
        "Keeps 1 patent that another import brought too.",
        "Takes away the details and updates that it gave to 1 patent.",
        "Keeps the tree, which has been edited since or holds other labels.",
    ]
    assert (contents(project), project.revision) == before


def test_the_tree_goes_with_its_import_unless_it_was_edited():
    project = project_of("first.csv")
    hold_out_references(project, PreparedCorpus.of_project(project), 0)
    take_back(project, "first.csv")
    assert (project.patents(), project.labels(), project.tree().nodes) == ([], {}, ())
    assert add(project, "first.csv").patents.new == [A, B]
    apply_edit(project, describe_node(project.tree(), project.labels()[A].node, note="Rods too"))
    assert take_back(project, "first.csv").tree_restored is False
    assert len(project.tree().nodes) == 2


def test_a_label_given_by_hand_outlasts_the_import_and_returns_with_its_patent():
    project = project_of("first.csv")
    label(project, A, "Cooling")
    take_back(project, "first.csv")
    assert project.labels() == {}
    add(project, "list.csv", "number,title\nUS 7000001,Rod\nUS7000002B2,Pump\n")
    assert contents(project)[1] == {A: ("Cooling", "example")}
    assert by_id(project)[A].assignee == ()


def test_a_labels_file_is_taken_back_with_what_waits():
    project = project_of("first.csv")
    label(project, A, "Cooling")
    before = contents(project)
    add_labels(project, [WrittenLabel(A, ("Fuel",)), WrittenLabel(B, ("Fuel",))], name="labels.csv")
    add(project, "more.csv", f"id,title,category\n{C},Pellet,Waste\n")
    assert [take_back(project, "labels.csv").relabelled, len(waiting_labels(project))] == [2, 1]
    take_back(project, "more.csv")
    assert (contents(project), waiting_labels(project)) == (before, [])


def test_a_labels_file_on_one_facet_is_taken_back_from_that_facet_alone():
    add(project := create_project("Facets"), "list.csv", f"id,title\n{A},Rod\n")
    tree = Tree().with_paths([("Part", "Rod"), ("Part", "Pin"), ("Use", "Power"), ("Use", "Heat")])
    load_tree(project, replace(tree, faceted=True))
    for path in (("Part", "Rod"), ("Use", "Heat")):
        add_labels(project, [WrittenLabel(A, path)], name=path[0])
    take_back(project, "Part")
    label = project.labels()[A]
    assert [list(map(project.tree().path, nodes)) for nodes in (label.nodes, label.undecided)] == [
        ["Use > Heat"],
        ["Part"],
    ]


def test_a_misread_file_can_be_read_again_under_other_ids():
    add(project := create_project("Misread"), "own.csv", "id,title\nP-1,Acme\n7000001,Rod\n")
    take_back(project, "own.csv")
    add(project, "own.csv", f"id,title\nP-1,Nuclear fuel pellet\n{A},Rod\n")
    assert {patent.id: patent.title for patent in project.patents()} == {"P-1": "Nuclear fuel pellet", A: "Rod"}


def test_a_fetch_that_filled_gaps_keeps_no_patent_and_leaves_predicted_codes():
    project = project_of("first.csv")
    fetch = for_import(project, "Google Patents", fills_gaps=True)
    fetch.add_patents([Patent(A, abstract="Fetched."), Patent(B, assignee=("Fetched",))], "scraped")
    set_predicted_codes(project, "cpc", {A: ("G21C",)}, "tagger")
    take_back(project, "Google Patents")
    assert by_id(project)[A] == replace(
        by_id(project_of("second.csv", "first.csv"))[A], cpc=("G21C",), origins={"cpc": "predicted"}
    )
    assert no_longer_fetched(project) == {A, B}
    project.undo(project.last_change("patents")[0])
    assert by_id(project)[A].abstract == "Fetched."
    assert take_back(project, "first.csv").removed == 2


def test_removed_patents_return_with_labels_that_followed_the_tree():
    project = project_of("first.csv", "second.csv")
    before, revision = contents(project), project.patents_revision
    assert removing.remove_patents(project, [A, C, "US1"]) == 2
    assert (project.patent_ids(), list(project.labels())) == ([B], [B])
    load_tree(project, Tree().with_paths([("Waste",), ("Cooling",), ("Fuel",)]))
    removing.put_back(project, [A])
    assert add(project, "second.csv").patents.returned == [C]
    assert (contents(project), removing.removed_by_choice(project)) == (before, [])
    with pytest.raises(InputError, match="none of these"):
        removing.remove_patents(project, ["US1"])
    assert project.patents_revision != revision


def test_changes_record_the_person_or_the_file():
    project = replace(create_project("Signed"), author="Ann Berg")
    add(project, "first.csv")
    removing.remove_patents(project, [A])
    with transaction(project.file) as connection:
        changes = list(map(tuple, connection.execute("SELECT subject, author FROM changes")))
    assert changes == [("categories", "first.csv"), ("patents", "Ann Berg")]
    assert [(it.author, it.patents, it.labels) for it in removing.list_imports(project)] == [("Ann Berg", 2, 2)]


def test_pasted_numbers_are_found_in_any_spelling():
    ids = dict.fromkeys([A, B, "EP1000000A1", "EP1000000B1", "US20050123456A1", "JP6574260B2", "Case 7, blue", "P-1"])
    pasted = (
        "1. us 7,000,001 b2\n7,000,002\nEP 1 000 000; US2005/0123456 A1\nJP06574260B2\nCase 7, blue\np-1\nUS9999999"
    )
    found, missing = removing.patents_listed(pasted, ids)
    assert (sorted(found), missing) == (sorted(ids), ["US9999999"])
    assert removing.patents_listed("EP1000000B1", ids) == (["EP1000000B1"], [])


def test_runs_audits_publications_and_exports_outlast_a_removal():
    project = orchard_project()
    with project.change("Leave some to audit") as change:
        change.unlabel(sorted(project.patent_ids())[40:])
    run_id = train_project(project, WITHOUT_DOWNLOADS)
    run, audit = load_run(project, run_id), start_audit(project, run_id, 30, seed=1)
    with project.change("Answer", "audit") as change:
        change.label(Label(id_, "pick", "audit") for (id_,) in audit.frame[:30])
    publish_run(project, run_id)
    before = explore.published_landscape(project, by_id(project))
    removing.remove_patents(project, gone := {"XX1000000A1", "XX1000021A1", *audit.frame[3]})

    now, published = (
        explore.landscape_of(project, run, by_id(project)),
        explore.published_landscape(project, by_id(project)),
    )
    nodes = before.families.set_index("id")["node"]
    assert now.families.set_index("id")["node"].equals(nodes.drop(list(gone)))
    assert (published.counts, published.evidence.source) == (before.counts, before.evidence.source)
    assert explore.why_outdated(project, now.run) == "Changed since this run: 3 removed patents."
    assert unpublished_changes(project, run) == ["the removed patents"]
    assert newest_audit(project).done == 30

    publish_run(project, run_id)
    assert explore.published_landscape(project, by_id(project)).counts[ROOT] == now.counts[ROOT] < before.counts[ROOT]
    for new in (
        load_run(project, it)
        for it in (train_project(project, WITHOUT_DOWNLOADS), sort_new_patents(project, 1, anyway=True))
    ):
        assert gone.isdisjoint({*new.setup.patent_ids, *(label.patent_id for label in new.setup.labels)})
    assert explore.changes_since(project, load_run(project, 2)) == ""

    export_project(project, file := io.BytesIO(), with_removed=True)
    removing.put_back(opened := import_project(file), gone)
    assert (len(opened.patents()), opened.labels()["XX1000000A1"].node, opened.tree()) == (80, "water", TREE_OF_TOOLS)
    assert explore.changes_since(opened, load_run(opened, 1)) == ""
    assert len(explore.published_landscape(opened, by_id(opened)).families) == 77


def test_the_twin_of_a_removed_example_still_does_not_score_the_run():
    project = orchard_project()
    project.add_patents([replace(project.patents()[0], id=A, family_id="1", database_families=("DOCDB: 1",))])
    run = load_run(project, train_project(project, WITHOUT_DOWNLOADS)).without(frozenset(["XX1000000A1"]))
    assert run.setup.families.index((A,)) in run.setup.taught_rows
