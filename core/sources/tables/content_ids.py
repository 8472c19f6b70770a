"""Ids for rows that state none. They come from a row's content, so it has the same id wherever it stands."""

import hashlib
from collections import Counter
from dataclasses import replace
from functools import cached_property

from ...patents.text import is_placeholder
from ..source import ReadOptions
from .identity import application_of
from .notices import Notices
from .table import Row, Table
from .values import ValueReader

TEXT_FIELDS = ("title", "abstract", "claims", "description")
# Status and citation counts are left out: they change between one export and the next.
_DETAILS = ("priority_date", "filing_date", "assignee", "inventors", "cpc", "ipc", "family_id")


class ContentIds:
    """Gives ids to one table's rows. Two rows share one only if they have more in common than a title."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._seen: Counter[str] = Counter()

    @cached_property
    def _reader(self) -> ValueReader:
        # Without the user's settings, so that reading a file again with another date order gives the same ids.
        return ValueReader(replace(self._table, options=ReadOptions()), Notices(self._table))

    def of(self, row: Row) -> str:
        """A digest of the row's text, followed by whatever tells it from other applications with that text."""
        values = self._reader.values(row)
        text_id = "row-" + _digest("\n".join(values.get(name, "") for name in (*TEXT_FIELDS, "publication_date")))
        if application := application_of(self._table, row):
            return f"{text_id}-{_digest(application)[:6]}"
        if not all(is_placeholder(values.get(name, "")) for name in TEXT_FIELDS[1:]):
            return text_id
        title_id = f"{text_id}-{_digest(str([values.get(name) for name in _DETAILS]))[:6]}"
        self._seen[title_id] += 1
        return title_id if self._seen[title_id] == 1 else f"{title_id}-{self._seen[title_id]}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.casefold().encode()).hexdigest()[:12]
