"""The things that a user does in the dashboard."""

from playwright.sync_api import expect

WAIT = 90_000
ENCODING_WAIT = 400_000  # long enough to encode a landscape on one busy core
IDLE_FOR_A_WHILE = """() => {
    const idle = document.querySelector("[data-test-script-state=notRunning]");
    if (!idle || !window.busyAt) window.busyAt = performance.now();
    return performance.now() - window.busyAt > 400;
}"""
expect.set_options(timeout=WAIT)


class Visitor:
    def __init__(self, page):
        self.page = page
        page.set_default_timeout(WAIT)

    def open(self, address):
        self.page.goto(address)
        self.page.get_by_test_id("stMain").get_by_role("heading").first.wait_for()
        self.settle()

    def settle(self):
        """One run often sets off another, whose request would overrule a click in the gap between them."""
        self.page.evaluate("window.busyAt = performance.now()")
        self.page.wait_for_function(IDLE_FOR_A_WHILE, timeout=ENCODING_WAIT, polling=25)

    def go_to(self, name):
        self.page.get_by_test_id("stSidebarNav").get_by_text(name, exact=True).click()
        self.settle()

    def press(self, name, role="button"):
        self.page.get_by_role(role, name=name).first.click()
        self.settle()

    def upload(self, file):
        self.page.locator("input[type=file]").first.set_input_files(file)
        self.settle()

    def sees(self, text):
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()

    def metric(self, label):
        metric = self.page.get_by_test_id("stMetric").filter(has_text=label).first
        return metric.get_by_test_id("stMetricValue")

    def click_wedge(self, name):
        # The wedge lies over its label, and takes the click.
        self._click_centre(self.page.locator(f'text.slicetext[data-unformatted="{name}"]'))
        self.page.wait_for_timeout(900)  # the zoom
        self.settle()

    def click_first_row(self):
        box = self.page.get_by_test_id("stDataFrame").first.bounding_box()
        self.page.mouse.click(box["x"] + 60, box["y"] + 50, delay=50)
        self.settle()

    def _click_centre(self, locator):
        box = locator.first.bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        self.page.mouse.move(x, y)
        self.page.mouse.click(x, y)
