"""A fitted Instant model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from ...domain.arrays import Flags, Probabilities, Rows, Vectors
from ...domain.patents import Patent
from ...domain.progress import Progress, Step, silent
from ...domain.runs import Report
from ...domain.tree import BESIDE_THE_TREE, OFF_TOPIC
from ...domain.wording import counted, listed
from ...features.code_search import codes_within
from ...features.corpus import Corpus
from ...features.embedding import ENGLISH_ENCODER, MULTILINGUAL_ENCODER, NO_ENCODER
from ...features.keywords import keyword_hits
from ...features.languages import languages_in_words
from ...features.space import MEANING, FeatureSpace
from ...features.terms import FIELDS, WORDS, opening_text, spelt_terms
from ...storage.model_files import load_files, save_files
from ..code_rules import CodeRules
from ..contract import Category, Task
from .learning import Weights, chances_from, learn
from .matrices import TrainingMatrices, matrices_of
from .method import ENOUGH_LABELS, InstantSettings
from .off_topic import OffTopicFilter
from .screen import learn_screen

_RISK = "Such a category can fill up with patents that fit nowhere else."

LEAST_LINK = 0.04  # the share of a patent's squared tf-idf that must lie in linking terms
NAME_LINK = 0.15  # of a code or name against a word, so that sharing a code's section or class is not enough
_ENOUGH_ALONE = 1e6


def linking_terms(matrices: TrainingMatrices, readable: Flags, subject_count: int) -> Vectors:
    """How strongly each term links a patent to the classes.

    The terms of keywords and examples link a patent. So do the words and codes (the first `subject_count` terms) of
    the patents that are linked in that way or by their embedding.
    """
    is_word = np.arange(matrices.terms.shape[1]) < matrices.word_count
    taught = _occurring(matrices.phrase_terms) | _occurring(matrices.terms[matrices.labelled_rows])
    direct = np.where(is_word, _ENOUGH_ALONE, NAME_LINK) * taught
    nearby = _occurring(matrices.terms, linked(readable, matrices.terms, direct))
    nearby[subject_count:] = False
    return np.asarray(np.maximum(direct, nearby * np.where(is_word, 1, NAME_LINK)).astype(np.float32))


def linked(readable: Flags, terms: csr_array, links: Vectors) -> Flags:
    """The rows that the encoder can read, or that hold enough of the linking terms."""
    found, squares = readable.copy(), terms[~readable].power(2)
    found[~readable] = squares @ links > LEAST_LINK * squares.sum(axis=1)
    return found


def linked_matrices(task: Task, space: FeatureSpace) -> tuple[tuple[Category, ...], TrainingMatrices, Vectors]:
    """The classes that can be learnt, the matrices of the patents that are linked to them, and the linking terms."""
    classes, matrices = matrices_of(task, space)
    readable = space.readable(task.corpus)[matrices.pool]
    subject_count = sum(len(view.keys) for name, view in space.views.items() if FIELDS[name].is_topical)
    links = linking_terms(matrices, readable, subject_count)
    # Self-training would carry guesses that rest on nothing into the classes.
    return classes, matrices.only(linked(readable, matrices.terms, links), len(classes)), links


def strongest_words(space: FeatureSpace, patent: Patent, term_weights: Vectors, count: int) -> list[str]:
    """The patent's words and phrases that add most to a score, the strongest first."""
    if WORDS not in space.views:
        return []
    view = space.views[WORDS]
    spelling = {key: term for term, key in reversed(list(spelt_terms(opening_text(patent))))}
    terms = view.weigh(FIELDS[WORDS].count([patent]))
    evidence = terms.data * term_weights[terms.indices]
    strongest = np.argsort(-evidence, kind="stable")[:count]
    return [spelling[int(view.keys[terms.indices[index]])] for index in strongest if evidence[index] > 0]


def report_of(task: Task, learnt: Sequence[Category], space: FeatureSpace) -> Report:
    """What was read, and the classes that had little to be learnt from."""
    return Report(tuple(_notes(task, learnt, space)), (*_weak_classes(task, learnt), *_unset_cut(task)))


@dataclass(frozen=True)
class Manifest:
    """Everything about a saved model but its arrays."""

    classes: tuple[str, ...]
    report: Report
    encoder: str
    space: str
    codes: CodeRules = field(default_factory=CodeRules)


