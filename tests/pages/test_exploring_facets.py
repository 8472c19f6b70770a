import pytest

from core.analysis.view import LandscapeView
from core.domain.labels import Label
from core.domain.tree import NONE
from core.exports.methods import method_notes
from core.services.explore import landscape_of
from core.services.train import train_project
from core.storage.reader_answers import save_answers
from core.storage.runs import choose_recipe, load_run
from tests.analysis.sorted_by_hand import FACETED_FIELD, faceted_by_hand, project_by_hand, project_of
from tests.orchard import WITHOUT_DOWNLOADS
from tests.orchard.facets import FACETED_TREE, faceted_orchard, faceted_project
from tests.orchard.read import answers_from
from tests.pages.screen import chart, labelled, press, words_on


@pytest.fixture
def project():
    return project_of(faceted_by_hand(FACETED_FIELD))


def test_filters_of_any_facet_hold_when_the_facet_is_switched(open_page, project):
    app = open_page("landscape", project, branch="harvest")
    labelled(app.multiselect, "Fruit").select("pome").run()
    assert app.query_params["branch"] == ["harvest", "pome"]
    assert (chart(app)["data"][0]["ids"], labelled(app.metric, "Families").value) == (["harvest", "pick"], "6")
    labelled(app.segmented_control, "Facet").select("fruit").run()
    assert (chart(app)["data"][0]["ids"], labelled(app.metric, "Families").value) == (["pome", "apple"], "6")
    assert "5 of them in no category of Fruit" in words_on(app)


def test_none_of_these_can_be_listed(open_page, project):
    app = open_page("landscape", project, facet="Fruit", node=NONE)
    assert list(app.dataframe[0].value["Category"]) == ["None of these"] * 5
    app = open_page("landscape", project, facet="Fruit")
    assert "Not drawn: 5 in no category" in chart(app)["layout"]["annotations"][0]["text"]


def test_none_of_these_can_be_filtered_by(open_page, project):
    app = open_page("landscape", project)
    labelled(app.multiselect, "Fruit").select("none-fruit").run()
    assert "**5** of 59 families" in words_on(app)
    assert len(labelled(app.segmented_control, "Facet").select("fruit").run().dataframe[0].value) == 5
    assert "**35** of 59 families" in words_on(labelled(app.multiselect, "Fruit").select("plum").run())
    for page in ("matrix", "trends", "competitors"):
        assert "**5** of 59" in words_on(open_page(page, project, facet="Fruit", branch="none-fruit"))
    assert "Fruit > None of these" in words_on(open_page("report", project, branch="none-fruit"))


def test_own_columns_and_legal_status_filter_and_count(open_page, project):
    app = open_page("competitors", project, view="Your columns", **{"column.Gone": "x"})
    assert chart(app)["layout"]["yaxis"]["ticktext"] == ["High", "Low", "Watch"]
    app.session_state["own-column-open"] = ["Watch", "water"]
    assert len(app.run().dataframe[0].value) == 4
    labelled(app.multiselect, "Priority").select("High").run()
    labelled(app.multiselect, "Legal status").select("active").run()
    assert "**20** of 59 families" in words_on(app)
    press(app, "Reset")
    assert not {"column.Priority", "status"} & set(app.query_params)


def test_a_cell_of_the_matrix_opens_its_patents_and_a_card_has_every_facet(open_page, project):
    app = open_page("matrix", project, facet="Fruit", level="1")
    assert "Plum with Irrigation is sparse: 0 families" in words_on(app)
    assert ["pome", "pick"] in chart(app)["data"][0]["customdata"]
    app.session_state["crossing-open"] = ["pome", "pick"]
    assert ["Apple; Plum"] * 6 in [list(table.value.get("Category", [])) for table in app.run().dataframe]

    app = open_page("landscape", project, node="water")
    app.session_state["patents-water-open"] = 0
    said = words_on(app.run())
    assert all(part in said for part in ("Growing > Irrigation", "Pome > Apple", "Pome > Pear", "Priority: High"))


def test_a_single_tree_has_no_switch_and_no_matrix(open_page):
    app = open_page("matrix", project_by_hand())
    assert "A matrix takes two facets" in words_on(app)
    assert not app.segmented_control


def test_a_tried_category_adds_to_a_familys_others_and_clusters_split_a_leaf_of_any_facet(open_page):
    project = faceted_project()
    train_project(project, WITHOUT_DOWNLOADS)
    app = open_page("try_a_category", project, facet="Fruit")
    before = dict(zip(*map(chart(app)["data"][0].get, ("ids", "text")), strict=True))
    labelled(app.text_input, "Name a category we missed").set_value("Watered")
    labelled(app.text_input, "Keywords").set_value("drip, valve, hose")
    press(app, "Try it").checkbox[0].check()
    press(app, "Learn from these")
    after = dict(zip(*map(chart(app)["data"][0].get, ("ids", "text")), strict=True))
    assert "They keep their other categories" in words_on(app)
    assert (len(after), after["apple"], after["plum"]) == (len(before) + 1, before["apple"], before["plum"])

    app = open_page("map", project, show="Clusters", split="plum")
    assert "Clusters within “Plum”" in words_on(app)
    press(press(press(app, "Find clusters"), "Split the category…"), "Add the ticked")
    assert len(project.tree().children("plum")) >= 2


def test_labelling_on_the_map_adds_to_what_a_label_leaves_open(open_page, project):
    choose_recipe(project, WITHOUT_DOWNLOADS)
    with project.change("Label") as change:
        change.label([Label("XX1000A1", "water", undecided=("fruit",)), Label("XX1001A1", "water")])
    app = open_page("map", project, facet="Fruit")
    labelled(app.text_input, "Search").set_value("Medlar").run()
    press(app.selectbox(key="map-category").select("plum").run(), "Label 23 families")
    assert [project.labels()[f"XX100{n}A1"].nodes for n in range(3)] == [("water", "plum"), ("water",), ("plum",)]


def test_a_card_shows_the_readers_reason_as_plain_text_and_a_report_says_what_it_read(open_page):
    project = faceted_project(references=False)
    save_answers(project, FACETED_TREE, answers_from(faceted_orchard()[1])[:40])
    run_id = train_project(project, WITHOUT_DOWNLOADS)
    app = open_page("landscape", project, node="water")
    assert set(app.dataframe[0].value["Placed by"]) == {"Person", "AI reader", "Model"}
    app.session_state["patents-water-open"] = 30
    assert "It is *about* that." in [text.value for text in app.run().text]
    view = LandscapeView(
        landscape_of(project, load_run(project, run_id), {patent.id: patent for patent in project.patents()})
    )
    assert "A large language model read 40 of the 80 families" in method_notes(view, [view])["AI reader"]
