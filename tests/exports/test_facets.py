from dataclasses import replace

import pytest
from pptx import Presentation
from pptx.enum.chart import XL_CHART_TYPE

from core.analysis.landscape import Landscape
from core.analysis.view import LandscapeView
from core.domain.deck import DeckChoices, Wording
from core.domain.errors import InputError
from core.domain.filters import Filters
from core.domain.labels import Label
from core.domain.patents import Patent
from core.domain.runs import Recipe, Setup
from core.domain.tree import ROOT, Tree
from core.exports.outline import Outline, outline_of
from core.services import deck, report
from core.services.finished import untrained_run
from core.services.train import train_project
from tests.exports.geometry import faults
from tests.exports.reported import (
    chart_named,
    faceted_landscape,
    gather,
    page_of,
    rows_of,
    sheets_of,
    slides_of,
    small_landscape,
    words_of,
    written,
)
from tests.orchard import WITHOUT_DOWNLOADS
from tests.orchard.facets import faceted_project

# Apple, Pear, Plum and None of these.
MATRIX = {
    "Irrigation": [48, 0, 48, 0],
    "Pruning": [0, 36, 0, 0],
    "Picking": [0, 24, 0, 0],
    "Cold storage": [0, 0, 0, 12],
}


@pytest.fixture(scope="module")
def contents():
    return gather("Tools", faceted_landscape()).with_deck(DeckChoices(columns=frozenset(("Year", "Unit"))))


@pytest.fixture(scope="module")
def slides(contents):
    return slides_of(contents.with_deck(DeckChoices(wanted=frozenset(it.key for it in Outline(contents).entries))))


@pytest.fixture(scope="module")
def sheets(contents):
    return sheets_of(written(contents, ".xlsx"))


def test_slides_and_workbook_have_the_matrix_with_its_sparse_cells(slides, sheets):
    table = next(
        shape.table for slide in slides for shape in slide.shapes if shape.name.startswith("Tool by Fruit: pat")
    )
    _, *rows = ([cell.text for cell in row.cells] for row in table.rows)
    assert {name: [int(text.replace("–", "0")) for text in texts] for name, *texts in rows} == MATRIX
    assert rows[0][2:] == ["0", "48", "–"]  # a sparse cell shows its nought
    assert {row[0]: row[2:] for row in sheets["Tool × Fruit"][3:]} == MATRIX
    assert rows_of(sheets["Tool × Fruit"])["Irrigation"]["All families"] == 48
    pairs = {tuple(row[1:3]): row[3:] for row in sheets["Pairs"][3:]}
    assert pairs["Irrigation", "Pear"] == [0, pytest.approx(96 * 60 / 156), "yes", 0, 0, ""]
    assert pairs["Irrigation", "Plum"][3:] == [12, 12, 0]


def test_categories_that_share_families_are_never_added_up(contents, slides, sheets):
    assert chart_named(slides, "Tool: New patent").chart_type == XL_CHART_TYPE.COLUMN_STACKED
    assert chart_named(slides, "Fruit: New patent").chart_type == XL_CHART_TYPE.LINE_MARKERS
    assert sum(row["All categories"] for row in rows_of(sheets["Years"]).values()) == 120
    counts = {path: row["Families"] for path, row in rows_of(sheets["Counts"]).items()}
    assert [counts[f"Fruit > {path}"] for path in ("Whole landscape", "Pome", "Plum", "None of these")] == [
        120,
        108,
        48,
        12,
    ]

    slide = next(
        it for it in slides if it.shapes.title.text.startswith("Fruit holds 120 patent families, 108 of them in 3")
    )
    arcs = {shape.name: shape for shape in next(it for it in slide.shapes if it.name == "Sunburst").shapes}
    start, end, _ = arcs["Plum: 48 families"].adjustments
    assert (end - start) / 0.6 % 360 == pytest.approx(360 * 24 / 108, abs=0.01)
    assert "Plum 48" in words_of(slide)
    rings = page_of(contents)[1]["facets"][1]["sunbursts"]["Branches"]["data"][0]
    assert (rings["values"][-1], rings["text"][-1]) == (24, "48")


