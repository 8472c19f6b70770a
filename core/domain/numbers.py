"""Publication numbers, and the patents that a typed one stands for.

Every spelling becomes the form in Google Patents' addresses, such as `US20190081352A1`.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable

from .errors import InputError
from .wording import listed

FICTIONAL_OFFICE = "XX"
# WIPO ST.3 codes of the offices, past and present, whose publications are in the large databases.
_OFFICE_CODES = """
    AE AL AM AP AR AT AU AZ BA BE BG BH BN BO BR BY CA CH CL CN CO CR CS CU CY CZ DD DE DK DO DZ EA EC EE EG EM EP ES
    FI FR GB GC GE GR GT HK HN HR HU IB ID IE IL IN IR IS IT JO JP KE KG KH KR KZ LA LI LT LU LV MA MC MD ME MK MN MO
    MT MW MX MY NI NL NO NZ OA PA PE PH PK PL PT PY QA RO RS RU SA SE SG SI SK SM SU SV TH TJ TM TN TR TT TW UA US UY
    UZ VE VN WO YU ZA ZM ZW
"""
OFFICES = frozenset(_OFFICE_CODES.split())
# `ID-00017` and `NO-00017` are more often somebody's own ids than Indonesian or Norwegian patents.
_UNMISTAKABLE_OFFICES = frozenset({"US", "EP", "WO", "JP", "KR", "CN", "DE", "GB", "FR", "CA", "AU", "TW", "RU", "ES"})
_US_SERIES = ("D", "RE", "PP", "H", "T", "X", "RX", "AI")
# The first US designs and reissues of 2001, when kind codes gained a digit.
_US_FIRST_WITH_DIGIT = {("D", "S"): 435_713, ("RE", "E"): 37_006}

_NUMBER = re.compile(r"(?P<series>[A-Z]{0,3})(?P<digits>\d{1,14}(?:[A-Z]{2,5}\d{1,6})?)(?P<kind>[A-Z]\d?)?", re.ASCII)
_ID = re.compile(r"(?P<office>[A-Z]{2})" + _NUMBER.pattern, re.ASCII)
_NUMBER_SHAPE = re.compile(r"(?:[A-Z]{1,4}[ ./-]{0,2}){0,2}\d[\d ,./-]{2,20}\d(?:[ -]?\(?[A-Z]\d?\)?)?\*?")
# The id of a row that had no number: a digest of its text, and an ending that tells it from others with that text.
_CONTENT_ID = re.compile(r"(row-[0-9a-f]{12})-")
_LINK = re.compile(r"(?:PATENTS\.GOOGLE\.COM/PATENT|GOOGLE\.[A-Z.]{2,10}/PATENTS)/(\w+)")
_EXPONENT = re.compile(r"\d(?:[.,]\d+)?E\+\d+|\d[.,]\d+E\d\d")
_APPLICATION = re.compile(r"PCT.*|(?:US ?)?\d\d/\d{3},?\d{3}|(?:CN|ZL|DE|EP)? ?[\d ]{8,15}\.[\dX]A?")
_INDIAN = re.compile(r"(\d{1,5})/(DE|MU|CH|KO)[A-Z]*?(NP)?/(\d{4})")

# Without a country, a shorter number is more often a year, a standard or a cell size such as 18650.
_LEAST_DIGITS = 6
_LONGEST_NUMBER = 300  # a link
_BETWEEN_NUMBERS = re.compile(r"[\n;]|, +(?=\D|\d{4}|\d\d?,)")
_WORDS_AROUND = re.compile(r"(?<!/)\b(?:PAT(?:ENT)?|(?:PUB|APP)(?:LICATION)?|N[OR](?=[.:])|NUMBER)\b[.:]?|[#№]")


def publication_id(text: str, country: str = "", kind: str = "") -> str:
    """The id for a written number. `country` and `kind` stand in where the number does not state its own."""
    written = unicodedata.normalize("NFKC", text).strip().upper()
    if link := _LINK.search(written):
        written = link[1]
    written = re.sub(r"^(\d+)\.0$", r"\1", written)  # spreadsheets add .0 to whole numbers
    _refuse_other_numbers(text, written)
    office_code, rest = _split_office(text, written, country.strip().upper())
    if office_code == "IN" and (indian := _INDIAN.fullmatch(rest)):
        rest = f"{indian[4]}{indian[2][0] + 'N' if indian[3] else indian[2]}{indian[1]:0>5}"
    if not (number := _NUMBER.fullmatch(re.sub(r"[\s,./*()_\-‐-―]", "", rest))):
        raise InputError(f"“{text}” is not a publication number, such as US7654321B2.")
    series, digits = number["series"], number["digits"]
    kind = number["kind"] or (kind.strip().upper() if re.fullmatch(r"\s*[A-Za-z][0-9]?\s*", kind) else "")
    if office_code in _DIGIT_RULES and digits.isdigit():
        digits = _DIGIT_RULES[office_code](series, digits)
    if office_code == "US":
        kind = _us_kind(text, series, digits, kind)
    return f"{office_code}{series}{digits}{kind}"


def patent_id(text: str) -> str:
    """The publication id where the text is clearly a number; otherwise the text, which is the user's own id."""
    text = text.strip()
    number = _ID.fullmatch(_id_or_empty(text))
    return number[0] if number and number["office"] != FICTIONAL_OFFICE and _is_unmistakable(number) else text


