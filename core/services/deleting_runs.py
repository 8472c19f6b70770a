"""Deleting the runs that nobody has kept, with the models that only they use."""

from collections.abc import Collection, Iterable
from pathlib import Path

from ..domain.errors import InputError
from ..jobs import queue
from ..storage.atomic import delete_folder
from ..storage.audits import AUDITS
from ..storage.model_files import with_their_parts
from ..storage.project import Project
from ..storage.publishing import published_audits
from ..storage.runs import (
    list_runs,
    load_run,
    published_run,
    remove_runs,
)


def deletable_runs(project: Project) -> list[int]:
    """The runs that are neither named nor published, and from which no audit was drawn, newest first."""
    audits = *project.read(AUDITS), *published_audits(project)
    kept = {published_run(project), *(audit.run_id for audit in audits)}
    return [entry.id for entry in list_runs(project) if not entry.name and entry.id not in kept]


def delete_runs(project: Project, run_ids: Collection[int]) -> int:
    """Delete runs for good. Returns the bytes of the models that went with them."""
    if queue.is_busy(project.id):
        raise InputError("Wait until this project's background work has ended: it may be using these runs' models.")
    with project.all_or_nothing():  # holds off other tabs, which might be naming or publishing one of them
        if kept := sorted(set(run_ids).difference(deletable_runs(project))):
            raise InputError(f"Run {kept[0]} is named, published, audited or already gone, so nothing was deleted.")
        unused = _used_only_by(project, run_ids)
        remove_runs(project, run_ids)
    freed = sum(file.stat().st_size for folder in unused for file in folder.rglob("*") if file.is_file())
    for folder in unused:
        delete_folder(folder)
    return freed


def _used_only_by(project: Project, run_ids: Collection[int]) -> list[Path]:
    folders = {folder.name: folder for folder in project.models_folder.glob("*") if folder.is_dir()}
    others = [entry.id for entry in list_runs(project) if entry.id not in run_ids]
    released = with_their_parts(_models_of(project, run_ids), folders)
    # A model that no run names belongs to an experiment, or to a training that can still be resumed.
    needed = with_their_parts(_models_of(project, others) | (folders.keys() - released), folders)
    return [folders[name] for name in released - needed]


def _models_of(project: Project, run_ids: Iterable[int]) -> set[str]:
    return {outcome.model_key for run_id in run_ids for outcome in load_run(project, run_id).outcomes}
