"""Creating, opening, copying, renaming and deleting projects."""

from contextlib import suppress

from ..features.corpus import PreparedCorpus
from ..jobs import queue
from ..readers.google_patents.cache import PageCache
from ..storage.database import StorageError, transaction
from ..storage.folders import discard
from ..storage.library import list_projects
from ..storage.project import Project, get_meta

__all__ = ["PreparedCorpus", "Project", "delete_project"]


def delete_project(project: Project) -> None:
    """Remove a project for good, with its jobs, their logs, and the saved pages that no other project uses."""
    queue.remove_jobs(project.id)
    numbers, links = _fetchable(project)
    with PageCache() as cache:
        for other in list_projects() if cache.size().pages else ():
            if other.id != project.id:
                used_numbers, used_links = _fetchable(other)
                numbers, links = numbers - used_numbers, links - used_links
        cache.forget(numbers, links)
    discard(project.folder)


def _fetchable(project: Project) -> tuple[set[str], set[str]]:
    """The numbers that a project holds or has asked for, and the addresses of its patents' figures."""
    numbers, links = set[str](), set[str]()
    with suppress(StorageError), transaction(project.file) as connection:  # a damaged project can be deleted too
        for outcome in get_meta(connection, "scrape-outcomes", list[dict[str, str]], []):
            numbers |= {outcome["number"], outcome["stated"]}
        numbers |= {patent_id for (patent_id,) in connection.execute("SELECT id FROM patents")}
        rows = connection.execute("SELECT value FROM patents, json_each(record, '$.figure_links')")
        links = {link for (link,) in rows}
    return numbers, links
