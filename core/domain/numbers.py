"""Publication numbers, and the patents that a typed one stands for.

Every spelling becomes the form in Google Patents' addresses, such as `US20190081352A1`.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import lru_cache

from .errors import InputError
from .office_numbers import OFFICES_WITH_RULES, Serial, in_latin_letters, standard_serial
from .patents import Patent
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

# Singapore's numbers end in a check letter, and India's have the branch office in the middle.
_DIGITS = r"1[01]20\d{7}[P-Y]|\d{1,14}(?:[A-Z]{2,5}\d{1,6})?"
_NUMBER = re.compile(rf"(?P<series>[A-Z]{{0,3}})(?P<digits>{_DIGITS})(?P<kind>[A-Z]\d?)?", re.ASCII)
_ID = re.compile(r"(?P<office>[A-Z]{2})" + _NUMBER.pattern, re.ASCII)
_ANY_OFFICE = "|".join(sorted({*OFFICES, FICTIONAL_OFFICE}))
# The usual spelling, which needs no tidying.
_PLAIN = re.compile(rf"({_ANY_OFFICE}) ?((?:\d{{1,9}}|[1-9]\d*)(?: ?[A-Z]\d?)?)", re.ASCII)
_MAY_BE_RESPELT = f"JP|KR|WO|(?:{'|'.join(OFFICES_WITH_RULES)})0"
_NEVER_RESPELT = re.compile(
    rf"US|EP|(?!{_MAY_BE_RESPELT})(?:{_ANY_OFFICE})(?:\d{{1,9}}|[1-9]\d*)(?:[A-Z]\d?)?$", re.ASCII
)
_NUMBER_SHAPE = re.compile(r"(?:[A-Z]{1,4}[ ./-]{0,2}){0,2}\d[\d ,./-]{2,20}\d(?:[ -]?\(?[P-Y]?[A-Z]\d?\)?)?\*?")
# The id of a row that had no number: a digest of its text, and an ending that tells it from others with that text.
_CONTENT_ID = re.compile(r"(row-[0-9a-f]{12})(?:-|$)")
_LINK = re.compile(r"(?:PATENTS\.GOOGLE\.COM/PATENT|GOOGLE\.[A-Z.]{2,10}/PATENTS)/(\w+)")
_EXPONENT = re.compile(r"\d(?:[.,]\d+)?E\+\d+|\d[.,]\d+E\d\d")
_APPLICATION = re.compile(r"PCT.*|[特実意]願.*|(?:US ?)?\d\d/\d{3},?\d{3}|(?:CN|ZL|DE|EP)? ?[\d ]{8,15}\.[\dX]A?")
_INDIAN = re.compile(r"(\d{1,5})/(DE|MU|CH|KO)[A-Z]*?(NP)?/(\d{4})")
_PUNCTUATION = re.compile(r"[\s,./*()_\-‐-―−]")
# DEPATISnet fills every number up to twelve places.
_PADDING = re.compile(r"^(?=0[\dA-Z]{10}\d(?:[A-Z]\d?)?$)0+(?=.*\d)")
_ONE_DIGIT_ERA_YEAR = re.compile(r"^[ -]?([HS]) ?(\d)[ /-]")
_US_IN_WORDS = re.compile(r"^U\.? ?S\.? ?(?:PAT(?:ENT|\.)? ?)?(?:NO\.? ?)?")
# “1. ”, “2) ” or a bullet before an entry of a list.
_LIST_MARK = re.compile(r"^(?:[(\[]?\d{1,4}[.)\]:]\s*(?=[^\W\d]{2})|[(\[]?\d{1,4}[.)\]]\s+|[•·*–-]\s+)")

# Without a country, a shorter number is more often a year, a standard or a cell size such as 18650.
_LEAST_DIGITS = 6
_LONGEST_NUMBER = 300  # a link
_BETWEEN_NUMBERS = re.compile(r"[\n;]|, +(?=\D|\d{4}|\d\d?,)")
_WORDS_AROUND = re.compile(r"(?<!/)\b(?:PAT(?:ENT)?|(?:PUB|APP)(?:LICATION)?|N[OR](?=[.:])|NUMBER)\b[.:]?|[#№]")


def publication_id(text: str, country: str = "", kind: str = "") -> str:
    """The id for a written number. `country` and `kind` stand in where the number does not state its own."""
    office_code, rest = plain.group(1, 2) if (plain := _PLAIN.fullmatch(text)) else _office_and_rest(text, country)
    if not (number := _NUMBER.fullmatch(rest.replace(" ", ""))):
        raise InputError(f"“{text}” is not a publication number, such as US7654321B2.")
    kind = number["kind"] or (kind.strip().upper() if kind and re.fullmatch(r"\s*[A-Za-z][0-9]?\s*", kind) else "")
    serial = standard_serial(office_code, Serial(number["series"], number["digits"], kind))
    if office_code == "US":
        _check_us(text, serial)
    return office_code + "".join(serial)


def patent_id(text: str) -> str:
    """The publication id where the text is clearly a number; otherwise the text, which is the user's own id."""
    text = text.strip()
    number = _ID.fullmatch(_id_or_empty(text))
    return number[0] if number and number["office"] != FICTIONAL_OFFICE and _is_unmistakable(number) else text


