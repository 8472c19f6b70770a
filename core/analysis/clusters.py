"""K-means on unit vectors, and each cluster's coherence, keywords and name."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ..domain.arrays import Rows, Vectors
from ..domain.patents import Patent
from ..domain.progress import Progress, Step, silent
from ..domain.tree import fold
from ..features.corpus import Corpus
from ..features.keywords import suggest_keywords
from ..features.term_views import principal_axes, unit
from ..features.terms import Counts, sections_of, stems_of

DIMENSIONS = 50
MOST_CLUSTERS = 40
# Axes and centres are fitted to at most this many families, and the elbow to fewer. All are then assigned.
FITTED = 10_000
FITTED_FOR_ELBOW = 2_000

NGRAMS = {1: "Single words", 2: "Word pairs", 3: "Word triples"}
VOCABULARY = 20_000
RANDOM_DRAWS = 5

KEYWORDS = 10
_FROM_TITLES = 6
_TERMS_IN_A_NAME = 2
_LONGEST_TERM = 60
_PATENTS_READ_FOR_SPELLING = 50
_SPELLINGS_COMPARED = 12
# These may set a cluster apart, but name no subject. Within a phrase they may: “cooling system”.
_VAGUE_WORDS = """
    applications arrangement article assembly based connected containing device devices element end equipment high low
    making manufacture manufacturing material materials member portion preparation preparing process processes produced
    producing product production related structure system systems technique techniques unit use used uses
"""
_VAGUE = frozenset(_VAGUE_WORDS.split())


@dataclass(frozen=True)
class Elbow:
    """How tight the clusters are for each number of them, starting with one."""

    inertia: list[float]  # the mean squared distance from a family to its centre
    distortion: list[float]  # the mean distance

    @property
    def most(self) -> int:
        """The largest number of clusters that was tried."""
        return len(self.inertia)

    @property
    def suggested(self) -> int:
        """Where the inertia lies furthest below the straight line between its ends. At least two."""
        chord = np.linspace(self.inertia[0], self.inertia[-1], self.most)
        return 2 + int(np.argmax((chord - self.inertia)[1:]))


def reduced(vectors: Vectors | csr_array, rows: Rows) -> Vectors:
    """Some of the vectors along their leading axes, less what they all share, at unit length."""
    points = (vectors @ principal_axes(vectors[rows[sample_of(len(rows), FITTED)]], DIMENSIONS))[rows]
    return unit(points - points.mean(axis=0))


def elbow_of(points: Vectors, progress: Progress = silent) -> Elbow:
    """Try every number of clusters up to the square root of the number of points, or as many as differ."""
    sample = points[sample_of(len(points), FITTED_FOR_ELBOW)]
    most = min(int(np.clip(np.sqrt(len(points)), 6, MOST_CLUSTERS)), distinct(sample))
    distances = []
    for count in range(1, most + 1):
        progress(Step("Trying different numbers of clusters", count - 1, most))
        distances.append(_fitted(sample, count, starts=2).transform(sample).min(axis=1))
    return Elbow([float(np.mean(each**2)) for each in distances], [float(np.mean(each)) for each in distances])


def cluster(points: Vectors, count: int) -> tuple[Rows, Vectors]:
    """Each point's cluster, and its distance from the centre."""
    sample = points[sample_of(len(points), FITTED)]
    distances = _fitted(sample, min(count, distinct(sample)), starts=8).transform(points)
    return distances.argmin(axis=1), distances.min(axis=1)


def distinct(points: Vectors) -> int:
    """How many of the points differ by more than rounding."""
    return len(np.unique(points.round(3), axis=0))


def sample_of(size: int, most: int) -> Rows:
    """A fixed random choice of positions, in order."""
    return np.sort(np.random.default_rng(0).permutation(size)[:most])


def _fitted(points: Vectors, count: int, starts: int) -> Any:
    from sklearn.cluster import KMeans

    return KMeans(count, n_init=starts, random_state=0).fit(points)


def ngram_counts(texts: Sequence[Sequence[str]], length: int) -> csr_array:
    """How often each text holds each of the commonest runs of `length` words that two texts share."""
    runs = [[" ".join(words[at : at + length]) for at in range(len(words) - length + 1)] for words in texts]
    counts = Counts.of_names(runs)
    spread = counts.documents_with
    commonest = np.argsort(-spread, kind="stable")[:VOCABULARY]
    return counts.matrix[:, commonest[spread[commonest] > 1]]