def test_each_facet_has_its_own_scores_and_common_sections_come_once(contents, slides):
    assert "right for 98%" in contents.methods["Facet “Tool”"]
    assert "micro F1 is 1.00" in contents.methods["Facet “Fruit”"]
    assert sum("owns the most" in sentence or "largest origin" in sentence for sentence in contents.findings) == 1
    assert sum(shape.name.startswith("Patent families of the largest") for it in slides for shape in it.shapes) == 1


def test_a_patent_can_be_looked_up_from_the_users_own_sheet(sheets):
    expected = {
        "Number as written": "US 7000001",
        "Tool": "Growing > Irrigation",
        "Fruit": "Pome > Apple; Plum",
        "Placed by": "model",
        "Legal status": "active",
        "Year": 2013,
        "Year (yours)": "007",
        "Unit": "=Nord",
    }
    assert expected.items() <= rows_of(sheets["Patents"])["US7000001B2"].items()
    assert rows_of(sheets["Your columns"])["Unit"]["Fruit > Plum"] == 48


def test_a_filter_in_one_facet_narrows_the_others():
    view = LandscapeView(faceted_landscape().filtered(Filters(categories=("pear",))))
    contents = report.Contents("Tools", view)
    sheets, (_, data) = sheets_of(written(contents, ".xlsx")), page_of(contents)
    assert rows_of(sheets["Counts"])["Tool > Growing"]["Families"] == 36
    assert len(rows_of(sheets["Patents"])) == len(data["families"]["id"]) == 60


def test_a_landscape_that_people_placed_has_no_word_of_a_model():
    contents = gather("Tools", faceted_landscape(by_people=True))
    page, data = page_of(contents)
    for script in page.xpath("//script"):
        script.drop_tree()
    for words in (
        "\n".join(map(words_of, slides_of(contents))),
        str(sheets_of(written(contents, ".xlsx"))),
        page.text_content(),
    ):
        assert "People placed" in words
        assert [word for word in ("F1", "odel", "example", "Instant", "core") if word in words] == []
    assert list(data["facets"][1]["sunbursts"]) == ["Branches", "Growth", "Status"]


def test_facets_can_be_chosen_by_name(tmp_path):
    train_project(project := faceted_project(), WITHOUT_DOWNLOADS)
    report.save(project.name, out := tmp_path / "fruit.xlsx", ["fruit"])
    with out.open("rb") as file:
        assert {path.split(" > ")[0] for path in rows_of(sheets_of(file)["Counts"])} == {"Fruit"}
    with pytest.raises(InputError, match=r"no facet “Tree”\. Its facets are “Tool” and “Fruit”"):
        report.save(project.name, out, ["Tree"])


def test_a_further_facet_starts_with_only_the_slides_that_say_something_new(contents):
    outline = Outline(contents)
    own = {entry.kind: outline.shows(entry) for entry in outline.entries if entry.chapter.name == "Fruit"}
    assert [own[kind] for kind in ("overview", "sizes", "status", "trends", "matrix")] == [True, True, *[False] * 3]
    trends = next(it for it in outline.entries if (it.kind, it.chapter.name) == ("trends", "Fruit"))
    assert Outline(contents.with_deck(DeckChoices(wanted=frozenset([trends.key])))).shows(trends)


def test_the_page_has_the_words_of_the_slides_that_the_client_gets(contents):
    sizes, trends = (next(it.key for it in outline_of(contents) if it.kind == kind) for kind in ("sizes", "trends"))
    wording = {sizes: Wording("Water <b>first</b>", "Buy hoses."), trends: Wording("Draft", "Not for them.")}
    page, _ = page_of(contents.with_deck(DeckChoices(wording=wording, hidden=frozenset([trends]))))
    assert page.xpath("//figure[h2 = 'Water <b>first</b>']/p[@class = 'commentary']/text()") == ["Buy hoses."]
    assert "Not for them" not in page.text_content()


