"""Shows work under way, within the page or in the background, and what to do about a job that has stopped."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import streamlit as st

from core.domain.errors import Cancelled, GroveError
from core.domain.jobs import STOPPED, Dismissed, Job
from core.domain.progress import Countdown, Progress, Step, TimeLeft, duration_in_words
from core.services import jobs
from core.services.projects import Project

from .text import plain
from .widgets import guarded

REDRAW_SECONDS = 0.2

POLL_SECONDS = 1.5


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


def job_panel(job: Job, details: Callable[[Job], None] | None = None) -> None:
    """Show a job that is active, paused, failed or cancelled. The page reruns when an active one ends."""
    with st.container(border=True):
        if job.active:
            _watch(job.id, details)
        else:
            _stopped(job)


def latest_job_panel(project_id: str, kind: str) -> Job | None:
    """Give a project's latest job of one kind, and show it unless it is done."""
    job = next(iter(jobs.list_jobs(project_id, kind)), None)
    if job and job.status != "done":
        job_panel(job)
    return job


def train_and_wait(project: Project, request: object, work: Callable[[Progress], int], progress: Progress) -> int:
    """Wait for a training's run. If the user leaves the page meanwhile, `trainings_left` shows it."""
    training = jobs.start_training(project, request, work)
    training.wait(progress)
    try:
        return jobs.collect(training)
    except Cancelled:
        raise GroveError("The training was cancelled in another tab.") from None


def trainings_left(project: Project) -> None:
    """Show the trainings whose page was left before they ended."""
    for training in jobs.trainings_of(project):
        if not training.run.done():
            _watch_training(training)
            continue
        try:
            st.toast(f"The training has finished, as run {jobs.collect(training)}.", icon=":material/check:")
        except Cancelled:
            st.toast("The training was cancelled.")
        except GroveError as error:
            st.error(f"**The training failed.** {plain(error)}", icon=":material/error:")


@st.fragment(run_every=POLL_SECONDS)
def _watch_training(training: jobs.Training) -> None:
    if training.run.done():
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.progress(training.step.share, f"Training goes on: {describe(training.step, TimeLeft())}")
        if st.button("Cancel", key=f"cancel-training-{id(training)}", icon=":material/stop_circle:"):
            training.cancelled = True


@st.fragment(run_every=POLL_SECONDS)
def _watch(job_id: int, details: Callable[[Job], None] | None) -> None:
    try:
        job = jobs.get(job_id)
    except Dismissed:
        st.rerun()
    if not job.active:
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{plain(job.title)}**", width="stretch")
        if st.button("Cancel", key=f"cancel-job-{job_id}", icon=":material/stop_circle:"):
            jobs.cancel(job_id)
            st.rerun()
    if job.status == "queued" or (step := job.step) is None:
        st.progress(0.0, "Waiting for its turn" if job.status == "queued" else "Starting")
    else:
        if step.parts_total > 1:
            label = f"{step.parts_done + 1} of {step.parts_total}: {step.part}"
            st.progress(step.parts_done / step.parts_total, plain(label))
        st.progress(step.share, describe(step, job.time_left))
    so_far = f"Running for {duration_in_words(time.time() - job.started)}. " if job.started else ""
    st.caption(f"{so_far}This goes on if you leave or refresh the page.")
    if details:
        details(job)


def _stopped(job: Job) -> None:
    if job.status == "failed":
        st.error(f"**{plain(job.title)} failed.** {plain(job.message)}", icon=":material/error:")
    elif job.status == "paused":
        st.warning(f"**{plain(job.title)} is paused.** {plain(job.message)}", icon=":material/pause_circle:")
    else:
        st.markdown(f"**{plain(job.title)}** was cancelled. What it had completed is kept.")
    with st.container(horizontal=True):
        again = "Try again" if job.status == "failed" and job.message != STOPPED else "Resume"
        resume = guarded(jobs.resume)
        st.button(again, f"resume-job-{job.id}", on_click=resume, args=[job.id], icon=":material/play_arrow:")
        st.button("Dismiss", f"dismiss-job-{job.id}", on_click=guarded(jobs.remove), args=[job.id], type="tertiary")
