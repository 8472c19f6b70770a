"""Takes the pictures in this folder, of the fictional sample: `python -m docs.pictures.take`.

The picture of the slides needs LibreOffice and poppler's `pdftoppm`.
"""

import os
import subprocess
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page

from benchmarks.measuring import dashboard, projector
from core.domain.runs import Recipe
from core.services.samples import open_fictional_sample
from core.services.train import train_project
from core.storage.library import create_project, duplicate_project
from core.storage.project import Project

FOLDER = Path(__file__).parent


def settle(page: Page) -> None:
    """Wait until the page has run, and its charts are drawn."""
    page.get_by_role("heading", level=1).wait_for()
    page.locator("[data-test-script-state=notRunning]").wait_for()
    page.wait_for_timeout(3000)


def half_done(sample: Project) -> Project:
    """A copy with the examples alone, so that there is something left to label and to audit."""
    copy = duplicate_project(sample, "Graphene (fictional)")
    with copy.change("Remove the references") as change:
        change.unlabel(id_ for id_, label in change.labels().items() if label.role == "reference")
    train_project(copy, Recipe())
    return copy


def keep_slides(deck: Path) -> None:
    """Four of the slides, two by two."""
    subprocess.run(["soffice", "--headless", "--convert-to", "pdf", deck.name], cwd=deck.parent, check=True)
    pdf = ["pdftoppm", "-png", "-l", "4", "-scale-to", "636", deck.with_suffix(".pdf").name, "slide"]
    subprocess.run(pdf, cwd=deck.parent, check=True)
    sheet = Image.new("RGB", (1280, 724), "lightgrey")
    for number, file in enumerate(sorted(deck.parent.glob("slide-*.png"))):
        sheet.paste(Image.open(file), (number % 2 * 644, number // 2 * 366))
    sheet.save(FOLDER / "slides.png", optimize=True)


def main(home: Path) -> None:
    """Nothing is fetched: the numbers are only typed in."""
    os.environ.update(PATENTGROVE_HOME=str(home), PATENTGROVE_CACHE=str(home / "cache"))
    sample, empty = open_fictional_sample(), create_project("Graphene")
    unfinished = half_done(sample)
    views = [
        ("landscape", sample, ""),
        ("tree", sample, ""),
        ("label", unfinished, ""),
        ("quality", unfinished, "Start the audit"),
        ("competitors", sample, "Gap matrix"),
    ]
    with dashboard() as address, projector() as page:
        page.goto(f"{address}/data?section=Google+Patents&project={empty.id}")
        page.locator("textarea").fill("US 7,071,258 B1\nEP1000000A1\nWO 2011/046655 A2")
        page.locator("textarea").blur()
        settle(page)
        page.screenshot(path=FOLDER / "numbers.png")
        for name, project, click in views:
            page.goto(f"{address}/{name.replace('landscape', '')}?project={project.id}")
            settle(page)
            if click:
                page.get_by_text(click, exact=True).first.click()
                settle(page)
            page.screenshot(path=FOLDER / f"{name.replace('quality', 'audit')}.png")
        page.goto(f"{address}/report?project={sample.id}")
        with page.expect_download() as download:
            page.get_by_role("button", name="Download the slides").click()
        download.value.save_as(home / "deck.pptx")
    keep_slides(home / "deck.pptx")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
