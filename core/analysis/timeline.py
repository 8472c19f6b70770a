"""The years of a landscape: which are complete, and the growth from one period to the next."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from statistics import NormalDist

import pandas as pd

from ..domain.filters import year_span
from ..domain.numbers import kind_code
from ..domain.patents import DATE_FIELDS, Patent
from ..domain.wording import day_in_words

GROWTH_YEARS = 3
ENTRY_YEARS = 5
# In both periods together. With fewer, chance alone often doubles a count.
MIN_FOR_GROWTH = 12
BULK = 0.95  # the share of the patents that `bulk_date` covers
# Patents this many years newer than the bulk of them are outliers, probably from another export.
LONGEST_TAIL = 2
GRANT_YEARS = 5  # from the first filing, within which most patents are granted
# Of an office's recent publications. A search that takes in its applications finds far more of those.
ONLY_GRANTS, MIN_FOR_ONLY_GRANTS = 0.98, 50
_GRANT_KINDS = ("B", "C", "E", "S")
_DATES = ("priority", "filing", "publication")


@dataclass(frozen=True)
class Growth:
    """The families in a timeline's earlier and recent years."""

    earlier: int
    recent: int

    @property
    def too_few(self) -> bool:
        """Whether there are too few families to measure growth."""
        return self.earlier + self.recent < MIN_FOR_GROWTH

    @property
    def ratio(self) -> float:
        """Recent over earlier; infinite for something new."""
        return self.recent / self.earlier if self.earlier else math.inf

    def is_significant(self, tests: int = 1) -> bool:
        """Whether the change is over two standard errors of steady filing, with Bonferroni's correction for `tests`."""
        errors = round(-NormalDist().inv_cdf(NormalDist().cdf(-2) / tests), 2)
        return not self.too_few and abs(self.recent - self.earlier) > errors * math.sqrt(self.earlier + self.recent)

    def outpaces(self, field: "Growth") -> bool:
        """Whether it rises, and gains three standard errors in share: two would often pick one leaf in thirty."""
        families, all_families = self.earlier + self.recent, field.earlier + field.recent
        if self.too_few or self.recent <= self.earlier or families == all_families:
            return False
        lately = field.recent / all_families
        variance = families * lately * (1 - lately) * (all_families - families) / (all_families - 1)  # hypergeometric
        return self.recent - families * lately > 3 * math.sqrt(variance)

    @property
    def words(self) -> str:
        """Such as `up 45%`."""
        if self.recent == self.earlier:
            return "unchanged"
        if not self.earlier:
            return "new"
        return f"{'up' if self.ratio > 1 else 'down'} {abs(self.ratio - 1):,.0%}"


@dataclass(frozen=True)
class Timeline:
    """The years to chart. Growth compares the `recent` complete years with as many `earlier` ones."""

    years: range
    last_complete: int
    dates: tuple[str, ...]  # the kinds of date that give families their year, in the order of `_DATES`
    data_date: str
    outliers: bool = False  # whether a few patents are much newer than `data_date`
    only_grants: bool = False  # whether the data lacks the applications that still await their grant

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
        return f"{', else '.join(self.dates)} year"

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
        if self.only_grants:
            cause = f"most families are found only once granted, which can take {GRANT_YEARS} years, and "
        verb = "is" if len(self.incomplete) == 1 else "are"
        end = f"{'few patents are newer than' if self.outliers else 'the data ends on'} {day_in_words(self.data_date)}"
        return f"{note} {span(self.incomplete)} {verb} incomplete: {cause}{end}."

    def growth_of(self, families: pd.DataFrame) -> Growth:
        """The growth of some rows of `Landscape.families`."""
        return Growth(*(int(families["year"].isin(years).sum()) for years in (self.earlier, self.recent)))

    def within(self, first: int, last: int) -> "Timeline":
        """The same timeline, showing only these years."""
        return replace(self, years=range(max(first, self.years.start), min(last + 1, self.years.stop)))

    def _latest(self, most: int) -> range:
        # At most half of the complete years, so that as many are left to compare with.
        stop = min(self.years.stop, self.last_complete + 1)
        return range(stop - min(most, max(0, stop - self.years.start) // 2), stop)


def timeline_of(
    records: Sequence[Patent], data_date: str, bulk_end: str = "", publications: Sequence[Patent] = ()
) -> Timeline | None:
    """The timeline of some families, unless none has a date. A `bulk_end` long before the data date replaces it."""
    all_years = {(it.priority_date[:4], it.filing_date[:4], it.publication_date[:4]) for it in records}
    firsts = [min((int(year), kind) for kind, year in enumerate(own) if year) for own in all_years if any(own)]
    if not firsts:
        return None
    years = [year for year, _ in firsts]
    dates = tuple(_DATES[kind] for kind in sorted({kind for _, kind in firsts}))
    if outliers := bool(bulk_end) and int(data_date[:4]) - int(bulk_end[:4]) > LONGEST_TAIL:
        data_date = bulk_end
    last_complete = _last_complete_year(data_date, lagged=dates != ("publication",))
    if only_grants := dates != ("publication",) and _has_only_grants(publications, data_date):
        last_complete = _last_complete_year(data_date, lagged=False) - GRANT_YEARS
    return Timeline(range(min(years), max(years) + 1), last_complete, dates, data_date, outliers, only_grants)


def latest_date(patents: Sequence[Patent]) -> str:
    """The latest publication date, or the latest date of any kind. Used where no data date is stated."""
    return max(max(map(attrgetter(name), patents), default="") for name in DATE_FIELDS)


def bulk_date(patents: Sequence[Patent]) -> str:
    """`latest_date`, without the newest few patents."""
    dates = sorted(filter(None, map(max, map(attrgetter(*DATE_FIELDS), patents))))
    return dates[int(BULK * len(dates))] if dates else ""


def span(years: range) -> str:
    """A range of years in words."""
    return year_span(years[0], years[-1])


def _has_only_grants(publications: Sequence[Patent], data_date: str) -> bool:
    """Whether most of the recent publications are one office's, and none of them its applications."""
    since = str(int(data_date[:4]) - GRANT_YEARS)
    recent = [patent.id for patent in publications if patent.publication_date >= since]
    largest, count = next(iter(Counter(id_[:2] for id_ in recent).most_common(1)), ("", 0))
    if count < max(MIN_FOR_ONLY_GRANTS, len(recent) / 2):
        return False
    kinds = (kind_code(id_) for id_ in recent if id_[:2] == largest)
    return sum(kind.startswith(_GRANT_KINDS) for kind in kinds) >= ONLY_GRANTS * count


def _last_complete_year(data_date: str, *, lagged: bool) -> int:
    # Offices publish once a week, so the last issue of a period can come six days before its end.
    year, day = int(data_date[:4]), data_date[5:]
    if lagged:
        return year - (2 if day >= "06-24" else 3)
    return year - (0 if day >= "12-25" else 1)
