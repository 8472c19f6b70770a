"""The job table, and the calls with which a page or command starts, watches and stops background work."""

import contextlib
import os
import sqlite3
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import psutil

from ..domain.errors import GroveError
from ..domain.jobs import ACTIVE, STOPPED, Dismissed, Handler, Job, LossPoint
from ..storage.atomic import delete_leftover, disk_faults
from ..storage.database import transaction, user_version
from ..storage.folders import home_folder, search_path

GRACE_SECONDS = 3
WORKER_MODULE = "core.services.tasks"

# So that neither Ctrl+C nor closing the terminal ends a job.
if sys.platform == "win32":
    _AWAY_FROM_THE_TERMINAL: dict[str, Any] = {"creationflags": subprocess.CREATE_NO_WINDOW}
else:
    _AWAY_FROM_THE_TERMINAL: dict[str, Any] = {"start_new_session": True}

# The statements that make each version of the job file from the one before.
MIGRATIONS = {
    1: (
        # The first release made these tables without a version, and stored a handler as "module:function".
        "CREATE TABLE IF NOT EXISTS jobs"
        " (id INTEGER PRIMARY KEY AUTOINCREMENT, project TEXT NOT NULL, job TEXT NOT NULL)",
        "CREATE TABLE IF NOT EXISTS losses (job INTEGER NOT NULL, part TEXT, stage TEXT, step INTEGER, loss REAL)",
        "UPDATE jobs SET job = json_set(job, '$.handler',"
        " substr(json_extract(job, '$.handler'), instr(json_extract(job, '$.handler'), ':') + 1))"
        " WHERE json_valid(job)",
    ),
}


def submit(project: str, kind: str, title: str, handler: Handler, payload: object, lane: str) -> int:
    """Queue a job and start its worker. One job a lane (a device, or the network) runs at a time, in order.

    `handler` must be listed under its name in the table of `WORKER_MODULE`.
    """
    with _jobs_file() as connection:
        job_id = connection.execute("INSERT INTO jobs (project, job) VALUES (?, '')", [project]).lastrowid
        assert job_id is not None
        _start(connection, Job(job_id, project, kind, title, handler.__name__, msgspec.to_builtins(payload), lane))
    return job_id


def resume(job_id: int) -> None:
    """Start a stopped job again. Its handler skips what is already done."""
    with _jobs_file() as connection:
        job = _load(connection, job_id)
        if not job.active:
            _start(connection, Job(job.id, job.project, job.kind, job.title, job.handler, job.payload, job.lane))


def cancel(job_id: int) -> None:
    """Stop a job. Its worker gets a moment to stop at its next step, and is killed if it does not."""
    with _jobs_file() as connection:
        job = _load(connection, job_id)
        if job.active:
            _save(connection, job, status="cancelled")
    deadline = time.monotonic() + GRACE_SECONDS
    while _worker(job) and time.monotonic() < deadline:
        time.sleep(0.05)
    if process := _worker(job):
        with contextlib.suppress(psutil.NoSuchProcess):
            for member in [*process.children(recursive=True), process]:
                member.kill()


def get(job_id: int) -> Job:
    """A job as it stands now."""
    with _jobs_file() as connection:
        return _load(connection, job_id)


def list_jobs(project: str | None = None, kind: str | None = None) -> list[Job]:
    """Jobs, newest first."""
    with _jobs_file() as connection:
        found = connection.execute("SELECT id FROM jobs WHERE ? IN ('', project) ORDER BY id DESC", [project or ""])
        jobs = [_load(connection, job_id) for (job_id,) in found.fetchall()]
    return [job for job in jobs if kind in (None, job.kind)]


def is_busy(project: str, kind: str | None = None) -> bool:
    """Whether any of a project's jobs, or any of one kind, is queued or running."""
    return any(job.active for job in list_jobs(project, kind))


def is_under_way(project: str, payload: object) -> bool:
    """Whether a job with the same payload is queued or running."""
    as_stored = msgspec.json.decode(msgspec.json.encode(payload))
    return any(job.active and job.payload == as_stored for job in list_jobs(project))


def losses(job_id: int) -> list[LossPoint]:
    """A job's training losses so far."""
    with _jobs_file() as connection:
        rows = connection.execute("SELECT part, stage, step, loss FROM losses WHERE job = ? ORDER BY rowid", [job_id])
        return [LossPoint(*row) for row in rows]


