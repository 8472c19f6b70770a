"""Whatever happens to the cache, the results are the same, and it comes to work again."""

import random
import shutil
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest

from core.features.embedding import VectorCache
from core.readers.google_patents.cache import PageCache
from core.readers.google_patents.fetching import Site, fetch_patents
from core.storage.folders import cache_folder
from tests.faults.full_disk import full_disk
from tests.stand_ins.fake_site import patent_page

NUMBERS = [f"US{7_000_000 + number}B2" for number in range(4)]
VECTORS = {str(number): np.full(8, number, np.float32) for number in range(200)}


def garbled(seed):
    """Bytes changed where the file has content, since most of a small database is empty."""

    def damage(file):
        chance, data = random.Random(seed), bytearray(file.read_bytes())
        for position in chance.choices([at for at, byte in enumerate(data) if byte], k=2 ** (seed % 6)):
            data[position] ^= 1 << chance.randrange(8)
        file.write_bytes(data)

    return damage


def replaced_by_a_file(file):
    shutil.rmtree(file.parent)
    file.parent.touch()


DAMAGE = {
    "deleted": lambda file: shutil.rmtree(file.parent.parent),
    "emptied": lambda file: file.write_bytes(b""),
    "cut short": lambda file: file.write_bytes(file.read_bytes()[:5000]),
    "overwritten": lambda file: file.write_bytes(b"not a database" * 500),
}
GARBLING = {f"garbled {seed}": garbled(seed) for seed in range(12)}


@pytest.fixture
def fetch(site):
    """The patents' titles, which are their numbers."""
    for number in NUMBERS:
        site.serve_patent(number, patent_page(number, title=number))
    return lambda *progress: sorted(patent.title for _, patent in fetch_patents(NUMBERS, Site.chosen(), *progress))


def right_vectors(cache):
    found = cache.read(list(VECTORS))
    assert all(np.array_equal(vector, VECTORS[text]) for text, vector in found.items())
    return len(found)


@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_pages_are_fetched_again_and_then_kept(site, fetch, damage):
    fetch()
    DAMAGE[damage](cache_folder("pages") / "cache.db")
    assert fetch() == fetch() == NUMBERS
    site.requests.clear()
    assert (fetch(), site.requests) == (NUMBERS, [])


@pytest.mark.parametrize("damage", GARBLING)
def test_garbled_pages_are_never_returned_and_the_cache_heals(damage, monkeypatch):
    monkeypatch.setattr("diskcache.core.time", SimpleNamespace(time=lambda: 1e9))  # the same bytes in every run
    pages = {f"address {number}": b"page %d" % number for number in range(20)}

    def visit():
        with PageCache() as cache:
            missing = [url for url, page in pages.items() if cache.read(url) is None]
            for url in missing:
                cache.write(url, pages[url])
            assert all(cache.read(url) in (page, None) for url, page in pages.items())
        return len(missing)

    visit()
    GARBLING[damage](cache_folder("pages") / "cache.db")
    assert [visit() for _ in range(3)][-1] == 0


@pytest.mark.parametrize("damage", DAMAGE | GARBLING)
def test_damaged_vectors_are_never_returned_and_the_cache_heals(damage):
    (cache := VectorCache("encoder")).write(VECTORS)
    (DAMAGE | GARBLING)[damage](next(cache_folder("embeddings").iterdir()))
    for _ in range(2):
        right_vectors(cache)
        cache.write(VECTORS)
    assert right_vectors(cache) == len(VECTORS)


def test_the_cache_may_be_deleted_during_a_scrape(fetch):
    assert fetch(lambda step: shutil.rmtree(cache_folder("pages"), ignore_errors=True)) == NUMBERS


def test_a_cache_that_cannot_be_made_is_done_without(fetch):
    for purpose in ("pages", "embeddings"):
        replaced_by_a_file(cache_folder(purpose) / "any")
    (cache := VectorCache("encoder")).write(VECTORS)
    assert (fetch(), right_vectors(cache)) == (NUMBERS, 0)


def test_a_full_disk_keeps_what_is_cached_and_honours_a_pause(fetch, tmp_path):
    (vectors := VectorCache("encoder")).write({"0": VECTORS["0"]})
    with PageCache() as pages:
        pages.write("kept", b"page")
    with full_disk(tmp_path, databases="no writes"), PageCache() as pages:
        assert (fetch(), pages.read("kept")) == (NUMBERS, b"page")
        pages.hold("site", 600)
        assert pages.held_seconds("site") > 300
    with full_disk(tmp_path):
        vectors.write(VECTORS)
        assert right_vectors(vectors) == 1


def test_a_page_that_is_found_under_another_address_is_not_used():
    with PageCache() as pages:
        pages.write("one", b"page")
    with closing(sqlite3.connect(cache_folder("pages") / "cache.db")) as database, database:
        database.execute("UPDATE Cache SET key = 'page two'")
    with PageCache() as pages:
        assert pages.read("two") is None


def test_an_index_that_points_at_another_row_gives_no_wrong_vector():
    (cache := VectorCache("encoder")).write({text: VECTORS[text] for text in "1234"})
    file = next(cache_folder("embeddings").iterdir())
    with closing(sqlite3.connect(file)) as database:
        (key,) = database.execute("SELECT key FROM vectors WHERE rowid = 2").fetchone()
    data = file.read_bytes()
    assert data.count(key + b"\x02") == 1  # an index entry is a key and a row number
    file.write_bytes(data.replace(key + b"\x02", key + b"\x03"))
    assert right_vectors(cache) == 3
