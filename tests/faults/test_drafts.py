"""What is written whole or not at all, and what becomes of the leftovers."""

import os
import shutil
import time

import pytest

from core.features.space import FeatureSpace
from core.services.projects import delete_project
from core.services.train import sort_new_patents, train_project
from core.storage import library
from core.storage.atomic import DRAFT_SECONDS, whole_or_absent, write_whole
from core.storage.runs import load_run
from tests.orchard import WITHOUT_DOWNLOADS, orchard_project


def left_behind(path, seconds_ago):
    path.write_text("half")
    os.utime(path, (time.time() - seconds_ago,) * 2)
    return path


def test_contents_reach_the_disk_before_their_name_does(tmp_path, monkeypatch):
    flushed = []
    monkeypatch.setattr(
        os, "fsync", lambda fd: flushed.append((os.fstat(fd).st_size, len([*tmp_path.glob("draft-*")])))
    )
    write_whole(tmp_path / "result.csv", b"id")
    with whole_or_absent(tmp_path / "model") as draft:
        (draft / "part").mkdir()
        (draft / "part" / "weights").write_bytes(b"123")
    assert flushed == [(2, 1), (3, 1)]


def test_the_next_write_in_a_folder_clears_old_drafts_and_nothing_else(tmp_path):
    left_behind(tmp_path / f"draft-{'a' * 32}", DRAFT_SECONDS + 60)
    in_use = left_behind(tmp_path / f"draft-{'b' * 32}", 60)
    users_own = left_behind(tmp_path / "draft-report.docx", DRAFT_SECONDS + 60)
    write_whole(tmp_path / "result.csv", b"id")
    assert set(tmp_path.iterdir()) == {in_use, users_own, tmp_path / "result.csv"}


def test_of_two_who_write_one_folder_the_first_wins(tmp_path):
    with whole_or_absent(tmp_path / "model") as slow:
        (slow / "weights").write_text("slow")
        with whole_or_absent(tmp_path / "model") as quick:
            (quick / "weights").write_text("quick")
    assert [file.read_text() for file in tmp_path.glob("*/*")] == ["quick"]


@pytest.mark.skipif(os.name == "nt", reason="needs links, modes and pipes")
def test_replacing_keeps_links_modes_and_devices(tmp_path):
    (file := tmp_path / "private.csv").touch(0o600)
    (link := tmp_path / "link.csv").symlink_to(file)
    write_whole(link, b"id")
    assert (link.is_symlink(), file.read_bytes(), file.stat().st_mode & 0o777) == (True, b"id", 0o600)

    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_whole(pipe, b"id")
        assert (pipe.is_fifo(), reader.read()) == (True, b"id")


def test_a_deletion_that_is_cut_short_leaves_no_half_project(monkeypatch):
    project = orchard_project()
    monkeypatch.setattr(shutil, "rmtree", lambda *arguments, **options: None)
    delete_project(project)
    assert (library.list_projects(), library.unreadable_projects()) == ([], [])


def test_a_model_that_has_lost_its_shared_part_is_trained_again():
    project = orchard_project()
    train_project(project, WITHOUT_DOWNLOADS)
    shutil.rmtree(next(project.models_folder.glob("instant-space-*")))
    FeatureSpace.load.cache_clear()
    again = train_project(project, WITHOUT_DOWNLOADS)
    assert load_run(project, again).outcomes[0].status == "trained"
    assert sort_new_patents(project, again) == 3


def test_a_duplicate_leaves_out_a_model_that_is_being_written():
    project = orchard_project()
    with whole_or_absent(project.models_folder / "model"):
        copy = library.duplicate_project(project, "Copy")
    assert not list(copy.models_folder.iterdir())
