"""The one callback through which long work reports, and through which it is cancelled."""

import itertools
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Step:
    """How far one stage of some work has come. `stage` is shown to the user."""

    stage: str
    done: int = 0
    total: int = 1
    loss: float | None = None
    # Work in several parts, such as the nodes of a tree, says which one the stage belongs to.
    part: str = ""
    parts_done: int = 0
    parts_total: int = 1

    @property
    def share(self) -> float:
        """The finished share of this stage, from 0 to 1."""
        return min(1.0, self.done / self.total) if self.total else 1.0


Progress = Callable[[Step], None]


def silent(step: Step) -> None:
    """Ignore progress."""


def within_part(progress: Progress, part: str, parts_done: int, parts_total: int) -> Progress:
    """A callback for one part of the work. Parts of that part become part of the stage's name."""

    def report(step: Step) -> None:
        stage = f"{step.part}: {step.stage}" if step.parts_total > 1 else step.stage
        progress(replace(step, stage=stage, part=part, parts_done=parts_done, parts_total=parts_total))

    return report


@dataclass(frozen=True)
class TimeLeft:
    """Seconds to go, or None until a speed has been measured."""

    stage: float | None = None
    in_all: float | None = None  # of work in several parts, once one of them is finished

    def in_words(self, step: Step) -> str:
        """The time for all the work if it is known, and else for the stage, saying so where more stages follow."""
        if self.in_all:
            return f"about {duration_in_words(self.in_all)} left in all"
        if self.stage:
            return f"about {duration_in_words(self.stage)} left" + " in this step" * bool(step.part)
        return ""


class Countdown:
    """Estimates the time left from the pace of the current stage and of the parts that are finished."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._stage: tuple[str, str] | None = None
        self._stage_start = (0.0, 0)
        self._part_starts: dict[int, float] = {}

    def time_left(self, step: Step) -> TimeLeft:
        """The time left after a step."""
        now = self._clock()
        self._part_starts.setdefault(step.parts_done, now)
        if (step.part, step.stage) != self._stage:
            self._stage, self._stage_start = (step.part, step.stage), (now, step.done)
        began, done_then = self._stage_start
        made = step.done - done_then
        in_stage = (now - began) / made * max(0, step.total - step.done) if made > 0 else None
        starts = list(self._part_starts.values())
        if len(starts) < 2:
            return TimeLeft(in_stage)
        # The lower median, because the first part also pays for what all of them share.
        per_part = statistics.median_low(later - earlier for earlier, later in itertools.pairwise(starts))
        in_part = max(in_stage or 0, per_part - (now - starts[-1]))
        return TimeLeft(in_stage, in_part + per_part * (step.parts_total - step.parts_done - 1))


def duration_in_words(seconds: float) -> str:
    """A time to wait, rounded as a person would say it."""
    if seconds < 55:
        return f"{max(1, round(seconds)) if seconds < 10 else 5 * round(seconds / 5)} s"
    if seconds < 90 * 60:
        return f"{round(seconds / 60)} min"
    return f"{round(seconds / 3600)} h" if seconds < 48 * 3600 else f"{round(seconds / 86400)} days"
