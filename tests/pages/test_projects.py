import pytest

from core.domain.tree import Tree
from core.services.projects import delete_project
from core.services.train import train_project
from core.storage import library
from core.storage.tree_loading import load_tree
from tests.orchard import WITHOUT_DOWNLOADS, orchard_project
from tests.pages.screen import press


@pytest.fixture
def project():
    project = orchard_project()
    train_project(project, WITHOUT_DOWNLOADS)
    return project


@pytest.mark.parametrize(("name", "button"), [("train", "Publish"), ("projects", "Duplicate"), ("landscape", None)])
def test_a_deleted_project_sends_another_tab_to_projects(open_page, project, name, button):
    orchard_project("Secret client")
    app = open_page(name, project)
    delete_project(project)
    app = press(app, button) if button else app.run()
    assert (app.title[0].value, list(app.exception), "project" in app.query_params) == ("Projects", [], False)
    assert [notice.value for notice in app.info] == [library.GONE]


def test_a_publish_is_confirmed_once(open_page, project):
    app = press(open_page("train", project), "Publish")
    assert [toast.value[:18] for toast in app.toast] == ["Run 1 is published"]
    assert not app.run().toast


def test_the_consultant_says_where_waiting_labels_belong(open_page, project):
    load_tree(project, tree := Tree.from_paths([("Field", "Pruning"), ("Field", "Picking")]))
    app = press(open_page("tree", project), "Place them")
    next(box for box in app.selectbox if "Picking" in box.label).set_value(None)
    press(app, "Place the labels")
    assert {tree.path(label.node) for label in project.labels().values()} == {"Field > Pruning", "Off-topic"}