def without_kind(id: str) -> str:
    """An id less its kind code: `US7654321` for `US7654321B2`. Users' own ids are left whole."""
    number = _parsed(id)
    return id.removesuffix(number["kind"] or "") if number else id


def office(id: str) -> str:
    """The two-letter code of the office that published it; empty for users' own ids."""
    number = _parsed(id)
    return number["office"] if number else ""


def is_own_id(id: str) -> bool:
    """Whether an id is the user's own, such as `17`, `P-1` or `PA001`, and so not unique across files."""
    number = _parsed(id)
    return not number or (not _is_unmistakable(number) and len(number["digits"].lstrip("0")) <= 4)


def google_patents_url(id: str) -> str | None:
    """The address of a real publication's English page."""
    return f"https://patents.google.com/patent/{id}/en" if office(id) in OFFICES else None


def lost_digits(text: str) -> bool:
    """Whether a spreadsheet has rounded this number to exponent form, as in `2.01901E+10`."""
    return bool(_EXPONENT.fullmatch(text.strip().upper()))


def looks_like_number(text: str) -> bool:
    """Whether the text has the shape of a patent number, with or without a country, usable or not."""
    return bool(_NUMBER_SHAPE.fullmatch(text.upper()) or lost_digits(text) or _LINK.search(text[:100].upper()))


def full_ids(ids: Iterable[str]) -> dict[str, str]:
    """From each id without its ending, such as a kind code, to the id with it, where only one of these ids fits."""
    candidates: dict[str, set[str]] = {}
    for id in ids:
        if (short := made[1] if (made := _CONTENT_ID.match(id)) else without_kind(id)) != id:
            candidates.setdefault(short, set()).add(id)
    return {short: found.pop() for short, found in candidates.items() if len(found) == 1}


def spellings_of(known: Collection[str], ids: Iterable[str]) -> dict[str, str]:
    """From each of the ids to the known one that differs from it only in having, or lacking, a kind code or country."""
    if not (unknown := [id for id in ids if id not in known]):
        return {}
    found = _by_kind(known, unknown)
    unknown = [id for id in unknown if id not in found]
    return found | _by_country(known, unknown) | {id: bare for bare, id in _by_country(unknown, known).items()}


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


def _id_or_empty(text: str, country: str = "") -> str:
    try:
        return publication_id(text, country)
    except InputError:
        return ""


def _by_kind(known: Collection[str], unknown: Collection[str]) -> dict[str, str]:
    longer = full_ids(known)
    shorter = {id: short for short, id in full_ids(unknown).items() if short in known}
    return {id: longer[id] for id in unknown if id in longer} | shorter


def _by_country(numbered: Collection[str], ids: Collection[str]) -> dict[str, str]:
    """From each of the ids that is a number without a country to the only one of `numbered` that it can mean."""
    bare = [id for id in ids if not office(id) and looks_like_number(id)]
    by_office: dict[str, set[str]] = defaultdict(set)
    for id in numbered if bare else ():
        by_office[office(id)].add(id)
    meanings = defaultdict(list)
    for country in OFFICES.intersection(by_office):
        completed = {id: number for id in bare if (number := _id_or_empty(id, country))}
        held = by_office[country]
        spelt = {number: number for number in held} | _by_kind(held, set(completed.values()) - held)
        for id in (id for id, number in completed.items() if number in spelt):
            meanings[id].append(spelt[completed[id]])
    return {id: found[0] for id, found in meanings.items() if len(found) == 1}


def _parsed(id: str) -> re.Match[str] | None:
    number = _ID.fullmatch(id)
    return number if number and (number["office"] in OFFICES or number["office"] == FICTIONAL_OFFICE) else None


