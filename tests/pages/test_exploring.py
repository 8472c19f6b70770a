from dataclasses import replace

import pytest

from core.analysis.missing import unsorted_advice
from core.domain.labels import Label
from core.domain.tree import ROOT
from core.storage.runs import choose_recipe
from tests.analysis.sorted_by_hand import FIELD, families, project_by_hand, sorted_by_hand
from tests.exports.reported import gather, slides_of, small_landscape, words_of
from tests.orchard import TREE_OF_TOOLS, WITHOUT_DOWNLOADS
from tests.pages.screen import chart, labelled, press, words_on

VIEWS = [
    *(("trends", {"trend": view}) for view in ("Filings by year", "Size and growth", "New entrants")),
    *(("competitors", {"view": view}) for view in ("Top owners", "Gap matrix", "Client against peers", "Countries")),
    *(("landscape", {"colour": colour}) for colour in ("Growth", "Owner")),
]


def test_filters_come_from_the_address_go_back_to_it_and_reset(open_page):
    app = open_page("landscape", project_by_hand(), branch="harvest", years="2020-2023")
    assert "**23** of 50 families" in words_on(app)
    assert chart(app)["data"][0]["ids"] == ["harvest", "pick"]
    labelled(app.multiselect, "Owned by").select("Quince").run()
    assert labelled(app.metric, "Families").value == "5"
    assert "Quince" in app.query_params["owner"]
    press(app, "Reset")
    assert labelled(app.metric, "Families").value == "50"
    assert not {"branch", "years", "owner"} & set(app.query_params)


def test_a_garbled_address_is_ignored_and_an_empty_result_says_so(open_page):
    project = project_by_hand()
    app = open_page("landscape", project, branch="gone", years="soon", confidence="900")
    assert labelled(app.metric, "Families").value == "50"
    assert "No sorted family passes" in words_on(open_page("trends", project, years="1990-1991"))


@pytest.mark.parametrize(("page", "address"), VIEWS)
def test_each_view_draws_or_names_the_column_that_it_lacks(open_page, page, address):
    project = project_by_hand()
    app = open_page(page, project, **address)
    assert app.get("plotly_chart") or app.dataframe
    assert not open_page(page, project, branch="store", **address).error

    app = open_page(page, project_by_hand(families(6, "pick"), "Bare"), **address)
    said = chart(app)["layout"]["annotations"][0]["text"] if page == "landscape" else words_on(app)
    assert "column" in said


def test_a_sparse_cell_is_a_lead_and_opens_its_patents(open_page):
    app = open_page("competitors", project_by_hand(), view="Gap matrix")
    assert "Medlar AB has 0, where about 10 were expected" in words_on(app)
    assert "not a freedom-to-operate opinion" in words_on(app)
    assert ["Pomona", "water"] in chart(app)["data"][0]["customdata"]
    app.session_state["matrix-open"] = ["Pomona", "water"]
    assert list(app.run().dataframe[0].value["Owner"]) == ["Pomona"] * 4


def test_the_growth_chart_names_the_catch_all_that_it_leaves_out(open_page):
    nodes = tuple(replace(it, name="Other tools") if it.id == "store" else it for it in TREE_OF_TOOLS.nodes)
    tree, note = replace(TREE_OF_TOOLS, nodes=nodes), "Catch-all categories are left out: “Other tools”."
    assert note in words_on(open_page("trends", project_by_hand(tree=tree), trend="Size and growth"))
    slides = map(words_of, slides_of(gather("Tools", small_landscape(tree))))
    assert note in next(words for words in slides if "Size against growth" in words)
    assert "left out" not in words_on(open_page("trends", project_by_hand(name="Plain"), trend="Size and growth"))


def test_a_long_entrants_name_is_cut_but_not_its_year(open_page):
    owner = "Shenzhen Institute of Advanced Orchard Technology of the Chinese Academy of Fruit"
    app = open_page("trends", project_by_hand([*FIELD, *families(9, "pick", owner, 2022)]), trend="New entrants")
    long, short = chart(app)["layout"]["yaxis"]["ticktext"]
    assert long.endswith("… (since 2022)")
    assert short == "Quince (since 2023)"


