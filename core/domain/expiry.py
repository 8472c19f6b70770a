"""The year in which a patent's term would end, if it is granted and every fee is paid. It is only ever an estimate."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

from .dates import iso_date, written_dates
from .numbers import office, without_kind
from .patents import Patent

PATENT_TERM, UTILITY_MODEL_TERM, DESIGN_TERM = 20, 10, 15
_LONGEST_LIFE = PATENT_TERM + 5  # with an extension
_LONG_ADJUSTMENT, _ADJUSTED_SINCE = 5, "1995"  # for the US office's delays
_FORMER_US_TERM = 17  # from the grant, however late that came
_UTILITY_MODEL_TERMS = {"BR": 15}
_DESIGN_TERMS = {"EM": 25, "GB": 25, "DE": 25, "FR": 25, "JP": 25, "KR": 20}
# Designs that were filed before these days have the second term.
_FORMER_DESIGN_TERMS = {"US": ("2015-05-13", 14), "CN": ("2021-06-01", 10), "JP": ("2020-04-01", 20)}

_EXPIRY_HEADING = re.compile(r"expir|ablauf|到期日|届满日|屆滿日|満了日|만료일", re.IGNORECASE)
_NOT_THE_TERM = re.compile(r"fee|priority|licen[cs]e|contract|agreement|deadline", re.IGNORECASE)
_LIFE_HEADING = re.compile(r"remaining life", re.IGNORECASE)
_DAYS = re.compile(r"(\d{1,5}) days?\b", re.IGNORECASE)
_MIN_AGREEING = 3


class Expiry(NamedTuple):
    """A year, and whether the database gave it."""

    year: int
    stated: bool


def family_expiry(members: Sequence[Patent], exported: date | None) -> Expiry | None:
    """When the last member that is not dead expires. The caller leaves out the families that are dead.

    Where every member at hand is dead, the family lives on in others, which were filed at about the same time.
    """
    live = [member for member in members if member.legal_status != "dead"]
    stated = [stated_year(member, exported) for member in live]
    if any(stated):
        unstated = [it for it, year in zip(live, stated, strict=True) if not year and office(it.id) != "WO"]
        return max([Expiry(max(filter(None, stated)), True), *(Expiry(it, False) for it in _term_ends(unstated))])
    # A PCT application is no right itself. It stands for the patents that come of it, unless those are at hand.
    years = _term_ends([it for it in live if office(it.id) != "WO"]) or _term_ends(live or members)
    return Expiry(max(years), False) if years else None


def term_end(patent: Patent) -> int | None:
    """The year in which the usual term for its kind ends, without any adjustment or extension."""
    country, kind = office(patent.id), patent.id.removeprefix(without_kind(patent.id))[:1]
    filed = patent.filing_date or patent.priority_date
    if kind == "S" or patent.id.startswith("USD") or country == "EM":
        changed, former = _FORMER_DESIGN_TERMS.get(country, ("", 0))
        term = former if filed and filed < changed else _DESIGN_TERMS.get(country, DESIGN_TERM)
        start = patent.publication_date or filed if country == "US" else filed  # there, from the grant
        return int(start[:4]) + term if start else None
    if not filed:
        return None
    year = _term_start(filed, patent.priority_date)
    is_utility_model = kind in ("U", "Y")
    return year + (_UTILITY_MODEL_TERMS.get(country, UTILITY_MODEL_TERM) if is_utility_model else PATENT_TERM)


def is_past_any_term(members: Iterable[Patent], year: int) -> bool:
    """Whether no member of a family can still be in force in a year, whatever adjustment or extension it had."""
    ends = []
    for member in members:
        after_priority = member.priority_date and str(int(member.priority_date[:4]) + 1)
        if filed := member.filing_date or member.publication_date or after_priority:  # at the latest
            adjustment = _LONG_ADJUSTMENT * (filed >= _ADJUSTED_SINCE)
            ends.append(_term_start(filed, member.priority_date) + _LONGEST_LIFE + adjustment)
        if member.publication_date and office(member.id) == "US":
            ends.append(int(member.publication_date[:4]) + _FORMER_US_TERM)
    return bool(ends) and max(ends) < year


def export_day(patents: Iterable[Patent], data_date: str) -> date | None:
    """The day from which a column of remaining life counts. Unadjusted terms all point to it; else the data's date."""
    days = Counter(
        date.fromisoformat(patent.filing_date) + timedelta(round(PATENT_TERM * 365.25) - left)
        for patent in patents
        if len(patent.filing_date) == len("2000-01-01") and (left := _days_left(patent))
    )
    day, agreeing = next(iter(days.most_common(1)), (None, 0))
    if day and agreeing >= _MIN_AGREEING and day.isoformat() >= data_date[:4]:
        return day
    return date.fromisoformat(f"{data_date}-07-01"[:10]) if data_date else None


def _term_start(filed: str, priority: str) -> int:
    # Priority lasts a year. What is filed later is a continuation, a divisional or a national phase, and its term
    # runs from the filing of its parent.
    return min(int(filed[:4]), int((priority or filed)[:4]) + 1)


def _term_ends(patents: Iterable[Patent]) -> list[int]:
    return [year for patent in patents if (year := term_end(patent))]


def stated_year(patent: Patent, exported: date | None) -> int | None:
    """From the export's own column of expiry dates, or of the days that are left."""
    cells = map(patent.columns.__getitem__, _expiry_headings(*patent.columns))
    dates = (iso_date(it) for cell in cells for part in re.split(r"[;|\n]", cell) for it in written_dates(part))
    if years := [int(found[:4]) for found in dates if found]:
        # Years of two digits are read as past ones.
        return max(year + 100 * (year < (patent.year or 0)) for year in years)
    left = _days_left(patent)
    return (exported + timedelta(left)).year if left and exported else None


def _days_left(patent: Patent) -> int:
    cells = map(patent.columns.__getitem__, _life_headings(*patent.columns))
    return next((int(days[1]) for cell in cells if (days := _DAYS.match(cell))), 0)


@lru_cache(maxsize=10_000)
def _expiry_headings(*headings: str) -> list[str]:
    return [it for it in headings if _EXPIRY_HEADING.search(it) and not _NOT_THE_TERM.search(it)]


@lru_cache(maxsize=10_000)
def _life_headings(*headings: str) -> list[str]:
    return list(filter(_LIFE_HEADING.search, headings))
