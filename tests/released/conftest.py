import sys
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from tests.pages.conftest import on_loopback, one_scan_for_components  # noqa: F401 (fixtures)
from tests.released import frozen, internals


@pytest.fixture
def project():
    return frozen.from_home_folder()


@pytest.fixture
def visit(project, monkeypatch):
    """Open an address in the frozen project, as in `visit("data", section="Labels")`."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # AppTest leaves it swapped

    def opened(path, **query):
        app = AppTest.from_file(Path(__file__).parents[1] / "pages" / "app.py", default_timeout=90)
        app.query_params.update(query, project=project.id)
        # Streamlit takes a page's address from the name of its script.
        app.switch_page(str(internals.SOURCE_ROOT / "pages" / f"{path}.py")).run()
        assert not app.exception
        return app

    return opened
