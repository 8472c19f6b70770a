import re
from dataclasses import replace

import numpy as np
import pytest

from core.analysis.findings import findings
from core.analysis.holder import is_portfolio
from core.analysis.view import LandscapeView
from core.domain.brief import Brief
from core.domain.deck import AddedSlide, DeckChoices, Wording
from core.domain.filters import Filters
from core.domain.notes import FamilyNote
from core.domain.tree import OFF_TOPIC, ROOT, Node, Tree
from core.exports.outline import outline_of
from core.exports.slides.spelling import spelling_of
from core.exports.slides.theme import ACCENT, CLIENT, GREY, Colour, Theme, category_colours, told_apart
from tests.analysis.sorted_by_hand import families, sorted_by_hand
from tests.exports.crowded import crowded_landscape
from tests.exports.reported import (
    chart_named,
    gather,
    page_of,
    sheets_of,
    slides_of,
    small_landscape,
    words_of,
    written,
)
from tests.orchard import TREE_OF_TOOLS

OWNERS = ("MEDLAR TOOLS GMBH", "SK ON CO LTD", "Quince")


@pytest.fixture(scope="module")
def contents():
    landscape = small_landscape(owners=OWNERS, title="LADDER WITH AN LED")
    landscape.notes = {100: FamilyNote("US7000100B2", "pinned", "Ask SK ON CO LTD.")}
    deck = DeckChoices(wording={"owners": Wording("MEDLAR TOOLS GMBH first", "Watch SK ON CO LTD.")})
    return gather("Tools", landscape).with_deck(deck)


@pytest.fixture(scope="module")
def slides(contents):
    return slides_of(contents)


def test_slides_recase_the_datas_words_and_not_the_consultants(slides):
    lines = [line for slide in slides for line in words_of(slide).splitlines()]
    charts = [shape.chart for slide in slides for shape in slide.shapes if shape.has_chart]
    lines += [text for chart in charts for text in chart._chartSpace.xpath(".//c:v/text()")]
    assert {"Medlar Tools GmbH", "SK On Co Ltd", "Ladder with an LED", "Patent landscape for Medlar Tools GmbH"} <= set(
        lines
    )
    in_capitals = [
        line.rpartition("Note: ")[2] for line in lines if any(it in line for it in ("MEDLAR", "LTD", "LADDER"))
    ]
    assert in_capitals == ["MEDLAR TOOLS GMBH first", "Watch SK ON CO LTD.", "Ask SK ON CO LTD."]


def test_the_workbook_keeps_the_datas_spelling(contents):
    sheets = sheets_of(written(contents, ".xlsx"))
    assert "LADDER WITH AN LED" in str(sheets["Key patents"])
    assert [it for it in ("SK On", "Ladder with", "square root") if it in str(sheets)] == []


def test_owners_that_differ_only_in_case_stay_apart_and_a_category_stays_as_typed():
    tree = replace(TREE_OF_TOOLS, nodes=tuple(replace(it, name=it.name.upper()) for it in TREE_OF_TOOLS.nodes))
    owners = ("POMONA CORP", "Pomona Corp", "PRUNING", "QUINCE CORP")
    spelling = spelling_of(sorted_by_hand([row for it in owners for row in families(1, "pick", it)], tree=tree))
    assert spelling.text("; ".join(owners)) == "POMONA CORP; Pomona Corp; PRUNING; Quince Corp"


def test_a_category_has_its_branchs_accent_in_every_chart(slides):
    arcs = {
        shape.name.partition(":")[0]: shape for it in slides[2].shapes if it.name == "Sunburst" for shape in it.shapes
    }
    years = {it.name: it.format.fill for it in chart_named(slides, "New patent families").plots[0].series}
    for leaf in TREE_OF_TOOLS.leaves():
        accent = arcs[TREE_OF_TOOLS.path(leaf)].fill.fore_color.theme_color
        assert years[TREE_OF_TOOLS.name(leaf)].fore_color.theme_color == accent
    assert years["Irrigation"].fore_color.brightness != years["Pruning"].fore_color.brightness


def test_the_legend_of_the_peers_runs_in_the_order_of_the_bars(slides):
    (slide,) = (it for it in slides if "Mean of the peers" in words_of(it))
    (legend,) = (shape for shape in slide.shapes if shape.name == "Legend")
    chart = chart_named([slide], "Patent families of")
    assert not chart.has_legend
    assert [it.text for it in sorted(legend.shapes, key=lambda it: it.left)] == [it.name for it in chart.series]