def test_routes_are_kept_apart_from_countries(open_page):
    app = open_page("competitors", project_by_hand(), view="Countries")
    origins, countries, routes = (chart(app, n)["layout"]["yaxis"]["ticktext"] for n in range(3))
    assert (origins, countries) == (["United States", "Sweden"], ["United States", "China", "Sweden"])
    assert routes == ["European (EP)", "International (WO)"]


def test_a_filter_in_use_is_not_sent_its_own_value_back_but_follows_a_reset(open_page):
    app = open_page("landscape", project_by_hand())
    labelled(app.slider, "Years").set_range(2018, 2021).run()
    assert (labelled(app.metric, "Families").value, labelled(app.slider, "Years").proto.set_value) == ("20", False)
    years = labelled(press(app, "Reset").slider, "Years")
    assert (years.value, years.proto.set_value) == ((2012, 2023), True)


def test_a_quick_change_is_not_overruled_by_the_address_that_the_browser_still_has(open_page):
    app = open_page("landscape", project_by_hand(), years="2014-2021")
    labelled(app.slider, "Years").set_range(2016, 2021).run()
    app.query_params["years"] = "2014-2021"
    labelled(app.slider, "Years").set_range(2018, 2021).run()
    assert labelled(app.metric, "Families").value == "20"
    app.query_params["years"] = "2014-2021"
    assert labelled(press(app, "Reset").metric, "Families").value == "50"


def test_a_count_that_labels_have_corrected_is_set_beside_the_models(open_page):
    project = project_by_hand()
    assert "model alone" not in words_on(open_page("landscape", project, node="pick"))
    with project.change("Label") as change:
        change.label(Label(id_, "pick") for id_ in project.patent_ids())
    assert "The model alone would count 25." in words_on(open_page("landscape", project, node="pick"))


def test_the_usual_peers_follow_the_client_and_chosen_ones_stay(open_page):
    def peers_of_pomona(app):
        return labelled(labelled(app.selectbox, "Client").select("Pomona").run().multiselect, "Peers").value

    project = project_by_hand()
    app = open_page("competitors", project)
    assert labelled(app.multiselect, "Peers").value == ["Pomona", "Quince"]
    assert peers_of_pomona(app) == ["Quince"]
    assert peers_of_pomona(open_page("competitors", project, peer="Medlar AB")) == ["Medlar AB"]


def test_client_and_level_go_to_the_address_and_every_page_reads_them_there(open_page):
    project = project_by_hand()
    app = open_page("competitors", project)
    labelled(app.selectbox, "Client").select("Pomona").run()
    labelled(app.selectbox, "Level of the tree").select(1).run()
    address = {name: app.query_params[name] for name in ("client", "level")}
    assert "Pomona leads its peers in Harvest" in words_on(open_page("landscape", project, **address))
    assert [bars["name"] for bars in chart(open_page("trends", project, **address))["data"]] == ["Growing", "Harvest"]
    assert "Patent landscape for Pomona" in words_on(open_page("report", project, **address))


@pytest.mark.parametrize("sorted_rows", [[], FIELD])
def test_a_mostly_unsorted_landscape_draws_every_page_and_says_what_would_help(open_page, sorted_rows):
    rows = families(60, ROOT, "Pomona", 2020) + sorted_rows
    project, advice = project_by_hand(rows), unsorted_advice(sorted_by_hand(rows))
    choose_recipe(project, WITHOUT_DOWNLOADS)
    for page, address in [*VIEWS, *((page, {}) for page in ("landscape", "map", "try_a_category", "report"))]:
        app = open_page(page, project, **address)
        assert not app.error
        assert advice in words_on(app)
        claims = ("is the largest", "owns the most", "applicant column would", "date column would")
        assert not any(claim in words_on(app) for claim in claims)
