from playwright.sync_api import expect

from tests.landscape.sorted_by_hand import project_by_hand


def test_a_filter_holds_across_pages_and_a_refresh_and_a_cell_opens_its_patents(start_server, visitor):
    page = visitor.page
    visitor.open(f"{start_server()}/?project={project_by_hand().id}")
    visitor.sees("Picking grows fastest")
    chart = page.locator(".sunburstlayer .trace").bounding_box()
    assert chart["height"] > 460
    assert page.get_by_test_id("stSidebar").bounding_box()["width"] == 210
    for whole in (page.get_by_test_id("stSidebarUserContent"), page.get_by_text("Size is the number of families")):
        expect(whole).to_be_in_viewport(ratio=1)

    visitor.press("Owner")
    page.get_by_role("combobox", name="Owned by").click()
    page.get_by_role("option", name="Pomona").click()
    expect(visitor.metric("Families")).to_have_text("25")
    page.mouse.click(900, 10)  # closes the filter
    visitor.go_to("Competitors")
    visitor.press("Gap matrix", role="radio")
    page.wait_for_url("**/competitors?*owner=Pomona*")
    page.reload()
    visitor.sees("25 of 50 families")

    page.locator(".barlayer .point").first.click(force=True)
    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_text("4 families")).to_be_visible()
    dialog.get_by_test_id("stDataFrame").click(position={"x": 60, "y": 50}, delay=50)
    expect(dialog.get_by_text("best guesses")).to_be_visible()
    visitor.settle()
    page.keyboard.press("Escape")
    expect(dialog).to_have_count(0)
    visitor.settle()

    visitor.press("Pomona")
    page.get_by_role("combobox", name="Owned by").wait_for()
    page.mouse.click(900, 10)
    visitor.press("Reset")
    visitor.press("Top owners", role="radio")  # a closed filter must not bring its old value back
    visitor.go_to("Landscape")
    expect(visitor.metric("Families")).to_have_text("50")
    assert "owner" not in page.url
