"""These start real worker processes. Their handlers are the functions of `tests.jobs.handlers`."""

import psutil
import pytest

from core.domain.runs import Recipe
from core.jobs import queue
from core.services.train import submit_training
from core.storage.runs import list_runs
from tests.jobs import handlers
from tests.jobs.waiting import ended, wait_for
from tests.orchard import orchard_project


@pytest.fixture(autouse=True)
def stop_workers(private_folders):
    yield
    for job in queue.list_jobs():
        queue.remove(job.id)


def submit(handler, payload=None, lane="cpu"):
    return queue.submit("project", "test", "A job", getattr(handlers, handler), payload, lane)


def test_a_job_leaves_its_result_and_its_losses():
    job = ended(submit("descend", 3))
    assert (job.status, job.result) == ("done", "took 3 steps")
    assert [point.loss for point in queue.losses(job.id)] == [3, 2, 1]


def test_one_job_a_lane_runs_and_cancelling_lets_the_next_in(tmp_path):
    first, second = submit("wait_for_file", str(tmp_path / "never")), submit("descend", 1)
    assert ended(submit("descend", 1, lane="network")).status == "done"
    wait_for(first, lambda job: job.step)
    assert queue.get(second).status == "queued"
    queue.cancel(first)
    assert (ended(second).status, queue.get(first).status) == ("done", "cancelled")


def test_a_killed_worker_shows_as_failed_and_can_resume(tmp_path):
    job = wait_for(submit("wait_for_file", str(tmp_path / "go")), lambda job: job.step)
    psutil.Process(job.worker[0]).kill()
    assert (ended(job.id).status, queue.get(job.id).message) == ("failed", queue.STOPPED)
    (tmp_path / "go").touch()
    queue.resume(job.id)
    assert ended(job.id).status == "done"


@pytest.mark.parametrize(
    ("kind", "status", "message"),
    [("pause", "paused", "Blocked."), ("input", "failed", "No tree."), ("bug", "failed", "Something unexpected")],
)
def test_a_failure_is_kept_as_a_message(kind, status, message):
    job = ended(submit("fail", kind))
    assert (job.status, job.message[: len(message)]) == (status, message)


def test_a_training_job_stores_its_run():
    project = orchard_project()
    job = ended(submit_training(project, Recipe("labellr", "tree"), "cpu"))
    assert job.parts == ("Whole landscape", "Growing", "Harvest")
    assert [entry.id for entry in list_runs(project)] == [job.result]
