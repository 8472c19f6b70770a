from io import BytesIO

import pytest

from core.domain.brief import Brief
from core.domain.errors import GroveError
from core.domain.patents import Patent
from core.domain.runs import Recipe
from core.features.corpus import PreparedCorpus, present_setup
from core.readers.google_patents.cache import PageCache
from core.readers.google_patents.fetching import Outcome, Site
from core.services import fetch
from core.services.projects import delete_project
from core.services.train import submit_training, train_project, train_setup
from core.storage import atomic, library
from core.storage.archive import export_project
from tests.jobs.waiting import ended
from tests.orchard import WITHOUT_DOWNLOADS, orchard_project

SITE = Site("http://127.0.0.1:1", 0)


def test_deleting_a_project_drops_the_pages_and_figures_that_no_other_project_uses():
    project, other = library.create_project("Client"), library.create_project("Other")
    project.add_patents([Patent("US1B2"), Patent("US2B2", figure_links=("https://images.example/b/2.png",))])
    project.add_patents([Patent("US3B2")])
    project.set_meta(fetch._OUTCOMES, [Outcome("US1", "fetched", stated="US1B2"), Outcome("US4B2", "not found")])
    other.add_patents([Patent("US3B2")])
    gone = [*map(SITE.page_url, ("US1", "US1B2", "US2B2")), f"{SITE.url}/a/1.png", f"{SITE.url}/b/2.png"]
    kept = [*map(SITE.page_url, ("US3B2", "US5B2")), f"{SITE.url}/c/1.png"]
    with PageCache() as cache:
        for url in (*gone, *kept):
            cache.write(url, b'<meta content="https://images.example/a/1.png">')
        cache.note_missing(missing := SITE.page_url("US4B2"))

    delete_project(project)
    with PageCache() as cache:
        assert [url for url in (*gone, missing, *kept) if cache.knows(url)] == kept


def test_deleting_a_project_leaves_no_text_of_it(tmp_path):
    project, word = orchard_project("Quokkaberry"), "quokkaberry"
    project.set_brief(Brief(client=word))
    project.add_patents([Patent("US1B2", word, f"A {word} hose.")])
    library.remember_opened(project)
    train_project(project, WITHOUT_DOWNLOADS)
    ended(submit_training(project, Recipe(changes={"encoder": "none", word: word}), "cpu"))
    with pytest.MonkeyPatch.context() as killed:
        killed.setattr(atomic, "delete_leftover", lambda draft: None)
        export_project(project, BytesIO())

    def files_with_its_text():
        return [file for file in tmp_path.rglob("*") if file.is_file() and word.encode() in file.read_bytes().lower()]

    assert sorted(file.name for file in files_with_its_text()) == ["jobs.sqlite", "project.sqlite", "project.sqlite"]
    delete_project(project)
    assert files_with_its_text() == []


def test_a_training_in_another_tab_does_not_bring_the_folder_back():
    project = orchard_project()
    prepared = PreparedCorpus.of_project(project)
    setup = present_setup(project, prepared)
    delete_project(project)
    with pytest.raises(GroveError):
        train_setup(project, setup, WITHOUT_DOWNLOADS, prepared)
    assert not project.folder.exists()
