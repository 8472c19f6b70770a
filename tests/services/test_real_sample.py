import msgspec
import pytest

from core.domain.errors import GroveError
from core.domain.patents import Patent
from core.domain.progress import silent
from core.domain.runs import Recipe
from core.evaluation.evidence import evidence_for
from core.features.corpus import PreparedCorpus
from core.jobs import queue
from core.readers.google_patents.fetching import Outcome, Site
from core.readers.samples import nuclear
from core.services.fetch import scrape_project, start_scraping
from core.services.samples import open_real_sample
from core.storage.folders import cache_folder
from core.storage.library import list_projects
from core.storage.runs import list_runs, load_run
from tests.stand_ins.fake_site import Reply, closed_url, patent_page
from tests.stand_ins.small_nuclear import serve_small_sample

WORDS_ONLY = Recipe(changes={"encoder": "none"})


def test_a_patent_is_labelled_only_if_its_codes_point_to_one_leaf():
    codes = {"one": ("G21C3/07", "G21C3/06", "Y02E30/30"), "two": ("G21C3/07", "G21B1/05"), "none": ("G21D9/00",)}
    (label,) = nuclear.reference_labels(Patent(name, cpc=cpc) for name, cpc in codes.items())
    assert (label.patent_id, label.category) == ("one", ("Fission", "Fuel", "Fuel rods and cladding"))


def test_it_is_made_once_and_patents_without_a_label_are_sorted_but_not_scored(site, monkeypatch):
    serve_small_sample(site, monkeypatch)
    project = open_real_sample(WORDS_ONLY)
    assert open_real_sample(WORDS_ONLY) == project
    assert site.requests == ["/G21B.csv"]
    assert ("PatentsView" in project.brief.credit, project.brief.data_date) == (True, "2022-09-22")
    (summary,) = list_runs(project)
    run = load_run(project, summary.id)
    assert (len(run.predictions), len(run.setup.labelled("example"))) == (41, 20)
    assert "20 reference labels" in evidence_for(run).statement
    assert "not scored, for want of a label: 1 family" in evidence_for(run).statement


def test_the_defining_codes_stay_withheld_after_scraping(site, monkeypatch):
    serve_small_sample(site, monkeypatch)
    project = open_real_sample(WORDS_ONLY)
    # G21C3/073 stands for a subgroup that is newer than the tree.
    site.serve_patent("US7000001B2", patent_page("US7000001B2", cpc=["G21C3/07", "G21C3/073", "C22C16/00"]))
    monkeypatch.setattr(queue, "submit", lambda *job: scrape_project(msgspec.to_builtins(job[4]), silent))
    start_scraping(project, [Outcome("US7000001B2", "waiting")], Site.chosen())
    assert len(project.patents()[-1].cpc) == 3
    seen = {code for patent in PreparedCorpus.of_project(project).corpus.patents for code in patent.cpc}
    assert seen == {"C22C16/00", "G21D9/00"}


@pytest.mark.parametrize(
    ("reply", "cause"), [(Reply(200, b"Sign in"), "checksum"), (Reply(404), "404"), (None, "offline")]
)
def test_a_failed_download_says_why_and_leaves_nothing(site, monkeypatch, reply, cause):
    if reply:
        site.serve("/G21B.csv", reply)
    else:
        monkeypatch.setenv("PATENTGROVE_SAMPLE_URL", closed_url())
    with pytest.raises(GroveError, match=cause):
        open_real_sample(WORDS_ONLY)
    assert list_projects() == list(cache_folder("samples").iterdir()) == []


def test_a_cached_file_is_used_only_while_it_is_intact(site, monkeypatch):
    serve_small_sample(site, monkeypatch)
    first = nuclear.read_sample()
    assert nuclear.read_sample() == first
    (cache_folder("samples") / "G21B.csv").write_bytes(b"cut sho")
    assert nuclear.read_sample() == first
    assert len(site.requests) == 2


def test_the_real_files_match_their_checksums_and_counts(site, outside_data):
    for file in (outside_data / "inputs/exports/patentsview").glob("G21?.csv"):
        site.serve(f"/{file.name}", file.read_bytes())
    reading = nuclear.read_sample()
    assert (len(reading.patents), len(reading.labels), reading.rejections) == (5_803, 5_803 - 1_474, [])
    assert max(patent.publication_date for patent in reading.patents) == nuclear.DATA_DATE
