"""Trainings on a thread of the dashboard. They use the features in its memory, and go on when a page is left."""

from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path
from threading import Lock

from ..domain.errors import Cancelled
from ..domain.progress import Progress, Step
from ..storage.project import Project

_POLL_SECONDS = 0.1


class Training:
    """One training, from its start until a page has shown how it ended. `run` gives the number of its run."""

    def __init__(self, project: Project, request: object, work: Callable[[Progress], int]) -> None:
        self.project = project
        self.request = request
        self.step = Step("Starting")
        self.cancelled = False
        self.run: Future[int] = _threads[project.folder].submit(work, self._report)

    def wait(self, progress: Progress) -> None:
        """Report its progress until it ends. If `progress` raises, the training goes on."""
        while not wait([self.run], _POLL_SECONDS).done:
            progress(self.step)

    def _report(self, step: Step) -> None:
        # Saving its models would bring a deleted project's folder back.
        if self.cancelled or not self.project.file.exists():
            raise Cancelled
        self.step = step


_threads: defaultdict[Path, ThreadPoolExecutor] = defaultdict(partial(ThreadPoolExecutor, 1, "training"))
_trainings: list[Training] = []
_lock = Lock()


def start_training(project: Project, request: object, work: Callable[[Progress], int]) -> Training:
    """Start `work`, unless the same `request` on the same state of the project is under way."""
    request = request, project.revision
    with _lock:
        same = (other for other in trainings_of(project) if other.request == request and not other.run.done())
        if (training := next(same, None)) is None:
            _trainings.append(training := Training(project, request, work))
    return training


def trainings_of(project: Project) -> list[Training]:
    """A project's trainings that are running, or whose result has not been collected."""
    return [training for training in _trainings if training.project.folder == project.folder]


def collect(training: Training) -> int:
    """Stop listing a finished training, and return its run's number or raise its error."""
    with _lock:
        _trainings[:] = [other for other in _trainings if other is not training]
    return training.run.result()
