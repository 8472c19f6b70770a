"""A write that fails gives a message, leaves what was there, and works once there is room."""

from io import BytesIO

import pytest
from click.testing import CliRunner

from core.cli.main import main
from core.services.train import train_project
from core.storage import library
from core.storage.archive import export_project
from core.storage.database import StorageError
from core.storage.folders import home_folder
from core.storage.runs import list_runs
from tests.faults.full_disk import NO_SPACE, full_disk
from tests.faults.victim import PATENTS, STEPS, digest_of_projects, import_export, label
from tests.orchard import WITHOUT_DOWNLOADS, orchard_project, write_orchard
from tests.readers.uspto.grants import ice


def drafts():
    return list(home_folder().rglob("draft-*"))


def test_labels_are_acknowledged_until_the_file_cannot_grow():
    project, acknowledged = orchard_project(labelled=False), []

    def label_all():
        for position, patent in enumerate(PATENTS):
            label(position, "pick", project)
            acknowledged.append(patent.id)

    with full_disk(home_folder()):
        with pytest.raises(StorageError, match="Make room on the disk"):
            label_all()
        assert list(library.open_project(project.id).labels()) == acknowledged != []
    label(len(acknowledged), "pick", project)
    assert len(project.labels()) == len(acknowledged) + 1


def test_an_import_that_does_not_fit_adds_nothing():
    project = orchard_project()
    before = digest_of_projects()
    with full_disk(home_folder()), pytest.raises(StorageError, match="disk is full"):
        import_export(1, project)
    assert digest_of_projects() == before


@pytest.mark.parametrize("activity", ["import", "label", "training"])
def test_every_step_is_refused_whole_and_then_works(activity):
    project = orchard_project()
    for step in STEPS[activity]:
        before = digest_of_projects()
        with full_disk(home_folder(), databases="no writes"), pytest.raises(StorageError):
            step(project)
        assert (digest_of_projects(), drafts()) == (before, [])
        step(project)
        assert digest_of_projects() != before


@pytest.mark.parametrize("failing", ["files", "arrays"])
def test_a_model_that_does_not_fit_is_not_shelved(failing):
    project = orchard_project()
    disk = full_disk(home_folder(), files=failing == "files", arrays=failing == "arrays", databases="room")
    with disk, pytest.raises(StorageError, match=rf"\({NO_SPACE}\)"):
        train_project(project, WITHOUT_DOWNLOADS)
    assert (list_runs(project), drafts(), list(project.models_folder.glob("*/model.*"))) == ([], [], [])
    assert train_project(project, WITHOUT_DOWNLOADS) == 1


@pytest.mark.parametrize(
    "action",
    [
        lambda project: library.create_project("New"),
        lambda project: library.duplicate_project(project, "New"),
        lambda project: export_project(project, BytesIO()),
    ],
)
def test_no_half_project_is_left(action):
    project = orchard_project()
    with full_disk(home_folder(), databases="no writes"), pytest.raises(StorageError, match="disk is full"):
        action(project)
    assert (library.list_projects(), library.unreadable_projects(), drafts()) == ([project], [], [])


def test_a_project_still_opens():
    first, second = library.create_project("First"), library.create_project("Second")
    library.remember_opened(first)
    with full_disk(home_folder(), databases="no writes"):
        library.remember_opened(library.open_project(second.id))
        assert library.last_opened() == first


@pytest.mark.parametrize(
    "command",
    [
        "read patents.csv --out out/a.csv",
        "read ipg.xml --out out/a.csv",
        "scrape numbers.txt --out out/a.csv",
        "classify patents.csv --method labellr --out out/a.csv",
        "report Orchard --out out/a.xlsx",
        "export Orchard --out out/a.grove",
    ],
)
def test_a_command_leaves_the_earlier_file_as_it_was(command, tmp_path, monkeypatch, site):
    monkeypatch.chdir(tmp_path)
    train_project(orchard_project(), WITHOUT_DOWNLOADS)
    write_orchard(tmp_path)
    (tmp_path / "ipg.xml").write_text(ice())
    (tmp_path / "numbers.txt").write_text("US7000001B2")
    site.serve_patent("US7000001B2")
    (out := tmp_path / command.split()[-1]).parent.mkdir()
    out.write_bytes(b"yesterday's")

    with full_disk(out.parent):
        result = CliRunner().invoke(main, command.split(), catch_exceptions=False)
    assert result.exit_code == 2
    assert f"{out.name} ({NO_SPACE})" in result.output
    assert {file.name: file.read_bytes() for file in out.parent.iterdir()} == {out.name: b"yesterday's"}
