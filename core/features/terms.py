"""Patents as terms (words and two-word phrases, whatever their case, hyphens and endings), and their tf-idf."""

import re
import unicodedata
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import chain, islice, pairwise

import numpy as np
import scipy  # loads `linalg` only when it is used, which the first page need not wait for
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ..domain.arrays import Rows, Vectors, blocks_of, key_of
from ..domain.codes import code_parts
from ..domain.numbers import without_kind
from ..domain.patents import Patent, is_placeholder

Keys = NDArray[np.uint64]

# Chinese and Japanese are written without spaces, so each character counts as a word, and each pair as a phrase.
UNSPACED = r"\u3040-\u30ff\u3400-\u9fff"
_MARKS = ".,;:"
_TOKEN = re.compile(rf"[^\W_{UNSPACED}]+|[{UNSPACED}{_MARKS}]")
_ASCII_SPACING = {code: chr(code) if _TOKEN.match(chr(code)) else " " for code in range(128)}
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
_KOREAN = re.compile("([가-힣]{2,20}?)(?:에서|에게|으로|부터|[들은는이가을를의에와과로]){0,4}")
_DERIVED = re.compile(r"(.{4,}?)(?:ations?|ating|ated|ator|ate|ing|ion|ed|er|or|ment|ally|al|ic|ive|e|y)")
# General lists, such as scikit-learn's, hold words that name a technology, as in "thin film" and "fire detection".
_FUNCTION_WORDS = """
    . , ; : a about above across after against all along also among an and another any are around as at be because
    become becomes been before being below between both but by can could do does during each eg either etc for from
    further had has have having how ie if in into is it its least less many may more most much no not of on one only
    onto or other others over per same several so some such than that the their them then there thereby therefore
    therein these they this those through thus to toward towards two three first second third under until up upon very
    via was well were what when where whereby wherein whether which while who whose will with within without would
"""
STOP_WORDS = frozenset(_FUNCTION_WORDS.split())
_IRREGULAR = {
    **{f"{word}es": word for word in ("alias", "apparatus", "bias", "bus", "gas", "lens", "status", "virus")},
    **{word: word for word in ("alias", "bias", "lens")},
    **{"analyses": "analysis", "axes": "axis", "caches": "cache", "indices": "index", "matrices": "matrix"},
}
_PAIRING = np.uint64(0x9E3779B97F4A7C15)
_CHARACTERS_READ = 2000
_TEXTS_PER_BLOCK = 5000
_CELLS_PER_BLOCK = 1_000_000

WORDS = "words"
# Below this many patents a term that occurs once is kept: a keyword may have no other way to its patent.
_SMALL_CORPUS = 1000
_MOST_TERMS = 60_000


def sections_of(patent: Patent) -> list[str]:
    """The opening of a patent's text, section by section, the most telling first."""
    sections, room = [], _CHARACTERS_READ
    for section in (patent.title, patent.abstract, patent.claims, patent.description):
        if room and not is_placeholder(section):
            sections.append(section[:room])
            room -= len(sections[-1])
    return sections


def has_text(patent: Patent) -> bool:
    """Whether it has any of the `sections_of`."""
    return not all(map(is_placeholder, (patent.abstract, patent.title, patent.claims, patent.description)))


def opening_text(patent: Patent) -> str:
    """The sections, joined."""
    return ". ".join(sections_of(patent))


def excerpt(patent: Patent) -> str:
    """About as much of a patent's title as a keyword holds."""
    words = [token for token in tokens_of(opening_text(patent)[:200]) if token not in STOP_WORDS]
    start = len(tokens_of(patent.title)) // 3
    return phrase_of(words[start : start + (4 if is_unspaced("".join(words[start : start + 1])) else 2)])


def is_unspaced(text: str) -> bool:
    """Whether a text is all in the characters of Chinese or Japanese."""
    return bool(_UNSPACED_RUN.fullmatch(text))


def phrase_of(words: Sequence[str]) -> str:
    """Words as they are written together."""
    return ("" if all(map(is_unspaced, words)) else " ").join(words)


def tokens_of(text: str) -> list[str]:
    """Words in lower case, and the punctuation that no phrase crosses."""
    if not text.isascii():
        return _TOKEN.findall(unicodedata.normalize("NFKC", text).lower())
    spaced = text.lower().translate(_ASCII_SPACING)  # the same tokens, in a quarter of the time
    for mark in _MARKS:
        spaced = spaced.replace(mark, f" {mark} ")
    return spaced.split()


@lru_cache(maxsize=2**16)
def singular(word: str) -> str:
    """An English word without its plural ending, or a Korean one without that and its particles."""
    if korean := _KOREAN.fullmatch(word):
        return korean[1]
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if len(word) <= 3 or not word.endswith("s") or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "xes", "ches", "shes")) else word[:-1]


