from io import BytesIO

import pandas as pd
import pytest

from core import api
from core.domain.labels import Label
from core.domain.patents import Patent
from core.domain.tree import NONE, ROOT
from core.domain.tree_edits import add_node, merge_nodes
from core.exports.contents import Contents
from core.services import explore, report
from core.services.finished import follow_labels
from core.services.publish import publish_again, publish_run, unpublished_changes
from core.services.train import train_project
from core.storage.archive import export_project, import_project
from core.storage.library import create_project
from core.storage.runs import list_runs, load_run, shown_run
from core.storage.tree_loading import load_tree
from core.storage.trees import apply_edit
from tests.orchard import WITHOUT_DOWNLOADS
from tests.orchard.facets import FACETED_TREE, faceted_labels, faceted_orchard, faceted_project

PATENTS, TRUTH = faceted_orchard(4)
COUNTS = FACETED_TREE.totals(TRUTH.values())


@pytest.fixture
def project():
    project = create_project("Finished")
    project.add_patents(PATENTS)
    load_tree(project, FACETED_TREE, faceted_labels(TRUTH))
    return project


def shown(project):
    follow_labels(project)
    patents = {patent.id: patent for patent in project.patents()}
    return explore.landscape_of(project, load_run(project, shown_run(project)), patents)


def test_a_finished_project_has_charts_and_reports_without_a_model(project):
    landscape = shown(project)
    assert (landscape.in_facet("fruit").counts["pome"], landscape.evidence.source) == (COUNTS["pome"], "people")
    assert not any(project.models_folder.glob("*"))
    page = report.render(Contents(project.name, explore.LandscapeView(landscape)), ".html").decode()
    assert "People placed" in page
    assert "The model" not in page


def test_a_finished_project_travels_as_a_project_file(project):
    with project.change("Label") as change:
        change.label([Label(PATENTS[0].id, NONE)])
    shown(project)
    export_project(project, file := BytesIO())
    assert shown(import_project(file, "Copy")).counts == shown(project).counts


def test_labels_that_are_held_back_ask_for_a_model():
    follow_labels(project := faceted_project())
    assert list_runs(project) == []


def test_later_edits_and_patents_show_without_training(project):
    shown(project)
    apply_edit(project, merge := merge_nodes(FACETED_TREE, ["water", "prune"], "Care"))
    apply_edit(project, add_node(merge.tree, "fruit", "Cherry"))
    project.add_patents([Patent("new", "Shears"), Patent("newer", "Sprinkler")])
    with project.change("Label") as change:
        change.label([Label("new", merge.node)])
    landscape = shown(project)
    assert (landscape.counts[merge.node], landscape.unsorted) == (9, 1)
    assert landscape.in_facet("fruit").counts["pome"] == COUNTS["pome"]
    assert ([entry.id for entry in list_runs(project)], explore.why_outdated(project, landscape.run)) == ([2], "")


def test_publishing_again_takes_in_a_changed_tree(project):
    run = shown(project).run.whole
    publish_run(project, 1)
    apply_edit(project, merge := merge_nodes(FACETED_TREE, ["water", "prune"], "Care"))
    assert (shown(project).counts[merge.node], unpublished_changes(project, run)) == (0, ["the tree"])
    publish_again(project)
    assert shown(project).counts[merge.node] == 8


def test_a_later_model_is_scored_on_the_charts_only_once_it_places_a_family(project):
    train_project(project, WITHOUT_DOWNLOADS)
    assert shown(project).evidence.source == "people"
    project.add_patents([Patent("new", "Pruning shears with a blade")])
    train_project(project, WITHOUT_DOWNLOADS)
    landscape = shown(project)
    assert (landscape.evidence.source != "people", landscape.families["node"].iloc[-1] != ROOT) == (True, True)


def test_the_api_takes_lists_and_trains_only_when_asked():
    patents = pd.DataFrame({"id": it.id, "title": it.title, "abstract": it.abstract} for it in PATENTS)
    labels = {id_: list(map(FACETED_TREE.path, nodes)) for id_, nodes in TRUTH.items()}
    result = api.classify(patents, labels=labels, facets=True, several=True, encoder="none")
    assert list(result.table["categories"]) == ["; ".join(paths) for paths in labels.values()]
    assert (set(result.table["source"]), set(result.table["model_category"])) == ({"person"}, {""})
    assert any("Plum" in name for name in api.sunburst(result, facet="fruit").data[0].labels)
    again = api.classify(result.table, facets=True, several=True, encoder="none")
    assert list(again.table["categories"]) == list(result.table["categories"])
    trained = api.classify(patents, labels=labels, facets=True, several=True, train=True, encoder="none")
    assert any(trained.table["model_category"])
