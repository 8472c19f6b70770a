import pytest

from core.errors import GroveError
from core.patents.record import Patent
from core.project import library
from core.project.importing import scraping
from core.sources.google_patents.cache import PageCache
from core.sources.google_patents.fetching import Outcome, Site
from core.training.material import Material
from core.training.projects import present_setup, train_setup
from tests.orchard import WITHOUT_DOWNLOADS, orchard_project

SITE = Site("http://127.0.0.1:1", 0)


def test_deleting_a_project_drops_the_pages_and_figures_that_no_other_project_uses():
    project, other = library.create_project("Client"), library.create_project("Other")
    project.add_patents([Patent("US1B2"), Patent("US2B2", figure_links=("https://images.example/b/2.png",))])
    project.add_patents([Patent("US3B2")])
    project.set_meta(scraping._OUTCOMES, [Outcome("US1", "fetched", stated="US1B2"), Outcome("US4B2", "not found")])
    other.add_patents([Patent("US3B2")])
    gone = [*map(SITE.page_url, ("US1", "US1B2", "US2B2")), f"{SITE.url}/a/1.png", f"{SITE.url}/b/2.png"]
    kept = [*map(SITE.page_url, ("US3B2", "US5B2")), f"{SITE.url}/c/1.png"]
    with PageCache() as cache:
        for url in (*gone, *kept):
            cache.write(url, b'<meta content="https://images.example/a/1.png">')
        cache.note_missing(missing := SITE.page_url("US4B2"))

    library.delete_project(project)
    with PageCache() as cache:
        assert [url for url in (*gone, missing, *kept) if cache.knows(url)] == kept


def test_a_training_in_another_tab_does_not_bring_the_folder_back():
    project = orchard_project()
    material = Material.of_project(project)
    setup = present_setup(project, material)
    library.delete_project(project)
    with pytest.raises(GroveError):
        train_setup(project, setup, WITHOUT_DOWNLOADS, material)
    assert not project.folder.exists()
