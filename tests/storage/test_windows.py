"""What Windows does with files, acted out."""

import errno
import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path, PureWindowsPath

import pytest

from core.services.projects import delete_project
from core.storage import atomic, database, folders
from core.storage.atomic import write_whole
from core.storage.database import StorageError, peek, transaction
from core.storage.folders import home_folder, temporary_folder
from core.storage.library import create_project, duplicate_project, last_opened, list_projects, remember_opened


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(atomic, "WINDOWS", True)
    monkeypatch.setattr(folders, "WINDOWS", True)
    monkeypatch.setattr(atomic, "_PAUSES", (0,) * len(atomic._PAUSES))


def names():
    return sorted(project.name for project in list_projects())


def scan(monkeypatch, refusals):
    """Have a virus scanner hold each file for so many tries."""
    tries = {}

    def held(real):
        def call(path, *arguments, **options):
            tries[real, path] = tries.get((real, path), 0) + 1
            if tries[real, path] <= refusals and not str(path).endswith(".lock"):
                raise PermissionError(errno.EACCES, "The file is being used by another process")
            return real(path, *arguments, **options)

        return call

    for name in ("rename", "replace", "unlink", "rmdir"):
        monkeypatch.setattr(os, name, held(getattr(os, name)))


def test_files_that_a_scanner_holds_for_a_moment_are_still_saved_and_deleted(windows, monkeypatch):
    scan(monkeypatch, 2)
    first = create_project("First")
    remember_opened(copy := duplicate_project(first, "Copy"))
    delete_project(first)
    with temporary_folder() as temporary:
        (temporary / "model").touch()
    assert last_opened() == copy
    assert list(copy.folder.parent.iterdir()) == [copy.folder]
    assert not temporary.exists()


def test_a_file_that_stays_held_is_kept_and_named(windows, monkeypatch, tmp_path):
    write_whole(file := tmp_path / "result.csv", b"old")
    scan(monkeypatch, 1000)
    with pytest.raises(StorageError, match=r"result\.csv .*no other program has the file open"):
        write_whole(file, b"new")
    assert file.read_bytes() == b"old"


@pytest.mark.skipif(os.name == "nt", reason="Windows would look for these")
@pytest.mark.parametrize("path", [r"\\files\home$\Zoë #1\a.sqlite", r"C:\100%25 & more\a.sqlite", r"\\?\C:\a.sqlite"])
def test_sqlite_is_given_a_windows_path_as_it_is_written(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with closing(sqlite3.connect(database._uri(PureWindowsPath(path), "mode=rwc"), uri=True)):
        assert (tmp_path / path).is_file()


def test_a_database_with_an_odd_path_opens_without_a_write_ahead_log(tmp_path):
    with transaction(file := tmp_path / "專利 #1 %41 &mode=ro.sqlite", "create") as connection:
        connection.execute("PRAGMA user_version = 7")
        assert connection.execute("PRAGMA journal_mode").fetchone()[0] == "delete"
    assert peek(file, "PRAGMA user_version") == 7


class Profile:
    """A user's folders, in which earlier versions have kept projects."""

    def __init__(self, root, monkeypatch):
        self.usual, self.outside, self.patch = root / "AppData/Local/PatentGrove", root / "PatentGroveData", monkeypatch
        monkeypatch.setattr(Path, "home", lambda: root)
        monkeypatch.setattr(folders.platformdirs, "user_data_path", lambda *arguments: self.usual)

    def keep(self, name, store_python=""):
        copy = f"Packages/PythonSoftwareFoundation.Python.{store_python}_qbz5n2kfra8p0/LocalCache/Local/PatentGrove"
        self.patch.setenv("PATENTGROVE_HOME", str(self.usual.parent / copy if store_python else self.usual))
        remember_opened(create_project(name))

    def start(self, python=r"C:\Python313"):
        self.patch.delenv("PATENTGROVE_HOME", raising=False)
        self.patch.setattr(sys, "base_prefix", python)
        folders._unredirected.cache_clear()
        return home_folder()


@pytest.fixture
def profile(windows, tmp_path, monkeypatch):
    return Profile(tmp_path.resolve(), monkeypatch)


def test_the_home_folder_leaves_appdata_only_once_a_store_python_is_used(profile):
    profile.keep("Old")
    assert profile.start() == profile.usual
    store = r"C:\Program Files\WindowsApps\PythonSoftwareFoundation.Python.3.13_3.13.1008.0_x64__qbz5n2kfra8p0"
    assert profile.start(store) == profile.start() == profile.outside
    assert last_opened().name == "Old"


@pytest.mark.parametrize("other_drive", [False, True])
def test_the_projects_of_every_store_python_are_gathered(profile, monkeypatch, other_drive):
    for name, python in {"A": "3.11", "B": "3.12", "C": ""}.items():
        profile.keep(name, python)

    def rename(old, new, real=os.rename):
        if other_drive and ("AppData" in str(old)) != ("AppData" in str(new)):
            raise OSError(errno.EXDEV, "The system cannot move the file to a different disk drive")
        real(old, new)

    monkeypatch.setattr(os, "rename", rename)
    assert profile.start() == profile.outside
    assert names() == ["A", "B", "C"]
    assert not list(profile.usual.parent.rglob("project.sqlite"))
