"""The user's projects: create, list, open, duplicate, rename and delete."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from ..domain.brief import Brief
from ..domain.errors import GroveError, InputError
from ..domain.tree import fold
from .atomic import DRAFT, clear_old_drafts, disk_faults, is_read_only, whole_or_absent, write_whole
from .database import StorageError, snapshot, transaction
from .folders import home_folder, one_at_a_time, temporary_folder
from .meta import get_meta, put_meta
from .migrations.steps import FORMAT_VERSION, apply_steps, migrate, refuse_newer, stored_version
from .project import FILE_NAME, Project

MAX_NAME_LENGTH = 120
LAST_OPENED = "last-opened"
GONE = "That project has been deleted, or is not on this machine."
# Holds the id of the project, in a server that presents one.
PRESENTED_PROJECT_VARIABLE = "PATENTGROVE_PRESENT"


class ProjectGone(InputError):
    """The project that was asked for is not on this machine."""


def list_projects() -> list[Project]:
    """The projects that can be opened, the most recently changed first. Read only their names and briefs."""
    return [project for project, problem in _survey() if not problem]


def unreadable_projects() -> list[tuple[Path, str]]:
    """Project folders that cannot be opened, each with the reason."""
    return [(project.folder, problem) for project, problem in _survey() if problem]


def open_project(project_id: str) -> Project:
    """The project with this id, migrated to the present format."""
    project = _readable(project_id)
    migrate(project.file)
    return project


def remember_opened(project: Project) -> None:
    """Make this the project that the dashboard starts with."""
    with suppress(StorageError):  # on a full disk, a project must still open
        write_whole(home_folder() / LAST_OPENED, project.id.encode())


def last_opened() -> Project | None:
    """The project that was opened last, if it is still there."""
    marker = home_folder() / LAST_OPENED
    wanted = marker.read_text("utf-8", "replace") if marker.is_file() else ""
    return open_project(wanted) if any(project.id == wanted for project in list_projects()) else None


def find_project(name: str) -> Project | None:
    """The listed project with this name, in any letter case."""
    return next((project for project in list_projects() if fold(project.name) == fold(name)), None)


def project_named(name: str) -> Project:
    """Open the project with this name, which must exist."""
    if project := existing_project(name):
        return project
    raise InputError(f"There is no project called “{name}”. The dashboard's Projects page lists them.")


@contextmanager
def project_to_export(name: str, *, with_models: bool = True) -> Iterator[Project]:
    """`project_named`, as a `writable` one."""
    with writable(find_project(name) or project_named(name), with_models=with_models) as project:
        migrate(project.file)
        yield project


@contextmanager
def writable(project: Project, *, with_models: bool = True) -> Iterator[Project]:
    """The project itself, or a temporary copy if its folder is read-only, as that of a backup may be."""
    if not is_read_only(project.file):
        yield project
        return
    with temporary_folder() as folder:
        copy = Project(folder)
        snapshot(project.file, copy.file)
        if with_models and project.models_folder.is_dir():
            with disk_faults(copy.folder):
                _copy_models(project, copy)
        yield copy


def existing_project(name: str) -> Project | None:
    """Open the project with this name, if any. Raises if an unreadable project could be the one."""
    if project := find_project(name):
        return open_project(project.id)
    if refused := "".join(f" The one in {folder} cannot be opened. {why}" for folder, why in unreadable_projects()):
        raise InputError(
            f"There is no project called “{name}” among those that can be opened.{refused} "
            "If it is another project, move its folder elsewhere and try again."
        )
    return None


def create_project(name: str, brief: Brief | None = None) -> Project:
    """Start an empty project."""
    with drafted_project(folder := new_folder(), name, brief):
        return Project(folder)


@contextmanager
def drafted_project(folder: Path, name: str, brief: Brief | None = None) -> Iterator[Project]:
    """Give an unlisted, empty project to fill, and move it to `folder` once that has succeeded."""
    with ExitStack() as until_named, whole_or_absent(folder) as draft:
        with transaction(draft / FILE_NAME, "create") as connection:
            apply_steps(connection, 0, FORMAT_VERSION)
            put_meta(connection, "name", _checked_name(name))
            put_meta(connection, "brief", brief or Brief())
        yield Project(draft)
        until_named.enter_context(name_lock())
        _checked_name(name)


def duplicate_project(project: Project, name: str = "") -> Project:
    """Copy a project whole, with its history, runs and models. Without a name, “(copy)” is added to its own."""
    with name_lock(), whole_or_absent(folder := new_folder()) as draft:
        name, copy = _checked_name(name or unused_name(f"{project.name[:100]} (copy)")), Project(draft)
        snapshot(project.file, copy.file)
        if project.models_folder.is_dir():
            _copy_models(project, copy)
        copy.set_meta("name", name)
        copy.set_brief(replace(copy.brief, sample=""))
    return Project(folder)


def rename_project(project: Project, name: str) -> None:
    """Give a project another name."""
    with name_lock():
        project.set_meta("name", _checked_name(name, own=project))


def clear_leftovers() -> None:
    """Remove the old drafts that killed processes have left, except in projects that this version cannot open."""
    within = (folder for project in list_projects() for folder in (project.folder, project.models_folder))
    for folder in (home_folder(), _projects_folder(), *within):
        clear_old_drafts(folder)


def name_lock() -> AbstractContextManager[None]:
    """The lock to hold from checking that a name is free until a project has it."""
    return one_at_a_time("naming")


def unused_name(wanted: str) -> str:
    """`wanted`, with a number after it if a project already has that name."""
    name, number = wanted, 1
    while find_project(name):
        number += 1
        name = f"{wanted} {number}"
    return name


def new_folder() -> Path:
    """Where a new project goes. Random, so that no address or folder listing shows a client's name."""
    return _projects_folder() / uuid.uuid4().hex[:12]


