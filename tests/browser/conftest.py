import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
import requests
from playwright.sync_api import Error, sync_playwright

from core.storage.folders import SOURCE_ROOT
from tests.browser.visitor import WAIT, Visitor


def pytest_collection_modifyitems(items):
    for item in items:
        if Path(__file__).parent in item.path.parents:
            item.add_marker("browser")


@pytest.fixture(scope="module")
def browser():
    lightest_first = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
    program = next(filter(None, map(shutil.which, lightest_first)), None)
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-gpu", "--disable-quic"]
    # Playwright's routes could do this too, but they turn the cache off and hold up every request.
    loopback_only = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        try:
            chromium = playwright.chromium.launch(
                executable_path=program, channel=None if program else "chrome", args=[*quiet, loopback_only]
            )
        except Error:
            if os.environ.get("CI"):
                raise
            pytest.skip("neither Chromium nor Chrome is installed")
        yield chromium
        chromium.close()


@pytest.fixture
def start_server(private_folders):
    """Start a fresh server on loopback and return its address. By default it is a plain `streamlit run`."""
    servers = []

    def start(*command, program=(sys.executable, "-m"), folder=SOURCE_ROOT, port=0):
        with socket.create_server(("127.0.0.1", port)) as probe:
            port = probe.getsockname()[1]
        options = {"STREAMLIT_SERVER_PORT": str(port), "STREAMLIT_SERVER_HEADLESS": "true"}
        arguments = [*program, *(command or ["streamlit", "run", "streamlit_app.py"])]
        servers.append(psutil.Popen(arguments, cwd=folder, env={**os.environ, **options}, stdout=subprocess.DEVNULL))
        for _ in range(600):
            try:
                requests.get(f"http://127.0.0.1:{port}/_stcore/health", timeout=WAIT / 1000)
                return f"http://127.0.0.1:{port}"
            except requests.ConnectionError:
                time.sleep(0.1)
        pytest.fail("the server did not start")

    yield start
    for server in servers:
        for process in [*server.children(recursive=True), server]:
            process.kill()
        server.wait()


@pytest.fixture
def visitor(browser):
    """A projector-sized window. The test fails if a page asks for anything beyond this machine."""
    context = browser.new_context(viewport={"width": 1280, "height": 720})
    asked = []
    context.on("request", lambda request: asked.append(request.url))
    yield Visitor(context.new_page())
    context.close()
    assert [url for url in asked if url.startswith("http") and not url.startswith("http://127.0.0.1:")] == []
