"""The firm's PowerPoint template. Each project keeps a copy, and offers it to the others."""

from contextlib import suppress

from ..domain.errors import InputError
from ..exports.slides.template import MOST_BYTES, check_template
from ..storage.database import StorageError
from ..storage.deck import Template, store_template, template_content, template_of
from ..storage.library import list_projects
from ..storage.project import Project

__all__ = [
    "MOST_BYTES",
    "copy_template",
    "other_templates",
    "remove_template",
    "set_template",
    "template_of",
]


def set_template(project: Project, name: str, content: bytes) -> None:
    """Draw a project's slides on this file from now on."""
    check_template(content)
    store_template(project, name, content)


def remove_template(project: Project) -> None:
    """Go back to the built-in design."""
    store_template(project, "", b"")


def other_templates(project: Project) -> dict[Template, Project]:
    """The templates that only other projects have, each with one of them. The most recently used is first."""
    found: dict[Template, Project] = {}
    for other in list_projects():
        with suppress(StorageError):  # one that is damaged, or has just been deleted, offers none
            found.setdefault(template_of(other), other)
    own = template_of(project).digest
    return {template: other for template, other in found.items() if template.digest not in ("", own)}


def copy_template(project: Project, template: Template, other: Project) -> None:
    """Take one of the `other_templates`."""
    content = template_content(other)
    if template_of(other) != template:
        raise InputError(f"{template.name} has just been replaced in the project that had it.")
    set_template(project, template.name, content)
