"""How cells list publication numbers and name their office, and which numbers an office can have."""

import re

from ...domain.countries import country_code
from ...domain.legal_status import ALIVE, family_status, legal_status
from ...domain.numbers import OFFICES
from ...domain.patents import MembersStatus

# A comma separates two numbers only before a country code: `7,654,321` is one.
NUMBER_SEPARATOR = re.compile(r", ?(?=[A-Z]{2}[ -]?[A-Z]{0,2}\d)")
# The kind of right, and then a year and a serial number, or a registration number and four zeros.
_KOREAN = re.compile(r"[12]0-?(?:(?:19[4-9]|20[0-3])\d-?\d{7}|\d{7}-?00-?00)")
_US_APPLICATION = re.compile(r"20[0-3]\d/?\d{7}")
_STATUS = re.compile(r" (?:Alive|Dead|Indeterminate)$", re.IGNORECASE)
_LISTED_STATUS = re.compile(r"(?<=[\dA-Z] )(?:alive|dead)\b", re.IGNORECASE)
# A PCT application is no right itself, so its state leaves nothing open.
_UNDECIDED_MEMBER = re.compile(r"\b(?!WO)[A-Z]{2,4}\d[\dA-Z]* indeterminate\b", re.IGNORECASE)
_PARTS = re.compile(r"([A-Z]{2})([A-Z]*)(\d+)([A-Z]\d?)?")
# An office's application numbers are mostly longer than its publication numbers can be.
_MOST_DIGITS = {"EP": 7, "GB": 7, "FR": 7, "CA": 7, "CN": 9, "TW": 9, "JP": 10, "WO": 10, "AU": 10, "KR": 11}
_US_GRANTS_OF_KIND_A_BELOW = 6_200_000
_US_GRANTS_BELOW = 15_000_000


def implied_office(number: str, kind: str = "") -> str:
    """The office of a number that names none, where only one writes its numbers and kind codes so."""
    if kind in {"A1", "A2", "A9"} and _US_APPLICATION.fullmatch(number):
        return "US"
    return "KR" if _KOREAN.fullmatch(number) else ""


def without_status(item: str) -> str:
    """A number from a list that gives each its state: `US7654321B2 Alive`."""
    return _STATUS.sub("", item)


def listed_status(members: str) -> MembersStatus:
    """What the states in such a list come to."""
    status = family_status(map(legal_status, _LISTED_STATUS.findall(members)))
    return "unknown" if status not in ALIVE and _UNDECIDED_MEMBER.search(members) else status


def is_possible(id: str) -> bool:
    """Whether an office could have published this number. `US76486901A` is an application's."""
    if not (parts := _PARTS.fullmatch(id)):
        return bool(id)
    code, series, digits, kind = parts.groups()
    if code != "US" or series:
        return len(digits) <= _MOST_DIGITS.get(code, len(digits))
    if len(digits) == 11:
        return kind not in {"A", "P"}
    return int(digits) < (_US_GRANTS_OF_KIND_A_BELOW if kind == "A" else _US_GRANTS_BELOW)


def office_named(cell: str) -> str:
    """The office whose code or country a cell gives; empty if there is none."""
    code = cell.upper() if len(cell) == 2 and cell.isascii() else country_code(cell[:60]) if cell else ""
    return code if code in OFFICES else ""
