"""Fetched bytes on disk, by address, so that nothing is asked for twice."""

import logging
import re
import time
import zlib
from collections.abc import Callable, Container, Iterable
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urlsplit

import diskcache
from diskcache.core import MODE_PICKLE

from ...storage.atomic import delete_folder
from ...storage.database import StorageError, is_damage
from ...storage.folders import cache_folder

# Google adds new publications weeks late, and now and then denies a page that it has.
MISSING_DAYS = 7

T = TypeVar("T")
_PAGE = re.compile(r"/patent/([^/]+)/en$")
_LINKED_PATH = re.compile(r'"https?://[^/"]+(/[^"]+)"')
_log = logging.getLogger(__name__)


class _NoPickles(diskcache.Disk):
    """diskcache unpickles whatever is marked as a pickle (CVE-2025-69872). Here such a row reads as absent."""

    def fetch(self, mode: int, filename: str | None, value: Any, read: bool) -> Any:
        if mode == MODE_PICKLE:
            raise OSError("pickles are not read")
        return super().fetch(mode, filename, value, read)

    def get(self, key: Any, raw: bool) -> Any:
        return super().get(key, raw) if raw else ""


class CacheSize(NamedTuple):
    """How many pages are kept, and the room they take."""

    pages: int
    bytes: int


class PageCache:
    """Fetched pages, kept until the user clears them or deletes their project. "Not found" and pauses expire.

    No method raises: a cache that is deleted, damaged or full behaves as an empty one.
    """

    def __enter__(self) -> "PageCache":
        self._store: diskcache.Cache | None = None
        self._held_until: dict[str, float] = {}  # a pause is kept even when it cannot be stored
        return self

    def __exit__(self, *failure: object) -> None:
        self._close()

    def read(self, url: str) -> bytes | None:
        """What was fetched from an address, if it is there and intact."""
        packed = self._use(lambda store: store.get(f"page {url}"), None)
        try:
            stored_url, _, body = zlib.decompress(packed if isinstance(packed, bytes) else b"").partition(b"\0")
        except zlib.error:
            return None
        return body if stored_url == url.encode() else None  # a damaged index can lead to another page

    def write(self, url: str, body: bytes) -> None:
        """Keep what was fetched from an address."""
        self._use(lambda store: store.set(f"page {url}", zlib.compress(url.encode() + b"\0" + body)), None)

    def knows(self, url: str) -> bool:
        """Whether an address can be answered without a request."""
        return self._use(lambda store: f"page {url}" in store, False) or self.is_missing(url)

    def is_missing(self, url: str) -> bool:
        """Whether the site lately said that it has nothing at an address."""
        return self._use(lambda store: f"missing {url}" in store, False)

    def note_missing(self, url: str) -> None:
        """Remember a "not found" for `MISSING_DAYS`."""
        self._use(lambda store: store.set(f"missing {url}", b"", expire=MISSING_DAYS * 86_400), None)

    def forget_missing(self, url: str) -> None:
        """Let an address that was not found be asked for again."""
        self._use(lambda store: store.delete(f"missing {url}"), None)

    def hold(self, site: str, seconds: float) -> None:
        """Remember, also for later runs, that a site asked for a pause."""
        self._held_until[site] = until = time.time() + seconds
        self._use(lambda store: store.set(f"hold {site}", until, expire=seconds), None)

    def held_seconds(self, site: str) -> float:
        """What is left of the pause that a site asked for."""
        stored = self._use(lambda store: float(store.get(f"hold {site}", 0)), 0.0)
        return max(0.0, max(stored, self._held_until.get(site, 0)) - time.time())

    def size(self) -> CacheSize:
        """The present size."""
        return self._use(
            lambda store: CacheSize(sum(key.startswith("page ") for key in store), store.volume()), CacheSize(0, 0)
        )

    def clear(self) -> None:
        """Drop every page and every "not found". A pause that a site asked for still stands."""
        self._use(lambda store: [store.delete(key) for key in list(store) if not key.startswith("hold ")], None)

    def forget(self, numbers: Container[str], figure_links: Iterable[str]) -> None:
        """Drop these publications' pages, the figures on them, and the figures at these links."""
        keys: list[str] = self._use(lambda store: [key for key in store if not key.startswith("hold ")], [])
        urls = {key: key.partition(" ")[2] for key in keys}
        pages = {key for key, url in urls.items() if (page := _PAGE.search(url)) and page[1] in numbers}
        # Figures go by their path, because another site can stand in for Google's image store.
        paths = {"/" + link.split("/", 3)[-1] for link in figure_links}
        for key in pages:
            paths.update(_LINKED_PATH.findall((self.read(urls[key]) or b"").decode(errors="replace")))
        figures = {key for key, url in urls.items() if not _PAGE.search(url) and urlsplit(url).path in paths}
        self._use(lambda store: [store.delete(key) for key in pages | figures], None)

    def _use(self, action: Callable[[diskcache.Cache], T], otherwise: T) -> T:
        try:
            if self._store is None:
                # Its usual write-ahead log does not work on a network drive.
                options = {"eviction_policy": "none", "sqlite_secure_delete": 1, "sqlite_journal_mode": "delete"}
                self._store = diskcache.Cache(cache_folder("pages"), disk=_NoPickles, **options)
            return action(self._store)
        except Exception as error:  # diskcache trusts what it reads, so damage can surface as any exception
            _log.warning("The saved pages could not be used (%r), so pages are requested again.", error)
            self._close()
            if is_damage(error) and not isinstance(error, diskcache.Timeout):
                with suppress(StorageError):
                    delete_folder(cache_folder("pages"))
            return otherwise

    def _close(self) -> None:
        if self._store is not None:
            self._store.close()
        self._store = None
