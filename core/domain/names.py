"""Owners' and inventors' names, parted from each other and from the addresses that databases append."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from .countries import country_code
from .numbers import OFFICES


class Party(NamedTuple):
    """An owner or an inventor. `country` is a two-letter code, or empty if the name came without one."""

    name: str
    country: str = ""


# Espacenet puts a wide space before the country, which files saved again in a spreadsheet show garbled.
_BRACKETED_COUNTRY = re.compile(r"\s*(?:‰Ûâ|â€‚)?\[([A-Z]{2})\]")
_SPACED_COUNTRY = re.compile(r"\s\s([A-Z]{2})$")
_LAST_PARENTHESIS = re.compile(r"(?<=.)\(((?:[^()]|\([^()]*\))*)\)$")
# Derwent's code for the owner, and Lens's date of the assignment.
_REMARK = re.compile(r"[A-Z\d&. -]{2,4}-(?:[A-Z]|Non-standard|Individual|Soviet Institute)|\d{4}-\d\d-\d\d")
_LEGAL_FORM = re.compile(
    r"(?:^|[ ,])(?:inc|incorporated|ltda?|limited|l\.? ?l\.? ?[cp]|l\.?p|co|corp|corporation|company|plc|gmbh|mbh|ag|kg"
    r"|kgaa|se|ab|oyj?|a/?s|s\.?a\.?s?|s\.?l|s\.?p\.?a|s\.?r\.?l|[bn]\.?v|e\.v|k\.?k|pty|univ|university)\.?$",
    re.IGNORECASE,
)
_US_STATES = frozenset(
    re.findall(
        r"\w\w",
        "AK AL AR AZ CO CT DC FL GA HI IA ID KS KY LA MA MD ME MI MN MO MS MT NC ND NE NH NJ NM NV NY OH OK OR PA RI "
        "SC SD TN TX UT VA VT WA WI WV WY",  # less CA, DE, IL and IN, which are also countries with many patents
    )
)
# Less the codes that are more often a legal form, a title or a given name.
_PLAIN_COUNTRIES = OFFICES - {"AL", "BO", "CO", "JO", "KG", "LI", "LU", "MA", "MD", "PA", "SA", "SE", "SU", "YU"}
_NO_NAMES = re.compile(
    r"n/?a|nan|none|null|unknown|-+|et al\.?|the designation of the inventor .*|不公告发明人|.求不公布姓名"
    r"|\([A-Z]{2,4}\d[\d/-]{4,}\)",  # Orbit heads a list of names with the publication that has them
    re.IGNORECASE,
)

# J-PlatPat parts names with a plain comma. Inside a Japanese name the comma is a wide one.
_BETWEEN_NAMES = re.compile(r";;|[|\n；]| / (?=\S\S)|(?<=[^\x00-\u2e7f]),(?=[^\x00-\u2e7f])")
_WORD = r"[A-ZÀ-ɏ][A-Za-zÀ-ɏ'’.-]*"
_SURNAME = re.compile(rf"(?:(?i:van|von|de[lnr]?|di|da|du|l[ae]|mc|st\.?) )*{_WORD}(?:,? (?i:jr|sr|ii|iii|iv)\.?)?")
_GIVEN_NAMES = re.compile(rf"{_WORD}(?: {_WORD}){{0,3}}")
_INITIAL = re.compile(r"(?:^| )[A-Z]\.(?: |$)")
_LONGEST_NAME = 400


def parties_in(text: str, *, people: bool = False) -> list[Party]:
    """The names in a list. `CORRELL; JOHN D.` is one person. `people` says that none is an organisation."""
    parties = []
    for part in _BETWEEN_NAMES.split(text):
        parties += _parted_at_semicolons(part, people, ";;" in text) if ";" in part else [party_of(part)]
    return [party for party in parties if party.name and not _NO_NAMES.fullmatch(party.name)]


@lru_cache(maxsize=100_000)
def party_of(written: str) -> Party:
    """One name without its address, its country tag or a database's remark."""
    name, country = written.strip(), ""
    if len(name) > _LONGEST_NAME:
        return Party(" ".join(name.split()))
    if "[" in name and (tag := _BRACKETED_COUNTRY.search(name)):
        name, country = _BRACKETED_COUNTRY.sub(" ", name), tag[1]
    elif (tag := _SPACED_COUNTRY.search(name, len(name) - 4)) and _is_plain_country(tag[1], name[: tag.start()]):
        name, country = name[: tag.start()], tag[1]
    elif name.endswith(")"):
        name, country = _before_parenthesis(name)
    elif "," in name:
        name, country = _before_address(name)
    return Party(" ".join(name.split()).removesuffix(" et al."), country)


