"""The features of Instant, similarity and the map: all views of a patent joined, and drawn towards its neighbours."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array, hstack

from ..domain.arrays import Flags, Mapped, Rows, Vectors, blocks_of, digest_of
from ..domain.languages import is_foreign
from ..domain.patents import Patent
from ..domain.progress import Progress, Step, silent
from ..storage.atomic import whole_or_absent
from ..storage.model_files import Arrays, flattened, read_arrays, restored, write_arrays
from .corpus import Corpus, SharedKey
from .embedding import ENGLISH_ENCODER, NO_ENCODER, embed, exact_name
from .languages import (
    Languages,
    WordImputer,
    centres_by_language,
    encoder_for,
    is_multilingual,
    languages_of,
    languages_of_terms,
    languages_of_texts,
    languages_told_apart,
)
from .neighbours import STAGE, Joined, neighbour_weights, smoothed, whitening_of
from .terms import FIELDS, WORDS, Counts, TermView, excerpt, opening_text, tokens_of, unit

MEANING = "meaning"
# Topics and neighbours come from at most this many patents, so that time grows only in proportion to a larger corpus.
MOST_ANCHORS = 8000
# A larger corpus's joined views are rounded to 16 bits, which is still far finer than the encoder's 8.
MOST_IN_FULL_PRECISION = 100_000

_WRITTEN = MEANING, WORDS, "owners", "inventors"  # the views that depend on a patent's language
_PHRASES = "phrases"
_EXCERPTS = 400
_MOST_WORDS_OF_PHRASE = 12

_FILE = "space.safetensors"
_SPARSE_PARTS = ("data", "indices", "indptr")
_EDITION = 4  # raise it when the features change
_SPACE = SharedKey["FeatureSpace"]("feature space")
_FEATURES = SharedKey["Features"]("features in another corpus's space")
_READABLE = SharedKey[Flags]("patents that the encoder reads")


@dataclass(frozen=True)
class Features:
    """The vectors of patents or phrases in a `FeatureSpace`."""

    joined: Joined  # the views side by side, at unit length
    dense: Vectors  # for learning: with the neighbours' mean added, whitened, and then a constant
    terms: csr_array  # tf-idf of every field, words first
    languages: Languages  # all English, unless the space was fitted to a multilingual corpus

    @property
    def own(self) -> Vectors:
        """The joined views, for similarity."""
        return self.joined.astype(np.float32, copy=False)


@dataclass(frozen=True)
class _RawFeatures:
    """The embeddings and term counts of patents or phrases, which depend on no corpus."""

    embeddings: Vectors
    counts: dict[str, Counts]

    @classmethod
    def of(cls, patents: Sequence[Patent], encoder: str, progress: Progress) -> "_RawFeatures":
        embeddings = _embed(embedded_texts(patents), encoder, progress)
        progress(Step(STAGE, 0, len(patents)))
        return cls(embeddings, {name: field.count(patents) for name, field in FIELDS.items()})

    def through(self, views: dict[str, TermView]) -> tuple[dict[str, Vectors], csr_array]:
        """Each view as dense rows, and the terms of all fields side by side. The counts are used up, to free them."""
        blocks = {MEANING: self.embeddings}
        terms = [csr_array((len(self.embeddings), 0), dtype=np.float32)]
        for name, view in views.items():
            weights = view.weigh(self.counts.pop(name))
            blocks[name] = unit(weights @ view.topics) if FIELDS[name].is_topical else weights @ view.topics
            terms.append(weights if name == WORDS else FIELDS[name].weight * weights)
        return blocks, hstack(terms, format="csr")


@dataclass(frozen=True)
class FeatureSpace:
    """What was learnt from a corpus without labels. It places any patent or text, each independently of the others."""

    name: str  # identifies the corpus and encoder
    encoder: str
    views: dict[str, TermView]
    centres: dict[str, Vectors]
    whitening: Vectors
    fitted: Features  # the corpus that it was fitted to
    # Only for a multilingual corpus: each language's centre in the written views, and that of its short phrases.
    language_centres: dict[str, Vectors]
    fitted_readable: Flags | None  # stored, as it takes a quarter of a retrain to find. Older spaces lack it

    @classmethod
    def of(cls, corpus: Corpus, encoder: str, progress: Progress = silent, store: Path | None = None) -> "FeatureSpace":
        """The corpus's own space, fitted only if neither this process nor the model store has it."""
        encoder = exact_name(encoder_for(corpus, encoder))
        name = _name_of(corpus, encoder)
        if store and (store / name).is_dir():
            return corpus.shared(_SPACE.of(name), lambda: cls.load(store, name, encoder))
        return corpus.shared(_SPACE.of(name), lambda: cls._fit(corpus, encoder, progress))

    @classmethod
    def _fit(cls, corpus: Corpus, encoder: str, progress: Progress) -> "FeatureSpace":
        raw = _RawFeatures.of(corpus.patents, encoder, progress)
        sample = _anchor_rows(len(corpus))
        views = {name: view for name in FIELDS if (view := TermView.fit(name, raw.counts[name], sample))}
        blocks, terms = raw.through(views)
        del raw  # here and below: each of these is about as large as the result
        # A view's centre is the mean of the patents that have it.
        centres = {name: block.sum(axis=0) / max(1, int(block.any(axis=1).sum())) for name, block in blocks.items()}
        languages, by_language = languages_told_apart(corpus), {}
        if is_multilingual(corpus):
            by_language = {name: centres_by_language(blocks[name], languages) for name in _WRITTEN if name in blocks}
            by_language[_PHRASES] = _phrase_centres(corpus, encoder)
        joined = _join(blocks, centres | by_language, languages)
        del blocks
        anchors = joined[sample].astype(np.float32)
        neighbours = neighbour_weights(joined, anchors, progress)
        whitening = whitening_of(anchors - neighbours[sample] @ anchors)
        fitted = Features(joined, smoothed(joined, neighbours, anchors, whitening, constant=1), terms, languages)
        readable = _readable(corpus, encoder)
        return cls(_name_of(corpus, encoder), encoder, views, centres, whitening, fitted, by_language, readable)

    @cached_property
    def anchors(self) -> Vectors:
        """The patents among which neighbours are sought."""
        return self.fitted.joined[_anchor_rows(len(self.fitted.joined))].astype(np.float32)

    @cached_property
    def atypical(self) -> Vectors:
        """The direction of the dense features, without the constant, that leads away from the corpus's mean text."""
        weights = {MEANING: 1, WORDS: FIELDS[WORDS].weight}
        away = np.hstack([-weights.get(name, 0) * unit(centre[None]) for name, centre in self.centres.items()])
        return np.asarray(unit(away @ self.whitening)[0])

    @cached_property
    def term_groups(self) -> Languages:
        """Terms whose frequencies can be compared: the words of each language and, if those differ, all the rest."""
        groups = languages_of_terms(self.fitted.terms, self.fitted.languages)
        if groups.any() and WORDS in self.views:
            groups[len(self.views[WORDS].keys) :] = groups.max() + 1
        return groups

    def across_languages(self, features: Features) -> Vectors:
        """The vectors by which texts are alike: their own, with the words that they would have in other languages."""
        return self._imputer.completed(features.own, features.languages) if self._imputer else features.own

    @cached_property
    def _imputer(self) -> WordImputer | None:
        if not self.language_centres or WORDS not in self.views or self.encoder == NO_ENCODER:
            return None
        meaning, words = (len(self.centres[name]) for name in (MEANING, WORDS))
        languages = self.fitted.languages[_anchor_rows(len(self.fitted.joined))]
        return WordImputer.fit(self.anchors, languages, slice(meaning), slice(meaning, meaning + words))

    def readable(self, corpus: Corpus) -> Flags:
        """The patents whose embedding says what they are about."""
        if self.fitted_readable is not None and _name_of(corpus, self.encoder) == self.name:
            return self.fitted_readable
        return _readable(corpus, self.encoder)

    def features(self, corpus: Corpus, progress: Progress = silent) -> Features:
        """Place every patent of any corpus."""
        if _name_of(corpus, self.encoder) == self.name:
            return self.fitted

        def place() -> Features:
            blocks, terms = _RawFeatures.of(corpus.patents, self.encoder, progress).through(self.views)
            languages = languages_of(corpus) if self.language_centres else np.zeros(len(corpus), np.uint8)
            joined = _join(blocks, self.centres | self.language_centres, languages)
            return Features(joined, self._smoothed(joined, 1, progress), terms, languages)

        return corpus.shared(_FEATURES.of(self.name), place)

    def phrases(self, texts: Sequence[str]) -> Features:
        """Place keywords or a query. Their constant is zero, as they say nothing of how common a class is."""
        counts = dict.fromkeys(FIELDS, Counts.of_names([()] * len(texts))) | {WORDS: Counts.of_texts(texts)}
        blocks, terms = _RawFeatures(_embed(texts, self.encoder, silent), counts).through(self.views)
        # A few keywords lack the boilerplate that all patents share, so there is none to take away.
        centres = {name: 0 * centre if name == WORDS else centre for name, centre in self.centres.items()}
        languages = np.zeros(len(texts), np.uint8)
        if self.language_centres:
            languages, is_short = languages_of_texts(texts), [len(tokens_of(t)) <= _MOST_WORDS_OF_PHRASE for t in texts]
            as_phrases, as_patents = (self.language_centres[name][languages] for name in (_PHRASES, MEANING))
            centres[MEANING] = np.where(np.array(is_short)[:, None], as_phrases, as_patents)
        joined = _join(blocks, centres, np.arange(len(texts)))
        return Features(joined, self._smoothed(joined, 0, silent), terms, languages)

    def _smoothed(self, joined: Joined, constant: int, progress: Progress) -> Vectors:
        neighbours = neighbour_weights(joined, self.anchors, progress)
        return smoothed(joined, neighbours, self.anchors, self.whitening, constant)

    def save(self, store: Path) -> None:
        """Write the space into its own folder in the model store, unless an earlier model has."""
        if (store / self.name).is_dir():
            return
        arrays: Arrays = {"whitening": self.whitening, "own": self.fitted.joined, "dense": self.fitted.dense}
        arrays |= {f"terms.{part}": getattr(self.fitted.terms, part) for part in _SPARSE_PARTS}
        arrays |= {f"centre.{name}": centre for name, centre in self.centres.items()}
        arrays |= {f"centres.{name}": centres for name, centres in self.language_centres.items()}
        arrays["languages"] = self.fitted.languages
        with whole_or_absent(store / self.name) as draft:
            write_arrays(draft / _FILE, arrays | flattened({**self.views, "readable": self.fitted_readable}))

    @classmethod
    @lru_cache(maxsize=1)  # every node of a tree asks for the same space
    def load(cls, store: Path, name: str, encoder: str) -> "FeatureSpace":
        """Read what `save` wrote."""
        arrays = read_arrays(store / name / _FILE)
        views = {field: restored(TermView, field, arrays) for field in FIELDS if f"{field}.keys" in arrays}
        centres = {block: arrays[f"centre.{block}"] for block in (MEANING, *views)}
        shape = len(arrays["own"]), sum(len(view.keys) for view in views.values())
        terms = csr_array(tuple(arrays[f"terms.{part}"] for part in _SPARSE_PARTS), shape)
        languages = arrays.get("languages", np.zeros(shape[0], np.uint8))  # format 1 has none
        fitted = Features(arrays["own"], arrays["dense"], terms, languages)
        by_language = {key.partition(".")[2]: each for key, each in arrays.items() if key.startswith("centres.")}
        return cls(name, encoder, views, centres, arrays["whitening"], fitted, by_language, arrays.get("readable"))


