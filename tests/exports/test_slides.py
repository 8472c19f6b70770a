from collections import Counter
from dataclasses import replace
from io import BytesIO
from zipfile import ZipFile

import pytest
from pptx import Presentation

from core.analysis.view import LandscapeView
from core.domain.deck import DeckChoices, Wording
from core.domain.tree import ROOT
from core.exports.contents import Contents
from core.exports.outline import Outline, outline_of
from core.exports.slides.sectors import Sector, sectors
from core.exports.slides.tables import runs
from core.exports.slides.text import Font, Line
from core.exports.slides.titles import title_of
from tests.analysis.sorted_by_hand import FIELD, families, sorted_by_hand
from tests.exports.crowded import crowded_landscape
from tests.exports.geometry import faults
from tests.exports.reported import (
    HOSTILE,
    HOSTILE_OWNERS,
    chart_named,
    faceted_landscape,
    gather,
    hostile_landscape,
    sheets_of,
    slides_of,
    small_landscape,
    words_of,
    written,
)
from tests.orchard import TREE_OF_TOOLS

TECHNICAL = frozenset({f"trust/{ROOT}", f"scores/{ROOT}"})


@pytest.fixture(scope="module")
def slides():
    return slides_of(gather("Tools", small_landscape(fictional=True)))


def test_findings_are_titles_and_every_slide_is_marked_fictional(slides):
    titles = [slide.shapes.title.text for slide in slides]
    assert titles[1].startswith("In short: Irrigation is the largest category")
    assert titles[2:4] == [
        "The landscape holds 120 patent families in 4 categories; Growing is the largest branch",
        "Irrigation is the largest category, with 40% of 120 families",
    ]
    assert titles[-2:] == [
        "Method: in a check, the model put 98% of families in exactly the right category",
        "What each category covers",
    ]
    assert "Picking\nPatents with wording such as “gripper” or “picker”.\n24" in words_of(slides[-1])
    assert all("Fictional data" in words_of(slide) for slide in slides)


def test_everything_is_native_in_the_themes_colours_and_in_a_managers_words(slides):
    for slide in slides:
        for root in (slide.element, *(shape.chart._chartSpace for shape in slide.shapes if shape.has_chart)):
            assert not root.xpath(".//p:pic | .//a:srgbClr | .//a:latin[@typeface != '+mn-lt']")
        assert [word for word in ("F1", "seed", "preset", "Instant", "±") if word in words_of(slide)] == []


@pytest.mark.parametrize(("shape", "depth"), [((12, 5), 2), ((2, 11, 22), None)], ids=["60 categories", "22 by 22"])
def test_long_names_and_many_categories_fit(shape, depth):
    contents = Contents("Crowded", LandscapeView(crowded_landscape(*shape), depth=depth))
    if contents.matrices:
        contents.deck = DeckChoices(hidden=frozenset(it.key for it in outline_of(contents) if not it.matrix))
    deck = Presentation(written(contents, ".pptx"))
    assert faults(deck) == []
    words, tree = "".join(map(words_of, deck.slides)), contents.landscape.tree
    if contents.matrices:
        assert len(deck.slides) <= 2 * len(outline_of(contents))
        assert "columns; the workbook has them all" in words
    else:
        assert all(tree.name(leaf) in words for leaf in tree.leaves())


@pytest.mark.parametrize("repeats", [1, 400])
def test_every_kind_of_slide_has_the_consultants_title_and_whole_commentary(repeats):
    contents = gather("Tools", faceted_landscape())
    one_of_each = {entry.kind: entry.key for entry in Outline(contents).entries if entry.kind != "cover"}
    keys = list(one_of_each.values())[: None if repeats == 1 else 2]
    wording = {key: Wording(f"On {key}", "First point.\n\n" + "Zebra crossing. " * repeats) for key in keys}
    hidden = frozenset(entry.key for entry in Outline(contents).entries) - set(keys)
    contents.deck = DeckChoices(wording=wording, wanted=frozenset(keys), hidden=hidden)
    deck = Presentation(written(contents, ".pptx"))
    assert faults(deck) == []
    assert len(outline_of(contents)) == len(keys)
    for entry in outline_of(contents):
        own = [it for it in deck.slides if it.shapes.title.text.startswith(title_of(entry, contents))]
        words = "\n".join(map(words_of, own))
        assert own[0].shapes.title.text == f"On {entry.key}"
        assert (words.count("First point.\n"), words.count("Zebra")) == (1, repeats)


