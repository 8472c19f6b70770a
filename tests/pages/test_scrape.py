import pytest

from core.domain.patents import Patent
from core.domain.runs import Recipe
from core.jobs import queue
from core.storage.library import create_project, list_projects
from tests.jobs.waiting import wait_for_jobs
from tests.pages.screen import chart, press, words_on
from tests.stand_ins.fake_site import BLOCK_PAGE, Reply, patent_page
from tests.stand_ins.small_nuclear import serve_small_sample

A, B = "US7000001B2", "US7000002B2"


@pytest.fixture
def project(site):
    return create_project("Lids")


@pytest.fixture
def app(open_page, project):
    return open_page("data", project, section="Google Patents")


def finish(app, label):
    press(app, label)
    wait_for_jobs()
    return words_on(app.run())


def test_paste_pause_resume_retry_and_clear(site, project, app):
    site.serve_patent(A, BLOCK_PAGE, patent_page(A))
    site.serve_patent(B, Reply(404), patent_page(B))
    app.text_area[0].set_value(f"{A}\n{B}\n7654321\nXX123A1").run()
    assert "sends the patent numbers to Google" in words_on(app)
    assert "2 numbers. At least" in words_on(app)
    assert "which country" in words_on(app)
    assert "“XX123A1”: This is not the number of a real" in words_on(app)
    assert site.requests == []

    assert "blocking requests" in finish(app, "Fetch patents")
    finish(app, "Resume")
    assert list(app.dataframe[0].value["Outcome"]) == ["Not found", "Not sent", "Not sent", "Fetched"]
    assert "2 pages saved" in finish(app, "Retry 1 number")
    assert "No pages are saved" in words_on(press(app, "Clear saved pages"))
    assert project.patent_ids() == [A, B]


def test_an_uploaded_sheet_brings_its_categories(site, project, app):
    site.serve_patent("US7000001", patent_page(A))
    app.radio[0].set_value("Upload a list").run()
    app.file_uploader[0].upload("sheet.csv", b"Patent number,Category\n7000001,Lids\n")
    app.selectbox[0].set_value("US").run()
    finish(app, "Fetch patents")
    (patent,) = project.patents()
    assert (patent.title, list(project.labels())) == ("A reactor lid", [patent.id])


def test_only_patents_with_a_gap_are_sent(site, project, app):
    project.add_patents([Patent(A, abstract="Known", cpc=("G21C13/02",)), Patent(B), Patent("XX1000001A1")])
    app.radio[0].set_value("Fill gaps in this project").run()
    finish(app, "Fetch patents")
    assert site.numbers_requested == [B]


def test_nothing_to_fetch_starts_no_job(app):
    assert "no number to fetch" in words_on(press(app, "Fetch patents"))
    assert queue.list_jobs() == []


def test_one_click_opens_the_real_sample(site, open_page, monkeypatch):
    serve_small_sample(site, monkeypatch)
    monkeypatch.setattr("ui.projects.Recipe", lambda: Recipe(changes={"encoder": "none"}))
    app = press(open_page("landscape"), "Open the real sample")
    assert "sorted but not scored" in chart(app)["layout"]["annotations"][0]["text"]
    words = words_on(app)
    for expected in ("Nuclear technology", "PatentsView", "2022-09-22", "Sorted but not scored"):
        assert expected in words


def test_offline_the_real_sample_says_so(open_page):
    assert "offline" in words_on(press(open_page("landscape"), "Open the real sample"))
    assert list_projects() == []
