"""Ordinary case for what a database writes in capitals. A word that may be an abbreviation keeps them."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from .owner_names import Kind, parse_owner
from .owner_words import COMMON_WORDS, GIVEN_NAMES, LEGAL_FORMS, ORDINARY_WORDS, is_pinyin

# Abbreviations that a text in capitals does not give away.
ACRONYMS = r"\d-?d|x(?=-ray)|ac|dc|[dr]na|o?led|ict|[mn]ems|mhd|ghg|uav|uv|ir|rf|nmr|spm|iot|lcd|tv|co2|mosfet|rfid"
_ACRONYM = re.compile(f"(?:{ACRONYMS}|ai|ip|uk|usa?)", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]+(?:&[^\W_]+|['’][Ss]\b)*")
_WITHIN_A_SENTENCE = re.compile(rf"(?:^|(?<=\w[-/])|(?<=^\()){_WORD.pattern}")  # in what follows a space
_SMALL_WORDS = {"of", "and", "for", "the", "und", "et"}
_SHORT_WORDS = _SMALL_WORDS | {"a", "an", "as", "at", "by", "in", "its", "non", "on", "or", "to", "use", "via"}
_GERMAN = re.compile(r"\b(?:UND|ZU[RM]|FÜR|EINE[RS]|VERFAHREN|VORRICHTUNG)\b")
_FORMS = {
    **{form: form.upper() for form, *more in LEGAL_FORMS if len(form) <= 4 and not more},
    **{form.lower(): form for form in ("GmbH", "mbH", "KGaA", "SpA", "ApS", "Co", "Cie", "Corp", "Inc", "Ltd", "Ltda")},
    **{form.lower(): form for form in ("Pty", "Pte", "Pvt", "Oy", "Oyj", "Sdn", "Bhd", "Kft", "Zrt")},
}
_WRITTEN_FORMS = frozenset(_FORMS.values())
_START = re.compile(
    r"(?:[^aeiou]?|[bcfgkp][lr]|[dt][rw]|[cgkprstwz]h|s[cklmnptw]|"
    r"s[cpt]r|sch|[ct]hr|spl|[kg]n|wr|ts|p[fns]|mc.?)[aeiouy]"
)
_END = re.compile(
    r"[aeiouy](?:[^aeiou]?|[lr][^aeiou]|n[cdgktxz]|m[bp]|[cfpsx]t|s[kmp]"
    r"|[cgpst]h|[nrst]ch|rn[dt]|ck|ght|ff|ss|tt|nn|[gmw]n|[dgn]th|thm)s?$"
)
_UNUSUAL_VOWELS = re.compile(r"(?!ee|oo|ea)[aeiou]{2}")
_LONGEST_ABBREVIATION = 6
_LEAST_AGREEMENT = 0.7  # among a word's uses, on its spelling


def in_capitals(text: str) -> bool:
    """Whether a text has no small letters but in a legal form, such as GmbH."""
    return " ".join(word for word in _WORD.findall(text) if word not in _WRITTEN_FORMS).isupper()


def spellings_in(texts: Iterable[str]) -> dict[str, str]:
    """How prose writes each word within a sentence, by its lower case. Where it varies, the word keeps capitals."""
    prose = "\n".join(["", *(text for text in texts if _is_mostly_small(text[:200]))])
    for mark in ".!?:;":
        prose = prose.replace(f"{mark} ", f"{mark}\n")
    uses = Counter[str]()
    for piece, count in Counter(prose.split(" ")).items():  # most recur, so each is searched only once
        for word in _WITHIN_A_SENTENCE.findall(piece):
            uses[word] += count
    return _usual(uses)


def spellings_of_names(names: Iterable[str]) -> dict[str, str]:
    """The same from the names that are in ordinary case, such as LG Chem."""
    return _usual(Counter(word for name in names if not in_capitals(name) for word in _WORD.findall(name)))


def sentence_case(title: str, prose: Mapping[str, str]) -> str:
    """A title in capitals as a sentence, given `spellings_in` the texts. German would lose its nouns' capitals."""
    if not title.isupper() or _GERMAN.search(title):
        return title

    def spelt(found: re.Match[str]) -> str:
        word, lower = found[0], found[0].lower()
        if word == "A":  # the article, and not vitamin A
            before = title[: found.start()].lower().split()
            is_article = before and (before[-1] in _SHORT_WORDS or before[-1].endswith(("ing", "with", "from", ",")))
            return lower if is_article and title[found.end() :].startswith(" ") else word
        if len(word) == 1 or _ACRONYM.fullmatch(word):
            return word
        is_plain = lower in _SHORT_WORDS or (lower not in prose and _reads_as_word(lower))
        usual = lower if is_plain else prose.get(lower, word)
        return usual.capitalize() if usual.islower() and not any(map(str.isalnum, title[: found.start()])) else usual

    return _WORD.sub(spelt, title)