@pytest.fixture(scope="module")
def ticked():
    """One tree of ticks. Rows 0 to 89 are cookers, with a shape and a material. The others have no details."""
    kinds = {"Shape": ["Box", "Dish", "General"], "Material": ["Glass", "General", *(f"Foil {n}" for n in range(9))]}
    paths = [("Cookers", parent, leaf) for parent, leaves in kinds.items() for leaf in leaves]
    tree = replace(Tree.from_paths([*paths, ("Heaters",)]), several=frozenset([ROOT]))
    own, (box, dish, _, glass, general, *_, heaters) = small_landscape(), tree.leaves()
    places = [(box, glass)] * 50 + [(dish, glass)] * 10 + [(dish, general)] * 30 + [(heaters,)] * 36
    labels = tuple(Label(id_, place[0], others=place[1:]) for id_, place in zip(own.patents, places, strict=True))
    patents = {
        id_: replace(patent, family_countries=(), assignee_country=("SE",) * (row < 40), times_cited=90 * (row < 6))
        if row < 90
        else Patent(id_)
        for row, (id_, patent) in enumerate(own.patents.items())
    }
    return gather("Solar", Landscape(untrained_run(Setup(tree, labels, own.run.setup.families), Recipe()), patents))


def test_slides_count_every_leaf_where_the_sunburst_shares_its_area(ticked):
    presentation = Presentation(written(ticked, ".pptx"))
    assert faults(presentation) == []
    slide = next(it for it in presentation.slides if it.shapes.title.text.startswith("At the finest level"))
    plots = [shape.chart.plots[0] for shape in slide.shapes if shape.has_chart]
    bars = [bar for plot in plots for bar in zip(plot.categories, plot.series[0].values, strict=True)]
    assert bars[:4] == [("Cookers", 90), ("Material: Glass", 60), ("Shape: Box", 50), ("Shape: Dish", 40)]
    assert (len(bars), bars[-1]) == (16, ("Heaters", 36))


def test_two_branches_that_share_their_families_are_crossed(ticked):
    (matrix,) = ticked.matrices
    assert matrix.measure == "Material by Shape: patent families in each pair of categories, within Cookers"
    assert list(matrix.crossing.down.names.values())[:2] == ["Glass", "General (Material)"]
    assert matrix.crossing.counts.to_numpy()[:2].tolist() == [[50, 10, 0], [0, 30, 0]]
    down, across = (side.landscape.filters.branch for side in (matrix.down, matrix.across))
    slide = deck.slide_of(ticked.common.view, "pairs", {"down": down, "against": across})
    entries = outline_of(ticked.with_deck(DeckChoices(added={"mine": slide})))
    assert [entry.key for entry in entries if entry.kind == "pairs"] == ["mine"]
    data = page_of(ticked)[1]
    assert [data["families"][column][0] for column in data["charts"]["pairs"]["columns"]] == [
        [next(iter(side.names))] for side in (matrix.crossing.down, matrix.crossing.across)
    ]


def test_a_key_patent_with_several_leaves_names_the_categories_of_the_charts(ticked):
    assert set(ticked.common.sections["key"].table["Category"]) == {"Shape; Material"}


def test_what_the_data_does_not_tell_is_not_drawn_as_nothing(ticked):
    for kind, what in (("trends", "dates"), ("matrix", "owners")):
        section = ticked.common.sections[kind]
        assert list(section.table.columns) == ["Shape", "Material"]
        assert f"hardly any {what}: Heaters." in section.caveat
    assert ticked.left_out["Countries of origin"] == "The owner's country is unknown for 86 of 126 families."
    assert "origin" not in ticked.all_findings
