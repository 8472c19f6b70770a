from playwright.sync_api import expect

from core.services.train import train_project
from core.storage.runs import choose_recipe
from tests.orchard import TREE_OF_TOOLS, WITHOUT_DOWNLOADS, orchard_project


def test_a_split_from_the_tree_to_a_moved_patent_and_back(start_server, visitor):
    project, page = orchard_project(), visitor.page
    choose_recipe(project, WITHOUT_DOWNLOADS)
    train_project(project, WITHOUT_DOWNLOADS)
    visitor.open(f"{start_server()}/tree?project={project.id}&node=pick")

    keywords = page.get_by_test_id("stMultiSelect").locator("input")
    keywords.fill("ladder; zeppelin")
    page.get_by_role("option", name="ladder; zeppelin").click()
    visitor.sees("No patent contains “zeppelin”")
    page.keyboard.press("Escape")

    visitor.press("Split")
    for part, name in enumerate(["Suction", "Camera"], 1):
        page.get_by_label(f"Part {part}", exact=True).fill(name)
        visitor.settle()
    visitor.sees("16 labels will wait")
    visitor.press("Split the category")
    visitor.press("Train and compare")
    visitor.sees("No clear difference")
    visitor.sees("Split “Picking” into “Suction” and “Camera”")

    visitor.click_wedge("Harvest")
    visitor.sees("What moved in Harvest")
    patents = page.get_by_test_id("stDataFrame").last
    patents.hover(position={"x": 60, "y": 50})
    visitor.settle()  # the table learns late that the page has scrolled
    patents.click(position={"x": 60, "y": 50}, delay=50)
    expect(page.get_by_role("dialog").get_by_text("best guesses")).to_be_visible()
    visitor.settle()
    page.keyboard.press("Escape")

    visitor.press("Actions")
    visitor.press("Restore its set-up", role="menuitem")
    page.get_by_role("dialog").get_by_role("button", name="Restore").click()
    visitor.sees("has the set-up of run 1 again")
    assert project.tree() == TREE_OF_TOOLS
