import sys
from functools import cache
from pathlib import Path

import pytest
from streamlit import config
from streamlit.components.v2 import manifest_scanner
from streamlit.testing.v1 import AppTest

from core.storage.folders import SOURCE_ROOT


@pytest.fixture(autouse=True, scope="session")
def one_scan_for_components():
    """Every AppTest reads the metadata of all installed packages, which takes longer than drawing a page."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(manifest_scanner, "scan_component_manifests", cache(manifest_scanner.scan_component_manifests))
        yield


@pytest.fixture(autouse=True)
def on_loopback():
    """AppTest reads the configuration of the working folder, and without an address the dashboard stays shut."""
    config.set_option("server.address", "127.0.0.1")
    yield
    config.set_option("server.address", "127.0.0.1")


@pytest.fixture
def open_page(monkeypatch):
    """Open a page, as in `open_page("data", project, section="Labels")`. Keywords go in the address."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # AppTest leaves it swapped

    def visit(name, project=None, **address):
        app = AppTest.from_file(Path(__file__).with_name("app.py"), default_timeout=90)
        app.query_params.update(address, **({"project": project.id} if project else {}))
        app.switch_page(str(SOURCE_ROOT / "pages" / f"{name}.py")).run()
        assert not app.exception
        return app

    return visit
