"""Keywords: their wildcards, the patents that contain them, and suggestions for further ones."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ..domain.arrays import Rows
from ..domain.code_ranges import code_in
from ..domain.patents import Patent
from ..domain.wording import listed
from ..readers.outline import split_keywords
from .code_search import codes_within, ranges_of, subgroup_advice
from .corpus import Corpus, SharedKey
from .languages import Languages, languages_of_terms, languages_told_apart, sizes_of
from .terms import Counts, comparable, is_unspaced, opening_text, spelt_terms, stems_of
from .unspaced import whole_word

# With fewer letters a star is part of a name, as in "A* search", or would match nearly every patent.
LEAST_LETTERS = 3
# Each further one multiplies the time that a long word can take.
MOST_WILDCARDS = 3
_LONGEST_FILLING = 20

_WILDCARD = re.compile(r"(\$\d|[*$][*?]*|\?+)")
_WORD = re.compile(r"((?:[^\W_]|[*?$])+)")

_PATENTS_READ_FOR_SPELLING = 12
_LEAST_LIFT = 2
_MOST_SPELLINGS_TAUGHT = 3
_LEAST_SHARE_OF_SPELLING = 0.1
_BOILERPLATE = (
    "according; apparatus; comprise; comprising; configured; disclosed; disclosure; embodiment; including; "
    "invention; method; plurality; present; provided; relates; said; thereof; using"
)
# Function words of the other languages that most patents come in. Some are English words too, as in "die casting".
FOREIGN_BOILERPLATE = """
    als am an auf aufweist aus bei das dem den der des die durch ein eine einem einen einer eines erfindung für im ist
    mit oder sind und versehen von werden wird wobei zu zum zur au aux avec dans de du en est et la le les par pour qui
    sur un une al con del el las los para por que una y