def name_case(name: str, names: Mapping[str, str], prose: Mapping[str, str]) -> str:
    """An owner in ordinary case, given `spellings_of_names` and `spellings_in` the texts."""
    if not in_capitals(name):
        return name
    words, owner = [word.lower() for word in _WORD.findall(name)], parse_owner(name)
    of_person = owner.kind is Kind.PERSON
    # A short name that stands alone is often made of initials, however well it reads: NASA, SAP SE.
    is_doubtful = len(owner.words) == 1 and len(owner.words[0]) <= (4 if owner.legal_form else 5)

    def spelt(at: int, word: str) -> str:
        lower = words[at]
        if lower in _FORMS and at and not of_person:
            return _FORMS[lower]
        if lower in _SMALL_WORDS:
            return lower if at else word.capitalize()
        if len(word) == 1 or _ACRONYM.fullmatch(word):
            return word
        if lower in names and not (names[lower].islower() or of_person):
            return names[lower]
        if is_doubtful and lower in owner.words:
            return word
        if not (usual := prose.get(lower, lower)).islower() and len(word) > 3:
            return usual
        is_known = lower in ORDINARY_WORDS or lower in COMMON_WORDS or lower in GIVEN_NAMES or lower in _SHORT_WORDS
        is_known = is_known or (len(word) > 2 and prose.get(lower) == lower and lower.isalpha())
        is_chinese = any(is_pinyin(it, 1) and len(it) > 2 for it in words[max(0, at - 1) : at + 2])
        is_name = (of_person or is_chinese) and lower.isalpha() and _START.match(lower)
        if is_known or is_name or _reads_as_word(lower):
            return f"Mc{word[2:].capitalize()}" if word.startswith("MC") else word.capitalize()
        return word

    places = iter(range(len(words)))
    return _WORD.sub(lambda found: spelt(next(places), found[0]), name)


def _is_mostly_small(text: str) -> bool:
    return text[1:].islower() or 2 * sum(map(str.islower, text)) > sum(map(str.isalpha, text))


def _usual(uses: Mapping[str, int]) -> dict[str, str]:
    by_word = defaultdict[str, dict[str, int]](dict)
    for written, count in uses.items():
        by_word[written.lower()][written] = count
    usual = {}
    for word, ways in by_word.items():
        if word in ways and len(word) > 2:  # a heading or a defined term has given it the capital
            ways[word] += ways.pop(word.capitalize(), 0)
        written = max(ways, key=ways.__getitem__)
        usual[word] = written if ways[written] >= _LEAST_AGREEMENT * sum(ways.values()) else word.upper()
    return usual


def _unaccented(word: str) -> str:
    return re.sub(r"[\u0300-\u036f]|['’]s$", "", unicodedata.normalize("NFD", word))


def _reads_as_word(word: str) -> bool:
    """Whether it starts and ends as words do, unlike BASF or CRISPR. Three letters are too few to tell."""
    plain = _unaccented(word)
    if len(plain) < 4 or not re.fullmatch("[a-z]+", plain):
        return False
    is_spoken = _START.match(plain) and _END.search(plain) and not (len(plain) == 4 and _UNUSUAL_VOWELS.search(plain))
    return bool(is_spoken) or is_pinyin(plain) or len(plain) > _LONGEST_ABBREVIATION
