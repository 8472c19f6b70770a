"""Which numbers to ask for, from pasted text or a file, and why the others cannot be asked for."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from ...domain.errors import InputError
from ...domain.numbers import google_patents_url, publication_id
from ...domain.patents import Patent
from ..files import read_patents
from ..reading import Reading
from ..source import Source
from .fetching import NOT_REAL, Outcome

MAX_NUMBERS = 50_000

# Commas and spaces also stand within a number, as in `US 7,654,321 B2`.
_SEPARATOR = re.compile(
    r"""[\r\n\t;|] | ,[ ] | ,(?=[A-Za-z]) | (?<=\d{5}),
      | (?:(?<=\d)|(?<=\d[A-Z])|(?<=\d[ ][A-Z])) [ ]+ (?=[A-Z]{2}[ -]?[A-Z]{0,2}\d)""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class NumberList:
    """Each entry, waiting or skipped. `supplied` is the file's reading, if it holds more than numbers."""

    outcomes: list[Outcome]
    supplied: Reading | None = None

    @property
    def to_fetch(self) -> list[str]:
        """The numbers that will be sent."""
        return [entry.number for entry in self.outcomes if entry.status == "waiting"]


def pasted_numbers(text: str, country: str = "") -> NumberList:
    """Numbers on lines of their own or in a row. `country` is for those that name none."""
    entries = filter(None, (entry.strip().strip(",") for entry in _SEPARATOR.split(text)))
    return NumberList(_distinct(_checked(entry, country) for entry in entries))


def read_numbers(source: Source, country: str = "") -> NumberList:
    """The numbers in a list, a spreadsheet or an export."""
    reading = read_patents([replace(source, options=replace(source.options, country=country))])
    kept = [_checked_id(patent.id) for patent in reading.patents]
    rejected = [Outcome(f"{entry.source}, row {entry.row}", "skipped", entry.reason) for entry in reading.rejections]
    more_than_numbers = reading.labels or any(patent != Patent(patent.id) for patent in reading.patents)
    return NumberList(_distinct(kept + rejected), reading if more_than_numbers else None)


def _checked(text: str, country: str = "") -> Outcome:
    try:
        number = publication_id(text, country)
    except InputError as error:
        return Outcome(text, "skipped", str(error))
    return Outcome(number, "waiting") if google_patents_url(number) else Outcome(text, "skipped", NOT_REAL)


def _checked_id(patent_id: str) -> Outcome:
    """An id that the reader left as written is the user's own. It is not sent, however much it looks like a number."""
    if google_patents_url(patent_id):
        return Outcome(patent_id, "waiting")
    return Outcome(patent_id, "skipped", _checked(patent_id).reason or NOT_REAL)


def _distinct(outcomes: Iterable[Outcome]) -> list[Outcome]:
    distinct: dict[str, Outcome] = {}
    for entry in outcomes:
        distinct[entry.number] = entry
        if len(distinct) > MAX_NUMBERS:
            raise InputError(f"One list can have at most {MAX_NUMBERS:,} numbers. Split it, or import an export.")
    return list(distinct.values())