"""
_TEXTS = SharedKey[list[str]]("comparable texts")
_ROWS = SharedKey[Rows]("rows with a keyword")
_SPELLINGS = SharedKey[tuple[str, ...]]("spellings of a keyword")
_TERM_LANGUAGES = SharedKey[Languages]("each term's language")
_COUNTS = SharedKey[Counts]("term counts")


def has_wildcard(keyword: str) -> bool:
    """Whether a keyword stands for several spellings."""
    return not code_in(keyword) and any(map(_is_wild, _pieces(keyword)))


def has_idle_wildcard(keyword: str) -> bool:
    """Whether a keyword has a wildcard sign that is read as punctuation."""
    return not code_in(keyword) and any(_WILDCARD.search(piece) and not _is_wild(piece) for piece in _pieces(keyword))


def pattern_of(keyword: str) -> re.Pattern[str]:
    """Finds a keyword in a `comparable` text. Its one group is the spelling that was found."""
    words = (_wild_word(piece) if _is_wild(piece) else _plain(piece) for piece in _pieces(keyword))
    return re.compile(f" ({' '.join(filter(None, words))})(?= )")


def keyword_hits(corpus: Corpus, keywords: Iterable[str]) -> dict[str, int]:
    """For each keyword or phrase, the number of patents that contain it, whatever its case, hyphens and plurals."""
    return {keyword: len(rows_with(corpus, keyword)) for keyword in keywords}


def keyword_advice(keywords: Sequence[str], hits: Mapping[str, int]) -> list[str]:
    """Why some keywords find less than their writer expects."""
    advice = [wildcard_advice(keywords), subgroup_advice(keywords)]
    if unparted := [f"“{word}”" for word in keywords if not hits.get(word) and len(split_keywords(word)) > 1]:
        advice.append(
            f"{listed(unparted)} {'is' if len(unparted) == 1 else 'are each'} read as one phrase: in a list that has "
            "semicolons, commas do not part keywords. Enter the parts one by one."
        )
    return list(filter(None, advice))


def wildcard_advice(words: Iterable[str]) -> str:
    """A warning if any word has a wildcard that is not read as one."""
    idle = [f"“{word}”" for word in words if has_idle_wildcard(word)]
    rule = f"a word needs at least {LEAST_LETTERS} letters, and can have at most {MOST_WILDCARDS} wildcards"
    return f"The wildcard in {listed(idle)} is ignored: {rule}." if idle else ""


def spellings_taught(corpus: Corpus, keyword: str) -> tuple[str, ...]:
    """What the methods learn from a keyword: itself or, for a wildcard, its commonest matches that differ in stem."""
    if not has_wildcard(keyword):
        return (keyword,)

    def choose() -> tuple[str, ...]:
        rows, pattern, texts = rows_with(corpus, keyword), pattern_of(keyword), _texts(corpus)
        found = Counter(spelling for row in rows for spelling in dict.fromkeys(pattern.findall(texts[row])))
        by_stems: dict[tuple[str, ...], str] = {}
        for spelling, patents in found.most_common():
            if not by_stems or patents >= _LEAST_SHARE_OF_SPELLING * len(rows):
                by_stems.setdefault(tuple(stems_of(spelling)), spelling)
        return tuple(by_stems.values())[:_MOST_SPELLINGS_TAUGHT] or (keyword,)

    return corpus.shared(_SPELLINGS.of(keyword), choose)


def written_out(corpus: Corpus, keywords: Iterable[str]) -> tuple[str, ...]:
    """The keywords that are not codes, with `spellings_taught` in place of their wildcards."""
    words = (keyword for keyword in keywords if not code_in(keyword))
    return tuple(dict.fromkeys(spelling for word in words for spelling in spellings_taught(corpus, word)))


def wildcards_in_words(corpus: Corpus, keywords: Iterable[str]) -> str:
    """What each keyword with a wildcard teaches."""
    taught = {keyword: spellings_taught(corpus, keyword) for keyword in keywords}
    return " ".join(f"“{word}” is learnt as {listed(forms)}." for word, forms in taught.items() if forms != (word,))


def rows_with(corpus: Corpus, keyword: str) -> Rows:
    """The patents whose title, abstract, claims or description contains a keyword, or that have it as a code."""
    for codes in ranges_of([keyword]):
        return np.flatnonzero(codes_within(corpus, codes))
    phrase = comparable(keyword)

    def search() -> Rows:
        if has_wildcard(keyword):
            return np.flatnonzero([bool(match) for match in map(pattern_of(keyword).search, _texts(corpus))])
        return np.flatnonzero([phrase in text for text in _texts(corpus)])

    return corpus.shared(_ROWS.of(keyword), search) if phrase.strip() else np.zeros(0, np.intp)


def suggest_keywords(
    corpus: Corpus,
    keywords: Sequence[str] = (),
    rows: Sequence[int] | Rows = (),
    *,
    sibling_keywords: Sequence[str] = (),
    count: int = 10,
) -> list[str]:
    """Words and phrases that set a category apart from the other patents, the most distinctive first.

    The category is `rows`, the patents known or predicted to be in it, or else those that have its keywords.
    """
    members = np.unique(rows if len(rows) else [row for word in keywords for row in rows_with(corpus, word)])
    if not 0 < len(members) < len(corpus):
        return []
    counts = _counts(corpus)
    own = counts.matrix[members]
    inside = np.bincount(own.indices, minlength=len(counts.keys))
    share_inside = inside / len(members)
    lift = _lift(corpus, members, inside)
    candidates = np.flatnonzero((inside >= min(2, len(members))) & (lift >= _LEAST_LIFT))
    # A term's part in the Kullback-Leibler divergence of the class from the rest rewards both reach and rarity.
    ranked = candidates[np.argsort(-share_inside[candidates] * np.log(lift[candidates]), kind="stable")]

    taken = _keys_of(*written_out(corpus, [*keywords, *sibling_keywords]))
    english, foreign = _keys_of(_BOILERPLATE), _keys_of(_BOILERPLATE, FOREIGN_BOILERPLATE)
    spellings_in = cache(lambda row: _spellings(corpus.patents[row]))
    suggestions: list[str] = []
    for column in ranked[: 10 * count]:
        holders = members[own[:, [column]].nonzero()[0]]
        key, read = int(counts.keys[column]), holders[:_PATENTS_READ_FOR_SPELLING]
        term = Counter(spelling for row in read for spelling in spellings_in(row)[key]).most_common(1)[0][0]
        if is_unspaced(term):
            term = whole_word(term, [opening_text(corpus.patents[row]) for row in read], counts)
        keys, boilerplate = _keys_of(term), foreign if _term_languages(corpus)[column] else english
        if key in taken or keys & boilerplate or len(term) < (3 if term.isascii() else 2) or not term[0].isalpha():
            continue
        suggestions.append(term)
        taken |= keys
        if len(suggestions) == count:
            break
    return suggestions


def _counts(corpus: Corpus) -> Counts:
    return corpus.shared(_COUNTS, lambda: Counts.of_texts(map(opening_text, corpus.patents)))


def _term_languages(corpus: Corpus) -> Languages:
    matrix = _counts(corpus).matrix
    return corpus.shared(_TERM_LANGUAGES, lambda: languages_of_terms(matrix, languages_told_apart(corpus)))


def _lift(corpus: Corpus, members: Rows, inside: Rows) -> NDArray[np.float64]:
    """How much commoner each term is among the members than elsewhere, counting only the patents in its language."""
    counts, languages = _counts(corpus), languages_told_apart(corpus)

    def size_of(rows: Rows) -> Rows:
        return sizes_of(languages[rows])[_term_languages(corpus)]

    share_outside = (counts.documents_with - inside + 1) / (size_of(corpus.rows) - size_of(members) + 1)
    return np.asarray(inside / np.maximum(size_of(members), inside).clip(1) / share_outside)


def _pieces(keyword: str) -> list[str]:
    return _WORD.split(unicodedata.normalize("NFKC", keyword).lower())


def _is_wild(piece: str) -> bool:
    letters, wildcards = _WILDCARD.subn("", piece)
    return len(letters) >= LEAST_LETTERS and letters.isalnum() and 0 < wildcards <= MOST_WILDCARDS


def _plain(piece: str) -> str:
    return re.escape(comparable(piece).strip())


def _wild_word(word: str) -> str:
    filled = "".join(
        rf"\w{{0,{_room(part)}}}" if _WILDCARD.fullmatch(part) else re.escape(part) for part in _WILDCARD.split(word)
    )
    # Texts are in the singular, where "physics*" must find "physic", and "assembli*" "assembly".
    letters = _WILDCARD.sub("", word)
    return f"(?:{filled}|{_plain(letters)}|{_plain(f'{letters}es')})" if word[-1] in "*$" else filled


def _room(wildcard: str) -> int:
    if wildcard[-1].isdigit():
        return int(wildcard[-1])
    return len(wildcard) if wildcard[0] == "?" else _LONGEST_FILLING


def _texts(corpus: Corpus) -> list[str]:
    texts = (f"{p.title}. {p.abstract}. {p.claims}. {p.description}" for p in corpus.patents)
    return corpus.shared(_TEXTS, lambda: list(map(comparable, texts)))


def _keys_of(*phrases: str) -> set[int]:
    return {key for phrase in phrases for _, key in spelt_terms(phrase)}


def _spellings(patent: Patent) -> dict[int, list[str]]:
    spellings = defaultdict(list)
    for spelling, key in spelt_terms(opening_text(patent)):
        spellings[key].append(spelling)
    return spellings
