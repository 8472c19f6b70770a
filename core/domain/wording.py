"""Counts, dates, lists and shortened text for messages, and names for downloads."""

import re
from collections.abc import Sequence
from datetime import date

from babel import Locale
from babel.dates import format_date

# A family's list stands beside each member, so without a limit a table grows with the square of the family.
MOST_IN_A_CELL = 50
_ENGLISH = Locale("en")
_Y_AFTER_CONSONANT = re.compile(r"(?<=[^aeiou])y$")


def counted(number: int, noun: str, plural: str = "") -> str:
    """`1 patent`, `1,200 families`. Any other `plural` is given."""
    return f"{number:,} {noun if number == 1 else plural or _Y_AFTER_CONSONANT.sub('ie', noun) + 's'}"


def listed(names: Sequence[str], most: int = 5, last: str = "and") -> str:
    """`A, B and C`, with a count in place of the names past `most`."""
    shown = [*names[:most], f"{len(names) - most:,} more"] if len(names) > most else list(names)
    return f" {last} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def paragraph(*sentences: object) -> str:
    """The sentences that apply. One that does not is any false value, as `count and f"{count} are left."` gives."""
    return " ".join(str(sentence) for sentence in sentences if sentence)


def ordinal(number: int) -> str:
    """`2nd`, `11th`."""
    return f"{number:,}" + {"one": "st", "two": "nd", "few": "rd"}.get(_ENGLISH.ordinal_form(number), "th")


def day_in_words(day: str) -> str:
    """`2024-03-09` as `9 March 2024`. A bare year stays as it is."""
    return day if len(day) < len("2024-03-09") else format_date(date.fromisoformat(day), "d MMMM y", _ENGLISH)


def shortened(text: str, most: int) -> str:
    """A text, cut with an ellipsis if it is longer than `most`."""
    return text if len(text) <= most else f"{text[: most - 1].rstrip()}…"


def in_a_cell(values: Sequence[str]) -> str:
    """`A; B; C`, with a count in place of the values past `MOST_IN_A_CELL`."""
    more = len(values) - MOST_IN_A_CELL
    return "; ".join(values) if more <= 0 else "; ".join([*values[:MOST_IN_A_CELL], f"and {more:,} more"])


def file_name(title: str, suffix: str) -> str:
    """A name for a download that every system accepts."""
    return ("-".join(re.findall(r"\w+", title.lower()))[:60] or "project") + suffix
