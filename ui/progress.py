"""Progress bars for work that runs within the page."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from core.domain.progress import Countdown, Progress, Step, TimeLeft

from .text import plain

REDRAW_SECONDS = 0.2


@contextmanager
def progress_bar(first_stage: str) -> Iterator[Progress]:
    """A progress callback that draws a bar, which goes away when the work ends."""
    bar, countdown, drawn = st.progress(0.0, plain(first_stage)), Countdown(), 0.0

    def show(step: Step) -> None:
        nonlocal drawn
        time_left = countdown.time_left(step)
        if step.done == 0 or time.monotonic() - drawn >= REDRAW_SECONDS:
            drawn = time.monotonic()
            bar.progress(step.share, describe(step, time_left))

    try:
        yield show
    finally:
        bar.empty()


def describe(step: Step, time_left: TimeLeft) -> str:
    """A step as a bar's label."""
    count = f" ({step.done:,} of {step.total:,})" if step.total > 1 else ""
    return plain(" · ".join(filter(None, (f"{step.stage}{count}", time_left.in_words(step)))))
