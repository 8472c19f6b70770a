"""The five-minute client demo, as `present` serves it."""

import re

import pytest
from playwright.sync_api import expect
from pptx import Presentation

from core.services.samples import open_fictional_sample
from core.storage.publishing import publish_run
from core.storage.runs import list_runs
from tests.orchard import orchard_project, stored_files


@pytest.mark.real_model
def test_the_demo_runs_on_the_sample_and_leaves_no_trace(kept_embeddings, start_server, visitor):
    sample, other, page = open_fictional_sample(), orchard_project("Secret client"), visitor.page
    publish_run(sample, list_runs(sample)[0].id)
    before = stored_files(sample)
    address = start_server("core.cli", "present", sample.name, "--no-browser")

    def is_turned_away(build_page):
        page.goto(f"{address}/{build_page}?project={other.id}")
        visitor.sees("Page not found")
        visitor.sees("Synthesis is the largest")
        visitor.press("Close")

    is_turned_away("projects")  # a server's first request takes another way in
    visitor.open(f"{address}/landscape")
    expect(page.get_by_text("Page not found")).to_have_count(0)
    for scene in (the_field, growth, competitors, an_opening, the_matrix, trust, a_missed_category, the_slides):
        scene(visitor)
        for always in (sample.name, "Fictional data", "Data as of", "1,355 families", "Reset"):
            visitor.sees(always)
        expect(page.get_by_test_id("stException").or_(page.get_by_text("Secret"))).to_have_count(0)

    explore = ["Landscape", "Competitors", "Trends", "Matrix", "Patents", "Map", "Try a category", "Report"]
    assert page.locator(".st-key-menu a:visible p").all_inner_texts() == explore
    is_turned_away("methods")
    assert stored_files(sample) == before


def the_field(visitor):
    visitor.sees(re.compile(r"1,355 publications → 1,355 families → 1,[23]\d\d counted"))
    for finding in ("Synthesis is the largest", "Sensors grows fastest", "owns the most"):
        visitor.sees(finding)


def growth(visitor):
    visitor.press("Growth", role="radio")
    visitor.sees("2022–2024 against 2019–2021")
    visitor.click_wedge("Applications")
    expect(visitor.metric("Families")).to_have_text(re.compile(r"^[78]\d\d$"))
    visitor.sees("2025 is incomplete")


def competitors(visitor):
    visitor.go_to("Trends")
    visitor.press("New entrants", role="radio")
    visitor.sees("Brightfen Biosensing Ltd is the largest new entrant")
    visitor.go_to("Competitors")
    visitor.press("Countries", role="radio")
    visitor.sees("EP and WO are routes")
    visitor.press("Gap matrix", role="radio")
    visitor.sees("Norvalle Carbon AB has 0, where about 17 were expected")


def an_opening(visitor):
    page, dialog = visitor.page, visitor.page.get_by_role("dialog")
    row, column = (page.locator(tick).bounding_box() for tick in (".ytick >> text=/^Energy/", ".xtick >> nth=0"))
    cell = {"x": column["x"] + column["width"] / 2, "y": row["y"] + row["height"] / 2}
    visitor.click_mark(page.get_by_test_id("stApp"), position=cell)
    expect(dialog.get_by_text("Norvalle Carbon AB: Energy storage")).to_be_visible()
    expect(dialog.get_by_text("not a freedom-to-operate opinion")).to_be_visible()
    visitor.click_first_row(dialog.get_by_test_id("stDataFrame"))
    expect(dialog.locator(".stMarkdownColoredBackground").first).to_be_visible()
    expect(dialog.get_by_text("Correct this label")).to_have_count(0)
    visitor.close_dialog()


def the_matrix(visitor):
    visitor.go_to("Matrix")
    visitor.sees("The most common pair is")
    visitor.sees("sparse cells")


def trust(visitor):
    visitor.go_to("Landscape")
    visitor.press("Reliability", role="radio")
    visitor.sees("reference labels that the model never saw")
    visitor.click_wedge("Applications")  # the page is still zoomed to it, and this zooms out
    visitor.click_wedge("Transfer")
    visitor.sees("F1's 95% interval")


def a_missed_category(visitor):
    page = visitor.page
    visitor.go_to("Try a category")
    visitor.fill("Name a category we missed", "Desalination")
    visitor.fill("Keywords", "desalination, water, salt")
    visitor.press("Try it")
    visitor.sees("Distillation of hypersaline water")
    for position in range(5):
        box = page.get_by_test_id("stCheckbox").nth(position).locator("label").first
        visitor.click(box, position={"x": 6, "y": 10})
    expect(page.get_by_role("checkbox", checked=True)).to_have_count(5)
    visitor.press("Learn from these")
    visitor.sees("These are borderline")
    visitor.sees("families, from Membranes")
    visitor.sees("Outlined: Desalination")


def the_slides(visitor):
    visitor.go_to("Report")
    visitor.sees("with commentary")
    with visitor.page.expect_download() as download:
        visitor.press("Download the slides")
    titles = [slide.shapes.title.text for slide in Presentation(download.value.path()).slides]
    holds = [
        re.sub(r"1,\d{3}", "N", title).partition(";")[0] for title in titles
    ]  # the model places the unlabelled families
    assert "Technology holds N patent families in 27 categories" in holds
    assert len(set(titles)) == len(titles)
