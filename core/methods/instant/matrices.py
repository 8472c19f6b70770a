"""From a task to the arrays that Instant learns from."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array, vstack
from scipy.special import entr

from ...domain.arrays import Flags, Rows, Vectors
from ...domain.tree import BESIDE_THE_TREE, NONE, OFF_TOPIC
from ...domain.wording import counted
from ...features.corpus import SharedKey
from ...features.languages import Languages
from ...features.space import Features, FeatureSpace
from ...features.terms import WORDS, sections_of, unit
from ..code_rules import CodeRules
from ..contract import CannotTrain, Category, Task

# A direction with this many times the typical variance counts half in `damping`.
HALVING_VARIANCE = 2
# What a direction without variance counts in `topical`, against a typical one.
LEAST_TOPICALITY = 0.36
MOST_ROWS = 8000
SAMPLED_PER_CLASS = 200  # so that a large tree's sample grows past `MOST_ROWS`
_TINY = 1e-9
INHERITED_WEIGHT = 0.5  # of a parent's keyword, over all the classes under it, against a class's own
CODES_WEIGHT = 2  # of all a class's codes, in keywords

_SCATTER = SharedKey["Scatter"]("scatter of a space's features")


@dataclass(frozen=True)
class Scatter:
    """The pool's centre, and two inner products for features that are measured from it."""

    centre: Vectors
    damping: Vectors  # keeps the largest topics from outweighing the rest
    topical: Vectors  # counts directions by their variance, and gives a patent a length of about 1

    @classmethod
    def of(cls, dense: Vectors) -> Self:
        """The last feature must be the constant."""
        centre, identity = dense.mean(axis=0), np.eye(dense.shape[1], dtype=np.float32)
        sample = dense[:: math.ceil(len(dense) / MOST_ROWS)] - centre
        covariance = sample.T @ sample / len(sample)
        total = float(covariance.trace()) + _TINY
        relative = covariance / (float(np.sum(covariance**2)) / total + _TINY)
        damping = np.linalg.inv(identity + relative / HALVING_VARIANCE)
        return cls(centre, damping, (relative + LEAST_TOPICALITY * identity) / (total * (1 + LEAST_TOPICALITY)))

    def with_intercept(self, directions: Vectors, at_centre: Vectors | float = 0) -> Vectors:
        """Weights for the features as they are, from directions that start at the centre."""
        return np.vstack([directions[:-1], at_centre - self.centre[:-1] @ directions[:-1]])