def test_too_many_shades_give_way_to_colours_of_their_own():
    colours = told_apart({**dict.fromkeys("abc", Colour("accent1", 0.45)), "rest": GREY}, 2)
    assert (len({it.role for it in colours.values()}), colours["rest"]) == (4, GREY)


def test_the_map_keeps_each_branchs_accent_however_many_categories_share_it():
    tree = Tree.from_paths([*(("Ladders", name) for name in "ABCDE"), ("Hoses", "F")])
    landscape = sorted_by_hand([row for leaf in tree.leaves() for row in families(3, leaf)], tree=tree)
    contents = gather("Tools", landscape).with_deck(DeckChoices(added={"map": AddedSlide("map")}))
    contents.map_points = np.random.default_rng(0).random((18, 2), np.float32)
    dots = list(chart_named(slides_of(contents), "Patent families by similarity").series)[:6]
    fills = {it.name: it.marker.format.fill.fore_color for it in dots}
    assert [fills[name].theme_color.xml_value for name in "ABCDEF"] == [*["accent1"] * 5, "accent3"]
    assert len({fills[name].brightness for name in "ABCDE"}) == 5


def kinds(landscape):
    return [entry.kind for entry in outline_of(gather("Tools", landscape))]


def test_a_flat_tree_shows_its_sizes_once():
    leaves = tuple(replace(TREE_OF_TOOLS[leaf], parent=ROOT) for leaf in TREE_OF_TOOLS.leaves())
    assert {"overview", "sizes"} & set(kinds(sorted_by_hand(tree=replace(TREE_OF_TOOLS, nodes=leaves)))) == {"sizes"}


@pytest.mark.parametrize(
    ("offices", "notes", "shown"),
    [
        (("US", "EP"), (), False),
        (("US", "EP", "CN"), (), True),
        (("US", "EP"), [FamilyNote("XX1009A1", "pinned")], True),
    ],
)
def test_key_patents_need_more_than_a_second_office(offices, notes, shown):
    rows = [*families(3, "pick", family_countries=offices), *families(30, "water", family_countries=("US",))]
    assert ("key" in kinds(sorted_by_hand(rows, notes=notes))) == shown


def test_a_small_leader_makes_a_fragmented_field_but_unknown_owners_do_not():
    def leader(others):
        return findings(LandscapeView(sorted_by_hand([*families(7, "pick", "Pomona"), *others], Brief())))["leader"]

    assert leader([row for n in range(193) for row in families(1, "water", f"Grower {n}")]) == (
        "The field is fragmented: 8% of the families belong to the top ten owners, and Pomona leads with 7."
    )
    assert leader(families(193, "water")).startswith("Pomona owns the most")


OWNED = [
    *families(30, "water", "Medlar AB", 2018, legal_status="active"),
    *families(10, "pick", "Medlar AB", 2020, legal_status="dead"),
    *families(4, ROOT, "Medlar AB", 2021, legal_status="active"),
    *families(2, OFF_TOPIC, "Medlar AB", 2021, legal_status="active"),
]


@pytest.mark.parametrize(("portfolio", "total"), [(None, 44), (False, 40)])
def test_every_chart_adds_up_to_the_cover_and_a_portfolio_counts_its_unsorted(portfolio, total):
    brief = Brief(client="Medlar", data_date="2024-09-01", portfolio=portfolio)
    contents = gather("Tools", sorted_by_hand(OWNED, brief, is_portfolio=is_portfolio))
    cover, _, overview, *slides = slides_of(contents)
    assert f"{total} patent families" in words_of(cover)
    assert f"\n{total}\nfamilies" in words_of(overview)
    assert ("Not sorted" in words_of(overview)) == (total == 44)
    for name in ("Patent families by category", "Patent families by category and legal status", "New patent"):
        assert sum(sum(it.values) for it in chart_named(slides, name).plots[0].series if it.name.strip()) == total
    assert ("In none of them: 4 not sorted" in contents.methods["Counting unit"]) == (total == 44)
    assert "and 40 by the model" in contents.methods["Labels used"]
    assert page_of(contents)[1]["facets"][0]["places"].count([]) == total - 40
    dead = next(it for it in chart_named(slides, "Patent families by category and").series if it.name == "Dead")
    assert dead.format.fill.fore_color.theme_color.name == "BACKGROUND_1"  # a grey, in any template


