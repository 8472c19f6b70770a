"""A project that a later version has saved is refused, and not one byte of it changes."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from click.testing import CliRunner

from core.cli.main import main
from core.domain.errors import InputError
from core.storage import atomic, library
from core.storage.migrations.steps import FORMAT_VERSION
from tests.faults.victim import label
from tests.orchard import orchard_project, stored_files
from tests.pages.screen import words_on


@pytest.fixture(params=["closed", "killed with a write-ahead log"])
def newer(request, tmp_path):
    project = orchard_project("Future")
    (draft := project.models_folder / f"draft-{'a' * 32}").mkdir(parents=True)
    (draft / "weights").write_text("half")
    with closing(sqlite3.connect(project.file, isolation_level=None)) as connection:
        connection.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
        if request.param != "closed":
            connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("ALTER TABLE meta RENAME TO settings")
        shutil.copytree(project.folder, tmp_path / "as-left", ignore=shutil.ignore_patterns("*-shm"))
    shutil.copytree(tmp_path / "as-left", project.folder, dirs_exist_ok=True)
    return project


def test_it_is_refused_untouched_wherever_it_is_met(newer, open_page, monkeypatch, tmp_path):
    before, other = stored_files(newer), library.create_project("Present")
    with pytest.raises(InputError, match="newer Patent Grove"):
        library.open_project(newer.id)
    assert library.list_projects() == [other]
    assert "newer Patent Grove" in words_on(open_page("projects"))
    assert "newer Patent Grove" in words_on(open_page("tree", newer))
    refused = CliRunner().invoke(main, ["export", "Future", "--out", str(tmp_path / "a.grove")])
    assert (refused.exit_code, "newer Patent Grove" in refused.output) == (2, True)
    monkeypatch.setattr(atomic, "DRAFT_SECONDS", -1)
    library.clear_leftovers()
    assert stored_files(newer) == before


def test_a_tab_that_had_it_open_can_no_longer_write():
    project = orchard_project()
    with closing(sqlite3.connect(project.file)) as connection:
        connection.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    before = stored_files(project)
    with pytest.raises(InputError, match="newer Patent Grove"):
        label(0, "pick", project)
    assert stored_files(project) == before
