"""Reading and pressing things in an AppTest."""

import json
import re

TEXT_ELEMENTS = ("title", "header", "subheader", "markdown", "caption", "text", "info", "success", "warning", "error")


def words_on(app):
    """All the prose on a page, as a reader sees it."""
    text = "\n".join(element.value for kind in TEXT_ELEMENTS for element in app.get(kind))
    return re.sub(r"\\(.)", r"\1", text).replace("\u2060", "")


def labelled(elements, label):
    return next(element for element in elements if element.label == label)


def press(app, label):
    labelled(app.button, label).click().run()
    assert not app.exception
    return app


def chart(app, position=0):
    return json.loads(app.get("plotly_chart")[position].proto.spec)


def toasts(app):
    return " ".join(toast.value for toast in app.toast).replace("\\", "")
