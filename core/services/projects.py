"""Creating, opening, copying, exporting, importing and deleting projects."""

from contextlib import suppress

from ..analysis.landscape import Landscape
from ..domain.wording import file_name
from ..features.corpus import PreparedCorpus, SharedKey
from ..jobs import queue
from ..readers.google_patents.cache import PageCache
from ..storage.archive import SUFFIX, erasure_notice, export_project, export_warning, import_project
from ..storage.atomic import delete_folder, replacing
from ..storage.cleaning import FAMILY_RULE, OWNER_MERGES
from ..storage.database import StorageError, transaction
from ..storage.folders import SOURCE_ROOT, home_folder
from ..storage.history import Subject
from ..storage.library import (
    GONE,
    ProjectGone,
    create_project,
    duplicate_project,
    last_opened,
    list_projects,
    open_project,
    project_to_export,
    remember_opened,
    rename_project,
    unreadable_projects,
)
from ..storage.meta import get_meta
from ..storage.project import Project
from ..storage.reader_consent import set_consent
from ..storage.runs import load_run

__all__ = [
    "GONE",
    "SOURCE_ROOT",
    "SUFFIX",
    "PreparedCorpus",
    "Project",
    "ProjectGone",
    "Subject",
    "corpus_key",
    "corpus_of_landscape",
    "create_project",
    "delete_project",
    "duplicate_project",
    "erasure_notice",
    "export_project",
    "export_warning",
    "file_name",
    "home_folder",
    "import_project",
    "last_opened",
    "list_projects",
    "load_run",
    "open_project",
    "project_to_export",
    "remember_opened",
    "rename_project",
    "replacing",
    "unreadable_projects",
]

_AS_IN_A_RUN = SharedKey[PreparedCorpus]("an earlier run's families")


def corpus_key(project: Project) -> str:
    """Differs after any change that affects the project's `PreparedCorpus`."""
    cleaning = project.read(FAMILY_RULE), project.read(OWNER_MERGES), project.brief.withheld_codes
    return repr((project.patents_revision, cleaning))


def corpus_of_landscape(landscape: Landscape, present: PreparedCorpus) -> PreparedCorpus:
    """The corpus with a landscape's families, patents and owners, which may be older than the `present` ones."""
    setup, merges = landscape.run.setup, landscape.owner_merges
    if (present.families, present.owner_merges) == (setup.families, merges) and not landscape.changed_patents:
        return present
    return present.corpus.shared(
        _AS_IN_A_RUN.of(setup.families, repr(merges), landscape.changed_patents),
        lambda: PreparedCorpus.of_families(setup.families, landscape.patents, merges, setup.withheld_codes),
    )


def delete_project(project: Project) -> None:
    """Remove a project for good, with its jobs, their logs, and the saved pages that no other project uses."""
    queue.remove_jobs(project.id)
    set_consent(project, None)
    numbers, links = _fetchable(project)
    with PageCache() as cache:
        for other in list_projects() if cache.size().pages else ():
            if other.id != project.id:
                used_numbers, used_links = _fetchable(other)
                numbers, links = numbers - used_numbers, links - used_links
        cache.forget(numbers, links)
    delete_folder(project.folder)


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
