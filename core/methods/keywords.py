"""Help with choosing keywords: how often they occur, and which others the patents suggest."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

import numpy as np

from ..patents.record import Patent
from ..tree.outline import split_keywords
from ..wording import listed
from .task import Corpus, Rows
from .terms import Counts, sections_of, singular, spelt_terms, tokens_of

_PATENTS_READ_FOR_SPELLING = 12
_LEAST_LIFT = 2
_WILDCARD = re.compile(r"\w[*?$]|\*\w")
_BOILERPLATE = (
    "according; apparatus; comprise; comprising; configured; disclosed; disclosure; embodiment; including; "
    "invention; method; plurality; present; provided; relates; said; thereof; using"
)


def keyword_hits(corpus: Corpus, keywords: Iterable[str]) -> dict[str, int]:
    """For each keyword or phrase, the number of patents that contain it, whatever its case, hyphens and plurals."""
    return {keyword: len(rows_with(corpus, keyword)) for keyword in keywords}


def keyword_advice(keywords: Sequence[str], hits: Mapping[str, int]) -> list[str]:
    """Why some keywords find less than their writer expects."""
    advice = [wildcard_advice(keywords)]
    if unparted := [f"“{word}”" for word in keywords if not hits.get(word) and len(split_keywords(word)) > 1]:
        advice.append(
            f"{listed(unparted)} {'is' if len(unparted) == 1 else 'are each'} read as one phrase: in a list that has "
            "semicolons, commas do not part keywords. Enter the parts one by one."
        )
    return list(filter(None, advice))


def wildcard_advice(words: Iterable[str]) -> str:
    """A warning if any word has a patent database's wildcard, which neither the counts nor the methods read."""
    wild = [f"“{word}”" for word in words if _WILDCARD.search(word)]
    return f"The wildcard in {listed(wild)} is ignored: only whole words count. Write out each form." if wild else ""


def rows_with(corpus: Corpus, keyword: str) -> Rows:
    """The patents whose title, abstract, claims or description contains a keyword."""
    phrase = _comparable(keyword)

    def search() -> Rows:
        texts = corpus.shared(_comparable, lambda: [_comparable(_whole_text(patent)) for patent in corpus.patents])
        return np.flatnonzero([phrase in text for text in texts])

    return corpus.shared((rows_with, phrase), search) if phrase.strip() else np.zeros(0, np.intp)


def suggest_keywords(
    corpus: Corpus,
    keywords: Sequence[str] = (),
    rows: Sequence[int] | Rows = (),
    *,
    sibling_keywords: Sequence[str] = (),
    rivals: Sequence[int] | Rows = (),
    count: int = 10,
) -> list[str]:
    """Words and phrases that set a class apart from the other patents, the most distinctive first.

    The class is `rows`, the patents known or predicted to be in it. Without rows, it is those that have its keywords.
    A suggestion must also set it apart from the patents in `rivals`, such as the rest of a class that is being split.
    """
    members = np.unique(rows if len(rows) else [row for word in keywords for row in rows_with(corpus, word)])
    if not 0 < len(members) < len(corpus):
        return []
    counts = corpus.shared(suggest_keywords, lambda: Counts.of_texts(map(_opening_text, corpus.patents)))
    own = counts.matrix[members]
    inside = np.bincount(own.indices, minlength=len(counts.keys))
    share_inside = inside / len(members)
    share_outside = (counts.documents_with - inside + 1) / (len(corpus) - len(members) + 1)
    if 0 < len(rivals) < len(corpus) - len(members):
        among_rivals = np.bincount(counts.matrix[rivals].indices, minlength=len(counts.keys))
        share_outside = np.maximum(share_outside, (among_rivals + 1) / (len(rivals) + 1))
    lift = share_inside / share_outside
    candidates = np.flatnonzero((inside >= min(2, len(members))) & (lift >= _LEAST_LIFT))
    # A term's part in the Kullback-Leibler divergence of the class from the rest rewards both reach and rarity.
    ranked = candidates[np.argsort(-share_inside[candidates] * np.log(lift[candidates]), kind="stable")]

    taken = _keys_of(*keywords, *sibling_keywords)
    boilerplate = _keys_of(_BOILERPLATE)
    spellings_in = cache(lambda row: _spellings(corpus.patents[row]))
    suggestions: list[str] = []
    for column in ranked[: 10 * count]:
        holders = members[own[:, [column]].nonzero()[0]]
        key, read = int(counts.keys[column]), holders[:_PATENTS_READ_FOR_SPELLING]
        term = Counter(spelling for row in read for spelling in spellings_in(row)[key]).most_common(1)[0][0]
        keys = _keys_of(term)
        if key in taken or keys & boilerplate or len(term) < 3 or not term[0].isalpha():
            continue
        suggestions.append(term)
        taken |= keys
        if len(suggestions) == count:
            break
    return suggestions


def _whole_text(patent: Patent) -> str:
    return ". ".join((patent.title, patent.abstract, patent.claims, patent.description))


def _opening_text(patent: Patent) -> str:
    return ". ".join(sections_of(patent))


def _comparable(text: str) -> str:
    """Singular words between spaces, so that finding a phrase is finding a substring."""
    return f" {' '.join(map(singular, tokens_of(text))).strip(' .,;:')} "


def _keys_of(*phrases: str) -> set[int]:
    return {key for phrase in phrases for _, key in spelt_terms(phrase)}


def _spellings(patent: Patent) -> dict[int, list[str]]:
    spellings = defaultdict(list)
    for spelling, key in spelt_terms(_opening_text(patent)):
        spellings[key].append(spelling)
    return spellings
