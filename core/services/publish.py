"""Publishing a run for viewers, and presenting it read-only."""

from ..domain.errors import InputError
from ..storage.library import PRESENTED_PROJECT_VARIABLE, is_presenting, presented_project, project_named
from ..storage.publishing import publish_run, publish_token, unpublished_changes
from ..storage.runs import list_runs, published_run

__all__ = [
    "is_presenting",
    "presentation_environment",
    "presented_project",
    "publish_run",
    "publish_token",
    "published_run",
    "unpublished_changes",
]


def presentation_environment(name: str) -> dict[str, str]:
    """The variables that make a server present a project. Any migration happens here, so the server only reads."""
    project = project_named(name)
    if not list_runs(project):
        raise InputError(f"“{project.name}” has no run to present. Train it first.")
    if published_run(project) is None:
        raise InputError(f"“{project.name}” has no published run to present. Publish one on the Train page.")
    return {PRESENTED_PROJECT_VARIABLE: project.id}