@lru_cache(maxsize=100_000)
def person_key(name: str) -> tuple[str, ...]:
    """What `VALE ADA B` and `Ada Vale` have in common. Initials count only where they stand for the given names."""
    letters = "".join(it for it in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(it))
    words = sorted(re.findall(r"\w+", letters))
    whole = [word for word in words if len(word) > 1]
    return tuple(whole if len(whole) > 1 else words)


def _parted_at_semicolons(text: str, people: bool, has_other_separator: bool) -> list[Party]:
    """The USPTO writes a person as `Surname; Given names`, and other databases pass that on."""
    pieces = [party_of(piece) for piece in text.split(";") if piece.strip()]
    parties: list[Party] = []
    while pieces:
        party = pieces.pop(0)
        if pieces and not party.country and _GIVEN_NAMES.fullmatch(given := pieces[0].name):
            is_pair = has_other_separator and not parties and len(pieces) == 1
            is_person = _SURNAME.fullmatch(party.name) and (
                _INITIAL.search(given) or (people and " " not in party.name)
            )
            if (is_pair or is_person) and not _LEGAL_FORM.search(given) and not _LEGAL_FORM.search(party.name):
                party = Party(f"{given} {party.name}", pieces.pop(0).country)
        parties.append(party)
    return parties


def _is_plain_country(code: str, name: str) -> bool:
    """Whether two letters after a name are a country. `SE` is one after `VOLVO AB`, but not after `BASF`."""
    return code in _PLAIN_COUNTRIES or (code == "SE" and bool(_LEGAL_FORM.search(name.strip())))


def _before_parenthesis(written: str) -> Party:
    if not (found := _LAST_PARENTHESIS.search(written)):
        return Party(written)
    name, inside = written[: found.start()], found[1].strip()
    *places, last = (part.strip() for part in inside.split(","))
    if _REMARK.fullmatch(inside):
        return Party(name)
    if inside.endswith(("...", "…")):  # KIPRIS cuts its addresses short
        first = inside.rstrip(".… ").partition(" ")[0]
        return Party(name, country_code(first) or ("KR" if first.endswith(("시", "도")) else ""))
    if len(places) == 1 and (last in _US_STATES or last == "CA"):  # “Toronto, CA” is written like “Palo Alto, CA”
        return Party(name, "" if last == "CA" else "US")
    is_country = len(last) == 2 and (last == country_code(last) if places else _is_plain_country(last, name))
    return Party(name, last) if is_country else Party(written)


def _before_address(written: str) -> Party:
    """From `Siemens AG, 80333 München, DE`, or Derwent's `PAYPAL INC.,San Jose,CA,US`."""
    *parts, code = written.split(",")
    if len(country := code.strip()) != 2 or country != country_code(country):
        return Party(written)
    if code == country and len(parts) > 1:
        kept = next((n for n, part in enumerate(parts) if n and part[:1] != " " and not _is_suffix(part)), len(parts))
        return Party(",".join(parts[:kept]), country)
    kept = 1 + max((n for n, part in enumerate(parts[:3]) if _LEGAL_FORM.search(part.strip())), default=0)
    is_surname = kept == 1 and _SURNAME.fullmatch(parts[0])
    if is_surname and len(parts) > 1 and _GIVEN_NAMES.fullmatch(parts[1].strip()):
        kept = 2
    name = ",".join(parts[:kept])
    is_address = len(parts) > kept or (_is_plain_country(country, name) and not (is_surname and kept == 1))
    return Party(name, country) if is_address else Party(written)


def _is_suffix(part: str) -> bool:
    return bool(_LEGAL_FORM.fullmatch(part))