@dataclass(frozen=True)
class TrainingMatrices:
    """A task as arrays. The pool is the task's patents, labelled or not; classes are column numbers."""

    pool: Rows  # in the corpus
    corpus_size: int
    dense: Vectors
    terms: csr_array
    word_count: int  # the terms past these are codes, owners and other names
    term_groups: Languages  # as `FeatureSpace.term_groups`
    allowed: Flags  # pool x classes: what a person's label leaves possible
    phrases: Vectors
    phrase_terms: csr_array
    phrase_shares: Vectors  # phrases x classes
    known_scatter: Scatter | None = None  # that of a whole corpus is shared between trainings
    none_column: int | None = None  # of “None of these”, where only examples describe it beside several categories
    stands_for: float = 1  # in a sample, how many of the pool's patents each unlabelled one stands for

    @property
    def class_count(self) -> int:
        """The number of classes."""
        return int(self.allowed.shape[1])

    @cached_property
    def labelled_rows(self) -> Rows:
        """The patents for which a label rules out some class: the examples, and those labelled at a parent."""
        return np.flatnonzero(~self.allowed.all(axis=1))

    @cached_property
    def given(self) -> Vectors:
        """Each patent's share in each category by its label. An unlabelled patent has none."""
        given, allowed = np.zeros(self.allowed.shape, np.float32), self.allowed[self.labelled_rows]
        given[self.labelled_rows] = allowed / allowed.sum(axis=1, keepdims=True)
        return given

    @cached_property
    def label_spread(self) -> float:
        """From 0 where all labels are of one class, to 1 where all classes have equally many."""
        effective_classes = np.exp(entr(self.given[self.labelled_rows].mean(axis=0)).sum())
        return float((effective_classes - 1) / (self.class_count - 1))

    def only(self, rows: Flags, classes: int) -> "TrainingMatrices":
        """Part of the pool, and the first so many classes."""
        part = replace(self, allowed=self.allowed[rows, :classes], phrase_shares=self.phrase_shares[:, :classes])
        if rows.all():
            return part
        return replace(part, pool=self.pool[rows], dense=self.dense[rows], terms=self.terms[rows], known_scatter=None)

    @cached_property
    def sampled(self) -> Flags:
        """The labelled patents and a fixed draw of the rest, or the whole pool if they are half of it anyway.

        The corpus is shuffled, and not the pool, so that a label which changes the pool does not draw it all anew.
        """
        size = max(MOST_ROWS, SAMPLED_PER_CLASS * self.class_count)
        places = np.random.default_rng(0).permutation(self.corpus_size)[self.pool]
        drawn: Flags = places <= np.sort(places)[:size].max(initial=0)
        drawn[self.labelled_rows] = True
        return drawn if drawn.mean() < 0.5 else np.ones_like(drawn)

    @property
    def sample(self) -> "TrainingMatrices":
        """The `sampled` patents. A sample is small enough to be its own."""
        return self._part_sampled or self

    @cached_property
    def _part_sampled(self) -> "TrainingMatrices | None":
        """Never `self`: with that cycle, a large pool's arrays would stay in memory after the training."""
        if self.sampled.all():
            return None
        stands_for = 1 / float(self.sampled[self.allowed.all(axis=1)].mean())
        return replace(self.only(self.sampled, self.class_count), known_scatter=self.scatter, stands_for=stands_for)

    @cached_property
    def scatter(self) -> Scatter:
        """The spread of the pool's dense features."""
        return self.known_scatter or Scatter.of(self.dense)

    @cached_property
    def names(self) -> csr_array:
        """The terms that are not words."""
        return self.terms[:, self.word_count :]

    @cached_property
    def leverage(self) -> Vectors:
        """Each labelled patent's likeness to itself."""
        centred = self.dense[self.labelled_rows] - self.scatter.centre
        return np.asarray(np.einsum("ij,ij->i", centred @ self.scatter.damping, centred))


def phrases_of(category: Category) -> list[str]:
    """What a person wrote about a class, each phrase once. A name such as "Off-topic" says nothing of any patent."""
    own = category.keywords if category.id in BESIDE_THE_TREE else (category.name, *category.keywords)
    written = [*own, *(phrase for leaf in category.leaves for phrase in phrases_of(leaf))]
    return list(dict.fromkeys(phrase for phrase in written if phrase.strip()))


