import time
from email.utils import formatdate

import diskcache
import pytest

from core.domain.errors import InputError
from core.domain.jobs import Paused
from core.readers.google_patents import client, fetching
from core.readers.google_patents.cache import MISSING_DAYS, PageCache
from core.readers.google_patents.client import Blocked
from core.readers.google_patents.fetching import Site, count_requests, fetch_patents, forget_not_found, pasted_numbers
from core.storage.folders import cache_folder
from tests.stand_ins.fake_site import BLOCK_PAGE, DROPPED, Reply, closed_url, patent_page

pytestmark = pytest.mark.usefixtures("site")
A, B = "US7000001B2", "US7000002B2"


def fetch(*numbers, **choice):
    return {entry.number: entry for entry, _ in fetch_patents(numbers, Site.chosen(**choice))}


def cached_pages():
    with PageCache() as cache:
        return cache.size().pages


@pytest.fixture
def clock(monkeypatch, site):
    """Time passes only while the client sleeps. Notes how long it slept before each request."""

    class Clock:
        def __init__(self):
            self.now, self.waits = 0.0, {}

        def monotonic(self):
            return self.now

        def sleep(self, seconds):
            self.now += seconds
            self.waits[len(site.requests)] = self.waits.get(len(site.requests), 0) + seconds

    fake = Clock()
    monkeypatch.setattr(client, "time", fake)
    return fake


@pytest.mark.parametrize(
    ("written", "requested"),
    [
        ("US-2019081352-A1", "US20190081352A1"),
        ("US2011/0002889A1", "US20110002889A1"),
        ("WO-0186746-A1", "WO2001086746A1"),
        ("WO2008/24045", "WO2008024045"),
        ("US-D635660-S", "USD635660S1"),
        ("D0668832", "USD668832"),
        ("RE46,952", "USRE46952"),
        ("7,654,321", "US7654321"),
        ("ep0372563a2", "EP0372563A2"),
        ("KR10-2012-0094549", "KR20120094549"),
        ("JP S56154944 A", "JPS56154944A"),
    ],
)
def test_every_spelling_reaches_its_address(site, written, requested):
    fetch(*pasted_numbers(written, country="US").to_fetch)
    assert site.requests == ["/robots.txt", f"/patent/{requested}/en"]


def test_fictional_numbers_and_own_ids_are_never_sent(site):
    assert {entry.status for entry in fetch("XX1000001A1", "client secret 7").values()} == {"skipped"}
    assert site.requests == []


def test_a_second_run_makes_no_request(site):
    site.serve_patent("US7000001", patent_page(A))
    first = fetch("US7000001", B)
    assert [(entry.status, entry.stated) for entry in first.values()] == [("fetched", A), ("not found", "")]
    site.requests.clear()
    assert fetch("US7000001", B) == first
    assert fetch(A)[A].status == "fetched"
    assert site.requests == []
    assert site.user_agents == {client.USER_AGENT}


def test_not_found_expires_and_pages_do_not(site, monkeypatch):
    site.serve_patent(A)
    fetch(A, B)
    assert count_requests([A, B], Site.chosen()) == 0
    later = time.time() + MISSING_DAYS * 86_400 + 60
    monkeypatch.setattr(time, "time", lambda: later)
    assert [count_requests([number], Site.chosen()) for number in (A, B)] == [0, 1]


def test_a_404_can_be_retried(site):
    site.serve_patent(A, Reply(404), patent_page(A))
    assert fetch(A)[A].status == "not found"
    forget_not_found([A], Site.chosen())
    assert fetch(A)[A].status == "fetched"


def test_requests_keep_their_distance_and_back_off(site, clock):
    site.serve_patent(A, Reply(503), DROPPED, patent_page(A))
    assert fetch(A, B, delay=4)[A].status == "fetched"
    assert list(clock.waits.values()) == [4, 16, 64, 4]


def test_a_longer_crawl_delay_wins(site, clock):
    site.serve("/robots.txt", b"User-agent: *\nCrawl-delay: 9\n")
    fetch(A, B, delay=4)
    assert list(clock.waits.values()) == [9, 9]


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_waited_out(site, clock, as_date):
    header = formatdate(time.time() + 100, usegmt=True) if as_date else "100"
    site.serve_patent(A, Reply(429, headers={"Retry-After": header}), patent_page(A))
    assert fetch(A)[A].status == "fetched"
    assert clock.now == pytest.approx(100, abs=20)


def test_a_long_retry_after_pauses_and_outlasts_a_restart_and_a_cleared_cache(site):
    site.serve_patent(A, Reply(429, headers={"Retry-After": "3600"}), patent_page(A))
    for _ in range(2):
        with pytest.raises(Blocked, match="60 min"):
            fetch(A)
        with PageCache() as cache:
            cache.clear()
    assert site.requests == ["/robots.txt", f"/patent/{A}/en"]


@pytest.mark.parametrize(
    ("reply", "requests"),
    [
        (Reply(200, BLOCK_PAGE), 1),
        (Reply(503, BLOCK_PAGE), 1),
        (Reply(403), 1),
        (Reply(302, headers={"Location": "/sorry/index"}), 1),
        (Reply(429, headers={"Retry-After": "soon"}), 3),
        (Reply(503), 3),
    ],
)
def test_a_block_pauses_and_is_never_cached(site, reply, requests):
    site.serve_patent(A, reply)
    with pytest.raises(Blocked, match="blocking"):
        fetch(A, B)
    assert site.requests[1:] == [f"/patent/{A}/en"] * requests
    assert count_requests([A], Site.chosen()) == 1