def update(job_id: int, points: list[LossPoint], **changes: Any) -> bool:
    """Store a worker's progress. False if the job has been cancelled."""
    with _jobs_file() as connection:
        job = _load(connection, job_id)
        if job.active:
            _save(connection, job, **changes)
            connection.executemany("INSERT INTO losses VALUES (?, ?, ?, ?, ?)", [(job_id, *p) for p in points])
        return job.active


def claim_lane(job_id: int) -> bool:
    """Mark a queued job as running if its turn has come."""
    with _jobs_file() as connection:
        job = _load(connection, job_id)
        active = connection.execute("SELECT id FROM jobs WHERE json_extract(job, '$.status') IN (?, ?)", ACTIVE)
        rivals = [_load(connection, other) for (other,) in active.fetchall() if other != job_id]
        ahead = (r.status == "running" or r.queued < job.queued for r in rivals if r.active and r.lane == job.lane)
        if job.status != "queued" or any(ahead):
            return False
        _save(connection, job, status="running", started=time.time())
        return True


def remove(job_id: int) -> None:
    """Stop a job and forget it."""
    with contextlib.suppress(Dismissed):
        cancel(job_id)
    with _jobs_file() as connection:
        connection.execute("DELETE FROM jobs WHERE id = ?", [job_id])
        connection.execute("DELETE FROM losses WHERE job = ?", [job_id])
    delete_leftover(log_file(job_id))


def remove_jobs(project: str, kind: str | None = None) -> None:
    """Stop and forget all of a project's jobs, or all of one kind."""
    for job in list_jobs(project, kind):
        remove(job.id)


def log_file(job_id: int) -> Path:
    """Where a worker's output and tracebacks go."""
    return home_folder() / "logs" / f"job-{job_id}.log"


@contextlib.contextmanager
def _jobs_file() -> Iterator[sqlite3.Connection]:
    with transaction(home_folder() / "jobs.sqlite", "create") as connection:
        connection.execute("PRAGMA secure_delete = ON")  # a payload can name a client's patents
        if (stored := user_version(connection)) > max(MIGRATIONS):
            raise GroveError("A newer Patent Grove has used this computer's job queue. Update Patent Grove.")
        for version in range(stored + 1, max(MIGRATIONS) + 1):
            for statement in (*MIGRATIONS[version], f"PRAGMA user_version = {version}"):
                connection.execute(statement)
        yield connection


def _start(connection: sqlite3.Connection, job: Job) -> None:
    with disk_faults(log_file(job.id)):
        log_file(job.id).parent.mkdir(exist_ok=True)
        log_file(job.id).touch()
    with log_file(job.id).open("ab") as log:
        # Not multiprocessing: Streamlit replaces __main__, which a spawned child would run again.
        child = subprocess.Popen(
            [sys.executable, "-P", "-m", WORKER_MODULE, str(job.id)],
            env={**os.environ, "PYTHONPATH": search_path()},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            **_AWAY_FROM_THE_TERMINAL,
        )
    connection.execute("DELETE FROM losses WHERE job = ?", [job.id])
    _save(connection, job, queued=time.time(), worker=(child.pid, _identity(psutil.Process(child.pid))))


def _load(connection: sqlite3.Connection, job_id: int) -> Job:
    if (row := connection.execute("SELECT job FROM jobs WHERE id = ?", [job_id]).fetchone()) is None:
        raise Dismissed("That background work has been dismissed in another tab.")
    job = msgspec.json.decode(row["job"], type=Job)
    if job.active and not _worker(job):
        return _save(connection, job, status="failed", message=STOPPED)
    return job


def _save(connection: sqlite3.Connection, job: Job, **changes: Any) -> Job:
    job = msgspec.structs.replace(job, **changes)
    connection.execute("UPDATE jobs SET job = ? WHERE id = ?", [msgspec.json.encode(job).decode(), job.id])
    return job


def _worker(job: Job) -> psutil.Process | None:
    pid, identity = job.worker
    with contextlib.suppress(psutil.Error):
        process = psutil.Process(pid)
        if _identity(process) == identity and process.status() != psutil.STATUS_ZOMBIE:
            return process
    return None


def _identity(process: psutil.Process) -> float:
    """Tells apart processes of one number. psutil hashes a start time that ignores the clock, unlike `create_time`."""
    return float(hash(process))
