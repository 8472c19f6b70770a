"""Takes an owner's name apart: its words, its legal form, and what kind of owner it names."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from .names import party_of, person_key
from .owner_words import (
    LEADING_FORMS,
    LEGAL_FORMS,
    PLACES,
    PLAIN_FORMS,
    PUBLIC_BODY_WORDS,
    SHORT,
    SMALL_WORDS,
    is_pinyin,
    is_trade_word,
)

_LONGEST_FORM = max(map(len, LEGAL_FORMS))
_LONGEST_NAME = 500  # characters that are looked at; the time would grow with the square of the rest
# What follows the legal form and names nobody: `, a Delaware corporation`, `a subsidiary of Acme`.
_DESCRIPTION = re.compile(
    r"\b(inc|ltd|limited|llc|corp|corporation|company|co)\b\.?,? \(?an? (?:\w+ ){0,3}"
    r"(?:corp|corporation|company|subsidiary|liability|ltd)\b.*",
    re.IGNORECASE,
)
_ARTICLE = re.compile(r" \(?[aA][nN]? ")  # far quicker to look for than a whole description
_ACRONYM_IN_BRACKETS = re.compile(r"\s*\(([A-Z]{3,8})\)$")
_EAST_ASIAN_FORM = re.compile(
    r"(?:股份)?有限(?:责任|責任)?公司|公司$|株式[会會]社|(?:有限|合同)会社|(?:国立大学|国立研究開発|独立行政|学校)法人"
    r"|주식회사|유한(?:책임)?회사|(?:재단|학교)법인|가부시[키끼]\s?[가카]이샤|\([株有주유]\)"
)
_EAST_ASIAN_PUBLIC_BODY = re.compile("大[学學]|[学學]院|研究[所院]|[医醫病]院|機構|政府|대학|연구[원소]|기술원|병원")
# The offices romanise the Russian forms in many ways.
_RUSSIAN_FORMS = {
    "ooo": re.compile(r"\bobs\w{1,4}estvo s ogranich\w+ otve\w+(?: [jy]u\b)?|общество с ограниченной \w+"),
    "oao": re.compile(r"\botkrytoe ak\w+ obs\w{1,4}estvo|открытое акционерное общество"),
    "zao": re.compile(r"\bzakrytoe ak\w+ obs\w{1,4}estvo|закрытое акционерное общество"),
}
_LATIN_ACCENT = re.compile(r"(?<=[a-z])[\u0300-\u036f]+")
_LETTERS_WITHOUT_DECOMPOSITION = str.maketrans({"ø": "o", "ł": "l", "æ": "ae", "œ": "oe", "đ": "d", "ı": "i"})
_INITIALS = re.compile(r"\b[a-z](?: [a-z]\b)+")
_DOTTED_ENDING = re.compile(r"(?<=[ ,])(?:[A-Za-z]\.){1,3}[A-Za-z]\.?$")
_NOT_ALPHANUMERIC = re.compile(r"[^\w ]|_")
_MOST_WORDS_OF_A_PERSON = 5
_LATER_WORDS_OF_A_COMPANY = PLACES | PLAIN_FORMS
# What databases and analysts write in place of an owner.
_NOBODY = re.compile(
    r"\W*(?:(?:(?:private|independent|individual|other|various|unknown|no|unnamed) )*"
    r"(?:individual|inventor|person|applicant|assignee|owner)s?(?: owned| only| unknown)?"
    r"|individually owned|natural persons?|private|others?|various|misc(?:ellaneous)?|anonymous|blank|n/?a|none|unknown"
    r"|unassigned|not (?:assigned|available|applicable|known|given|listed|specified)"
    r"|privatperson(?:en)?|einzelanmelder|particuliers?|个人|個人|自然人|其他|その他|개인|기타)\W*",
    re.IGNORECASE,
)


class Kind(Enum):
    """What a name shows its owner to be."""

    COMPANY = auto()
    # A university, an institute, a hospital or a state body.
    PUBLIC_BODY = auto()
    PERSON = auto()
    # Bare words, such as `WANG WEI` or `DYNAMIT NOBEL`. They may be a person's.
    UNKNOWN = auto()


class OwnerName(NamedTuple):
    """`The Acme Laboratories Co., Ltd.` has the words `acme lab` and the legal form `ltd`."""

    words: tuple[str, ...]
    legal_form: str
    kind: Kind

    @property
    def stem(self) -> str:
        """The words without spaces, on which databases disagree. Initials stay apart: Paul A. is not Paula."""
        has_initial = self.kind is Kind.PERSON and min(map(len, self.words)) == 1
        return (" " if has_initial else "").join(self.words)

    @property
    def is_organisation(self) -> bool:
        """Whether the name cannot be a person's."""
        return self.kind in (Kind.COMPANY, Kind.PUBLIC_BODY)