def is_presenting() -> bool:
    """Whether this process serves a presentation."""
    return PRESENTED_PROJECT_VARIABLE in os.environ


def presented_project() -> Project:
    """The only project that a presentation may open."""
    return replace(open_project(os.environ[PRESENTED_PROJECT_VARIABLE]), read_only=True)


def _readable(project_id: str) -> Project:
    folder = _projects_folder() / project_id
    if not project_id.isalnum() or not (folder / FILE_NAME).is_file():
        raise ProjectGone(GONE)
    refuse_newer(folder / FILE_NAME)
    with transaction(folder / FILE_NAME) as connection:
        stored_version(connection)
        get_meta(connection, "name", str, "")  # one project without a readable name would stop every search by name
    return Project(folder)


def _copy_models(project: Project, copy: Project) -> None:
    """Copy the models, without the drafts of a running training."""
    try:
        shutil.copytree(project.models_folder, copy.models_folder, ignore=shutil.ignore_patterns(f"{DRAFT}*"))
    except shutil.Error as errors:  # it lists every file that failed, each with the reason
        raise OSError(errors.args[0][0][2]) from errors


def _checked_name(name: str, own: Project | None = None) -> str:
    name = " ".join(name.split())
    if not name:
        raise InputError("Give the project a name.")
    if len(name) > MAX_NAME_LENGTH:
        raise InputError(f"A project's name can have at most {MAX_NAME_LENGTH} characters.")
    if find_project(name) not in (None, own):
        raise InputError(f"There is already a project called “{name}”.")
    return name


def _survey() -> list[tuple[Project, str]]:
    """Every project, the most recently changed first, each with the reason why it cannot be opened, if any."""
    changed = {}
    for folder in _projects_folder().glob("*"):
        with suppress(OSError):  # not a project, or just deleted in another tab
            if folder.name.isalnum():
                changed[folder / FILE_NAME] = (folder / FILE_NAME).stat().st_mtime_ns
    surveyed = []
    for file in sorted(changed, key=changed.__getitem__, reverse=True):
        try:
            surveyed.append((_readable(file.parent.name), ""))
        except GroveError as error:
            surveyed.append((Project(file.parent), str(error)))
    return surveyed


def _projects_folder() -> Path:
    return home_folder() / "projects"