def comparable(text: str) -> str:
    """Singular words between spaces, so that finding a phrase is finding a substring."""
    return f" {' '.join(map(singular, tokens_of(text))).strip(' .,;:')} "


@lru_cache(maxsize=2**16)
def stem(word: str) -> str:
    """The stem that "collimate", "collimators" and "collimation" share.

    Saved models and taggers hold only digests of these stems, so another stemmer would silently break them.
    Snowball's sorts no better.
    """
    word = singular(word)
    return derived[1] if (derived := _DERIVED.fullmatch(word)) else word


def stems_of(text: str) -> list[str]:
    """The stems of a text's words in their order, without the function words."""
    return [stem(token) for token in tokens_of(text) if token not in STOP_WORDS]


def spelt_terms(text: str) -> Iterator[tuple[str, int]]:
    """Each term as the text spells it, with its key."""
    words = [(token, _word_key(token)) for token in tokens_of(text)]
    yield from (word for word in words if word[1])
    for (first, first_key), (second, second_key) in pairwise(words):
        if first_key and second_key:
            yield phrase_of((first, second)), (first_key * int(_PAIRING) + second_key) % 2**64


@dataclass(frozen=True)
class Counts:
    """How often each document holds each term. `keys` is sorted, and names the columns."""

    keys: Keys
    matrix: csr_array

    @classmethod
    def of_texts(cls, texts: Iterable[str]) -> "Counts":
        """Count words and phrases."""
        word_key = cache(_word_key)
        documents = (np.fromiter(map(word_key, [*tokens_of(text), "."]), np.uint64) for text in texts)
        blocks = iter(lambda: list(islice(documents, _TEXTS_PER_BLOCK)), [])
        return cls._stacked(map(cls._of_words, blocks))

    @classmethod
    def _of_words(cls, documents: Sequence[Keys]) -> "Counts":
        words = np.concatenate([np.zeros(0, np.uint64), *documents])
        rows = _row_numbers(documents)
        kept = words != 0
        paired = np.flatnonzero(kept[:-1] & kept[1:])
        keys = np.concatenate([words[kept], words[paired] * _PAIRING + words[paired + 1]])
        return cls._tally(np.concatenate([rows[kept], rows[paired]]), keys, len(documents))

    @classmethod
    def of_names(cls, documents: Sequence[Sequence[str]]) -> "Counts":
        """Count names that are taken whole, such as codes."""
        keys = np.fromiter(map(key_of, chain.from_iterable(documents)), np.uint64)
        return cls._tally(_row_numbers(documents), keys, len(documents))

    @classmethod
    def _tally(cls, rows: NDArray[np.int32], keys: Keys, documents: int) -> "Counts":
        distinct, columns = np.unique(keys, return_inverse=True)
        entries = (np.ones(len(keys), np.float32), (rows, columns.astype(np.int32)))
        return cls(distinct, csr_array(entries, shape=(documents, len(distinct))))

    @classmethod
    def _stacked(cls, parts: Iterable["Counts"]) -> "Counts":
        """The parts go into buffers that grow. A process would keep the memory of a list of them to its end."""
        values, places, own_keys, lengths = array("f"), array("i"), array("Q"), array("i")
        for part in parts:
            values.frombytes(part.matrix.data.tobytes())
            places.frombytes((part.matrix.indices + len(own_keys)).astype(np.int32).tobytes())
            lengths.extend(np.diff(part.matrix.indptr).tolist())
            own_keys.frombytes(part.keys.tobytes())
        keys, column_of = np.unique(np.asarray(own_keys, np.uint64), return_inverse=True)
        columns = np.asarray(places)
        for cells in blocks_of(columns, _CELLS_PER_BLOCK):
            columns[cells] = column_of[columns[cells]]
        starts = np.cumsum([0, *lengths], dtype=np.int32)
        return cls(keys, csr_array((np.asarray(values), columns, starts), (len(lengths), len(keys))))

    @cached_property
    def documents_with(self) -> NDArray[np.intp]:
        """For each term, the number of documents that hold it."""
        return np.bincount(self.matrix.indices, minlength=len(self.keys))

    def under(self, keys: Keys) -> csr_array:
        """The counts with other sorted keys as columns. Terms that are not among them are dropped."""
        _, here, there = np.intersect1d(self.keys, keys, assume_unique=True, return_indices=True)
        kept = self.matrix[:, here]
        return csr_array((kept.data, there.astype(np.int32)[kept.indices], kept.indptr), (kept.shape[0], len(keys)))


@dataclass(frozen=True)
class Field:
    """Something countable about a patent, its weight beside the embedding's 1, and the topics that sum it up."""

    count: Callable[[Sequence[Patent]], Counts]
    weight: float
    topics: int
    # Whether every value is a statement of subject. An owner that few patents share is not, and is left faint.
    is_topical: bool = False