def present_spelling(id: str) -> str:
    """A stored id as it would be read today: `JP6574260B2` for `JP06574260B2`."""
    return id if _NEVER_RESPELT.match(id) else _cached_id(id)


def without_kind(id: str) -> str:
    """An id less its kind code: `US7654321` for `US7654321B2`. Users' own ids are left whole."""
    number = _parsed(id)
    return id[: number.end("digits")] if number else id


def kind_code(id: str) -> str:
    """Such as `B2`; empty for users' own ids."""
    number = _parsed(id)
    return (number and number["kind"]) or ""


def office(id: str) -> str:
    """The two-letter code of the office that published it; empty for users' own ids."""
    number = _parsed(id)
    return number["office"] if number else ""


def is_own_id(id: str) -> bool:
    """Whether an id is the user's own, such as `17`, `P-1` or `PA001`, and so not unique across files."""
    number = _parsed(id)
    return not number or (not _is_unmistakable(number) and len(number["digits"].lstrip("0")) <= 4)


def content_digest(id: str) -> str:
    """The part of an id that was made from a row's text, for want of a number. Empty for any other id."""
    return made[1] if (made := _CONTENT_ID.match(id)) else ""


def google_patents_url(id: str) -> str | None:
    """The address of a real publication's English page."""
    return f"https://patents.google.com/patent/{id}/en" if office(id) in OFFICES else None


def lost_digits(text: str) -> bool:
    """Whether a spreadsheet has rounded this number to exponent form, as in `2.01901E+10`."""
    return bool(_EXPONENT.fullmatch(text.strip().upper()))


def looks_like_number(text: str) -> bool:
    """Whether the text has the shape of a patent number, with or without a country, usable or not."""
    written = _standard_letters(text[:_LONGEST_NUMBER])
    return bool(_NUMBER_SHAPE.fullmatch(written) or lost_digits(written) or _LINK.search(written[:100]))


def full_ids(ids: Iterable[str]) -> dict[str, str]:
    """From each id without its ending, such as a kind code, to the id with it, where only one of these ids fits."""
    candidates: dict[str, set[str]] = {}
    for id in ids:
        if (short := content_digest(id) or without_kind(id)) != id:
            candidates.setdefault(short, set()).add(id)
    return {short: found.pop() for short, found in candidates.items() if len(found) == 1}


def spellings_of(known: Collection[str], ids: Iterable[str]) -> dict[str, str]:
    """From each of the ids to the known one that differs only in spelling, or in having a kind code or country."""
    if not known or not (unknown := [id for id in ids if id not in known]):
        return {}
    stored = {new: id for id in known if (new := present_spelling(id)) != id and new not in known}
    found = {id: stored[id] for id in unknown if id in stored}
    found = {id: stored.get(it, it) for id, it in _by_kind({*known, *stored}, unknown).items()} | found
    unknown = [id for id in unknown if id not in found]
    return found | _by_country(known, unknown) | {id: bare for bare, id in _by_country(unknown, known).items()}