def test_a_portfolio_that_is_mostly_unsorted_counts_only_the_sorted():
    rows = [*families(10, "water", "Medlar AB"), *families(11, ROOT, "Medlar AB")]
    assert sorted_by_hand(rows, Brief(), is_portfolio=is_portfolio).counts[ROOT] == 10


def test_every_sector_has_its_name_or_a_number_in_the_key():
    slide = slides_of(gather("Water", crowded_landscape(branches=4, leaves=4)))[2]
    parts = list(next(it for it in slide.shapes if it.name == "Sunburst").shapes)
    arcs, labels = (
        [it.element.xpath(".//@descr")[0] for it in parts if not it.text],
        [it.text for it in parts if it.text],
    )
    key = [line for it in slide.shapes if it.name.startswith("Key") for line in it.text.splitlines()]
    assert len(arcs) == 20
    assert key
    for arc in arcs:
        name, count = re.fullmatch(r"(?:.* > )?(.*): (\d+) famil\w+", arc).groups()
        assert name in labels or any(line.endswith(f"{name} ({count})") for line in key)
    ranges = [list(map(int, text.split("–"))) for text in labels if re.fullmatch(r"[\d–]+", text)]
    assert {n for ends in ranges for n in range(ends[0], ends[-1] + 1)} == set(range(1, len(key) + 1))


@pytest.mark.parametrize(("recent", "values", "is_log"), [(12, [0.5, 0.25, -1], False), (120, [15, 1.25, 0.5], True)])
def test_growth_is_in_doublings_where_an_outlier_would_squash_the_rest(recent, values, is_log):
    counts = {"water": (8, recent), "pick": (8, 10), "store": (12, 0)}
    rows = [
        it
        for node, own in counts.items()
        for n, year in zip(own, (2018, 2021), strict=True)
        for it in families(n, node, "A", year)
    ]
    chart = chart_named(slides_of(gather("Tools", sorted_by_hand(rows))), "Size against growth")
    assert [it.values[0] for it in chart.series] == values
    assert bool(chart.value_axis._element.xpath("c:scaling/c:logBase")) == is_log


def test_the_clients_colour_is_the_first_accent_that_differs_from_the_main_one():
    reds = [(0.6, 0.1, 0.1), (0.65, 0.15, 0.1), (0.1, 0.2, 0.5), (0.9, 0.5, 0.1), (0.3, 0.3, 0.3), (0.5, 0.1, 0.1)]
    scheme = {f"accent{n}": it for n, it in enumerate(reds, 1)} | dict.fromkeys(("tx1", "tx2"), (0, 0, 0))
    theme = Theme(scheme | dict.fromkeys(("bg1", "bg2"), (1, 1, 1)), (1, 1, 1))
    assert [re.search(r"accent\d", theme.xml(it))[0] for it in (ACCENT, CLIENT)] == ["accent1", "accent3"]


def test_the_page_has_the_added_slides_that_are_ticked_with_their_filters():
    years = Filters(years=(2020, 2023))
    added = {
        kind: AddedSlide(kind, ROOT, years, options={"across": "Largest owners"})
        for kind in ("sizes", "gaps", "owners")
    }
    deck = DeckChoices(added=added, hidden=frozenset({"owners"}), wording={"sizes": Wording("<b>Lately", "Look.")})
    page, data = page_of(gather("Tools", small_landscape()).with_deck(deck))
    sizes, gaps = (it for it in page.iter("figure") if "Filtered: 2020–2023" in it.text_content())
    assert [sizes.findtext("h2"), sizes.find_class("commentary")[0].text] == ["<b>Lately", "Look."]
    chart = data["charts"][sizes.find_class("chart")[0].get("id")]
    assert (chart["data"][0]["x"], chart["columns"]) == ([16, 12, 8, 4], [])
    assert sum(int(it.text) for it in gaps.iter("td") if it.text.isdecimal()) == 40
    assert "freedom-to-operate" in gaps.findtext("figcaption")


def test_a_single_category_has_a_colour_and_nothing_is_said_of_it_twice():
    tree = Tree((Node("it", "Ladders"),))
    rows = [*families(10, "it", "Medlar AB", 2018), *families(40, "it", "Quince", 2021)]
    contents = gather("Tools", sorted_by_hand(rows, tree=tree))
    kinds = {entry.kind for entry in outline_of(contents)}
    assert category_colours(tree, ROOT)["it"] == ACCENT
    assert contents.common.findings.keys() & {"trend", "growth", "niche"} == {"trend"}
    assert kinds & {"overview", "sizes", "trends"} == {"overview", "trends"}
