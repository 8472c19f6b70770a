"""What a user has allowed the AI reader to do in a project.

It is kept on this machine and outside the project, so that no export, copy or folder arrives with the reader on.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from ..domain.endpoint import Endpoint
from .atomic import delete_file, disk_faults, write_whole
from .folders import home_folder, one_at_a_time
from .project import Project


@dataclass(frozen=True)
class Allowance:
    """What one press of Send allows, and how much of that is used. A job that is resumed goes on from here."""

    id: str
    tokens: int
    families: int
    spent: int = 0
    answered: int = 0


@dataclass(frozen=True)
class Consent:
    """An endpoint that is turned on. Another address or model starts with no allowance."""

    endpoint: Endpoint
    allowances: dict[str, Allowance] = field(default_factory=dict)  # the latest for each kind of job
    declined: tuple[str, ...] = ()  # the patents that this model will not answer, so asking again would be wasted


def consent_of(project: Project) -> Consent | None:
    """None if the reader is off, as it is in a presentation and after any damage to the record."""
    try:
        return None if project.read_only else msgspec.json.decode(_file(project).read_bytes(), type=Consent)
    except (OSError, msgspec.DecodeError):
        return None


def set_consent(project: Project, consent: Consent | None) -> None:
    """Turn the reader on or off."""
    with one_at_a_time("reader"):
        _write(project, consent)


def amend_consent(project: Project, change: Callable[[Consent], Consent]) -> None:
    """Change the record, unless the reader is off."""
    with one_at_a_time("reader"):
        if consent := consent_of(project):
            _write(project, change(consent))


def _write(project: Project, consent: Consent | None) -> None:
    with disk_faults(file := _file(project)):
        if consent:
            file.parent.mkdir(exist_ok=True)
            write_whole(file, msgspec.json.encode(consent))
        else:
            delete_file(file)


def _file(project: Project) -> Path:
    return home_folder() / "reader" / f"{project.id}.json"
