"""Kills real processes at seeded moments. PATENTGROVE_KILLS says how many; each test's number is its seed."""

import json
import os
import random
import subprocess
import sys
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path

import pytest

from core.domain.jobs import STOPPED
from core.jobs import queue
from core.services.fetch import outcomes
from core.services.train import submit_training, train_project
from core.storage import atomic, library
from core.storage.archive_checks import check_and_migrate
from core.storage.database import transaction
from core.storage.folders import SOURCE_ROOT, home_folder
from tests.faults.victim import NODE_BY_NODE, NUMBERS, STEPS, digest_of_projects, label, sortings, start_fetching
from tests.jobs.waiting import wait_for_jobs, wait_until
from tests.orchard import orchard_project

KILLS = int(os.environ.get("PATENTGROVE_KILLS", "10"))
FIRST_REFERENCE = 20


@pytest.fixture(autouse=True)
def pages_to_fetch(site):
    for number in NUMBERS:
        site.serve_patent(number)
    yield
    for job in queue.list_jobs():
        queue.remove(job.id)


@contextmanager
def fused(plan):
    """The process that is started within is killed as planned."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(Path(__file__).with_name("fuse")), prepend=os.pathsep)
        patch.setenv("PATENTGROVE_TEST_FUSE", json.dumps(plan))
        yield


class AppDies:
    """The project is left as after the last step that was acknowledged, or as after the next: never in between."""

    def __init__(self, activity):
        self.activity = activity

    def act(self, project, plan):
        before, command = digest_of_projects(), [sys.executable, "-m", "tests.faults.victim", self.activity, project.id]
        with fused(plan):
            ended = subprocess.run(command, cwd=SOURCE_ROOT, capture_output=True, text=True)
        assert "Traceback" not in ended.stderr, ended.stderr
        wait_for_jobs()
        return [before, *ended.stdout.split()]

    def check(self, project, acknowledged, rehearsed):
        assert acknowledged == rehearsed[: len(acknowledged)]
        found, done = digest_of_projects(), len(acknowledged) - 1
        assert found in rehearsed[done : done + 2]
        for step in STEPS[self.activity][rehearsed.index(found, done) :]:  # an undo repeats an earlier state
            step(project)
        assert digest_of_projects() == rehearsed[-1]


class AppDiesStartingAJob(AppDies):
    """The job runs on without the app, or was never started and can be."""

    def act(self, project, plan):
        labels = project.labels()
        super().act(project, plan)
        return labels

    def check(self, project, labels, rehearsed):
        if not queue.list_jobs():
            start_fetching(project)
            wait_for_jobs()
        assert project.labels() == labels
        check_scrape(project)


class WorkerDies:
    """The app goes on labelling. The job shows as failed, and resuming finishes it."""

    def __init__(self, submit, check_result):
        self.submit, self.check_result = submit, check_result

    def act(self, project, plan):
        acknowledged = {patent_id: given.node for patent_id, given in project.labels().items()}
        patent_ids = list(acknowledged)
        turns = zip(cycle(range(FIRST_REFERENCE, FIRST_REFERENCE + 50)), cycle(["water", "prune", "pick"]))

        def give_label():
            position, node = next(turns)
            label(position, node, project)
            acknowledged[patent_ids[position]] = node

        with fused(plan):
            self.submit(project)
        wait_for_jobs(give_label)
        return acknowledged

    def check(self, project, acknowledged, rehearsed):
        assert {patent_id: given.node for patent_id, given in project.labels().items()} == acknowledged
        (job,) = queue.list_jobs()
        if job.status != "done":
            assert (job.status, job.message) == ("failed", STOPPED)
            queue.resume(job.id)
            wait_for_jobs()
        self.check_result(project)


def check_scrape(project):
    assert [job.status for job in queue.list_jobs()] == ["done"]
    assert {entry.number: entry.status for entry in outcomes(project)} == dict.fromkeys(NUMBERS, "fetched")
    assert [patent.id for patent in project.patents() if patent.title == "A reactor lid"] == NUMBERS


def check_training(project):
    assert [job.status for job in queue.list_jobs()] == ["done"]
    undisturbed = orchard_project("Undisturbed")
    train_project(undisturbed, NODE_BY_NODE)
    assert sortings(project)[:1] == sortings(undisturbed)


SCENARIOS = {
    "import-app": AppDies("import"),
    "label-app": AppDies("label"),
    "scrape-worker": WorkerDies(start_fetching, check_scrape),
    "training-worker": WorkerDies(lambda project: submit_training(project, NODE_BY_NODE, "cpu"), check_training),
    "training-app": AppDies("training"),
    "scrape-app": AppDiesStartingAJob("scrape"),
}


@pytest.fixture(scope="module")
def rehearsal(tmp_path_factory):
    """One undisturbed run of a scenario tells which events it has, and what each step leaves."""
    known = {}

    def rehearse(name):
        if name not in known:
            folder = tmp_path_factory.mktemp(name)
            with pytest.MonkeyPatch.context() as patch:
                patch.setenv("PATENTGROVE_HOME", str(folder / "home"))
                patch.setenv("PATENTGROVE_CACHE", str(folder / "cache"))
                result = SCENARIOS[name].act(orchard_project(), {"tally_file": str(tally := folder / "tally")})
                wait_until(lambda: tally.exists() and tally.read_text())
            known[name] = json.loads(tally.read_text()), result
        return known[name]

    return rehearse


@pytest.mark.parametrize(("seed", "name"), list(zip(range(KILLS), cycle(SCENARIOS))))
def test_a_kill_loses_nothing_that_was_acknowledged(seed, name, rehearsal, tmp_path, monkeypatch):
    tally, rehearsed = rehearsal(name)
    chance, project, killed = random.Random(seed), orchard_project(), tmp_path / "killed"
    kind = chance.choice(sorted(tally))
    moment = {"kind": kind, "number": chance.randint(1, tally[kind])}
    moment["delay"] = chance.choice([0, 1, 1]) * 10 ** chance.uniform(-4, -2)
    acknowledged = SCENARIOS[name].act(project, {"tally_file": str(killed), **moment})
    wait_until(killed.exists)

    SCENARIOS[name].check(library.open_project(project.id), acknowledged, rehearsed)
    assert not library.unreadable_projects()
    check_and_migrate(project)
    with transaction(project.file) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchone()[0] == "ok"
    monkeypatch.setattr(atomic, "DRAFT_SECONDS", -1)
    library.clear_leftovers()
    assert not list(home_folder().rglob("draft-*"))
