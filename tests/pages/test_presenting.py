from dataclasses import replace

import pytest
from click.testing import CliRunner

from core.cli.main import main
from core.domain.errors import InputError
from core.domain.tree import OFF_TOPIC
from core.services.train import train_project
from core.storage import library
from core.storage.history import TREE
from core.storage.publishing import publish_run
from tests.orchard import TREE_OF_TOOLS, WITHOUT_DOWNLOADS, orchard_project, stored_files
from tests.pages.screen import chart, labelled, press, words_on


@pytest.fixture
def presented(monkeypatch):
    """The orchard, with its cold storage patents filed under picking for want of a category."""
    project = orchard_project()
    with project.change("Forget cold storage") as change:
        change.write(TREE, replace(TREE_OF_TOOLS, nodes=TREE_OF_TOOLS.nodes[:-1]))
        change.unlabel(label.patent_id for label in change.labels().values() if label.node == "store")
    publish_run(project, train_project(project, WITHOUT_DOWNLOADS))
    monkeypatch.setenv(library.PRESENTED_PROJECT_VARIABLE, project.id)
    return project


def test_the_address_cannot_lead_to_another_client(open_page, presented):
    text = words_on(open_page("landscape", orchard_project("Secret client")))
    assert ("Orchard" in text, "Secret" in text) == (True, False)


def test_a_presented_project_refuses_changes(presented):
    with pytest.raises(InputError, match="presentation"):
        library.presented_project().set_meta("name", "Changed")


def test_a_missed_category_gets_a_grey_wedge_and_nothing_is_stored(open_page, presented):
    before, app = stored_files(presented), open_page("try_a_category")
    labelled(app.text_input, "Name a category we missed").set_value("Cold storage")
    labelled(app.text_input, "Keywords").set_value("chiller, ethylene")
    labelled(app.selectbox, "Under").select("harvest")
    press(app, "Try it")
    for box in app.checkbox:
        box.check()
    press(app, "Learn from these")

    wedges = chart(app)["data"][0]
    new = wedges["labels"].index("Cold storage")
    assert (wedges["values"][new], wedges["parents"][new]) == (16, "harvest")
    assert isinstance(wedges["marker"]["colors"][new], str)
    assert "draws 16 families" in words_on(app)
    assert stored_files(presented) == before
    assert "Keep this category" not in [button.label for button in app.button]


@pytest.mark.parametrize(("word", "offered"), [("ethylene", 8), ("zeppelin", 0)])
def test_only_patents_like_the_new_categorys_words_are_offered(open_page, presented, word, offered):
    app = open_page("try_a_category")
    labelled(app.text_input, "Name a category we missed").set_value(word)
    press(app, "Try it")
    assert [word in f"{box.label} {box.help}".lower() for box in app.checkbox] == [True] * offered
    assert ("No patent resembles" in words_on(app)) == (not offered)


def test_a_name_that_is_taken_is_refused(open_page, presented):
    app = open_page("try_a_category")
    labelled(app.text_input, "Name a category we missed").set_value("growing")
    assert press(app, "Try it").error


@pytest.mark.parametrize(("name", "cause"), [("Nothing", "no project called"), ("orchard", "Train it first")])
def test_the_command_says_why_it_cannot_present(name, cause):
    orchard_project()
    result = CliRunner().invoke(main, ["present", name])
    assert (result.exit_code, cause in result.stderr) == (2, True)


def test_the_map_lists_what_a_search_finds_and_labels_it_outside_a_presentation(open_page, presented, monkeypatch):
    def searched():
        app = open_page("map", presented)
        return labelled(app.text_input, "Search").set_value("chiller").run()

    app = searched()
    found = app.dataframe[0].value
    assert {"Irrigation", "Pruning", "Picking"} == {dots["name"] for dots in chart(app)["data"]} - {"Not sorted"}
    assert not [box for box in app.selectbox if box.key == "map-category"]

    monkeypatch.delenv(library.PRESENTED_PROJECT_VARIABLE)
    app = searched()
    app.selectbox(key="map-category").select(OFF_TOPIC).run()
    press(app, f"Label {len(found)} families")
    assert {presented.labels()[number].node for number in found["Number"]} == {OFF_TOPIC}


def test_only_a_published_run_is_presented(open_page, presented):
    publish_run(presented, None)
    for name in ("landscape", "map"):
        app = open_page(name)
        assert ("no published run" in words_on(app), len(app.get("plotly_chart"))) == (True, 0)
    result = CliRunner().invoke(main, ["present", "Orchard"])
    assert (result.exit_code, "no published run" in result.stderr) == (2, True)
