"""What the process of one job does: wait for its turn, run it, and report."""

import math
import time
import traceback
from collections.abc import Callable

import msgspec

from ..domain.errors import Cancelled, GroveError
from ..domain.jobs import Handler, LossPoint, Paused
from ..domain.progress import Countdown, Step
from . import queue

REPORT_SECONDS = 0.5


class Reporter:
    """The progress callback of a job: writes to the job table now and then, and raises once it is cancelled."""

    def __init__(self, job_id: int) -> None:
        self.job_id = job_id
        self.points: list[LossPoint] = []
        self._parts: dict[str, None] = {}
        self._countdown = Countdown()
        self._stage = ("", "")
        self._reported = 0.0

    def __call__(self, step: Step) -> None:
        """Record a step."""
        time_left = self._countdown.time_left(step)
        if step.part:
            self._parts[step.part] = None
        if step.loss is not None and math.isfinite(step.loss):
            self.points.append(LossPoint(step.part, step.stage, step.done, step.loss))
        if (step.part, step.stage) == self._stage and time.monotonic() - self._reported < REPORT_SECONDS:
            return
        self._stage, self._reported = (step.part, step.stage), time.monotonic()
        points, self.points = self.points, []
        if not queue.update(self.job_id, points, step=step, parts=tuple(self._parts), time_left=time_left):
            raise Cancelled


def work(job_id: int, handler_of: Callable[[str], Handler]) -> None:
    """Wait for the job's turn, run its handler, and record how it ended."""
    while not queue.claim_lane(job_id):
        if not queue.get(job_id).active:
            return
        time.sleep(1)
    job, reporter = queue.get(job_id), Reporter(job_id)
    try:
        result = handler_of(job.handler)(job.payload, reporter)
        queue.update(job_id, reporter.points, status="done", result=msgspec.to_builtins(result))
    except Cancelled:
        pass
    except GroveError as error:
        status = "paused" if isinstance(error, Paused) else "failed"
        queue.update(job_id, reporter.points, status=status, message=str(error))
    except Exception as error:
        traceback.print_exc()
        message = f"Something unexpected went wrong ({error}). The details are in {queue.log_file(job_id)}."
        queue.update(job_id, reporter.points, status="failed", message=message)