def matrices_of(task: Task, space: FeatureSpace) -> tuple[tuple[Category, ...], TrainingMatrices]:
    """The classes that can be learnt, with Off-topic last, and the matrices for them."""
    features = space.features(task.corpus)
    if not any(row.any() for row in features.joined):
        problem = f"there is no text, code or owner that tells {counted(len(task.corpus), 'patent')} apart."
        raise CannotTrain(task.node, problem, "Import their titles and abstracts, or fetch them from Google Patents.")
    own = [(category.id, phrase) for category in task.classes for phrase in phrases_of(category)]
    inherited = list(dict.fromkeys(phrase for category in task.classes for phrase in category.inherited))
    placed = space.phrases([*(phrase for _, phrase in own), *inherited] or [""])
    has_meaning = placed.dense.any(axis=1) & space.readable(task.corpus).any()
    understood = np.flatnonzero(has_meaning | (np.diff(placed.terms.indptr) > 0))
    described = {own[index][0] for index in understood if index < len(own)}
    coded, code_dense, code_terms = _code_phrases(task, features)
    classes = _learnable(task, described | task.taught | set(coded), has_codes=bool(coded))
    column = {category.id: position for position, category in enumerate(classes)}

    pool = task.rows
    if len(pool) < 2:  # nothing was routed here, and the model must still sort whatever may come
        pool = task.corpus.rows
    labelled = {**{row: (class_id,) for row, class_id in task.examples.items()}, **task.narrowed}
    allowed = np.ones((len(task.corpus), len(classes)), bool)
    for row, class_ids in labelled.items():
        if not column.keys().isdisjoint(class_ids):
            allowed[row] = [class_id in class_ids for class_id in column]
    shares = _phrase_shares([owner for owner, _ in own], inherited, classes)[understood]
    is_whole = len(pool) == len(task.corpus)  # the features are large, so they are copied only if a row is left out
    scatter = task.corpus.shared(_SCATTER.of(space.name), lambda: Scatter.of(features.dense)) if is_whole else None
    return classes, TrainingMatrices(
        pool=pool,
        corpus_size=len(task.corpus),
        dense=features.dense if is_whole else features.dense[pool],
        terms=features.terms if is_whole else features.terms[pool],
        word_count=len(space.views[WORDS].keys) if WORDS in space.views else 0,
        term_groups=space.term_groups,
        allowed=allowed[pool],
        phrases=np.vstack([placed.dense[understood], code_dense]),
        phrase_terms=vstack([placed.terms[understood], code_terms], format="csr"),
        phrase_shares=np.vstack([shares, CODES_WEIGHT * _phrase_shares(coded, (), classes)]),
        known_scatter=scatter,
        none_column=column.get(NONE) if len(classes) > 2 else None,
    )


def _code_phrases(task: Task, features: Features) -> tuple[list[str], Vectors, csr_array]:
    """The classes whose codes occur. They teach as one more phrase each: the mean of the patents that have them."""
    votes = CodeRules.of(task, task.classes, with_examples=False).votes(task.corpus)
    if not len(columns := np.flatnonzero(votes.any(axis=0))):
        return [], features.dense[:0], features.terms[:0]
    shares = votes[:, columns] / np.maximum(votes.sum(axis=1, keepdims=True), _TINY)
    means = csr_array((shares / shares.sum(axis=0)).T)
    directions = unit(means @ features.dense - features.dense.mean(axis=0))
    return [task.classes[column].id for column in columns], directions, means @ features.terms


def _phrase_shares(owners: Sequence[str], inherited: Sequence[str], classes: Sequence[Category]) -> Vectors:
    """A row for each class's own phrases, and then for each inherited one, which the classes under it share equally."""
    owned = np.array(owners, str)[:, None] == [category.id for category in classes]
    under = np.array([[phrase in category.inherited for category in classes] for phrase in inherited])
    under = under.reshape(len(inherited), len(classes))
    shared = INHERITED_WEIGHT * under / np.maximum(under.sum(axis=1, keepdims=True), 1)
    return np.vstack([owned, shared], dtype=np.float32)


def _learnable(task: Task, taught: set[str], *, has_codes: bool) -> tuple[Category, ...]:
    # Against a single topic, what lies beside the tree needs no teaching: it is whatever is unlike that topic.
    if len(task.classes) == 2 and taught and task.class_ids[-1] in BESIDE_THE_TREE:
        return task.classes
    # One class is enough where it has codes, as they also say which patents are not in it.
    too_few = len(taught) < 2 and not (has_codes and taught - BESIDE_THE_TREE.keys())
    if too_few and not any(map(sections_of, task.corpus.patents)):
        problem = "the patents have no title, abstract or claims, so nothing links them to the keywords."
        labelling = "label a few patents in each category: codes and citations link the rest"
        raise CannotTrain(
            task.node, problem, f"Give their codes as keywords, import or fetch their texts, or {labelling}."
        )
    if too_few:
        found = f"{len(taught)} of its {len(task.classes)} categories {'has' if taught else 'have'} examples"
        problem = f"{found}, or a name or keywords that match the patents, and Instant needs two."
        remedy = "Label a few patents in each category, or add keywords in the patents' own words and language."
        raise CannotTrain(task.node, problem, remedy)
    return tuple(sorted((c for c in task.classes if c.id in taught), key=lambda c: c.id == OFF_TOPIC))
