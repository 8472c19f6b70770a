"""AppTest skips the entry script when it sits beside `pages/`, so the tests start from here."""

import runpy

from core.storage.folders import SOURCE_ROOT

runpy.run_path(str(SOURCE_ROOT / "streamlit_app.py"))