@dataclass(frozen=True)
class TermView:
    """Tf-idf over one field, and its latent semantic analysis."""

    keys: Keys
    rarity: Vectors
    topics: Vectors  # terms x topics

    @classmethod
    def fit(cls, name: str, counts: Counts, sample: Rows) -> "TermView | None":
        """None where the patents have nothing in common in this field."""
        patents = counts.matrix.shape[0]
        spread = counts.documents_with
        commonest = np.sort(np.argsort(-spread, kind="stable")[:_MOST_TERMS])
        kept = commonest[spread[commonest] >= (1 if name == WORDS and patents < _SMALL_CORPUS else 2)]
        if not len(kept):
            return None
        keys, rarity = counts.keys[kept], (1 + np.log((1 + patents) / (1 + spread[kept]))).astype(np.float32)
        sampled = Counts(counts.keys, counts.matrix[sample]).under(keys)
        return cls(keys, rarity, principal_axes(_tf_idf(sampled, rarity), FIELDS[name].topics))

    def weigh(self, counts: Counts) -> csr_array:
        """Unit rows of tf-idf."""
        return _tf_idf(counts.under(self.keys), self.rarity)


def principal_axes(matrix: csr_array, count: int) -> Vectors:
    """The leading right singular vectors, by subspace iteration from a fixed start.

    Only the short, document side is ever orthogonalised, which makes it several times quicker than scikit-learn's.
    """
    basis = np.random.default_rng(0).standard_normal((matrix.shape[0], min(count, *matrix.shape)), np.float32)
    for _ in range(3):
        basis = _orthonormal(matrix @ (matrix.T @ basis))
    return _orthonormal(matrix.T @ basis)


def unit(vectors: Vectors) -> Vectors:
    """Rows scaled to length 1. Empty rows stay empty."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    return (vectors / np.where(lengths > 1e-5, lengths, np.inf)).astype(np.float32, copy=False)


def with_values(matrix: csr_array, values: Vectors) -> csr_array:
    """Other values in the same cells. Unlike scipy's `power` and `copy`, it shares the indices."""
    return csr_array((values, matrix.indices, matrix.indptr), matrix.shape)


def _word_key(token: str) -> int:
    return 0 if token in STOP_WORDS else key_of(stem(token))


def _row_numbers(documents: Sequence[Sized]) -> NDArray[np.int32]:
    return np.repeat(np.arange(len(documents), dtype=np.int32), np.fromiter(map(len, documents), np.intp))


def _count_words(patents: Sequence[Patent]) -> Counts:
    """The title is counted twice."""
    return Counts.of_texts(". ".join([*sections[:1], *sections]) for sections in map(sections_of, patents))


def _counter(names: Callable[[Patent], Iterable[str]]) -> Callable[[Sequence[Patent]], Counts]:
    return lambda patents: Counts.of_names([list(set(names(patent))) for patent in patents])


def _codes(patent: Patent) -> Iterable[str]:
    return (part for code in (*patent.cpc, *patent.ipc) for part in code_parts(code))


def _inventors(patent: Patent) -> Iterable[str]:
    """Name parts are sorted, because databases differ on whether the family name comes first."""
    return (" ".join(sorted(name.casefold().replace(",", " ").split())) for name in patent.inventors)


def _links(patent: Patent) -> Iterable[str]:
    """Its own numbers link a patent to those that cite it, and its citations to those that cite alike."""
    return map(without_kind, (patent.id, *patent.family_members, *patent.citations))


def _tf_idf(counts: csr_array, rarity: Vectors) -> csr_array:
    weights = with_values(counts, (1 + np.log(counts.data)) * rarity[counts.indices])
    weights.data /= np.repeat(np.sqrt(with_values(weights, weights.data**2).sum(axis=1)), np.diff(weights.indptr))
    return weights


def _orthonormal(columns: Vectors) -> Vectors:
    """An orthonormal basis of the columns' span."""
    precise = columns.astype(np.float64)
    energy, directions = scipy.linalg.eigh(precise.T @ precise)
    real = energy > 1e-10 * energy.max(initial=0)
    return np.asarray(columns @ (directions[:, real] / np.sqrt(energy[real])).astype(np.float32))


FIELDS = {
    WORDS: Field(_count_words, 0.7, 200, is_topical=True),
    "codes": Field(_counter(_codes), 0.5, 100, is_topical=True),
    "owners": Field(_counter(lambda patent: map(str.casefold, patent.assignee)), 0.25, 30),
    "inventors": Field(_counter(_inventors), 0.25, 30),
    "citations": Field(_counter(_links), 0.3, 30),
}