def patents_numbered(text: str, ids: Collection[str], records: Collection[Patent] = ()) -> list[str]:
    """The ids that a typed number, or a list of numbers, stands for. Empty if the text is words.

    Country, kind code, punctuation and letter case are optional. A number that is no id stands for those of the
    `records` that list it as a family member. A number that none has raises `InputError`.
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
        found[typed] = found[typed] or _listing(number, records)
    if missing := [typed for typed, matches in found.items() if not matches]:
        raise InputError(f"No patent here has the number {listed(missing)}. Check it, or type words instead.")
    return list(dict.fromkeys(id_ for matches in found.values() for id_ in matches))


def patent_numbered(text: str, ids: Collection[str], records: Collection[Patent] = ()) -> str | None:
    """`patents_numbered` where only one patent will do. Its publications under several kind codes count as one."""
    found = patents_numbered(text, ids, records)
    if len(set(map(without_kind, found))) > 1:
        raise InputError(f"That could be {listed(found)}. Give one number, with its country.")
    return found[0] if found else None


_cached_id = lru_cache(maxsize=2**17)(patent_id)


def _standard_letters(text: str) -> str:
    """In capitals and Latin letters, without the mark of a list's entry."""
    written = _LIST_MARK.sub("", unicodedata.normalize("NFKC", text).strip().upper())
    return written if written.isascii() else in_latin_letters(written)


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


def _office_and_rest(text: str, country: str) -> tuple[str, str]:
    """The office of a number in any spelling, and the rest without its punctuation and padding."""
    written = _standard_letters(text)
    if link := _LINK.search(written):
        written = link[1]
    if written.endswith(".0") and written[:-2].isdigit():  # spreadsheets add .0 to whole numbers
        written = written[:-2]
    _refuse_other_numbers(text, written)
    office_code, rest = _split_office(text, written, country.strip().upper())
    if office_code == "IN" and (indian := _INDIAN.fullmatch(rest)):
        rest = f"{indian[4]}{indian[2][0] + 'N' if indian[3] else indian[2]}{indian[1]:0>5}"
    if office_code == "JP":
        rest = _ONE_DIGIT_ERA_YEAR.sub(r"\g<1>0\2", rest)
    return office_code, _PADDING.sub("", _PUNCTUATION.sub("", rest))


def _split_office(text: str, written: str, country: str) -> tuple[str, str]:
    written = _US_IN_WORDS.sub("US", written)
    if (code := written[:2]) in OFFICES or code == FICTIONAL_OFFICE:
        return code, written[2:].lstrip().removeprefix(code)  # citations often repeat it, as in “WOWO 94/03095”
    if not re.match(r"[A-Z]{0,2}[\s.-]*\d", written):
        raise InputError(f"“{text}” is not a publication number, such as US7654321B2.")
    if not country:
        raise InputError(f"“{text}” does not say which country it is from. Add the country code, as in US7654321.")
    if country not in OFFICES:
        raise InputError(f"“{country}” is not the code of a patent office, such as US or EP.")
    return country, written


def _check_us(text: str, serial: Serial) -> None:
    digits = serial.digits
    if not digits.isdigit() or (serial.series and serial.series not in _US_SERIES):
        raise InputError(f"“{text}” is not a US publication number, such as US7654321B2.")
    if len(digits) > 8 and not (len(digits) == 11 and digits.startswith("20")):
        raise InputError(f"“{text}” has {len(digits)} digits. US grants have up to 8, and published applications 11.")


def _tidied(typed: str) -> str:
    """Less what comes along when a number is copied: invisible characters, quotes, and words such as “Patent No.”."""
    visible = "".join(sign for sign in typed if unicodedata.category(sign) != "Cf").replace("№", "#")
    bare = _WORDS_AROUND.sub(" ", _standard_letters(visible))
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
    alike = {
        id_: now for id_ in ids if (now := present_spelling(id_)).startswith(starts) and without_kind(now) in stems
    }
    exact = {without_kind(now) for now in alike.values() if now in readings}
    closest = [id_ for id_, now in alike.items() if now in readings or without_kind(now) not in exact]
    return sorted(closest or (id_ for id_ in ids if _squeezed(id_) == squeezed))


def _listing(number: str, records: Collection[Patent]) -> list[str]:
    """For each family member with this number, the first record that lists it."""
    listed_by = {member: record.id for record in reversed(list(records)) for member in record.family_members}
    return [listed_by[member] for member in _matching(number, listed_by)]


def _squeezed(text: str) -> str:
    return re.sub(r"[\W_]", "", text).upper()
