"""Bringing a table's rows together with the images and pages that they describe."""

import posixpath
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

from ...domain.errors import InputError
from ...domain.wording import counted
from ..source import Source
from .captions import Entry, NoFileColumn, read_entries

T = TypeVar("T")


class Finder(Generic[T]):
    """Images, each with its file's name."""

    def __init__(self, names: Mapping[T, str]) -> None:
        self._names = names
        self._by_name: dict[str, list[T]] = defaultdict(list)
        for image, path in names.items():
            name = steps_of(path)[-1]
            for key in (name, name.rpartition(".")[0]):
                self._by_name[key].append(image)

    def find(self, written: str, table: str) -> T:
        """Raises if no image fits the name as `table` writes it, or if several fit equally well."""
        steps, beside_table = steps_of(written), steps_of(posixpath.join(posixpath.dirname(table), written))

        def likeness(image: T) -> tuple[bool, int]:
            folders = steps_of(self._names[image])[:-1]
            shared = [n for n in range(len(steps)) if folders[len(folders) - n :] == steps[len(steps) - 1 - n : -1]]
            return folders == beside_table[:-1], max(shared)

        best = sorted(self._by_name[steps[-1]], key=likeness, reverse=True)
        if not best:
            raise InputError(f"{table} lists it, but there is no such image.")
        if len(best) > 1 and likeness(best[0]) == likeness(best[1]):
            raise InputError(f"{table} lists it, but {len(best)} images have that name. Give its folder and ending.")
        return best[0]


def steps_of(path: str) -> list[str]:
    """A path's folders and file name, spelt alike on every system."""
    return posixpath.normpath(unicodedata.normalize("NFC", path).replace("\\", "/").casefold()).split("/")


@dataclass(frozen=True)
class Remark:
    """Why a file, page, row or patent gave no figure."""

    name: str
    reason: str


def table_entries(name: str, read: Callable[[], bytes], skipped: list[Remark]) -> list[Entry]:
    """A table's rows. A file that is about something else is skipped."""
    try:
        return read_entries(Source(name, read()))
    except InputError as error:
        if not isinstance(error, NoFileColumn) and not name.lower().endswith(".txt"):
            message = str(error)
            raise InputError(message if name in message else f"{name}: {message}") from error
        skipped.append(Remark(name, str(error)))
        return []


def place_entries(
    entries: list[Entry], table: str, finder: Finder[T], listed: dict[T, list[Entry]], skipped: list[Remark]
) -> None:
    """Add each row to the image that it names."""
    for entry in entries:
        try:
            listed[finder.find(entry.file, table)].append(entry)
        except InputError as error:
            skipped.append(Remark(entry.file, str(error)) if entry.file else nameless(entry))


def entry_of_each_page(name: str, pages: int, entries: list[Entry], skipped: list[Remark]) -> dict[int, Entry]:
    """What a file's rows say of each of its pages."""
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
    """About a row without a file."""
    return Remark(entry.caption[:60] or entry.patent or entry.concept or "A row", "Its row names no file.")