@lru_cache(maxsize=100_000)
def parse_owner(name: str) -> OwnerName:
    """A name's words and legal form, without case, accents, punctuation, abbreviation, tags or address."""
    text = untagged(unicodedata.normalize("NFKC", name[:_LONGEST_NAME]))
    if _ARTICLE.search(text) and (described := _DESCRIPTION.search(text)):
        text = text[: described.end(1)]
    if acronym := _ACRONYM_IN_BRACKETS.search(text):
        rest = parse_owner(text[: acronym.start()])
        if acronym[1].lower() in acronyms(rest):
            return rest
    text, east_asian_forms = (text, 0) if text.isascii() else _EAST_ASIAN_FORM.subn(" ", text)
    owner = from_words(_joined_initials(text))
    if _EAST_ASIAN_PUBLIC_BODY.search(text):
        return owner._replace(kind=Kind.PUBLIC_BODY)
    if east_asian_forms or ("&" in text and owner.kind is Kind.UNKNOWN):
        return owner._replace(kind=Kind.COMPANY)
    # No word of a person's name is a legal form or an abbreviation.
    return OwnerName(tuple(_plain(text).split()), "", Kind.PERSON) if _is_person(text, owner) else owner


def without_inventors(applicants: tuple[str, ...], inventors: Iterable[str]) -> tuple[str, ...]:
    """A family's owners. Older US and PCT filings had to list every inventor as an applicant, beside the employer.

    Where there is no employer, or only a few of the inventors apply, they are owners in their own right.
    """
    if len(applicants) < 2:
        return applicants
    people = set(map(person_key, inventors))
    applying = {name for name in applicants if person_key(name) in people and not parse_owner(name).is_organisation}
    others = tuple(name for name in applicants if name not in applying)
    are_most = 2 * len(set(map(person_key, applying))) > len(people)
    return others if are_most and any(parse_owner(name).is_organisation for name in others) else applicants


def is_nobody(name: str) -> bool:
    """Whether a name is a placeholder, such as `INDIVIDUALS`, under which many owners are lumped together."""
    return bool(_NOBODY.fullmatch(name[:_LONGEST_NAME]))


def from_words(written: Sequence[str]) -> OwnerName:
    """The name that these lower-case words make."""
    words = tuple([SHORT.get(word, word) for word in written if word not in SMALL_WORDS])
    forms = set()
    while length := _length_of_form(words):
        forms.add(LEGAL_FORMS[words[-length:]])
        words = words[:-length]
    for length in (3, 2, 1):
        if length < len(words) and LEGAL_FORMS.get(words[:length]) in LEADING_FORMS:
            forms.add(LEGAL_FORMS[words[:length]])
            words = words[length:]
    if not PUBLIC_BODY_WORDS.isdisjoint(words):
        kind = Kind.PUBLIC_BODY
    elif forms or any(map(is_trade_word, words)) or not _LATER_WORDS_OF_A_COMPANY.isdisjoint(words[1:]):
        kind = Kind.COMPANY
    else:
        kind = Kind.UNKNOWN
    # "Co., Ltd." is also written "Ltd.", but a lone "& Co." is a form of its own.
    return OwnerName(words, " ".join(sorted(forms - {"co", "publ"} or forms)), kind)