def test_a_scope_note_that_is_taller_than_a_slide_continues():
    nodes = [replace(node, note="Zebra. " * 1500 * (node.id == "pick")) for node in TREE_OF_TOOLS.nodes]
    contents = gather("Tools", small_landscape(replace(TREE_OF_TOOLS, nodes=tuple(nodes))))
    contents.deck = DeckChoices(hidden=frozenset(it.key for it in outline_of(contents)[:-1]))
    deck = Presentation(written(contents, ".pptx"))
    assert (faults(deck), "".join(map(words_of, deck.slides)).count("Zebra")) == ([], 1500)


def test_rows_are_shared_evenly_among_as_few_slides_as_hold_them():
    assert runs([1] * 11, 10) == [slice(0, 6), slice(6, 11)]
    assert runs([1, 12, 1], 10) == [slice(0, 1), slice(1, 2), slice(2, 3)]


def test_incomplete_years_are_marked_in_the_chart_itself(slides):
    assert list(chart_named(slides, "New patent families").plots[0].categories)[-3:] == ["2021", "2022", "2023*"]


def test_many_years_stand_upright():
    def turn_of_years(slides):
        return chart_named(slides, "New patent families").category_axis._element.xpath("c:txPr/a:bodyPr/@rot")

    landscape = sorted_by_hand([row for year in range(1994, 2024) for row in families(1, "pick", "A", year)] + FIELD)
    assert turn_of_years(slides_of(gather("Tools", landscape))) == ["-5400000"]
    assert turn_of_years(slides_of(gather("Tools", small_landscape()))) == []


def test_the_quality_sunburst_has_its_legend_and_source():
    contents = gather("Tools", small_landscape())
    contents.deck = DeckChoices(wanted=TECHNICAL)
    slides = slides_of(contents)
    slide = next(slide for slide in slides if "coloured by F1" in words_of(slide))
    assert "Scores from 63 reference labels" in words_of(slide)
    assert "Grey: fewer than 5 known answers" in words_of(slide)
    arcs = {shape.name: shape for shape in next(s for s in slide.shapes if s.name == "Sunburst").shapes}
    storage = arcs["Harvest > Cold storage: 12 families"]
    assert (storage.adjustments[1] - storage.adjustments[0]) / 0.6 == pytest.approx(36, abs=0.01)
    assert str(storage.fill.fore_color.rgb) == "313695"  # the top of the scale


def test_sectors_share_out_their_parents_angle():
    counts = Counter({ROOT: 8, "growing": 6, "water": 3, "prune": 1, "harvest": 2, "store": 2})
    assert sectors(TREE_OF_TOOLS, counts, ROOT) == [
        Sector("growing", 0, 90, 270),
        Sector("water", 1, 225, 135),
        Sector("prune", 1, 180, 45),
        Sector("harvest", 0, 0, 90),
        Sector("store", 1, 0, 90),
    ]


@pytest.mark.parametrize(
    ("text", "ems"), [("Manufacturing", 7.24), ("KONINKLIJKE PHILIPS", 10.33), ("Liquid-phase exfoliation", 11.95)]
)
def test_an_unknown_font_is_measured_as_the_wide_one_that_may_stand_in(text, ems):
    assert ems <= Font("Calibri").width(Line(text, 72)) <= 1.25 * ems


@pytest.mark.parametrize(
    ("title", "font"),
    [("飞机起落架", "Microsoft YaHei"), ("航空機の座席を動かす", "Yu Gothic"), ("항공기", "Malgun Gothic")],
)
def test_the_east_asian_font_suits_the_text(title, font):
    contents = gather(title, small_landscape())
    contents.deck = DeckChoices(hidden=frozenset(it.key for it in outline_of(contents)[1:]))
    file = written(contents, ".pptx")
    assert ZipFile(file).read("ppt/theme/theme1.xml").count(f'<a:ea typeface="{font}"/>'.encode()) == 2


def test_lines_break_between_words_unless_one_is_too_long():
    rows = Font("Arial").wrapped(Line("ooo ill ill oooooooo 起落架起落", 72), 3.2)
    assert rows == ["ooo ill ", "ill ", "ooooo", "ooo 起", "落架起", "落"]


def test_users_text_stays_text_in_the_charts_workbooks():
    slides, cells = slides_of(gather("=1+1\x00", hostile_landscape())), set()
    for chart in (shape.chart for slide in slides for shape in slide.shapes if shape.has_chart):
        workbook = chart.part.chart_workbook.xlsx_part.blob
        sheet = ZipFile(BytesIO(workbook)).read("xl/worksheets/sheet1.xml")
        assert b"<f" not in sheet
        assert b"hyperlink" not in sheet
        cells |= {str(cell).strip() for row in sheets_of(BytesIO(workbook))["Sheet1"] for cell in row}
    assert cells >= {*HOSTILE, *HOSTILE_OWNERS}
    assert not any(link.is_external for slide in slides for link in slide.part.rels.values())
    assert slides[3].shapes.title.text.startswith("=1+1 is the largest")
