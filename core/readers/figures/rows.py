"""Matching a table's rows to the images and pages that they describe."""

import posixpath
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Generic, TypeVar

from ...domain.errors import InputError
from ...domain.figures import Remark
from ...domain.wording import counted
from ..source import Source
from .captions import Entry, NoFileColumn, read_entries

T = TypeVar("T")


class RowMatcher(Generic[T]):
    """Collects the rows of each image in `entries`. `names` gives each image's path."""

    def __init__(self, names: Mapping[T, str], skipped: list[Remark]) -> None:
        self.entries: dict[T, list[Entry]] = {image: [] for image in names}
        self._names, self._skipped = names, skipped
        self._by_name: dict[str, list[T]] = defaultdict(list)
        for image, path in names.items():
            name = path_parts(path)[-1]
            for key in (name, name.rpartition(".")[0]):
                self._by_name[key].append(image)

    def add(self, entries: list[Entry], table: str) -> None:
        """Add each row to the image that it names."""
        for entry in entries:
            try:
                self.entries[self._find(entry.file, table)].append(entry)
            except InputError as error:
                self._skipped.append(Remark(entry.file, str(error)) if entry.file else nameless(entry))

    def _find(self, written: str, table: str) -> T:
        """Raises if no image fits the name as `table` writes it, or if several fit equally well."""
        steps, beside_table = path_parts(written), path_parts(posixpath.join(posixpath.dirname(table), written))

        def closeness(image: T) -> tuple[bool, int]:
            folders = path_parts(self._names[image])[:-1]
            shared = [n for n in range(len(steps)) if folders[len(folders) - n :] == steps[len(steps) - 1 - n : -1]]
            return folders == beside_table[:-1], max(shared)

        best = sorted(self._by_name[steps[-1]], key=closeness, reverse=True)
        if not best:
            raise InputError(f"{table} lists it, but there is no such image.")
        if len(best) > 1 and closeness(best[0]) == closeness(best[1]):
            raise InputError(f"{table} lists it, but {len(best)} images have that name. Give its folder and ending.")
        return best[0]


def path_parts(path: str) -> list[str]:
    """A path's folders and file name, spelt alike on every system."""
    return posixpath.normpath(unicodedata.normalize("NFC", path).replace("\\", "/").casefold()).split("/")


def table_entries(name: str, read: Callable[[], bytes], skipped: list[Remark]) -> list[Entry]:
    """A table's rows. A file that does not describe figures is skipped."""
    try:
        return read_entries(Source(name, read()))
    except InputError as error:
        if not isinstance(error, NoFileColumn) and not name.lower().endswith(".txt"):
            message = str(error)
            raise InputError(message if name in message else f"{name}: {message}") from error
        skipped.append(Remark(name, str(error)))
        return []


def entry_of_each_page(name: str, pages: int, entries: list[Entry], skipped: list[Remark]) -> dict[int, Entry]:
    """One entry for each page of a file, merged from its rows."""
    said: dict[int, Entry] = {}
    for entry in entries:
        if entry.page > pages:
            reason = f"The table lists its page {entry.page}, but it has {counted(pages, 'page')}."
            skipped.append(Remark(name, reason))
            continue
        earlier = said.get(entry.page, entry)
        said[entry.page] = earlier.filled_from(entry)
        if said[entry.page] != entry.filled_from(earlier):
            reason = "Two rows disagree, and the first was kept. To describe each page of a file, add a column “page”."
            skipped.append(Remark(name, reason))
    patent = Entry(name, patent=next((entry.patent for entry in entries if entry.patent), ""))
    whole_file = said.get(0, patent).filled_from(patent)
    return {page: said.get(page, whole_file).filled_from(whole_file) for page in range(1, pages + 1)}


def nameless(entry: Entry) -> Remark:
    """The remark on a row that names no file."""
    return Remark(entry.caption[:60] or entry.patent or entry.concept or "A row", "Its row names no file.")
