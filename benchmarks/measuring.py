"""What the benchmarks share: a stopwatch that also watches memory, and a dashboard in a browser."""

import shutil
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil
import requests
from playwright.sync_api import Page, sync_playwright

from core.storage.folders import SOURCE_ROOT


@contextmanager
def measured(name: str) -> Iterator[None]:
    """Print a block's time, and the most memory that this process held during it."""
    process, over = psutil.Process(), threading.Event()
    memory = [process.memory_info().rss]

    def watch() -> None:
        while not over.wait(0.02):
            memory.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    start, busy_before = time.perf_counter(), time.process_time()
    yield
    seconds, busy = time.perf_counter() - start, time.process_time() - busy_before
    over.set()
    print(f"  {name}: {seconds:.2f} s ({busy:.2f} s of processor time), peak {max(memory) / 1e9:.2f} GB", flush=True)


@contextmanager
def dashboard(port: int = 0) -> Iterator[str]:
    """A server on loopback, by default on any free port. Gives its address."""
    with socket.create_server(("127.0.0.1", port)) as probe:
        port = probe.getsockname()[1]
    command = ["core.cli", "dashboard", f"--port={port}", "--no-browser"]
    with subprocess.Popen([sys.executable, "-m", *command], cwd=SOURCE_ROOT, stdout=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with suppress(requests.ConnectionError):
                    requests.get(f"http://127.0.0.1:{port}/_stcore/health", timeout=60)
                    break
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


@contextmanager
def projector() -> Iterator[Page]:
    """A window of 1280 x 720 in Chromium, or else Chrome."""
    with sync_playwright() as playwright:
        program = shutil.which("chromium") or shutil.which("chromium-headless-shell")
        browser = playwright.chromium.launch(executable_path=program, channel=None if program else "chrome")
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.set_default_timeout(90_000)
        yield page