def _is_unmistakable(number: re.Match[str]) -> bool:
    if number["kind"]:
        return len(number["digits"]) > 3
    return number["office"] in _UNMISTAKABLE_OFFICES and len(number["digits"]) > 4


def _refuse_other_numbers(text: str, written: str) -> None:
    if lost_digits(written):
        raise InputError(
            f"“{text}” was rounded by a spreadsheet, and its last digits are lost. "
            "Export the numbers again, into a column formatted as text."
        )
    if _APPLICATION.fullmatch(written):
        raise InputError(f"“{text}” is an application number. Use the publication number instead.")


def _split_office(text: str, written: str, country: str) -> tuple[str, str]:
    written = re.sub(r"^U\.? ?S\.? ?(?:PAT(?:ENT|\.)? ?)?(?:NO\.? ?)?", "US", written)
    if written[:2] in OFFICES or written[:2] == FICTIONAL_OFFICE:
        return written[:2], written[2:]
    if not re.match(r"[A-Z]{0,2}[\s.-]*\d", written):
        raise InputError(f"“{text}” is not a publication number, such as US7654321B2.")
    if not country:
        raise InputError(f"“{text}” does not say which country it is from. Add the country code, as in US7654321.")
    if country not in OFFICES:
        raise InputError(f"“{country}” is not the code of a patent office, such as US or EP.")
    return country, written


def _us_digits(series: str, digits: str) -> str:
    digits = digits.lstrip("0")
    if not series and len(digits) in {9, 10} and digits.startswith("20"):
        return digits[:4] + digits[4:].zfill(7)
    return digits


def _us_kind(text: str, series: str, digits: str, kind: str) -> str:
    if not digits.isdigit() or (series and series not in _US_SERIES):
        raise InputError(f"“{text}” is not a US publication number, such as US7654321B2.")
    if len(digits) > 8 and not (len(digits) == 11 and digits.startswith("20")):
        raise InputError(f"“{text}” has {len(digits)} digits. US grants have up to 8, and published applications 11.")
    first_with_digit = _US_FIRST_WITH_DIGIT.get((series, kind))
    return kind + "1" if first_with_digit and int(digits) >= first_with_digit else kind


def _wo_digits(series: str, digits: str) -> str:
    # The first international applications were published in 1978, so no short form starts with 19 or 20.
    if digits.startswith(("19", "20")) and len(digits) > 8:
        return digits[:4] + digits[4:].zfill(6)
    if len(digits) in {7, 8}:
        return ("19" if digits >= "78" else "20") + digits[:2] + digits[2:].zfill(6)
    return digits


def _jp_digits(series: str, digits: str) -> str:
    """Until 1999 the year is written by the imperial era, and the serial number is not padded."""
    if series or len(digits) != 10 or not 1971 <= (year := int(digits[:4])) <= 1999:
        return digits
    return (f"H{year - 1988:02}" if year > 1988 else f"S{year - 1925}") + digits[4:].lstrip("0")


def _kr_digits(series: str, digits: str) -> str:
    if len(digits) == 13 and digits.startswith(("1019", "1020", "2019", "2020")):
        return digits[2:]
    # The Korean office's own registration numbers end in four zeros.
    return digits[:9] if len(digits) == 13 and digits.endswith("0000") else digits


_DIGIT_RULES: dict[str, Callable[[str, str], str]] = {
    "US": _us_digits,
    "WO": _wo_digits,
    "KR": _kr_digits,
    "EP": lambda series, digits: digits.lstrip("0").zfill(7),
    "JP": _jp_digits,
    **dict.fromkeys(("DE", "RU"), lambda series, digits: digits.lstrip("0") or digits),
}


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
    readings = {_id_or_empty(number)} - {""}
    if not readings and _is_number(number):
        readings = {_id_or_empty(country + number) for country in {id_[:2] for id_ in ids}} - {""}
    stems = {without_kind(reading) for reading in readings}
    stems |= {stem[2:] for stem in stems}  # the collection's own numbers may lack their country
    starts, squeezed = tuple(stems), _squeezed(number)
    alike = [id_ for id_ in ids if id_.startswith(starts) and without_kind(id_) in stems]
    exact = {without_kind(id_) for id_ in alike if id_ in readings}
    closest = [id_ for id_ in alike if id_ in readings or without_kind(id_) not in exact]
    return sorted(closest or (id_ for id_ in ids if _squeezed(id_) == squeezed))


def _squeezed(text: str) -> str:
    return re.sub(r"[\W_]", "", text).upper()
