"""Which project is open, and cached reads of it. Cache keys are the project's revisions, so nothing goes stale."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import streamlit as st

from core.domain.errors import GroveError
from core.domain.labels import Families
from core.domain.patents import Patent
from core.domain.runs import Run
from core.domain.wording import listed
from core.services import browse, explore, finished, projects, publish, steps
from core.services.explore import Landscape, LandscapeView, landscape_of, published_landscape, published_run, shown_run
from core.services.projects import PreparedCorpus, Project
from core.services.sharing import account_of, is_shared

from .text import plain

LOST_PROJECT = "lost-project"  # set from finding the project gone until the Projects page has said so


def current_project() -> Project | None:
    """The project in the address, else this tab's, else the one last opened on this machine."""
    if publish.is_presenting():
        return publish.presented_project()
    wanted = st.query_params.get("project") or st.session_state.get("project")
    try:
        project = projects.open_project(wanted) if wanted else projects.last_opened()
    except projects.ProjectGone:
        close_project()
        st.session_state[LOST_PROJECT] = True
        st.rerun()  # the whole page, also from a dialog
    except GroveError as error:
        # Opening another in its place could put the wrong client on a projector.
        close_project()
        st.warning(plain(error), icon=":material/warning:")
        return None
    if project is None or (not wanted and st.session_state.get("closed")):
        return None
    if st.session_state.get("project") != project.id or "project" not in st.query_params:
        st.session_state["project"] = st.query_params["project"] = project.id
    return replace(project, author=str(st.user.get("name") or account_of(st.user)) if is_shared() else "")


def switch_to(project: Project) -> None:
    """Open a project in this tab, dropping whatever was chosen or half-typed in the last one."""
    close_project()
    projects.remember_opened(project)
    st.session_state["project"] = st.query_params["project"] = project.id


def close_project() -> None:
    """Leave this tab with no project open."""
    st.query_params.clear()
    st.session_state.clear()
    st.session_state.update(routed=True, closed=True)


def patents(project: Project) -> dict[str, Patent]:
    """The project's patents by id. Shared between tabs: do not change it."""
    return _patents(project.folder, project.patents_revision)


def prepared_corpus(project: Project) -> PreparedCorpus:
    """The project's families with the features computed so far. In a presentation, they are the published run's."""
    if project.read_only:
        return corpus_of(project, published(project))
    return _prepared(project.folder, projects.corpus_key(project))


def follow_labels(project: Project) -> None:
    """Bring a finished landscape's untrained run up to date, once for each state of the project."""
    if st.session_state.get("followed") != (project.folder, project.revision):
        finished.follow_labels(project, prepared_corpus)
        st.session_state["followed"] = project.folder, project.revision


def corpus_of(project: Project, landscape: Landscape) -> PreparedCorpus:
    """The corpus with a landscape's families, patents and owners, whatever has changed since."""
    return projects.corpus_of_landscape(landscape, _prepared(project.folder, projects.corpus_key(project)))


@st.cache_resource(max_entries=6, show_spinner=False)
def run(project: Project, run_id: int) -> Run:
    """A stored run."""
    return projects.load_run(project, run_id)


def landscape(project: Project, run_id: int) -> Landscape:
    """A stored run with its patents, and the newest labels and audits."""
    return _landscape(project.folder, run_id, project.revision, publish.is_presenting())


def published(project: Project) -> Landscape:
    """The published run, as it was published."""
    return _published(project.folder, project.revision, publish.is_presenting())


def is_portfolio(project: Project) -> bool:
    """Whether the landscape on show is one company's. Labelling does not make this load it again."""
    if (run_id := shown_run(project)) is None:
        return bool(project.brief.portfolio)
    is_published = published_run(project) is not None
    key = project.revision if is_published else f"{projects.corpus_key(project)} {project.brief}"
    with suppress(GroveError):  # the pages that show the run report it
        return _is_portfolio(project.folder, run_id, is_published, key)
    return False


@st.cache_resource(max_entries=8, show_spinner=False)
def _is_portfolio(folder: Path, run_id: int, is_published: bool, key: str) -> bool:
    project = Project(folder)
    return LandscapeView(published(project) if is_published else landscape(project, run_id)).is_portfolio


def unsorted_landscape(project: Project) -> Landscape:
    """The families of a project that has no run."""
    return _unsorted(project.folder, project.revision)


def awaiting_audit(project: Project, landscape: Landscape) -> frozenset[int]:
    """The rows whose categories must not be shown."""
    families = landscape.run.setup.families
    return _awaiting_audit(project, project.revision, hash(families), families)


def family_search(project: Project, landscape: Landscape) -> browse.FamilySearch:
    """The search of a landscape's families. It outlasts labels and notes."""
    key = projects.corpus_key(project), publish.publish_token(project), hash(landscape.run.setup.families)
    return _family_search(project.folder, key, landscape)


def forget_landscapes() -> None:
    """After a change that no project's revision shows, such as new titles of codes."""
    _landscape.clear()
    _published.clear()


def waiting_note(project: Project) -> str:
    """What the published landscape does not show yet; empty if nothing waits."""
    run_id = published_run(project)
    waiting = publish.unpublished_changes(project, run(project, run_id)) if run_id else []
    return f"Changed since Run {run_id} was published: {listed(waiting)}." if waiting else ""


def why_not_latest(project: Project, shown: Run) -> str:
    """What has changed in the project since the run on show."""
    return "" if project.read_only else _why_not_latest(project, project.revision, repr(shown.summary), shown)


def next_step(project: Project) -> steps.NextStep:
    """What to do next in the project."""
    return _next_step(project.folder, project.revision)


@st.cache_resource(max_entries=4, show_spinner=False)
def _why_not_latest(project: Project, revision: str, key: str, _shown: Run) -> str:
    return f"{waiting_note(project)} {explore.why_outdated(project, _shown)}".strip()


@st.cache_resource(max_entries=4, show_spinner=False)
def _next_step(folder: Path, revision: str) -> steps.NextStep:
    return steps.next_step(Project(folder), run)


@st.cache_resource(max_entries=2, show_spinner="Opening the project")
def _patents(folder: Path, revision: str) -> dict[str, Patent]:
    return {patent.id: patent for patent in Project(folder).patents()}


@st.cache_resource(max_entries=2, show_spinner="Grouping families")
def _prepared(folder: Path, key: str) -> PreparedCorpus:
    return PreparedCorpus.of_project(Project(folder))


@st.cache_resource(max_entries=4, show_spinner=False)
def _landscape(folder: Path, run_id: int, revision: str, is_presented: bool) -> Landscape:
    project = Project(folder, read_only=is_presented)
    return landscape_of(project, run(project, run_id), patents(project))


@st.cache_resource(max_entries=2, show_spinner=False)
def _published(folder: Path, revision: str, is_presented: bool) -> Landscape:
    project = Project(folder, read_only=is_presented)
    return published_landscape(project, patents(project))


@st.cache_resource(max_entries=2, show_spinner=False)
def _unsorted(folder: Path, revision: str) -> Landscape:
    project = Project(folder)
    return browse.unsorted_landscape(project, prepared_corpus(project), patents(project))


@st.cache_resource(max_entries=4, show_spinner=False)
def _awaiting_audit(project: Project, revision: str, key: int, _families: Families) -> frozenset[int]:
    return browse.awaiting_audit(project, _families)


@st.cache_resource(max_entries=2, show_spinner=False)
def _family_search(folder: Path, key: object, _landscape: Landscape) -> browse.FamilySearch:
    return browse.FamilySearch(_landscape)
