from dataclasses import replace

import pytest

from core.cli.outcome import print_result
from core.errors import InputError
from core.evaluation.metrics import Estimate
from core.landscape.filters import Filters
from core.landscape.view import Landscape
from core.methods.task import Corpus
from core.reports import page as web_page
from core.reports import standard_views
from core.reports.contents import gather
from core.tree.model import ROOT
from tests.landscape.sorted_by_hand import sorted_by_hand
from tests.reports.reported import (
    chart_named,
    page_of,
    rows_of,
    sheets_of,
    slides_of,
    small_landscape,
    words_of,
    written,
)

NARROW = Filters("growing", (2012, 2017), ("Pomona Works",))


@pytest.mark.parametrize(
    ("filters", "sizes", "stated"),
    [
        (Filters(), {"Irrigation": 48, "Pruning": 36, "Picking": 24, "Cold storage": 12}, "covers the whole landscape"),
        (NARROW, {"Irrigation": 8, "Pruning": 6}, "Growing; 2012–2017; owned by Pomona Works"),
    ],
)
def test_all_three_formats_give_the_same_counts_filters_and_methods(filters, sizes, stated):
    contents = gather("Tools", small_landscape().filtered(filters))
    slides, sheets, (page, data) = slides_of(contents), sheets_of(written(contents, ".xlsx")), page_of(contents)

    plot = chart_named(slides, "Patent families by category").plots[0]
    assert dict(zip(plot.categories, plot.series[0].values, strict=True)) == sizes
    counts = {path.split(" > ")[-1]: row["Families"] for path, row in rows_of(sheets["Counts"]).items()}
    assert sizes.items() <= counts.items()
    assert data["charts"]["sizes"]["data"][0]["x"] == list(sizes.values())
    assert len(data["families"]["id"]) == sum(sizes.values()) == contents.landscape.counts[ROOT]
    assert sum(row["All categories"] for row in rows_of(sheets["Years"]).values()) == sum(sizes.values())

    for methods in (words_of(slides[-1]), str(sheets["Methods"]), page.get_element_by_id("methods").text_content()):
        for fact in (
            stated,
            "as of 2024-07-31",
            "Patent families",
            "Instant",
            "Patent Grove 1.2",
            "63 reference labels",
        ):
            assert fact in methods
        assert "right for 98%" in methods  # 62 of 63
        assert "Language model: mini." in methods
    if filters:
        assert all(stated in words_of(slide) for slide in slides)
        assert all(stated in sheet[1][0] for sheet in sheets.values())
        assert len(rows_of(sheets["Patents"])) == 14


def test_views_without_data_are_left_out_and_the_methods_say_so():
    bare = {"assignee": (), "assignee_country": (), "priority_date": "", "family_countries": (), "times_cited": None}
    contents = gather("Bare", small_landscape(references=False, **bare))
    assert list(contents.views) == ["sizes"]
    slides = slides_of(contents)
    assert len(slides) == 4
    assert "“Filings by year” and “Size against growth”: a priority, filing or" in words_of(slides[-1])
    assert "Not scored" in words_of(slides[1])
    assert list(sheets_of(written(contents, ".xlsx"))) == ["Patents", "Counts", "Filed in", "Scores", "Methods"]
    assert list(page_of(contents)[1]["charts"]) == ["sizes"]


def test_a_single_family_can_be_reported_and_none_cannot():
    whole = small_landscape()
    contents = gather("One", whole.filtered(Filters("store", (2013, 2013))))
    assert "Cold storage holds 1 patent family" in words_of(slides_of(contents)[1])
    assert list(rows_of(sheets_of(written(contents, ".xlsx"))["Patents"])) == ["US7000109B2"]
    assert page_of(contents)[1]["families"]["id"] == ["US7000109B2"]
    with pytest.raises(InputError, match="no family passes the filters"):
        gather("None", whole.filtered(Filters(owners=("Nobody",))))


def test_a_chart_that_cannot_hold_every_category_says_so_and_loses_no_family(monkeypatch):
    monkeypatch.setattr(standard_views, "MOST_CATEGORIES", 2)
    contents = gather("Many", small_landscape())
    assert contents.views["sizes"].caveat.startswith("Not shown: 2 smaller categories.")
    assert contents.views["trends"].table.sum().to_dict() == {"Irrigation": 48, "Pruning": 36, "2 other categories": 36}
    assert page_of(contents)[1]["charts"]["matrix"]["data"][1]["text"] == ["16", "12"] * 3


def test_an_audits_corrected_counts_are_given_only_without_filters():
    whole = small_landscape()
    whole.evidence = replace(whole.evidence, counts={"water": Estimate(44.2, 40, 51)})
    contents = gather("Audited", whole)
    assert list(contents.views["sizes"].remarks.values()) == [["Irrigation: 44 (40 to 51)"]]
    assert rows_of(sheets_of(written(contents, ".xlsx"))["Counts"])["Growing > Irrigation"]["95% high"] == 51
    assert not gather("Audited", whole.filtered(NARROW)).views["sizes"].remarks


def test_the_methods_say_what_the_labels_cost_and_what_to_do_next():
    landscape = sorted_by_hand()
    landscape.run = replace(landscape.run, summary=replace(landscape.run.summary, examples=40))
    assert gather("Tools", landscape).methods["Effort and next step"] == (
        "Reading 40 examples takes 20 min to 40 min, at an assumed 30 to 60 seconds each. "
        "A blind audit would measure the quality. Next, label the classes that are short of examples."
    )


def test_the_page_says_when_it_shortens_abstracts(monkeypatch):
    monkeypatch.setattr(web_page, "ABSTRACTS_BUDGET", 120 * 7)
    page, data = page_of(gather("Large", small_landscape()))
    assert data["families"]["abstract"][:2] == ["A naïv…", "A tool."]
    assert "first 7 letters" in page.get_element_by_id("list").text_content()


def test_no_output_gives_a_macro_f1_while_few_classes_are_checked(capsys):
    whole = small_landscape()
    two_classes = whole.run.setup.labels[19:29]
    landscape = Landscape(replace(whole.run, setup=replace(whole.run.setup, labels=two_classes)), whole.patents)
    contents = gather("Tools", landscape)
    print_result(landscape, Corpus(landscape.records))
    slides = "\n".join(map(words_of, slides_of(contents)))
    page, workbook = page_of(contents)[0].text_content(), str(sheets_of(written(contents, ".xlsx")))
    assert "No macro F1 yet\nonly 2 of 4 classes checked" in slides
    assert "Macro F1 not given: only 2 of 4 classes checked" in capsys.readouterr().out
    for words in (page, workbook):
        assert "macro F1 is not given, with only 2 of 4 classes checked" in words