def embedded_texts(patents: Sequence[Patent]) -> Sequence[str]:
    """What the encoder reads of each patent."""
    return Mapped(opening_text, patents)


def _name_of(corpus: Corpus, encoder: str) -> str:
    return f"instant-space-{digest_of([_EDITION, corpus.digest, encoder, *['multilingual'] * is_multilingual(corpus)])}"


def _readable(corpus: Corpus, encoder: str) -> Flags:
    def is_read(text: str) -> bool:
        return bool(text) and not (encoder == ENGLISH_ENCODER and is_foreign(text))

    if encoder == NO_ENCODER:
        return np.zeros(len(corpus), bool)
    texts = map(opening_text, corpus.patents)
    return corpus.shared(_READABLE.of(encoder), lambda: np.fromiter(map(is_read, texts), bool))


def _phrase_centres(corpus: Corpus, encoder: str) -> Vectors:
    """To a multilingual encoder, all short phrases are alike. Excerpts of the patents show in what way."""
    rows = np.random.default_rng(0).permutation(len(corpus))[:_EXCERPTS]
    excerpts = [excerpt(corpus.patents[row]) for row in rows]
    return centres_by_language(_embed(excerpts, encoder, silent), languages_of(corpus)[rows])


def _anchor_rows(patents: int) -> Rows:
    return np.sort(np.random.default_rng(0).permutation(patents)[:MOST_ANCHORS])


