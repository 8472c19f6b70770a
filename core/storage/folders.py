"""The folders in which Patent Grove keeps things."""

import errno
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import platformdirs
from filelock import FileLock

from .atomic import WINDOWS, delete_folder, delete_leftover, disk_faults, whole_or_absent, with_retries

SOURCE_ROOT = Path(__file__).resolve().parents[2]

# Each Python of the Microsoft Store writes to its own copy of AppData, which Windows deletes along with that Python.
_STORE_PYTHON = "PythonSoftwareFoundation."
_STORE_COPIES = f"Packages/{_STORE_PYTHON}*/LocalCache/Local/PatentGrove"


def search_path() -> str:
    """The `PYTHONPATH` under which another process finds `core` and `ui`, also where they are nested in a wheel."""
    return os.pathsep.join(filter(None, [str(SOURCE_ROOT), os.environ.get("PYTHONPATH")]))


def home_folder() -> Path:
    """The folder of projects and jobs: everything that cannot be made again."""
    if chosen := os.environ.get("PATENTGROVE_HOME"):
        return _private(chosen)
    usual = platformdirs.user_data_path("PatentGrove", False)
    return _private(_unredirected(usual) if WINDOWS else usual)


def cache_folder(purpose: str) -> Path:
    """A folder for things that can be computed or fetched again, and so are safe to delete."""
    return _private(Path(os.environ.get("PATENTGROVE_CACHE") or _usual_cache()) / purpose)


@contextmanager
def temporary_folder() -> Iterator[Path]:
    """A folder among the system's temporary files. Work does not fail because it cannot be deleted afterwards."""
    folder = TemporaryDirectory(prefix="patentgrove-", ignore_cleanup_errors=True)
    try:
        yield Path(folder.name).resolve()
    finally:
        folder.cleanup()  # which also takes read-only files, but does not wait for held ones
        delete_leftover(Path(folder.name))


@contextmanager
def one_at_a_time(activity: str) -> Iterator[None]:
    """Make other tabs and processes wait, for work that no single transaction covers. A kill releases the lock."""
    file = home_folder() / f"{activity}.lock"
    with disk_faults(file):
        held = FileLock(file).acquire()
    with held:
        yield


def _private(folder: str | Path) -> Path:
    path = Path(folder).resolve()
    with disk_faults(path):
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def _usual_cache() -> Path:
    if (SOURCE_ROOT / "run.py").is_file():
        return SOURCE_ROOT / "cache"
    if WINDOWS and not os.environ.get("PATENTGROVE_HOME"):
        return home_folder() / "Cache"  # where platformdirs has it too, unless the home folder has moved
    return platformdirs.user_cache_path("PatentGrove", False)


@cache
def _unredirected(usual: Path) -> Path:
    """The usual folder or, once a Store Python has been used, one outside AppData that takes in all the projects."""
    home = Path.home() / "PatentGroveData"
    copies = list(usual.parent.glob(_STORE_COPIES))
    if not (copies or home.is_dir() or _STORE_PYTHON in sys.base_prefix):
        return usual
    with disk_faults(home):
        earlier = [folder / "projects" for folder in (*copies, usual) if (folder / "projects").is_dir()]
        for projects in sorted(earlier, key=lambda folder: folder.stat().st_mtime, reverse=True):
            _move(projects.parent, home)  # the newest brings its jobs, owner rules and settings
            for project in list(projects.glob("*/")):
                _move(project, home / "projects" / project.name)
    return home


def _move(folder: Path, target: Path) -> None:
    """Move a folder whole, unless its new place is taken."""
    if target.exists():
        return
    target.parent.mkdir(exist_ok=True)
    try:
        with_retries(lambda: folder.rename(target))
    except FileNotFoundError:  # another process has just moved it
        return
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        with whole_or_absent(target) as draft:
            shutil.copytree(folder, draft, dirs_exist_ok=True)
        delete_folder(folder)