def acronyms(owner: OwnerName) -> set[str]:
    """The initials of a name's words, with and without that of its legal form."""
    initials = "".join(word[0] for word in owner.words)
    return {initials, initials + owner.legal_form[:1], *([initials + "c"] if owner.legal_form == "ltd" else [])}


def untagged(name: str) -> str:
    """A name less its address, and the country or remark that a database has appended. It may have both."""
    return party_of(party_of(name).name).name


def _length_of_form(words: tuple[str, ...]) -> int:
    """How many words at the end of a name are a legal form. The first word never is."""
    for length in range(min(_LONGEST_FORM, len(words) - 1), 0, -1):
        if words[-length:] in LEGAL_FORMS:
            return length
    return 0


@lru_cache(maxsize=16)  # parsing one name asks for it several times
def _plain(text: str) -> str:
    """Lower-case words with single spaces between them."""
    text = text.casefold()
    if not text.isascii():
        text = _LATIN_ACCENT.sub("", unicodedata.normalize("NFD", text)).translate(_LETTERS_WITHOUT_DECOMPOSITION)
    text = " ".join(_NOT_ALPHANUMERIC.sub(_mark_or_space, text.replace("'", "").replace("’", "")).split())
    text = unicodedata.normalize("NFC", text)
    if "estvo" in text or "общество" in text:
        for form, spellings in _RUSSIAN_FORMS.items():
            text = spellings.sub(form, text)
    return text


def _joined_initials(text: str) -> list[str]:
    """The words, with each run of initials as one. A dotted legal form is its own word: `A-B L.L.C.`."""
    dotted = "." in text and _DOTTED_ENDING.search(text)
    if dotted and (form := dotted[0].replace(".", "").lower(),) in LEGAL_FORMS:
        return [*_joined_initials(text[: dotted.start()]), form]
    return _INITIALS.sub(lambda initials: initials[0].replace(" ", ""), _plain(text)).split()


def _is_person(text: str, owner: OwnerName) -> bool:
    """Whether a name has the shape of `Vale, Ada`, `Ada B. Vale`, `VALE ADA B` or `WANG XIAOMING`."""
    words = _plain(text).split()
    if not 1 < len(words) <= _MOST_WORDS_OF_A_PERSON or len(owner.words) < 2 or not all(map(str.isalpha, words)):
        return False
    surname, comma, given = text.partition(",")
    if not comma:
        has_chinese_surname = is_pinyin(words[0], syllables=1) or is_pinyin(words[-1], syllables=1)
        is_chinese = has_chinese_surname and len(words) <= 3 and all(map(is_pinyin, words)) and words[0] not in PLACES
        has_initial = len(words) > 2 and min(map(len, words)) == 1 and not owner.is_organisation
        return has_initial or (is_chinese and not owner.legal_form and not any(map(is_trade_word, owner.words)))
    # `Vale, Ada S. E.` ends in initials, and `Vale Rio, S.A.` in a legal form.
    given_names = [SHORT.get(word, word) for word in _plain(given).split() if len(word) > 1]
    if (owner.legal_form and not given_names) or from_words(words).legal_form or owner.kind is Kind.PUBLIC_BODY:
        return False
    # A surname of one word may be a trade's: Glass, Power, Steel.
    is_surname = len(surname.split()) == 1 or not from_words(_plain(surname).split()).is_organisation
    return is_surname and not any(is_trade_word(word) or word in PLAIN_FORMS for word in given_names)


def _mark_or_space(character: re.Match[str]) -> str:
    # Marks carry meaning outside the Latin script: Japanese voicing, Indic vowels.
    return character[0] if unicodedata.category(character[0]).startswith("M") else " "