def _embed(texts: Sequence[str], encoder: str, progress: Progress) -> Vectors:
    """Sentence embeddings, which are zero for an empty text and have no columns without an encoder."""
    if encoder == NO_ENCODER:
        return np.zeros((len(texts), 0), np.float32)
    embeddings = embed(texts, encoder, progress)
    embeddings[[not text for text in texts]] = 0
    return embeddings


def _join(blocks: dict[str, Vectors], centres: dict[str, Vectors], groups: Languages | Rows) -> Joined:
    """Centre, weigh and join the views. One that a patent lacks stays zero, and so says nothing.

    A view has one centre for all rows, or one for each of their `groups`.
    """

    def weighed(name: str, rows: slice) -> Vectors:
        block, centre = blocks[name][rows], centres[name]
        centred = (block - (centre if centre.ndim == 1 else centre[groups[rows]])) * block.any(axis=1, keepdims=True)
        return np.asarray(unit(centred) if name == MEANING else FIELDS[name].weight * centred)

    shape = len(groups), sum(block.shape[1] for block in blocks.values())
    joined: Joined = np.empty(shape, np.float32 if len(groups) <= MOST_IN_FULL_PRECISION else np.float16)
    for rows in blocks_of(joined):
        joined[rows] = unit(np.hstack([weighed(name, rows) for name in blocks], dtype=np.float32))
    return joined