@dataclass(frozen=True)
class InstantModel:
    """A linear model over a `FeatureSpace`."""

    classes: tuple[str, ...]
    report: Report
    space: FeatureSpace
    weights: Weights  # with no column for Off-topic where there is a filter
    links: Vectors
    off_topic: OffTopicFilter | None
    codes: CodeRules

    @classmethod
    def fit(cls, task: Task, settings: InstantSettings, progress: Progress = silent) -> Self:
        """Learn from whatever the task has: names, keywords, examples or all three."""
        space = FeatureSpace.of(task.corpus, settings.encoder, progress, task.models_folder)
        progress(Step("Learning the categories"))
        classes, matrices, links = linked_matrices(task, space)
        off_topic = None
        if classes[-1].id == OFF_TOPIC and not task.is_screen:
            off_topic = OffTopicFilter.fit(matrices, classes, space, task.corpus)
            matrices = off_topic.rest_of(matrices)
        fit = learn_screen(task, space, matrices) if task.is_screen else learn(matrices)
        class_ids, report = tuple(category.id for category in classes), report_of(task, classes, space)
        return cls(class_ids, report, space, fit.weights, links, off_topic, CodeRules.of(task, classes))

    def predict_proba(self, corpus: Corpus, rows: Rows, progress: Progress = silent) -> Probabilities:
        """Sort rows of any corpus. It abstains on a patent that nothing links to the classes."""
        if not len(rows):
            return np.zeros((0, len(self.classes)), np.float32)
        features = self.space.features(corpus, progress)
        probabilities = chances_from(self.weights.scores(features.dense, features.terms))
        if self.off_topic:
            outside = self.off_topic.probabilities(features.dense)[:, None]
            probabilities = np.hstack([probabilities * (1 - outside), outside])
        probabilities[~linked(self.space.readable(corpus), features.terms, self.links)] = 0
        return self.codes.over_choice(corpus, rows, probabilities[rows])

    def explain(self, corpus: Corpus, row: int, class_id: str, count: int = 8) -> list[str]:
        """The patent's words and phrases that count most towards a class, the strongest first.

        They are the part of a suggestion that can be named. Its embedding, codes and neighbours count too.
        """
        if class_id not in self.classes[: self.weights.terms.shape[1]]:
            return []
        term_weights = self.weights.terms[:, self.classes.index(class_id)]
        return strongest_words(self.space, corpus.patents[row], term_weights, count)

    def save(self, folder: Path) -> None:
        """The space goes in a sibling folder, which all models of a corpus share."""
        self.space.save(folder.parent)
        manifest = Manifest(self.classes, self.report, self.space.encoder, self.space.name, self.codes)
        filter_arrays = vars(self.off_topic) if self.off_topic else {}
        save_files(folder, manifest, {**vars(self.weights), "links": self.links, **filter_arrays})

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read what `save` wrote."""
        manifest, arrays = load_files(folder, Manifest)
        space = FeatureSpace.load(folder.parent, manifest.space, manifest.encoder)
        weights = Weights(arrays["dense"], arrays["terms"])
        links = arrays.get("links", np.ones(len(weights.terms), np.float32))  # format 1 has none: any term links
        off_topic = OffTopicFilter(arrays["directions"]) if "directions" in arrays else None
        return cls(manifest.classes, manifest.report, space, weights, links, off_topic, manifest.codes)


def _notes(task: Task, learnt: Sequence[Category], space: FeatureSpace) -> Iterator[str]:
    if read := [*([] if space.encoder == NO_ENCODER else [MEANING]), *space.views]:
        yield f"Compared the patents by their {listed(read)}."
    if space.encoder == NO_ENCODER:
        yield "No language model was used, so words count only where they match, and synonyms are missed."
    yield from _language_notes(task, space)
    if any(category.id == OFF_TOPIC and category not in learnt for category in task.classes):
        yield "Off-topic has no examples or keywords yet, so every patent was placed in the tree."


def _language_notes(task: Task, space: FeatureSpace) -> Iterator[str]:
    languages = space.fitted.languages
    if space.encoder == MULTILINGUAL_ENCODER and languages.any():
        yield f"The patents are in {languages_in_words(languages)}. A multilingual language model read them all alike."
        if not task.examples:
            yield "Keywords in any language find them all, and sort best where each language has some."
    elif space.encoder == ENGLISH_ENCODER:
        unread = (task.corpus.patents[row] for row in np.flatnonzero(~space.readable(task.corpus)).tolist())
        if count := sum(bool(opening_text(patent)) for patent in unread):
            yield (
                f"The language model reads only English, and so passed over {counted(count, 'patent')}. "
                f"To have every language read, choose {MULTILINGUAL_ENCODER} as the language model."
            )


def _weak_classes(task: Task, learnt: Sequence[Category]) -> Iterator[str]:
    exempt = {*BESIDE_THE_TREE, *task.taught}
    untaught = [category for category in learnt if category.id not in exempt]
    described = [category for category in untaught if category.keywords or category.codes]
    unfound = [category for category in described if not _is_found(task.corpus, category)]
    if by_name := [category for category in untaught if category not in described]:
        yield f"Only the name was known of {_names(by_name)}. {_RISK} Keywords or examples will sort better."
    if unfound:
        yield f"No patent has any keyword of {_names(unfound)}. {_RISK} Change the keywords, or label examples."
    if task.examples and (by_keywords := [category for category in described if category not in unfound]):
        yield f"There is no example of {_names(by_keywords)}, so only the keywords were learnt."


def _unset_cut(task: Task) -> Iterator[str]:
    if task.is_screen and len(task.examples) < ENOUGH_LABELS <= len(task.unlabelled):
        yield (
            f"How many families belong in {task.classes[0].quoted} is a guess so far. "
            f"Answer about {ENOUGH_LABELS} in Review on the Label page, and train again."
        )


def _is_found(corpus: Corpus, category: Category) -> bool:
    by_codes = any(codes_within(corpus, codes).any() for codes in category.codes)
    return by_codes or any(keyword_hits(corpus, category.keywords).values())


def _names(classes: Sequence[Category]) -> str:
    return listed([category.quoted for category in classes])


def _occurring(terms: csr_array, rows: Flags | None = None) -> Flags:
    """The terms that any row has, or any of these. No weight is negative."""
    return np.asarray(terms.T @ (np.ones(terms.shape[0], bool) if rows is None else rows) > 0)