def test_a_patent_about_unusual_traffic_is_no_block(site):
    site.serve_patent(A, patent_page(A, title="Detecting unusual traffic from automated queries"))
    assert fetch(A)[A].status == "fetched"


def test_cached_pages_are_delivered_before_a_block(site):
    site.serve_patent(B)
    fetch(B)
    site.serve_patent(A, BLOCK_PAGE)
    results = fetch_patents([A, B], Site.chosen())
    assert next(results)[0].number == B
    with pytest.raises(Blocked):
        next(results)


@pytest.mark.parametrize(
    "reply",
    [
        DROPPED,
        Reply(500),
        Reply(200, b"<html><body>Nothing here</body></html>"),
        Reply(200, patent_page(A)[:-40]),
        Reply(200, patent_page(A), {"Content-Length": 99_999}),
        Reply(301, headers={"Location": f"/patent/{A}/en"}),
        Reply(301, headers={"Location": "http://["}),
    ],
)
def test_one_failure_costs_one_number(site, reply):
    site.serve_patent(A, reply)
    site.serve_patent(B)
    assert [entry.status for entry in fetch(A, B).values()] == ["failed", "fetched"]
    assert cached_pages() == 1


def test_an_oversized_answer_is_refused(site, monkeypatch):
    monkeypatch.setattr(client, "MAX_BYTES", 200)
    site.serve_patent(A)
    assert "larger than the limit" in fetch(A)[A].reason


def test_a_run_of_failures_pauses(site):
    numbers = [f"US700000{digit}" for digit in range(8)]
    for number in numbers:
        site.serve_patent(number, b"<html>Please sign in to the hotel network</html>")
    with pytest.raises(Paused, match="5 numbers in a row"):
        fetch(*numbers)
    assert site.numbers_requested == numbers[:5]


def test_robots_txt_is_obeyed_also_after_a_redirect(site):
    site.serve("/robots.txt", f"User-agent: PatentGrove\nDisallow: /patent/{B}\n".encode())
    site.serve_patent(A, Reply(301, headers={"Location": f"/patent/{B}/en"}))
    assert all("robots.txt" in entry.reason for entry in fetch(A, B).values())
    assert site.numbers_requested == [A]


def test_a_redirect_to_another_site_is_not_followed(site):
    site.serve_patent(A, Reply(302, headers={"Location": f"{closed_url()}/patent/{A}/en"}))
    with pytest.raises(Blocked):
        fetch(A)


@pytest.mark.parametrize("reply", [Reply(500), Reply(503), Reply(200, BLOCK_PAGE), DROPPED])
def test_nothing_is_requested_while_robots_txt_cannot_be_had(site, reply):
    site.serve("/robots.txt", reply)
    with pytest.raises(Paused):
        fetch(A)
    assert site.numbers_requested == []


def test_no_robots_txt_means_no_rules(site):
    site.serve("/robots.txt", Reply(404))
    site.serve_patent(A)
    assert fetch(A)[A].status == "fetched"


def test_offline_it_says_so():
    with pytest.raises(Paused, match="online"):
        fetch(A, url=closed_url())


def test_unusable_settings_are_refused(site, monkeypatch):
    for choice in ({"url": "127.0.0.1"}, {"delay": -1}, {"delay": float("nan")}):
        with pytest.raises(InputError):
            Site.chosen(**choice)
    monkeypatch.setattr(fetching, "LIVE_URL", site.url)
    with pytest.raises(InputError, match="at least 2 seconds"):
        Site.chosen(delay=0.5)


def test_the_cache_is_compressed_unbounded_and_can_be_cleared():
    with PageCache() as cache:
        cache.write("page", b"lid " * 1_000_000)
        assert cache.read("page") == b"lid " * 1_000_000
        assert cache.size().bytes < 500_000
        with diskcache.Cache(cache_folder("pages")) as store:
            assert store.eviction_policy == "none"
        cache.clear()
        assert (cache.read("page"), cache.size().pages) == (None, 0)


def test_pickled_and_damaged_entries_read_as_absent(monkeypatch):
    with diskcache.Cache(cache_folder("pages")) as store:
        store["page pickled"], store["page damaged"], store["pickled", "key"] = ["a list"], b"not zlib", b""
    monkeypatch.setattr("pickle.load", lambda file: pytest.fail("a pickle was loaded"))
    with PageCache() as cache:
        assert cache.read("pickled") is cache.read("damaged") is None
        assert cache.size().pages == 2


def test_real_pages_come_through_whole(site, outside_data):
    folder = outside_data / "inputs/google-pages"
    numbers = [file.stem for file in folder.glob("*.html")]
    for number in numbers:
        site.serve_patent(number, (folder / f"{number}.html").read_bytes())
    patents = [patent for _, patent in fetch_patents(numbers, Site.chosen())]
    assert [patent.id for patent in patents] == numbers
    assert len(numbers) == 11
    for name in (
        "title",
        "abstract",
        "description",
        "claims",
        "inventors",
        "filing_date",
        "publication_date",
        "status",
    ):
        assert all(getattr(patent, name) for patent in patents), name
    site.serve_patent(A, Reply(404, (folder / "errors/404-www.google.com-patents.html").read_bytes()))
    site.serve_patent(B, (folder / "errors/unusual-traffic-google-search.html").read_bytes())
    assert fetch(A)[A].status == "not found"
    with pytest.raises(Blocked):
        fetch(B)
