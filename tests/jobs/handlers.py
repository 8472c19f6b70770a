"""Tasks for the tests of the queue, and the worker process that runs them."""

import sys
import time
from pathlib import Path

from core.domain.errors import InputError
from core.domain.jobs import Paused
from core.domain.progress import Step
from core.jobs.worker import work


def descend(steps, progress):
    for done in range(steps):
        progress(Step("Descending", done, steps, loss=float(steps - done)))
    return f"took {steps} steps"


def wait_for_file(path, progress):
    for _ in range(2000):
        if Path(path).exists():
            return
        progress(Step("Waiting"))
        time.sleep(0.05)


def fail(kind, progress):
    raise {"pause": Paused("Blocked."), "input": InputError("No tree."), "bug": KeyError("x")}[kind]


if __name__ == "__main__":
    work(int(sys.argv[1]), globals().get)