def divergences(counts: csr_array, clusters: Rows) -> NDArray[np.float64]:
    """The Jensen-Shannon divergence, in bits, of each text's terms from the mean of its cluster. No row is empty."""
    rows = np.repeat(np.arange(len(clusters)), np.diff(counts.indptr))
    own = counts.data / counts.sum(axis=1).astype(float)[rows]
    _, cell = np.unique(clusters[rows] * counts.shape[1] + counts.indices, return_inverse=True)
    shared = np.bincount(cell, own)[cell] / np.bincount(clusters)[clusters[rows]]
    middle = (own + shared) / 2
    # A term that the text lacks adds half its share in the cluster, and those shares sum to 1 less the others.
    terms = own * np.log2(own / middle) + shared * np.log2(shared / middle) - shared
    return (1 + np.bincount(rows, terms)) / 2


def coherence(counts: csr_array, clusters: Rows) -> float | None:
    """The mean divergence in random clusters of the same sizes, less that in these. None if no text has a term."""
    with_terms = np.flatnonzero(np.diff(counts.indptr))
    if not len(with_terms):
        return None
    counts, clusters, random = counts[with_terms], clusters[with_terms], np.random.default_rng(0)
    by_chance = [divergences(counts, random.permutation(clusters)).mean() for _ in range(RANDOM_DRAWS)]
    return float(np.mean(by_chance) - divergences(counts, clusters).mean())


def keywords_of(corpus: Corpus, rows: Rows, rivals: Rows) -> list[str]:
    """What sets some families apart. The terms of titles lead: they name things, where an abstract's give details."""
    titles = corpus.shared(keywords_of, lambda: Corpus([Patent(patent.id, patent.title) for patent in corpus.patents]))
    keywords: list[str] = []
    for texts, most in ((titles, _FROM_TITLES), (corpus, KEYWORDS)):
        suggested = suggest_keywords(texts, keywords, rows, rivals=rivals, count=KEYWORDS)
        keywords = [*keywords, *(term for term in suggested if not _VAGUE.issuperset(term.split()))][:most]
    read = (corpus.patents[row] for row in rows[:_PATENTS_READ_FOR_SPELLING])
    prose = [section for patent in read for section in sections_of(patent) if not section.isupper()]
    return list({fold(spelt): spelt for spelt in (as_written(term, prose) for term in keywords)}.values())


def as_written(term: str, texts: Sequence[str]) -> str:
    """A term with the hyphens and acronyms that it usually has: `ray ct` is part of `X-ray CT`."""
    words = r"[\s-]".join(map(re.escape, term.split()))
    pattern = re.compile(rf"\b(?:\w-)?{words}\b", re.IGNORECASE)
    found = islice((match[0] for text in texts for match in pattern.finditer(text)), _SPELLINGS_COMPARED)
    spellings = Counter(re.sub(r"\w\w+", _without_initial_capital, " ".join(each.split())) for each in found)
    return spellings.most_common(1)[0][0] if spellings else term


def _without_initial_capital(word: re.Match[str]) -> str:
    return word[0].lower() if word[0].istitle() and word[0].isalpha() else word[0]


def distinct_names(keyword_lists: Sequence[Sequence[str]]) -> list[str]:
    """A name from each list of keywords. One that is taken gets further terms or, failing that, a number."""
    names: dict[str, str] = {}
    for number, keywords in enumerate(keyword_lists, 1):
        terms = _telling_terms(keywords)
        longer = (", ".join(terms[:count]) for count in range(_TERMS_IN_A_NAME, len(terms) + _TERMS_IN_A_NAME))
        name = next((name for name in longer if fold(name) not in names), f"Mixed {number}")
        names[fold(name)] = name if name[1:2].isupper() else name[0].upper() + name[1:]  # not MRNA
    return list(names.values())


def _telling_terms(keywords: Sequence[str]) -> list[str]:
    """The keywords in order, with a word's best phrase in its place, and no word twice."""
    stems = {keyword: set(stems_of(keyword)) for keyword in keywords if len(keyword) <= _LONGEST_TERM}
    terms: list[str] = []
    used: set[str] = set()
    for keyword, own in stems.items():
        if not own & used:
            terms.append(next((other for other in stems if stems[other] > own and not stems[other] & used), keyword))
            used |= stems[terms[-1]]
    return terms
