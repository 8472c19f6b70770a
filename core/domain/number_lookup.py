"""Whether typed text is a patent's number, and which patents of a collection have it."""

import re
import unicodedata
from collections.abc import Collection
from contextlib import suppress

from .errors import InputError
from .numbers import looks_like_number, office, patent_id, publication_id, without_kind
from .wording import listed

# Without a country, a shorter number is more often a year, a standard or a cell size such as 18650.
_LEAST_DIGITS = 6
_LONGEST_NUMBER = 300  # a link
_BETWEEN_NUMBERS = re.compile(r"[\n;]|, +(?=\D|\d{4}|\d\d?,)")
_WORDS_AROUND = re.compile(r"(?<!/)\b(?:PAT(?:ENT)?|(?:PUB|APP)(?:LICATION)?|N[OR](?=[.:])|NUMBER)\b[.:]?|[#№]")


def patents_numbered(text: str, ids: Collection[str]) -> list[str]:
    """The ids that a typed number, or a list of numbers, stands for. Empty if the text is words.

    Country, kind code, punctuation and letter case are optional. A number that none has raises `InputError`.
    """
    if text.strip() in ids:
        return [text.strip()]
    found: dict[str, list[str]] = {}
    for typed in filter(None, map(str.strip, _BETWEEN_NUMBERS.split(text))):
        number = _tidied(typed)
        if len(number) > _LONGEST_NUMBER or not re.search(r"\d", number):
            return []
        found[typed] = _matching(number, ids)
        if not (found[typed] or _is_number(number)):
            return []
    if missing := [typed for typed, matches in found.items() if not matches]:
        raise InputError(f"No patent here has the number {listed(missing)}. Check it, or type words instead.")
    return list(dict.fromkeys(id_ for matches in found.values() for id_ in matches))


def patent_numbered(text: str, ids: Collection[str]) -> str | None:
    """`patents_numbered` where only one patent will do. Its publications under several kind codes count as one."""
    found = patents_numbered(text, ids)
    if len(set(map(without_kind, found))) > 1:
        raise InputError(f"That could be {listed(found)}. Give one number, with its country.")
    return found[0] if found else None


def _tidied(typed: str) -> str:
    """Less what comes along when a number is copied: invisible characters, quotes, and words such as “Patent No.”."""
    visible = "".join(sign for sign in typed if unicodedata.category(sign) != "Cf").replace("№", "#")
    bare = _WORDS_AROUND.sub(" ", unicodedata.normalize("NFKC", visible).upper())
    return " ".join(re.sub(r"\bU\. ?S\.", "US", bare).split()).strip(" .,:\"'“”‘’[]()").replace("(", "")


def _is_number(number: str) -> bool:
    digits = sum(map(str.isdigit, number))
    return bool(office(patent_id(number))) or (looks_like_number(number) and digits >= _LEAST_DIGITS)


def _matching(number: str, ids: Collection[str]) -> list[str]:
    """The closest of: the same characters, the same publication, the same number under any kind code."""
    readings = set(_readings(number, [""]))
    if not readings and _is_number(number):
        readings = set(_readings(number, {id_[:2] for id_ in ids}))
    stems = {without_kind(reading) for reading in readings}
    stems |= {stem[2:] for stem in stems}  # the collection's own numbers may lack their country
    starts, squeezed = tuple(stems), _squeezed(number)
    alike = [id_ for id_ in ids if id_.startswith(starts) and without_kind(id_) in stems]
    exact = {without_kind(id_) for id_ in alike if id_ in readings}
    closest = [id_ for id_ in alike if id_ in readings or without_kind(id_) not in exact]
    return sorted(closest or (id_ for id_ in ids if _squeezed(id_) == squeezed))


def _readings(number: str, countries: Collection[str]) -> list[str]:
    readings = []
    for country in countries:
        with suppress(InputError):
            readings.append(publication_id(country + number))
    return readings


def _squeezed(text: str) -> str:
    return re.sub(r"[\W_]", "", text).upper()
