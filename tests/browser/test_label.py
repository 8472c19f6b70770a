from playwright.sync_api import expect

from core.domain.labels import UNSURE, Label
from core.domain.tree import OFF_TOPIC
from core.services.train import train_project
from core.storage.runs import choose_recipe
from tests.analysis.labelling.states import IDS
from tests.orchard import WITHOUT_DOWNLOADS, give, orchard_project
from tests.orchard.facets import faceted_project


def test_the_keys_label_and_undo_and_a_patent_is_labelled_from_the_landscape(address, visitor):
    project, page = orchard_project(labelled=False), visitor.page
    choose_recipe(project, WITHOUT_DOWNLOADS)
    visitor.open(f"{address}/label?project={project.id}")
    title, titles = page.get_by_role("heading", level=4), []
    for key in "1oupz":
        titles.append(title.inner_text())
        visitor.key(key)
        expect(title).not_to_have_text(titles[-1])
    expect(title).to_have_text(titles[3])
    first, *others = (label.node for label in project.labels().values())
    assert (first in project.tree().leaves(), others) == (True, [OFF_TOPIC, UNSURE])
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollHeight <= main.clientHeight")

    train_project(project, WITHOUT_DOWNLOADS)
    visitor.open(f"{address}/?project={project.id}&node={first}")
    visitor.click_first_row()
    visitor.sees("Similar examples")
    visitor.unfold("Correct this label")
    visitor.press("Remove the label")
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert [label.node for label in project.labels().values()] == [OFF_TOPIC, UNSURE]


def test_the_keys_still_work_after_a_list_or_a_click_and_in_quick_succession(address, visitor):
    project, page = orchard_project(labelled=False), visitor.page
    choose_recipe(project, WITHOUT_DOWNLOADS)
    visitor.open(f"{address}/label?project={project.id}")
    title = page.get_by_role("heading", level=4)
    for name, option in (("In any category", "growing"), ("Second category", "store")):
        visitor.press(name, "combobox")
        visitor.click(page.get_by_role("option", name=project.tree().path(option), exact=True))
        expect(page.get_by_role("combobox", name=name)).not_to_be_focused()
        shown = title.inner_text()
        visitor.key("1")
        expect(title).not_to_have_text(shown)
    assert [label.others for label in project.labels().values()] == [(), ("store",)]

    project = faceted_project("Facets", references=False)
    choose_recipe(project, WITHOUT_DOWNLOADS)
    visitor.open(f"{address}/label?project={project.id}")
    second = page.locator("button", has=page.locator("code")).nth(1)
    shown, tool = title.inner_text(), second.inner_text()
    visitor.key("/")
    page.keyboard.type("Plum")
    expect(page.get_by_role("option")).to_have_count(1)
    visitor.key("Enter")
    visitor.click(page.get_by_role("button", name="Apple"))  # which keeps the focus
    for key in ("2", "p", "Enter"):  # the second tool, and no fruit but the one from the search box
        page.keyboard.press(key)
    expect(title).not_to_have_text(shown)
    main, *fruits = list(project.labels().values())[-1].nodes
    assert (project.tree().name(main) in tool, fruits) == (True, ["plum"])


def test_a_key_that_is_held_down_stores_one_label(address, visitor):
    project, page = orchard_project(labelled=False), visitor.page
    choose_recipe(project, WITHOUT_DOWNLOADS)
    visitor.open(f"{address}/label?project={project.id}")
    for key, labels in (("o", 1), ("1", 2), ("z", 1)):
        for _ in range(4):
            visitor.settle()
            page.keyboard.down(key)  # every call after the first is a repeat
        page.keyboard.up(key)
        visitor.settle()
        assert len(project.labels()) == labels


def test_a_click_on_a_heading_sorts_the_labels_and_opens_none(address, visitor):
    project, page = orchard_project(labelled=False), visitor.page
    choose_recipe(project, WITHOUT_DOWNLOADS)
    give(project, Label(IDS[0], "store"), Label(IDS[1], "water"))
    visitor.open(f"{address}/label?project={project.id}&section=Check")
    visitor.click(page.get_by_test_id("stDataFrame"), position={"x": 260, "y": 16})
    assert page.get_by_role("dialog").count() == 0
    visitor.click_first_row()  # “Cold storage”, though it is the older label
    expect(page.get_by_role("dialog")).to_contain_text(IDS[0])
    visitor.close_dialog()
    visitor.press("Excel", role="tab")
    visitor.sees("Send to a colleague")
