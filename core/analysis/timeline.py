"""Which date places a family in time, and which years can be compared."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..domain.filters import year_span
from ..domain.patents import Patent

GROWTH_YEARS = 3
ENTRY_YEARS = 5
BULK = 0.95
# Past this many years after the bulk of the patents, the rest are taken for strays from another export.
LONGEST_TAIL = 2
_DATES = ("priority", "filing", "publication")


@dataclass(frozen=True)
class Timeline:
    """The years on show. Growth sets the `recent` complete years against as many `earlier` ones."""

    years: range
    last_complete: int
    dates: tuple[str, ...]  # the kinds of date that give families their year, the commonest first
    data_date: str
    strays: bool = False  # whether a few patents are much newer than `data_date`

    @property
    def incomplete(self) -> range:
        """The years that had not all been published by the data date."""
        return range(max(self.years.start, self.last_complete + 1), self.years.stop)

    @property
    def recent(self) -> range:
        """The last three complete years, or fewer in a short history. Empty if growth cannot be measured."""
        return self._latest(GROWTH_YEARS)

    @property
    def entry_year(self) -> int:
        """An owner is new if it first files in this year or later: the last five complete years, or fewer."""
        return self._latest(ENTRY_YEARS).start

    @property
    def earlier(self) -> range:
        """As many years just before `recent`."""
        return range(self.recent.start - len(self.recent), self.recent.start)

    @property
    def basis(self) -> str:
        """The date used, such as `priority year`."""
        return f"{', else '.join(kind for kind in _DATES if kind in self.dates)} year"

    @property
    def comparison(self) -> str:
        """What growth compares, such as `2020–2022 against 2017–2019`."""
        return f"{span(self.recent)} against {span(self.earlier)}" if self.recent else ""

    @property
    def note(self) -> str:
        """The sentences that go with any chart over time."""
        note = f"By each family's earliest {self.basis}."
        if not self.incomplete:
            return note
        cause = "" if self.dates == ("publication",) else "publication takes 18 months, and "
        verb = "is" if len(self.incomplete) == 1 else "are"
        end = f"few patents are newer than {self.data_date}" if self.strays else f"the data ends on {self.data_date}"
        return f"{note} {span(self.incomplete)} {verb} incomplete: {cause}{end}."

    def within(self, first: int, last: int) -> "Timeline":
        """The same timeline, showing only these years."""
        return replace(self, years=range(max(first, self.years.start), min(last + 1, self.years.stop)))

    def _latest(self, most: int) -> range:
        # At most half of the complete years, so that as many are left to compare with.
        stop = min(self.years.stop, self.last_complete + 1)
        return range(stop - min(most, max(0, stop - self.years.start) // 2), stop)


def timeline_of(records: Sequence[Patent], data_date: str, bulk_end: str = "") -> Timeline | None:
    """The timeline of some families, unless none has a date. A `bulk_end` long before the data date replaces it."""
    firsts = [first for record in records if (first := _first_date(record))]
    if not firsts:
        return None
    years = [year for year, _ in firsts]
    dates = tuple(_DATES[kind] for kind, _ in Counter(kind for _, kind in firsts).most_common())
    if strays := bool(bulk_end) and int(data_date[:4]) - int(bulk_end[:4]) > LONGEST_TAIL:
        data_date = bulk_end
    last_complete = _last_complete_year(data_date, lagged=dates != ("publication",))
    return Timeline(range(min(years), max(years) + 1), last_complete, dates, data_date, strays)


def latest_date(patents: Sequence[Patent]) -> str:
    """The latest publication date, or the latest date of any kind. It stands in for an unknown data date."""
    return max(map(_last_date, patents), default="")


def bulk_date(patents: Sequence[Patent]) -> str:
    """`latest_date`, leaving aside the newest few."""
    dates = sorted(filter(None, map(_last_date, patents)))
    return dates[int(BULK * len(dates))] if dates else ""


def span(years: range) -> str:
    """A range of years in words."""
    return year_span(years[0], years[-1])


def _last_date(patent: Patent) -> str:
    return max(patent.publication_date, patent.filing_date, patent.priority_date)


def _first_date(record: Patent) -> tuple[int, int] | None:
    dates = (record.priority_date, record.filing_date, record.publication_date)
    return min(((int(date[:4]), kind) for kind, date in enumerate(dates) if date), default=None)


def _last_complete_year(data_date: str, *, lagged: bool) -> int:
    # Offices publish once a week, so the last issue of a period can come six days before its end.
    year, day = int(data_date[:4]), data_date[5:]
    if lagged:
        return year - (2 if day >= "06-24" else 3)
    return year - (0 if day >= "12-25" else 1)
