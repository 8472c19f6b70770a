"""Dates as tables spell them, turned into ISO form."""

import re
from collections.abc import Iterable
from datetime import date, timedelta
from functools import lru_cache
from typing import Literal

DateOrder = Literal["day-first", "month-first"]

_FIRST_YEAR, _LAST_YEAR = 1790, 2100
_SPREADSHEET_EPOCH = date(1899, 12, 30)
_TIME = re.compile(r"[T ]+\d{1,2}:\d\d.*")
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/. 年] ?(\d{1,2})(?:[-/. 月] ?(\d{1,2})[.日]?|月)?|(\d\d)(\d\d))?")
_YEAR_LAST = re.compile(r"(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4}|\d\d)")
_SERIAL = re.compile(r"(\d{5})(?:[.,]\d+)?")
# How the months begin in English, German, French, Spanish and Swedish.
_MONTHS = (
    ("jan", "ene"), ("feb", "fév", "fev"), ("mar", "mär", "mrz"), ("apr", "avr", "abr"), ("may", "mai", "maj"),
    ("jun", "juin"), ("jul", "juil"), ("aug", "aoû", "aou", "ago"), ("sep",), ("oct", "okt"), ("nov",),
    ("dec", "dez", "déc", "dic"),
)  # fmt: skip


@lru_cache(maxsize=100_000)
def iso_date(text: str, order: DateOrder | None = None) -> str | None:
    """The ISO date, or just the year where day or month is missing or ambiguous. None if it is no date."""
    text = _bare(text)
    if found := _YEAR_FIRST.fullmatch(text):
        return _checked(int(found[1]), int(found[2] or found[4] or 0), int(found[3] or found[5] or 0))
    if found := _YEAR_LAST.fullmatch(text):
        first, second, year = int(found[1]), int(found[3]), _full_year(found[4])
        if is_ambiguous(text) and not order:
            return _checked(year, 0, 0)
        day_first = (_evident_order(text) or order) == "day-first"
        return _checked(year, second, first) if day_first else _checked(year, first, second)
    if found := _SERIAL.fullmatch(text):
        day = _SPREADSHEET_EPOCH + timedelta(days=int(found[1]))
        return _checked(day.year, day.month, day.day)
    return _with_month_name(text)


def is_ambiguous(text: str) -> bool:
    """Whether a date reads differently with the day first and with the month first, as `01/02/2024` does."""
    found = _YEAR_LAST.fullmatch(_bare(text))
    return found is not None and int(found[1]) != int(found[3]) and not _evident_order(text)


def evident_orders(texts: Iterable[str]) -> set[DateOrder]:
    """The orders that some of these dates prove, such as day first for `25/04/13`."""
    return {order for text in texts if (order := _evident_order(text))}


def _bare(text: str) -> str:
    return re.sub(r"^(\d{4}|\d{8})\.0$", r"\1", _TIME.sub("", text.strip()[:100]))


def _evident_order(text: str) -> DateOrder | None:
    if not (found := _YEAR_LAST.fullmatch(_bare(text))):
        return None
    if int(found[3]) > 12:
        return "month-first"
    # The countries that write dates with points all put the day first.
    return "day-first" if int(found[1]) > 12 or found[2] == "." else None


def _with_month_name(text: str) -> str | None:
    words = re.findall(r"[^\W\d_]{3,}", text.casefold())
    numbers = re.findall(r"\d+", text)
    if len(words) != 1 or len(numbers) not in {1, 2}:
        return None
    month = next((number for number, starts in enumerate(_MONTHS, 1) if words[0].startswith(starts)), None)
    *day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
    if not month or len(year) not in ({2, 4} if day else {4}) or (day and len(day[0]) > 2):
        return None
    return _checked(_full_year(year), month, int(day[0]) if day else 0)


def _full_year(digits: str) -> int:
    if len(digits) == 4:
        return int(digits)
    # A patent's dates lie in the past.
    return int(digits) + (2000 if 2000 + int(digits) <= date.today().year + 1 else 1900)


def _checked(year: int, month: int, day: int) -> str | None:
    if not _FIRST_YEAR <= year <= _LAST_YEAR or month > 12:
        return None
    try:
        return date(year, month, day).isoformat() if day else str(year)
    except ValueError:
        return None
