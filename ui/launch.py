"""Streamlit's own command line, but the home page's modules load while the browser opens: `python -m ui.launch`."""

import gc
import importlib
import threading
import time

from streamlit import runtime
from streamlit.web import cli

from core.domain.collector import collect_rarely
from core.services.lifetime import end_with_starter

_HOME_PAGE = ("ui.dashboard", "ui.explore.frame", "ui.landscape.chart", "ui.landscape.panel")


def _load_home_page() -> None:
    while not runtime.exists():  # until then, Streamlit has not read its configuration
        time.sleep(0.02)
    for module in _HOME_PAGE:
        importlib.import_module(module)
    gc.freeze()  # Streamlit collects garbage after every click, and would go through all the libraries each time


if __name__ == "__main__":
    collect_rarely()
    end_with_starter()
    threading.Thread(target=_load_home_page, daemon=True).start()
    cli.main(prog_name="streamlit")
